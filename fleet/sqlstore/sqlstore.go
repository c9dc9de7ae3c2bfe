// Package sqlstore keeps the leases of package fleet in PostgreSQL, MySQL, MariaDB or
// SQLite, in the table idmint_leases.
//
// The database must keep what it has committed, through a failover too, and the
// *sql.DB must reach the primary, never a replica.
//
// Each operation is one statement, and nothing is kept on a connection, so a
// transaction-mode pooler works as long as the driver keeps nothing there either.
// For pgx, that is default_query_exec_mode=exec.
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/fleet/internal/limits"
)

// A Store is a [github.com/idmint/idmint/fleet.ClockStore] in a SQL database.
type Store struct {
	db      *sql.DB
	dialect Dialect
	sql     statements
}

// New returns the store in db, and creates its table unless that exists. Any number
// of processes may do so at once. The caller still owns db.
func New(ctx context.Context, db *sql.DB, d Dialect) (*Store, error) {
	statements, ok := d.statements()
	if !ok {
		return nil, fmt.Errorf("sqlstore: %w: the dialect is %d, want Postgres, MySQL or SQLite", idmint.ErrOption, d)
	}
	if db == nil {
		return nil, fmt.Errorf("sqlstore: %w: the database is nil", idmint.ErrOption)
	}
	s := &Store{db, d, statements}
	if s.sql.autocommit != "" {
		if on, err := s.queryInt(ctx, s.sql.autocommit); err != nil {
			return nil, err
		} else if on != 1 {
			return nil, fmt.Errorf("sqlstore: %w: autocommit is off, so a lease would not be durable", idmint.ErrOption)
		}
	}
	if err := s.ensureTable(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// ensureTable looks before it creates, so that a role without that right can use a
// table made for it, and again afterwards, because in PostgreSQL all but one of several
// concurrent creators fail despite IF NOT EXISTS.
func (s *Store) ensureTable(ctx context.Context) error {
	if _, err := s.queryInt(ctx, probe); err == nil {
		return nil
	}
	_, errCreate := s.exec(ctx, s.sql.create)
	if _, err := s.queryInt(ctx, probe); err != nil {
		return fmt.Errorf("sqlstore: creating the table %s: %w", table, errors.Join(errCreate, err))
	}
	return nil
}

// Get returns a record's value, and whether the record exists.
func (s *Store) Get(ctx context.Context, namespace, key string) (value string, found bool, err error) {
	err = s.run(ctx, func() error { return s.db.QueryRowContext(ctx, s.sql.get, namespace, key).Scan(&value) })
	if errors.Is(err, sql.ErrNoRows) {
		return "", false, nil
	}
	return value, err == nil, err
}

// List returns the values of a namespace's records by key.
func (s *Store) List(ctx context.Context, namespace string) (map[string]string, error) {
	values := map[string]string{}
	err := s.run(ctx, func() error {
		rows, err := s.db.QueryContext(ctx, s.sql.list, namespace)
		if err != nil {
			return err
		}
		defer rows.Close() //nolint:errcheck // rows.Err has the error.
		for rows.Next() {
			var key, value string
			if err := rows.Scan(&key, &value); err != nil {
				return err
			}
			values[key] = value
		}
		return rows.Err()
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

// CompareAndSwap sets a record to value if it now has the value old, or, for an empty
// old, if it does not exist.
func (s *Store) CompareAndSwap(ctx context.Context, namespace, key, old, value string) (swapped bool, err error) {
	// MySQL would cut a long name short, and so merge two namespaces.
	if err := limits.CheckRecord(namespace, key, value); err != nil {
		return false, err
	}
	var rows int64
	if old == "" {
		rows, err = s.exec(ctx, s.sql.insert, namespace, key, value)
	} else {
		rows, err = s.exec(ctx, s.sql.update, value, namespace, key, old)
	}
	return rows == 1 && err == nil, err
}

// Now returns the server's time. SQLite has no clock but the host's, and gives
// [errors.ErrUnsupported].
func (s *Store) Now(ctx context.Context) (time.Time, error) {
	if s.sql.now == "" {
		return time.Time{}, errors.ErrUnsupported
	}
	micros, err := s.queryInt(ctx, s.sql.now)
	if err != nil {
		return time.Time{}, err
	}
	return time.UnixMicro(micros).UTC(), nil
}

func (s *Store) queryInt(ctx context.Context, query string) (n int64, err error) {
	err = s.run(ctx, func() error { return s.db.QueryRowContext(ctx, query).Scan(&n) })
	return n, err
}

func (s *Store) exec(ctx context.Context, query string, args ...any) (rows int64, err error) {
	err = s.run(ctx, func() error {
		result, err := s.db.ExecContext(ctx, query, args...)
		if err == nil {
			rows, err = result.RowsAffected()
		}
		return err
	})
	return rows, err
}

// run runs a statement, and again while SQLite is busy: unless the caller set a
// busy_timeout, it does not wait for a lock by itself.
func (s *Store) run(ctx context.Context, statement func() error) error {
	const patience, longestPause = 30 * time.Second, 20 * time.Millisecond
	for start := time.Now(); ; {
		err := statement()
		if err == nil {
			return nil
		}
		// The text is SQLite's own, and so the same in every driver.
		if s.dialect != SQLite || !strings.Contains(err.Error(), "is locked") || time.Since(start) > patience {
			return fmt.Errorf("sqlstore: %w", err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("sqlstore: %w: %w", ctx.Err(), err)
		case <-time.After(rand.N(longestPause)):
		}
	}
}

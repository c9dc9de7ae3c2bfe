package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"time"

	"github.com/idmint/idmint/fleet/internal/inode"
	"github.com/idmint/idmint/internal/leasetable"
)

// Identity implements [github.com/idmint/idmint/fleet.IdentityStore]. It needs no rights
// but those to the table, and fails on a server that is read-only.
//
// On a server, it changes at a restart, at a promotion, when files are restored, and when
// a dump makes the table again. Its age is known only after a restart in place, which in
// PostgreSQL must be a clean one. It stays the same:
//   - in PostgreSQL, if old rows are put back into the table, each in a transaction of its
//     own and without a TRUNCATE;
//   - in MySQL and MariaDB, if old rows are put back into the table in any way;
//   - if a machine is rolled back together with its memory;
//   - if a former primary takes over again without a restart, and has received nothing
//     that was written since it stepped down.
//
// A copy that was started while the original still ran passes for a restart in place, and so
// gets too large an age, if it has the same port and, in MySQL, host name and UUID. In
// PostgreSQL that takes a clean start, the same timeline, and the same address as the server
// itself sees it, as may be so in containers or behind a local pooler.
//
// In SQLite, it changes when another file is moved into the database's place, and when the
// schema changes, as it does in a restore from a dump or by SQLite's backup API. So give the
// leases a file of their own, or each migration will make joiners wait. It stays the same if
// a copy is written over the file or gets its inode, or if old rows are put back.
func (s *Store) Identity(ctx context.Context, namespace, recorded string) (identity string, age time.Duration, err error) {
	return s.dialect.identity(ctx, s, namespace, recorded)
}

var errReadOnly = errors.New("the server is read-only, so it is not the primary")

// A serverState is the identity of a table on a server.
type serverState struct {
	started int64  // when the server started
	host    uint32 // a hash of what tells this server from its copies
	table   int64  // changes when the table is made again
	bulk    int64  // a transaction that wrote several of the namespace's rows, or 0
}

const serverStateFormat = "%d %x %d %d"

func (s serverState) String() string {
	return fmt.Sprintf(serverStateFormat, s.started, s.host, s.table, s.bulk)
}

// parseServerState returns the zero state, which no server has, for any other text.
func parseServerState(text string) (s serverState) {
	if _, err := fmt.Sscanf(text, serverStateFormat, &s.started, &s.host, &s.table, &s.bulk); err != nil {
		return serverState{}
	}
	return s
}

// sameRows reports whether the table has not been reloaded since old. The rows of a bulk
// write are overwritten one by one, so it is no news if none is left.
func (s serverState) sameRows(old serverState) bool {
	return s.table == old.table && (s.bulk == 0 || s.bulk == old.bulk)
}

// age returns how long ago, at least, old came to an end. The uptime tells that only if the
// same server was restarted: a replica, or a copy on another host, starts long before it
// takes over.
func (s serverState) age(old serverState, uptime time.Duration) time.Duration {
	if s.host != old.host || !s.sameRows(old) {
		return 0
	}
	return max(uptime, 0)
}

// A standby has a start time of its own, so that alone shows a promotion. The store writes
// one row in a transaction, so rows that share their xmin were put there by something else.
const postgresState = `
SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1000000)::bigint,
	pg_relation_filenode($1::text::regclass)::bigint,
	(SELECT coalesce(max(x), 0) FROM (SELECT xmin::text::bigint AS x FROM %s WHERE namespace = $2 GROUP BY 1 HAVING count(*) > 1) shared),
	pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean`

// A server that has replayed its log may be a standby or a snapshot that ran beside the
// primary, at what looks like the same address. A WAL file's name starts with the timeline.
const postgresOrigin = `
SELECT concat_ws(' ', system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8), inet_server_addr(), current_setting('port')),
	CASE WHEN pg_last_wal_replay_lsn() IS NULL THEN (extract(epoch FROM clock_timestamp()) * 1000000)::bigint - $1 ELSE 0 END
FROM pg_control_system() WHERE (extract(epoch FROM pg_postmaster_start_time()) * 1000000)::bigint = $1`

func postgresIdentity(ctx context.Context, s *Store, namespace, recorded string) (string, time.Duration, error) {
	now, err := transact(ctx, s, func(ctx context.Context, tx *sql.Tx) (now serverState, err error) {
		var readOnly bool
		err = tx.QueryRowContext(ctx, fmt.Sprintf(postgresState, s.table.name), s.table.name, namespace).
			Scan(&now.started, &now.table, &now.bulk, &readOnly)
		if readOnly {
			err = errReadOnly
		}
		return now, err
	})
	if err != nil {
		return "", 0, err
	}
	// The host is not compared, because a server may have several addresses.
	old := parseServerState(recorded)
	if now.started == old.started && now.sameRows(old) {
		return recorded, 0, nil
	}
	type origin struct {
		host         string
		uptimeMicros int64
	}
	o, err := transact(ctx, s, func(ctx context.Context, tx *sql.Tx) (o origin, err error) {
		err = tx.QueryRowContext(ctx, postgresOrigin, now.started).Scan(&o.host, &o.uptimeMicros)
		return o, err
	})
	if err != nil {
		return now.String(), 0, ctx.Err() // a hosted server may lack these functions
	}
	now.host = crc32.ChecksumIEEE([]byte(o.host))
	return now.String(), now.age(old, time.Duration(o.uptimeMicros)*time.Microsecond), nil
}

// Both Uptime and UNIX_TIMESTAMP() count to the statement's start, so their difference does
// not waver. Each kind of server runs only its own one of the comments.
const mysqlState = `
SELECT CAST(UNIX_TIMESTAMP() - variable_value AS SIGNED), CAST(variable_value AS SIGNED),
	CONCAT_WS(' ', @@hostname, @@port, @@server_id /*!50700 , @@server_uuid */),
	(SELECT CAST(coalesce(UNIX_TIMESTAMP(create_time), 0) AS SIGNED) FROM information_schema.tables
		WHERE table_schema = ? AND table_name = '` + leasetable.Name + `'),
	CONCAT(@@read_only) NOT IN ('0', 'OFF')
FROM /*!50700 performance_schema.global_status */ /*M! information_schema.global_status */ WHERE variable_name = 'Uptime'`

func mysqlIdentity(ctx context.Context, s *Store, _, recorded string) (string, time.Duration, error) {
	type answer struct {
		serverState
		uptimeSeconds int64
	}
	now, err := transact(ctx, s, func(ctx context.Context, tx *sql.Tx) (now answer, err error) {
		var host []byte
		var table sql.NullInt64
		var readOnly bool
		err = tx.QueryRowContext(ctx, mysqlState, s.table.schema).Scan(&now.started, &now.uptimeSeconds, &host, &table, &readOnly)
		switch now.host, now.table = crc32.ChecksumIEEE(host), table.Int64; {
		case readOnly:
			err = errReadOnly
		case err == nil && !table.Valid:
			err = fmt.Errorf("the table %s is gone", s.table.name)
		}
		return now, err
	})
	if err != nil {
		return "", 0, err
	}
	return now.String(), now.age(parseServerState(recorded), time.Duration(now.uptimeSeconds-1)*time.Second), nil
}

func sqliteIdentity(ctx context.Context, s *Store, _, _ string) (string, time.Duration, error) {
	identity, err := transact(ctx, s, func(ctx context.Context, tx *sql.Tx) (string, error) {
		var version int64
		if err := tx.QueryRowContext(ctx, "PRAGMA main.schema_version").Scan(&version); err != nil {
			return "", err
		}
		file, err := inode.Stat(s.table.file)
		return fmt.Sprintf("%d %d", file.Number, version), err
	})
	age, log := inode.Quiet(s.table.file), s.table.file+"-wal"
	if _, err := os.Stat(log); err == nil {
		age = min(age, inode.Quiet(log))
	}
	return identity, age, err
}

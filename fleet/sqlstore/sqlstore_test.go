package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint/internal/idtest"
)

// These tests cover what the store does with a driver's answers. The integration tests
// run it on real databases.

// A script is a driver, a connection and a transaction that answer as they are told.
type script struct {
	rows   int64
	commit func() error
}

func (s script) Connect(context.Context) (driver.Conn, error) { return s, nil }
func (s script) Driver() driver.Driver                        { return nil }
func (s script) Prepare(string) (driver.Stmt, error)          { return nil, errors.ErrUnsupported }
func (s script) Close() error                                 { return nil }
func (s script) Begin() (driver.Tx, error)                    { return s, nil }
func (s script) Commit() error                                { return s.commit() }
func (s script) Rollback() error                              { return nil }

func (s script) ExecContext(context.Context, string, []driver.NamedValue) (driver.Result, error) {
	return driver.RowsAffected(s.rows), nil
}

func (s script) store(t *testing.T) *Store {
	db := sql.OpenDB(s)
	t.Cleanup(func() { _ = db.Close() })
	return &Store{db: db, dialect: mysql}
}

func TestASwapNeedsOneRowAndACommit(t *testing.T) {
	refused := errors.New("the commit failed")
	for _, old := range []string{"", "old"} {
		for rows := range int64(3) {
			for _, want := range []error{nil, refused} {
				s := script{rows, func() error { return want }}.store(t)
				swapped, err := s.CompareAndSwap(t.Context(), "a", "1", old, "new")
				if swapped != (rows == 1 && want == nil) || !errors.Is(err, want) {
					t.Errorf("with %d rows changed and the commit's error %v, the swap returned %v, %v", rows, want, swapped, err)
				}
			}
		}
	}
}

func TestACommitThatOutlastsItsContextIsUnknown(t *testing.T) {
	for _, late := range []time.Duration{0, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			defer time.Sleep(2 * time.Hour) // until the driver has returned
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			start, s := time.Now(), script{1, func() error {
				<-ctx.Done()
				time.Sleep(late)
				return nil
			}}.store(t)
			swapped, err := s.CompareAndSwap(ctx, "a", "1", "old", "new")
			if swapped || !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Second {
				t.Errorf("the swap returned %v, %v after %v", swapped, err, time.Since(start))
			}
		})
	}
}

func TestAStarvedPoolIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := script{}.store(t)
		s.db.SetMaxOpenConns(1)
		conn := idtest.Must(s.db.Conn(t.Context()))
		defer conn.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := s.List(ctx, "a")
		idtest.WantError(t, err, context.DeadlineExceeded, "starved", "a pool of its own")
	})
}

// A counter counts the connections that a script is asked for.
type counter struct {
	script
	made *int
}

func (c counter) Connect(context.Context) (driver.Conn, error) {
	*c.made++
	return c.script, nil
}

// A commit that failed may have left its connection inside the transaction, or may have
// taken effect, so it is not tried again.
func TestAConnectionIsDroppedAfterAFailedCommit(t *testing.T) {
	var made, commits int
	db := sql.OpenDB(counter{script{1, func() error {
		if commits++; commits == 2 {
			return errors.New("the commit failed")
		}
		return nil
	}}, &made})
	defer db.Close()
	s := &Store{db: db, dialect: mysql}
	for i, want := range []int{1, 1, 2, 2} {
		if _, err := s.CompareAndSwap(t.Context(), "a", "1", "old", "new"); made != want || (err != nil) != (i == 1) {
			t.Errorf("swap %d returned %v, and %d connections were made, want %d", i, err, made, want)
		}
	}
}

//go:build unix

package integration

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/fleet/etcdstore"
	"github.com/idmint/idmint/fleet/filestore"
	"github.com/idmint/idmint/fleet/sqlstore"
	"github.com/idmint/idmint/fleet/storetest"
	"github.com/idmint/idmint/integration/schema"
	"github.com/idmint/idmint/integration/testserver"
	"github.com/idmint/idmint/internal/idtest"
)

var dialects = map[schema.Database]sqlstore.Dialect{
	schema.Postgres: sqlstore.Postgres, schema.MySQL: sqlstore.MySQL, schema.SQLite: sqlstore.SQLite,
}

// openStore opens "file", "etcd" or a database. The store lasts as long as ctx.
func openStore(ctx context.Context, kind, address string) (fleet.Store, error) {
	switch kind {
	case "file":
		return filestore.Open(address)
	case "etcd":
		client, err := clientv3.New(clientv3.Config{Endpoints: []string{address}, Logger: zap.NewNop()})
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = client.Close() })
		return etcdstore.New(client, "/idmint"), nil
	}
	db, err := sql.Open(drivers[schema.Database(kind)], address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = db.Close() })
	return sqlstore.New(ctx, db, dialects[schema.Database(kind)])
}

func TestConformance(t *testing.T) {
	with := func(s sqlSetup, parameters string) func(*testing.T) fleet.Store {
		return func(t *testing.T) fleet.Store { return must(s.newStore(t, s.newDSN(t)+parameters))(t) }
	}
	for name, newStore := range map[string]func(*testing.T) fleet.Store{
		"sqlite":                with(withSQLite, ""),
		"postgres":              with(withPgx, ""),
		"postgres-serializable": with(withPq, "&default_transaction_isolation=serializable"),
		"mariadb":               with(withMariaDB, ""),
		"mariadb-found-rows":    with(withMariaDB, "&clientFoundRows=true&interpolateParams=true&time_zone='%2B09:00'"),
		"mysql":                 with(withMySQL, ""),
		"mysql-serializable":    with(withMySQL, "&autocommit=0&transaction_isolation='SERIALIZABLE'"),
		"postgres18-standby": func(t *testing.T) fleet.Store {
			primary := own(t, func() (*testserver.Server, error) {
				return testserver.Postgres18("-c", "default_transaction_isolation=serializable")
			})
			own(t, func() (*testserver.Server, error) { return testserver.Standby(primary) })
			return must(withPgx.newStore(t, testserver.PostgresURL(primary.Addr(), "postgres")))(t)
		},
		"pgbouncer": func(t *testing.T) fleet.Store {
			postgres := sharedServer(t, schema.Postgres)
			pooler := own(t, func() (*testserver.Server, error) { return testserver.PgBouncer(postgres) })
			url := strings.Replace(newDatabase(t, schema.Postgres), postgres.Addr(), pooler.Addr(), 1)
			return must(withPgx.newStore(t, url+"&default_query_exec_mode=exec"))(t)
		},
		"etcd-of-three": func(t *testing.T) fleet.Store { return etcdstore.New(etcdClient(t, etcdCluster(t, nil)), "/idmint") },
	} {
		t.Run(name, func(t *testing.T) { storetest.Run(t, newStore(t)) })
	}
}

// Every later release must find its records in these places.
func TestWhereRecordsAreKept(t *testing.T) {
	for _, kind := range databases {
		t.Run(string(kind), func(t *testing.T) {
			c := client{database: kind, db: open(t, kind, newDatabase(t, kind))}
			must(must(sqlstore.New(t.Context(), c.db, dialects[kind]))(t).CompareAndSwap(t.Context(), "a/B", "7", "", "v"))(t)
			wantEqual(t, "the row", must(values[string](t, c, "SELECT value FROM idmint_leases WHERE namespace = 'a/B' AND name = '7'"))(t), []string{"v"})
		})
	}
	t.Run("etcd", func(t *testing.T) {
		client := must(clientv3.NewFromURL(own(t, testserver.Etcd).Addr()))(t)
		defer client.Close()
		must(etcdstore.New(client, "/idmint/").CompareAndSwap(t.Context(), "a/B", "7", "", "v"))(t)
		if kvs := must(client.Get(t.Context(), "/idmint/ns=a%2FB/7"))(t).Kvs; len(kvs) != 1 || string(kvs[0].Value) != "v" || kvs[0].Lease != 0 {
			t.Errorf("etcd has %v", kvs)
		}
	})
}

func TestSQLStoreRefusals(t *testing.T) {
	_, err := sqlstore.New(t.Context(), open(t, schema.SQLite, ":memory:"), 0)
	idtest.WantError(t, err, idmint.ErrOption, "dialect")
	for _, dsn := range []string{":memory:", "", "file::memory:?cache=shared", "file:leases?mode=memory", "file:/leases?vfs=memdb"} {
		db := open(t, schema.SQLite, dsn)
		execAll(t, db, "CREATE TABLE orders (id)")
		_, err = sqlstore.New(t.Context(), db, sqlstore.SQLite)
		idtest.WantError(t, err, idmint.ErrOption, "in memory", "give it a file")
		execAll(t, db, "DROP TABLE orders") // which is gone if its connection was closed
	}

	for _, kind := range []schema.Database{schema.Postgres, schema.MySQL} {
		store := must(openStore(t.Context(), string(kind), newDatabase(t, kind)))(t)
		_, err = fleet.Snowflake(t.Context(), store, "orders", &fleet.Options{Create: true, Clock: func() time.Time { return time.Now().Add(time.Hour) }})
		idtest.WantError(t, err, fleet.ErrClockAhead)
	}
}

// runJoiner waits for its input to end, opens a store, joins, and prints its worker.
// It does not close the generator, so the worker stays taken.
func runJoiner(args []string) error {
	fmt.Println("ready")
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	store, err := openStore(context.Background(), args[0], args[1])
	if err != nil {
		return err
	}
	g, err := fleet.LUSTID(context.Background(), store, "orders", &fleet.Options{Create: true, WorkerBits: 6, Window: 50 * time.Second})
	if err != nil {
		return err
	}
	fmt.Println(g.Health().Worker)
	return nil
}

func TestFiftyProcessesStartAtOnce(t *testing.T) {
	for _, kind := range []string{"file", "sqlite", "postgres", "mysql"} {
		t.Run(kind, func(t *testing.T) {
			address := filepath.Join(t.TempDir(), "new", "store")
			if kind != "file" {
				address = newDatabase(t, schema.Database(kind))
			}
			gate, release, err := os.Pipe()
			check(t, err)
			outputs := map[*exec.Cmd]*bufio.Scanner{}
			for range 50 {
				cmd := child(t, "joiner", kind, address)
				cmd.Stdin, outputs[cmd] = gate, bufio.NewScanner(must(cmd.StdoutPipe())(t))
				check(t, cmd.Start())
				outputs[cmd].Scan()
			}
			check(t, release.Close())
			workers := map[string]bool{}
			for cmd, out := range outputs {
				out.Scan()
				workers[out.Text()] = true
				check(t, cmd.Wait())
			}
			if check(t, gate.Close()); len(workers) != 50 {
				t.Errorf("50 processes got %d workers", len(workers))
			}
		})
	}
}

func counterValue(n int) string { return strings.Repeat(fmt.Sprintf("%08d", n), 100) }

// runWriter counts up in a file store, and prints each count that was acknowledged.
func runWriter(args []string) error {
	store, err := filestore.Open(args[0])
	for err == nil {
		var old string
		var swapped bool
		if old, _, err = store.Get(context.Background(), "a", "n"); err == nil {
			n, _ := strconv.Atoi(old[:min(len(old), 8)]) // 0 at first
			if swapped, err = store.CompareAndSwap(context.Background(), "a", "n", old, counterValue(n+1)); swapped {
				fmt.Println(n + 1)
			}
		}
	}
	return err
}

func TestFileStoreIsWholeAfterAKill(t *testing.T) {
	dir := t.TempDir()
	for range 100 {
		cmd := child(t, "writer", dir)
		out := bufio.NewScanner(must(cmd.StdoutPipe())(t))
		check(t, cmd.Start())
		out.Scan()
		time.Sleep(rand.N(3 * time.Millisecond)) // to vary the instant
		check(t, cmd.Process.Kill())
		last := out.Text()
		for out.Scan() {
			last = out.Text()
		}
		_ = cmd.Wait() // it was killed
		acknowledged := must(strconv.Atoi(last))(t)
		got := must(must(filestore.Open(dir))(t).List(t.Context(), "a"))(t)
		if len(got) != 1 || got["n"] != counterValue(acknowledged) && got["n"] != counterValue(acknowledged+1) {
			t.Fatalf("after count %d was acknowledged, the store has %q", acknowledged, got)
		}
	}
}

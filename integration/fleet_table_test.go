//go:build unix

package integration

import (
	"database/sql"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/fleet/sqlstore"
	"github.com/idmint/idmint/integration/schema"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/internal/leasetable"
)

var everySetup = []sqlSetup{withPgx, withPq, withMariaDB, withMySQL, withSQLite}

func TestTablesMadeByHand(t *testing.T) {
	eachSetup(t, everySetup, func(t *testing.T, s sqlSetup, dsn string) {
		const key, columns = ", PRIMARY KEY (namespace, name))", "(namespace varchar(80) NOT NULL, name varchar(32) NOT NULL, value varchar(1024) NOT NULL"
		cases := map[string]string{ // to the words of the refusal
			"TABLE idmint_leases " + columns + ")":                                       "no primary key",
			"TABLE idmint_leases " + columns + ", id int PRIMARY KEY)":                   "no primary key",
			"TABLE idmint_leases " + columns + ", id int, UNIQUE (namespace, name, id))": "no primary key",
			"TABLE idmint_leases " + columns + ", id int, UNIQUE (namespace, id))":       "no primary key",
			"TABLE idmint_leases " + columns + ", UNIQUE (name, namespace))":             "",
			"TABLE idmint_leases " + columns + key:                                       "",
		}
		switch s.dialect {
		case sqlstore.Postgres:
			cases["UNLOGGED TABLE idmint_leases "+columns+key] = "crash"
		case sqlstore.MySQL:
			cases["TABLE idmint_leases "+columns+key+" ENGINE=MyISAM"] = "InnoDB"
			cases["TABLE idmint_leases "+columns+key+" ENGINE=MEMORY"] = "InnoDB"
			cases["TABLE idmint_leases "+strings.Replace(columns, "1024", "255", 1)+key] = "holds 255 bytes"
		case sqlstore.SQLite: // every table survives a crash
		}
		db := s.open(t, dsn)
		for table, refusal := range cases {
			execAll(t, db, "DROP TABLE IF EXISTS idmint_leases", "CREATE "+table)
			if store, err := s.newStore(t, dsn); refusal != "" {
				idtest.WantError(t, err, idmint.ErrOption, "idmint_leases", refusal)
			} else {
				check(t, err)
				check(t, joinQuietly(t, store, "orders", time.Minute).Close())
			}
		}
	})
}

// The application changes the state of the pool's only connection after New.
func TestASwapCommitsWhateverTheConnectionsState(t *testing.T) {
	eachSetup(t, everySetup, func(t *testing.T, s sqlSetup, dsn string) {
		states := map[sqlstore.Dialect][]string{
			sqlstore.Postgres: {"BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ", "SET search_path = ''", "CREATE TEMP TABLE idmint_leases (LIKE idmint_leases)"},
			sqlstore.MySQL:    {"SET autocommit = 0", "BEGIN", "SET completion_type = 'CHAIN'", "USE mysql"},
			sqlstore.SQLite:   {"BEGIN"},
		}[s.dialect]
		other := must(s.newStore(t, dsn))(t)
		for i, state := range states {
			db, key := s.open(t, dsn), strconv.Itoa(i)
			db.SetMaxOpenConns(1)
			store := must(sqlstore.New(t.Context(), db, s.dialect))(t)
			execAll(t, db, state)
			swapped, err := store.CompareAndSwap(t.Context(), "a", key, "", "ours")
			if err != nil && (s.name == withPq.name || s.name == withSQLite.name) && strings.HasPrefix(state, "BEGIN") { // these refuse to nest transactions
				continue
			}
			if seen := must(other.List(t.Context(), "a"))(t)[key]; !swapped || err != nil || seen != "ours" {
				t.Fatalf("after %s, a swap returned %v, %v, and another connection sees %q", state, swapped, err, seen)
			}
			must(store.List(t.Context(), "a"))(t) // which must leave no snapshot behind
			must(other.CompareAndSwap(t.Context(), "a", key, "ours", "theirs"))(t)
			if seen := must(store.List(t.Context(), "a"))(t)[key]; seen != "theirs" {
				t.Errorf("after %s, the store reads the stale value %q", state, seen)
			}
		}
	})
}

// roleSchemas is a database with two roles that each have a schema of their own name.
type roleSchemas struct {
	*testing.T
	url   string
	admin *sql.DB
	a, b  string
}

func newRoleSchemas(t *testing.T) roleSchemas {
	r := roleSchemas{T: t, url: newDatabase(t, schema.Postgres), a: uniqueName(), b: uniqueName()}
	r.admin = withPgx.open(t, r.url)
	for _, role := range []string{r.a, r.b} {
		execAll(t, r.admin, "CREATE ROLE "+role+" LOGIN", "CREATE SCHEMA AUTHORIZATION "+role)
	}
	return r
}

// as opens the store as a role, with more parameters.
func (r roleSchemas) as(role, parameters string) error {
	_, err := withPgx.newStore(r.T, strings.Replace(r.url, "//postgres@", "//"+role+"@", 1)+parameters)
	return err
}

// create makes the table in a schema, for everyone.
func (r roleSchemas) create(in string) {
	execAll(r.T, r.admin, "CREATE SCHEMA IF NOT EXISTS "+in, "GRANT USAGE ON SCHEMA "+in+" TO PUBLIC",
		strings.Replace(leasetable.Postgres(), leasetable.Name, in+"."+leasetable.Name, 1), "GRANT ALL ON "+in+".idmint_leases TO PUBLIC")
}

func (r roleSchemas) wantTables(want int) {
	r.Helper()
	var n int
	if check(r.T, r.admin.QueryRow("SELECT count(*) FROM pg_tables WHERE tablename = 'idmint_leases'").Scan(&n)); n != want {
		r.Errorf("the database has %d tables of leases, want %d", n, want)
	}
}

func TestNoSecondTableByAccident(t *testing.T) {
	for name, test := range map[string]func(r roleSchemas){
		"two roles in turn": func(r roleSchemas) {
			check(r.T, r.as(r.a, ""))
			check(r.T, r.as(r.a, ""))
			idtest.WantError(r.T, r.as(r.b, ""), idmint.ErrOption, r.a+".idmint_leases", "search_path")
			idtest.WantError(r.T, r.as("postgres", ""), idmint.ErrOption, r.a+".idmint_leases") // whose path leads to public
			r.wantTables(1)
			execAll(r.T, r.admin, "GRANT USAGE ON SCHEMA "+r.a+" TO "+r.b, "GRANT ALL ON "+r.a+".idmint_leases TO "+r.b)
			check(r.T, r.as(r.b, "&search_path="+r.a)) // as the error advises
		},
		"two roles at once": func(r roleSchemas) {
			for range 10 {
				var wg sync.WaitGroup
				for _, role := range []string{r.a, r.b} {
					wg.Go(func() { _ = r.as(role, "") }) // one of them fails
				}
				wg.Wait()
				r.wantTables(1)
				execAll(r.T, r.admin, "DROP TABLE IF EXISTS "+r.a+".idmint_leases, "+r.b+".idmint_leases")
			}
		},
		"a lock times out": func(r roleSchemas) {
			r.create("public")
			tx := must(r.admin.Begin())(r.T)
			must(tx.Exec("LOCK TABLE idmint_leases"))(r.T)
			if err := r.as(r.a, "&lock_timeout=50"); err == nil || !strings.Contains(err.Error(), "lock timeout") {
				r.Errorf("with the table locked, New returned %v", err)
			}
			check(r.T, tx.Commit())
			check(r.T, r.as(r.a, ""))
			r.wantTables(1)
		},
		"no right to the table or its schema": func(r roleSchemas) {
			r.create("shared")
			for _, revoke := range []string{"REVOKE ALL ON shared.idmint_leases FROM PUBLIC", "REVOKE ALL ON SCHEMA shared FROM PUBLIC"} {
				execAll(r.T, r.admin, revoke)
				if err := r.as(r.a, "&search_path="+r.a+",shared"); err == nil || !strings.Contains(err.Error(), "permission denied") {
					r.Errorf("after %s, New returned %v", revoke, err)
				}
			}
			r.wantTables(1)
		},
		"each role has one already": func(r roleSchemas) {
			r.create(r.a)
			r.create(r.b)
			idtest.WantError(r.T, r.as(r.a, ""), idmint.ErrOption, r.b+".idmint_leases")
			check(r.T, r.as(r.a, "&search_path="+r.a))
		},
		"one hides another": func(r roleSchemas) {
			r.create("public")
			r.create(r.a)
			idtest.WantError(r.T, r.as(r.a, ""), idmint.ErrOption, "public.idmint_leases", r.a+".idmint_leases")
			if log := warnings(func() { check(r.T, r.as(r.b, "")) }); !strings.Contains(log, r.a+".idmint_leases") {
				r.Errorf("a role that uses the shared table logged %q", log)
			}
		},
		"schemas chosen on purpose": func(r roleSchemas) {
			execAll(r.T, r.admin, `CREATE SCHEMA "Shop ""1"", $1"`, "CREATE SCHEMA shop2")
			if log := warnings(func() {
				for _, path := range []string{`"Shop ""1"", $1"`, "absent, SHOP2", `"$user", public`, r.a} {
					check(r.T, r.as("postgres", "&search_path="+strings.ReplaceAll(url.QueryEscape(path), "+", "%20")))
				}
			}); log != "" {
				r.Errorf("the log is %q", log)
			}
			r.wantTables(4)
		},
	} {
		t.Run(name, func(t *testing.T) { test(newRoleSchemas(t)) })
	}
}

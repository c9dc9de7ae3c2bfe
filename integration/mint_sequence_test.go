//go:build unix

package integration

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/integration/schema"
	"github.com/idmint/idmint/lustid"
)

// The tests in this file check that the function needs no more care than a sequence.

func TestMintInACopyOfTheSchema(t *testing.T) {
	original := newMintDB(t)
	original.psql(mintScript("lustid") + ordersTable + `CREATE DOMAIN key AS bigint DEFAULT idmint_next();
		CREATE SCHEMA "odd'%s"; CREATE TABLE "odd'%s"."t%" ("k%" key); INSERT INTO orders DEFAULT VALUES`)
	dump := original.dump("--schema-only", "--no-owner", "--no-privileges")
	const workerFive = 5 << 13
	hour, year := lustid.MaxAt(time.Now().Add(time.Hour)), lustid.MinAt(time.Now().AddDate(1, 0, 0))
	for name, c := range map[string]struct {
		rows  string
		above lustid.ID // and within a minute of it
	}{
		"no rows":                      {"", 0},
		"no lease table":               {"DROP TABLE idmint_leases", 0},
		"a row ahead":                  {fmt.Sprintf("INSERT INTO orders VALUES (1), (%d)", hour), hour},
		"a domain's default":           {fmt.Sprintf(`INSERT INTO "odd'%%s"."t%%" VALUES (%d)`, hour), hour},
		"a restarted sequence":         {fmt.Sprintf("INSERT INTO orders VALUES (DEFAULT), (%d); ALTER SEQUENCE idmint_next_seq RESTART 1", hour), hour},
		"its own id far ahead":         {fmt.Sprintf("INSERT INTO orders VALUES (%d)", year), year},
		"another worker's, far ahead":  {fmt.Sprintf("INSERT INTO orders VALUES (%d), (%d)", hour, year+workerFive), hour},
		"the script with a new worker": {mintScript("lustid", "--worker", "1") + fmt.Sprintf("INSERT INTO orders VALUES (%d)", hour), hour},
	} {
		t.Run(name, func(t *testing.T) {
			d := newMintDB(t)
			d.psql(dump)
			d.psql(c.rows)
			above := max(c.above, lustid.MinAt(time.Now())-1)
			if id := lustid.ID(d.next(1)[0]); id <= above || id.Timestamp().Sub(above.Timestamp()) > time.Minute {
				t.Errorf("the first id is from %v, want it just above one from %v", id.Timestamp(), above.Timestamp())
			}
		})
	}

	t.Run("a fleet comes later", func(t *testing.T) {
		d := newMintDB(t)
		d.psql(dump)
		d.want(mintScript("lustid")+"SELECT idmint_next() > 0; SELECT count(*) FROM idmint_leases", "t\n0")
		check(t, must(fleet.LUSTID(t.Context(), d.store(), "orders", &fleet.Options{Create: true, Wait: time.Minute}))(t).Close())

		// Test suites leave transactions open, and roll them back.
		test := must(connect(t, d.url).Begin(t.Context()))(t)
		must(test.Exec(t.Context(), "SELECT pg_sleep(0.01), idmint_next()"))(t)
		d.psql("SET lock_timeout = '20s'; SELECT pg_sleep(0.01), idmint_next()")
		check(t, test.Rollback(t.Context()))
		d.psql("SELECT pg_sleep(0.01), idmint_next()")
		if w := must(fleet.Inspect(t.Context(), d.store(), "orders", nil))(t).Workers[0]; w.Number != 0 || w.State != fleet.Reserved {
			t.Errorf("the first worker is %+v", w)
		}
	})

	t.Run("a table that it may not read", func(t *testing.T) {
		d, role := newMintDB(t), uniqueName()
		d.psql(dump)
		d.psql(fmt.Sprintf("CREATE ROLE %s; ALTER TABLE orders OWNER TO %[1]s", role))
		if out := d.psql("SELECT idmint_next()"); !strings.Contains(out, "cannot read public.orders") {
			t.Errorf("the first call said %q", out)
		}
	})
}

func TestMintNamesADamagedRecord(t *testing.T) {
	d := newMintDB(t)
	d.psql(mintScript("lustid") + "SELECT idmint_next(); UPDATE idmint_leases SET value = left(value, 40) WHERE name = 'namespace'")
	d.wantRefusal("SELECT pg_sleep(0.01), idmint_next()", `the record "namespace" of the namespace "orders" is damaged`)
}

// An open transaction has logged the sequence's next values, but nothing has flushed that
// log. The second round takes out the write that makes a commit flush it.
func TestMintCommitSurvivesACrash(t *testing.T) {
	d := mintDBOn(t, own(t, startPostgres))
	d.psql("ALTER SYSTEM SET wal_writer_delay = '10s'; SELECT pg_reload_conf();" + mintScript("lustid"))
	check(t, fleet.RaiseFloor(t.Context(), d.store(), "orders", time.Now().Add(time.Hour)))
	repeats := func(script string) bool {
		d.psql(script + "SELECT idmint_next(); SELECT setval('idmint_next_seq', ((last_value >> 23) + 1) << 23) FROM idmint_next_seq; CHECKPOINT")
		committed := connect(t, d.url)
		must(connect(t, d.url).Exec(t.Context(), "BEGIN; SELECT idmint_next()"))(t)
		var id int64
		check(t, committed.QueryRow(t.Context(), "SELECT idmint_next()").Scan(&id))
		d.server.Kill()
		check(t, d.server.Start())
		return d.next(1)[0] <= id
	}
	for range 2 {
		if repeats(mintScript("lustid")) {
			t.Error("a committed id came again")
		}
	}
	unflushed := regexp.MustCompile(`RETURN setval\(.*`).ReplaceAllString(mintScript("lustid"), "RETURN v;")
	for tries := 1; !repeats(unflushed); tries++ { // the server may flush by itself
		if tries == 10 {
			t.Fatal("without the write no id came again, so the test shows nothing")
		}
	}
}

func TestMintRewinds(t *testing.T) {
	d := newMintDB(t)
	const insert = "INSERT INTO orders SELECT FROM generate_series(1, 100);"
	year := time.Now().AddDate(1, 0, 0).UTC().Format(time.DateOnly)
	stuckNextYear := setClock("timestamptz '" + year + "'")
	d.psql(onTestClock(mintScript("snowflake")) + ordersTable + insert + stuckNextYear + insert + setClock("clock_timestamp()"))
	rewind := func(worker string) string {
		return onTestClock(mintScript("snowflake", "--rewind", "--worker", worker))
	}
	d.psql(schema.MustPrint("postgres", "snowflake", "--functions"))
	const ahead = "SELECT idmint_snowflake_time(idmint_next()) > now() + interval '1 minute'"
	d.want(ahead, "t")

	d.wantRefusal(rewind("0"), "would repeat them")
	d.want("BEGIN;"+rewind("1")+ahead+"; ROLLBACK;"+ahead, "f\nt")
	stop := d.keepRunning(3, insert)
	d.want(rewind("1")+ahead, "f")
	stop()
	d.want(rewind("1")+ahead, "f")
	d.wantRefusal(mintScript("snowflake", "--worker", "0"), "has left worker 0")

	// Snowflakes count from 0, so when that time comes, the old worker would fail on the primary key.
	d.want(stuckNextYear+insert, "")

	d = newMintDB(t)
	d.psql(releasedScript(t, "mint.sql") + fmt.Sprintf("SELECT setval('idmint_next_seq', %d)", lustid.MinAt(time.Now().AddDate(1, 0, 0))))
	d.shell(documentedSQL(t, "--rewind"))
	if at := lustid.ID(d.next(1)[0]).Timestamp(); time.Until(at) > time.Minute {
		t.Errorf("after the documented command, an id is from %v", at)
	}
}

// Bulk inserts keep running the old function while the new one is already in use.
func TestMintUpgradesUnderLoad(t *testing.T) {
	for _, worker := range []int{1023, 1, 0} {
		t.Run(fmt.Sprint(worker), func(t *testing.T) {
			d, owner := newMintDB(t), uniqueName()
			released := strings.ReplaceAll(releasedScript(t, "mint.sql"), "1023", fmt.Sprint(worker))
			released = strings.ReplaceAll(released, fmt.Sprint(1023<<13), fmt.Sprint(worker<<13))
			d.psql(fmt.Sprintf("CREATE ROLE %s; GRANT CREATE ON SCHEMA public TO %[1]s; SET ROLE %[1]s;", owner) + released + ordersTable)
			stopBulk := d.keepRunning(2, "INSERT INTO orders SELECT FROM generate_series(1, 10000)")
			stopSingle := d.keepRunning(4, "INSERT INTO orders DEFAULT VALUES")

			// Until it commits, only the migration runs the new function.
			d.want("BEGIN;"+mintScript("lustid")+"INSERT INTO orders SELECT FROM generate_series(1, 100); COMMIT", "")
			d.want("SELECT bool_and(idmint_next() = lastval()) FROM generate_series(1, 100)", "t")
			stopBulk()
			stopSingle()
			d.want("SELECT DISTINCT id >> 13 & 1023 FROM orders", fmt.Sprint(worker))
			d.want("SELECT DISTINCT proowner::regrole FROM pg_proc WHERE proname ~ '^idmint'", owner)
		})
	}
}

// The two functions share one sequence, and take turns as fast as they can.
func TestMintBesideTheReleasedFunction(t *testing.T) {
	d := newMintDB(t)
	d.psql(releasedScript(t, "mint.sql") + `DO $$ BEGIN
		EXECUTE replace(pg_get_functiondef('idmint_next'::regproc), 'idmint_next()', 'released_next()'); END $$;` + mintScript("lustid") +
		"CREATE FUNCTION either() RETURNS bigint RETURN CASE WHEN pg_backend_pid() % 2 = 0 THEN idmint_next() ELSE released_next() END")
	d.wantNoRepeats("either", 20)
}

// The clock stands still, so the tick stays open. The new worker's last holder may still be using it.
func TestMintChangesItsWorker(t *testing.T) {
	d := newMintDB(t)
	stop := setClock("timestamptz '" + time.Now().UTC().Format(time.RFC3339) + "'")
	script := func(text string) string {
		return stop + strings.ReplaceAll(text, "clock_timestamp()", "public.test_clock()")
	}
	d.psql(script(releasedScript(t, "mint.sql")) + "SELECT idmint_next()")
	floor := time.Now().Add(30 * time.Second)
	check(t, fleet.RaiseFloor(t.Context(), d.store(), "orders", floor))
	for _, flags := range [][]string{{"--worker", "0"}, {}} {
		d.psql(script(mintScript("lustid", flags...)))
		if id := d.next(1)[0]; workerOf(id) != 0 || lustid.ID(id) <= lustid.MaxAt(floor) {
			t.Errorf("with the flags %q, an id is from worker %d and %v", flags, workerOf(id), lustid.ID(id).Timestamp())
		}
	}
}

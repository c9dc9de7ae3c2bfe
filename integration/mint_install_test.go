//go:build unix

package integration

import (
	"fmt"
	"log/slog"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/integration/schema"
	"github.com/idmint/idmint/lustid"
)

func TestMintInstallsOnce(t *testing.T) {
	d := newMintDB(t)
	empty := d.dump()
	if d.psql("BEGIN;\n" + mintScript("lustid") + "SELECT idmint_next(); ROLLBACK"); d.dump() != empty {
		t.Error("a migration that was rolled back left something behind")
	}
	var migrations sync.WaitGroup
	for range 6 {
		migrations.Go(func() {
			if out, err := d.try(mintScript("lustid")); out != "" || err != nil {
				t.Errorf("one of several migrations at once said %q: %v", out, err)
			}
		})
	}
	migrations.Wait()
	for range 2 { // before the first id, and after it
		installed := d.dump()
		if d.want(mintScript("lustid"), ""); d.dump() != installed {
			t.Error("running the script again changed the database")
		}
		d.next(1)
	}
}

func TestMintNeedsOneGrant(t *testing.T) {
	d, owner, writer := newMintDB(t), uniqueName(), uniqueName()
	d.psql(fmt.Sprintf(`CREATE ROLE %s; CREATE ROLE %s; GRANT CREATE ON SCHEMA public TO %[1]s;
		SET ROLE %[1]s; ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
		%[3]s
		CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT idmint_next()); GRANT INSERT ON orders TO %[2]s`, owner, writer, mintScript("lustid")))
	insert := "SET ROLE " + writer + "; SET search_path = ''; INSERT INTO public.orders SELECT FROM generate_series(1, 10000)"
	d.wantRefusal(insert, "permission denied for sequence idmint_next_seq")
	d.wantRefusal("SET ROLE "+writer+"; SELECT idmint_next_tick()", "not yet defined")
	d.psql("SET ROLE " + owner + "; GRANT USAGE ON SEQUENCE idmint_next_seq TO " + writer)
	d.want(insert+"; SELECT lastval() > 0", "t")
}

func TestMintRefusals(t *testing.T) {
	lustids, other := mintScript("lustid"), "--function=other"
	leases := schema.MustPrint("postgres", "leases")
	for name, c := range map[string]struct{ setUp, script, message string }{
		"another namespace":   {lustids, mintScript("lustid", "--namespace", "users"), `of the namespace "orders", but this script`},
		"another layout":      {lustids, mintScript("snowflake"), "already makes lustid"},
		"a former worker":     {lustids + mintScript("lustid", "--worker", "3"), mintScript("lustid", "--worker", "0"), "has left worker 0"},
		"a user's helper":     {"CREATE FUNCTION idmint_next_tick() RETURNS bigint RETURN 1", lustids, "idmint_next_tick() exists already"},
		"a user's function":   {"CREATE FUNCTION idmint_next() RETURNS bigint RETURN 1", lustids, "already makes something else"},
		"a user's sequence":   {"CREATE SEQUENCE idmint_next_seq", lustids, "exists already"},
		"a sequence left":     {mintScript("snowflake", "--namespace", "users") + "DROP FUNCTION idmint_next", lustids, "exists already"},
		"a cached sequence":   {lustids + "ALTER SEQUENCE idmint_next_seq CACHE 20", lustids, "was altered"},
		"other worker bits":   {lustids, mintScript("lustid", other, "--worker-bits", "9"), "another format or layout"},
		"another epoch":       {mintScript("snowflake"), mintScript("snowflake", other, "--epoch", "2021-01-01"), "another format or layout"},
		"a reserved worker":   {lustids, mintScript("lustid", other), `reserved for "postgres:public.idmint_next"`},
		"another schema":      {lustids + "CREATE SCHEMA billing", mintScript("lustid", "--function", "billing.idmint_next"), "reserved for"},
		"a damaged worker":    {lustids + "UPDATE idmint_leases SET value = replace(value, '-1', '-2') WHERE name = '0'", lustids, `"0" of the namespace "orders" is damaged`},
		"a misplaced worker":  {lustids + "UPDATE idmint_leases SET name = '3' WHERE name = '0'", mintScript("lustid", other, "--worker", "3"), "it is for worker 0"},
		"a newer record":      {lustids + "UPDATE idmint_leases SET value = replace(value, 'idmint/1', 'idmint/2')", lustids, "newer release"},
		"a lost namespace":    {lustids + "DELETE FROM idmint_leases WHERE name = 'namespace'", lustids, "its own record is missing"},
		"a table with no key": {leases + "ALTER TABLE idmint_leases DROP CONSTRAINT idmint_leases_pkey", lustids, "no unique"},
		"an unlogged table":   {leases + "ALTER TABLE idmint_leases SET UNLOGGED", lustids, "unlogged"},
		"a table elsewhere":   {"CREATE SCHEMA app; SET search_path = app;" + leases, lustids, "the database has app.idmint_leases"},
		"a hidden table":      {leases + "CREATE SCHEMA app; SET search_path = app;" + leases, "SET search_path = app, public;" + lustids, "app.idmint_leases, public.idmint_leases"},
		"no schema":           {"", "SET search_path = '';" + lustids, "no schema"},
		"a future epoch":      {"", mintScript("snowflake", "--epoch", "2999-01-01"), "outside the range"},
		"a format that ended": {"", mintScript("snowflake", "--layout", "20/10/12"), "outside the range"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newMintDB(t)
			d.psql(c.setUp)
			before := d.dump()
			if d.wantRefusal(c.script, c.message); d.dump() != before {
				t.Error("the script failed, and still changed the database")
			}
		})
	}
}

func TestMintTakesALiveWorker(t *testing.T) {
	t.Run("at its install", func(t *testing.T) {
		testTakingALiveWorker(newMintDB(t), func(d mintDB, script string) { d.want(script, "") })
	})
	t.Run("after its reservation was lost", func(t *testing.T) {
		testTakingALiveWorker(newMintDB(t), func(d mintDB, script string) {
			d.psql("BEGIN; CREATE TEMP TABLE backup AS TABLE idmint_leases;" + script +
				"DELETE FROM idmint_leases; INSERT INTO idmint_leases TABLE backup; COMMIT")
		})
	})
}

func testTakingALiveWorker(d mintDB, install func(d mintDB, script string)) {
	t := d.T
	var alarms strings.Builder
	g := must(fleet.LUSTID(t.Context(), d.store(), "orders", &fleet.Options{
		Create: true, Window: 4 * time.Second, Wait: time.Minute, Logger: slog.New(slog.NewTextHandler(&alarms, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}))(t)
	worker := g.Health().Worker
	install(d, mintScript("lustid", "--worker", fmt.Sprint(worker)))
	first := lustid.ID(d.next(1)[0])
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		id := must(g.Next())(t)
		if workerOf(int64(id)) != worker {
			break
		}
		if !id.Timestamp().Before(first.Timestamp()) || time.Now().After(deadline) {
			t.Fatalf("the old holder made an id of worker %d at %v, and the function one at %v", worker, id.Timestamp(), first.Timestamp())
		}
	}
	if check(t, g.Close()); strings.Contains(alarms.String(), "repeat") {
		t.Errorf("the old holder logged: %s", &alarms)
	}

	// The library sees the script's reservation as one of its own, and the script the library's.
	from := must(fleet.Reserve(t.Context(), d.store(), "orders", worker, "postgres:public.idmint_next"))(t)
	if first.Timestamp().Before(from) {
		t.Errorf("the first id is from %v, and the worker was in use until %v", first.Timestamp(), from)
	}
	d.want(mintScript("lustid", "--worker", fmt.Sprint(worker)), "")
}

func TestMintStaysAboveTheFloor(t *testing.T) {
	d := newMintDB(t)
	check(t, must(fleet.LUSTID(t.Context(), d.store(), "orders", &fleet.Options{Create: true, Wait: time.Minute}))(t).Close())
	for _, lead := range []time.Duration{time.Hour, 2 * time.Hour} {
		floor := time.Now().Add(lead)
		check(t, fleet.RaiseFloor(t.Context(), d.store(), "orders", floor))
		if lead == time.Hour { // the second time, no script is run
			if out := d.psql(mintScript("lustid")); !strings.Contains(out, "ahead of the clock") {
				t.Errorf("with the floor %v ahead, the script said %q", lead, out)
			}
		}
		if got, want := lustid.ID(d.next(1)[0]).Timestamp(), lustid.MinAt(floor).Timestamp().Add(4*time.Millisecond); !got.Equal(want) {
			t.Errorf("the first id is from %v, want %v", got, want)
		}
	}
}

func TestMintTakesNamesAsText(t *testing.T) {
	d := newMintDB(t)
	for i, namespace := range []string{
		"it's", `\'; DROP TABLE idmint_leases; --`, "$install$ $function$ $record$ $$", "%s %1$L %", "/* -- +goose Down ${x} :name", "Bestellungen-ä-注文",
		strings.Repeat("'", 80),
	} {
		home := `"` + strings.Repeat("ü", i) + `'$function$%s\` + `"`
		d.psql(fmt.Sprintf("CREATE SCHEMA %s; SET search_path = %[1]s;\n", home))
		for _, setting := range []string{"on", "off"} {
			d.want(fmt.Sprintf("SET search_path = %s; SET standard_conforming_strings = %s;\n%s SELECT idmint_next() > 0",
				home, setting, mintScript("lustid", "--namespace", namespace)), "t")
		}
		store := mintDB{t, d.server, d.url + "&search_path=" + url.QueryEscape(home)}.store()
		if ns := must(fleet.Inspect(t.Context(), store, namespace, nil))(t); len(ns.Workers) != 1 || ns.Workers[0].State != fleet.Reserved {
			t.Errorf("%q has the workers %v", namespace, ns.Workers)
		}
	}
	d.want("SET search_path = public;"+mintScript("lustid", "--function", "select")+`SELECT "select"() > 0`, "t")
}

func TestDocumentedTable(t *testing.T) {
	d := newMintDB(t)
	role := uniqueName()
	d.shell(documentedSQL(t, "--namespace orders | psql"))
	id := must(strconv.ParseInt(d.psql("CREATE ROLE "+role+";"+strings.Replace(documentedSQL(t, "RETURNING"), "app", role, 1)), 10, 64))(t)
	if age := time.Since(lustid.ID(id).Timestamp()); age < -time.Second || age > time.Minute || workerOf(id) != 0 {
		t.Errorf("the new row's id is from %v and worker %d", lustid.ID(id).Timestamp(), workerOf(id))
	}
}

//go:build unix

package integration

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/fleet/sqlstore"
	"github.com/idmint/idmint/integration/schema"
	"github.com/idmint/idmint/integration/testserver"
	"github.com/idmint/idmint/lustid"
)

// The standby goes down, the generators go on for as long as they can, and then the
// standby is promoted. It must not grant again any tick that they used.
func TestPromotingAStandbyThatWasDown(t *testing.T) {
	primary := own(t, func() (*testserver.Server, error) { return testserver.Postgres18() })
	standby := own(t, func() (*testserver.Server, error) { return testserver.Standby(primary) })
	url := testserver.PostgresURL(primary.Addr(), "postgres")
	generators := map[string]*fleet.Generator[lustid.ID]{}
	for _, s := range []sqlSetup{withPgx, withPq} {
		for _, setting := range []string{"", "&synchronous_commit=local", "&synchronous_commit=off", "&statement_timeout=500"} {
			generators[s.name+setting] = joinQuietly(t, must(s.newStore(t, url+setting))(t), s.name+setting, 2*time.Second)
		}
	}

	standby.Kill()
	var mu sync.Mutex
	var wg sync.WaitGroup
	last := map[string]lustid.ID{}
	for name, g := range generators {
		wg.Go(func() {
			for end := time.Now().Add(5 * time.Second); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
				if id, err := g.Next(); err == nil {
					mu.Lock()
					last[name] = id
					mu.Unlock()
				}
			}
		})
	}
	wg.Wait()
	primary.Kill()
	check(t, standby.Start())
	check(t, standby.Promote())

	promoted := must(withPgx.newStore(t, testserver.PostgresURL(standby.Addr(), "postgres")))(t)
	for name := range generators {
		workers := must(fleet.Inspect(t.Context(), promoted, name, nil))(t).Workers
		if at := last[name].Timestamp(); len(workers) != 1 || !at.Before(workers[0].Mark) {
			t.Errorf("%s: an id was made at %v, but the new primary has %+v", name, at, workers)
		}
	}
}

// The application's requests each hold a connection while they wait for an id.
func TestASharedPoolRecoversFromAStall(t *testing.T) {
	url := newDatabase(t, schema.Postgres)
	t.Parallel()
	db := withPgx.open(t, url)
	db.SetMaxOpenConns(10)
	execAll(t, db, "CREATE TABLE orders (id bigint PRIMARY KEY)")
	g := joinQuietly(t, must(sqlstore.New(t.Context(), db, sqlstore.Postgres))(t), "orders", outageWindow())

	ctx, stop := context.WithCancel(t.Context())
	var requests sync.WaitGroup
	var newest atomic.Int64 // when the last request that succeeded began
	request := func() {
		began := time.Now().UnixNano()
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return
		}
		defer tx.Rollback() //nolint:errcheck // It fails after a commit.
		id, err := g.Next()
		if err == nil {
			_, err = tx.ExecContext(ctx, "INSERT INTO orders VALUES ($1)", id)
		}
		if err == nil && tx.Commit() == nil {
			newest.Store(began)
		}
	}
	defer requests.Wait()
	defer stop()
	requests.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			requests.Go(request)
		}
	})

	migration := must(withPgx.open(t, url).BeginTx(ctx, nil))(t)
	must(migration.Exec("LOCK TABLE orders"))(t)
	time.Sleep(outageWindow() + 2*time.Second)
	if h := g.Health(); h.Remaining > 0 || !strings.Contains(fmt.Sprint(h.Err), "pool is starved") {
		t.Errorf("at the stall's end: %+v", h)
	}
	check(t, migration.Commit())
	end := time.Now().UnixNano()
	awaitRecovery(t, func() bool { return newest.Load() > end })
}

func TestIdleConnectionsFallSilent(t *testing.T) {
	eachSetup(t, []sqlSetup{withPgx, withPq, withMariaDB}, func(t *testing.T, s sqlSetup, dsn string) {
		t.Parallel()
		server := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(dsn)
		p := newProxy(t, server)
		db := s.open(t, strings.Replace(dsn, server, p.Addr().String(), 1))
		g := joinQuietly(t, must(sqlstore.New(t.Context(), db, s.dialect))(t), "orders", outageWindow())
		fillPool(t, db, 20)

		p.silenceOpenConnections()
		for end := time.Now().Add(outageWindow()); g.Health().Remaining > outageWindow()/2 && time.Now().Before(end); {
			time.Sleep(10 * time.Millisecond) // until the renewal is due
		}
		awaitRecovery(t, renewed(g))
	})
}

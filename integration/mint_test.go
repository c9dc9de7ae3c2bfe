//go:build unix

package integration

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/integration/testserver"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/snowflake"
)

// TestMintedIDs checks each layout's ids against the library's reading of them.
func TestMintedIDs(t *testing.T) {
	oddEpoch := time.Date(2021, 3, 4, 5, 6, 7, 123456789, time.UTC)
	for name, start := range map[string]func(...string) (*testserver.Server, error){"Debian": testserver.Postgres, "18": testserver.Postgres18} {
		t.Run(name, func(t *testing.T) {
			d := mintDBOn(t, own(t, func() (*testserver.Server, error) {
				return start("-c", "timezone=Asia/Tokyo", "-c", "datestyle=SQL,DMY")
			}))
			for i, c := range []struct {
				arguments string
				options   fleet.Options
				worker    int
			}{
				{"lustid", fleet.Options{}, 0},
				{"lustid --worker 1", fleet.Options{}, 1},
				{"lustid --worker 1023", fleet.Options{}, 1023},
				{"lustid --worker-bits 1 --worker 1", fleet.Options{WorkerBits: 1}, 1},
				{"lustid --worker-bits 12 --worker 4095", fleet.Options{WorkerBits: 12}, 4095},
				{"snowflake --worker 5", fleet.Options{}, 5},
				{"snowflake --layout instagram --worker 8191", fleet.Options{Layout: snowflake.Instagram()}, 8191},
				{"snowflake --layout sonyflake --worker 258", fleet.Options{Layout: snowflake.Sonyflake()}, 258},
				{"snowflake --layout 47/1/15 --worker 1", fleet.Options{Layout: snowflake.Layout{TimeBits: 47, WorkerBits: 1, SequenceBits: 15}}, 1},
				{"snowflake --layout 38/3/6/2500us --worker 7 --epoch " + oddEpoch.Format(time.RFC3339Nano), fleet.Options{Layout: snowflake.Layout{
					Epoch: oddEpoch, Tick: 2500 * time.Microsecond, TimeBits: 38, WorkerBits: 3, SequenceBits: 6,
				}}, 7},
			} {
				t.Run(c.arguments, func(t *testing.T) {
					d, words, namespace := mintDB{t, d.server, d.url}, strings.Fields(c.arguments), fmt.Sprint("layout", i)
					d.want(mintScript(words[0], append(words[1:], "--namespace", namespace)...), "")
					defer d.psql("DROP FUNCTION idmint_next; DROP SEQUENCE idmint_next_seq")

					// Joining shows that the script wrote the namespace as the library would.
					var f format.Format
					if c.options.Window, c.options.Wait = time.Second, time.Minute; words[0] == "lustid" {
						f = must(format.LUSTIDWithWorkers(cmp.Or(c.options.WorkerBits, 10)))(t)
						check(t, must(fleet.LUSTID(t.Context(), d.store(), namespace, &c.options))(t).Close())
					} else {
						f = must(format.Snowflake(format.Layout(c.options.Layout)))(t)
						check(t, must(fleet.Snowflake(t.Context(), d.store(), namespace, &c.options))(t).Close())
					}

					d.want("SELECT bool_and(idmint_next() = lastval()) FROM generate_series(1, 3000)", "t")
					if words[0] == "lustid" || !strings.Contains(c.arguments, "--layout") {
						d.want("SELECT bool_and(idmint_next() = currval('idmint_next_seq')) FROM generate_series(1, 3000)", "t")
					}

					before, _ := f.TickAt(time.Now())
					ids := d.next(5000)
					after, _ := f.TickAt(time.Now())
					for i, id := range ids {
						tick, worker, counter := f.Split(uint64(id))
						if tick < before || tick > after+1 || worker != c.worker || i > 0 && id <= ids[i-1] {
							t.Fatalf("id %d is %d, with tick %d and worker %d; want a larger id, tick %d to %d, and worker %d",
								i, id, tick, worker, before, after+1, c.worker)
						}
						if opens := i > 0 && ids[i-1]>>f.TickShift() != tick; opens && f.Style == format.Sequential && counter != 0 {
							t.Fatalf("tick %d starts at %d", tick, counter)
						}
					}
				})
			}
		})
	}
}

// With a clock that jumps on every reading and few ids in a tick, the lock is all that
// prevents repeats.
func TestMintNeedsItsLock(t *testing.T) {
	jumping := setClock("clock_timestamp() + (random() - 0.9) * interval '20 ms'")
	// The second has 512 ids in a tick, which most calls take straight from the sequence.
	direct := onTestClock(mintScript("snowflake", "--layout", "41/12/10", "--worker", "4095")) +
		setClock("clock_timestamp() + (random() - 0.5) * interval '2 ms'")
	for _, script := range []string{fewCounters() + jumping, direct} {
		d := newMintDB(t)
		d.psql(script)
		d.wantNoRepeats("idmint_next", 40)
	}

	d := newMintDB(t)
	d.psql(regexp.MustCompile(`PERFORM pg_advisory_xact_lock\(\d+, .*`).ReplaceAllString(fewCounters(), "") + jumping)
	total, repeats, _ := d.contend("idmint_next", 40)
	if t.Logf("without it: %d repeats in %d ids", repeats, total); repeats == 0 {
		t.Errorf("without the lock, none of %d ids is a repeat", total)
	}
}

func TestMintBehindPgBouncer(t *testing.T) {
	d := newMintDB(t)
	bouncer := own(t, func() (*testserver.Server, error) { return testserver.PgBouncer(d.server) })
	d.url = strings.Replace(d.url, d.server.Addr(), bouncer.Addr(), 1)
	d.psql(fewCounters())
	d.wantNoRepeats("idmint_next", 30)
}

func TestMintOnAWrongClock(t *testing.T) {
	d, layout := newMintDB(t), snowflake.Layout{TimeBits: 41, WorkerBits: 10, SequenceBits: 4}
	d.psql(fewCounters())
	var ids []int64
	for _, clock := range []string{
		"clock_timestamp()", anHourBehind, "timestamptz '1999-01-01Z'", "timestamptz '2080-01-01Z'", "clock_timestamp()",
	} {
		d.psql(setClock(clock))
		start := time.Now()
		ids = append(ids, d.next(800)...)
		// Even the clock that stands still in 2080 allows only one tick ahead without a wait.
		if took := time.Since(start); took < 48*time.Millisecond {
			t.Errorf("on the clock %s, 50 ticks took only %v", clock, took)
		}
	}
	if !slices.IsSorted(ids) || len(slices.Compact(slices.Clone(ids))) != len(ids) {
		t.Error("the ids do not rise")
	}
	if got := layout.Split(snowflake.ID(ids[2400])).Time; !got.Equal(time.Date(2080, 1, 1, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("the first id of 2080 has the time %v", got)
	}

	// A clock past the format's end fails the call, and spoils nothing.
	d.wantRefusal(setClock("timestamptz '2100-01-01Z'")+"SELECT idmint_next()", "past the end of snowflake")
	d.psql(setClock("clock_timestamp()"))
	if id, last := d.next(1)[0], ids[len(ids)-1]; id <= last || id>>14 > last>>14+1 {
		t.Errorf("%d follows %d", id, last)
	}
}

func TestMintHoldsNoLock(t *testing.T) {
	d := newMintDB(t)
	d.psql(mintScript("lustid") + "CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT idmint_next())")
	long := must(connect(t, d.url).Begin(t.Context()))(t)
	const insertOverManyTicks = "INSERT INTO orders SELECT FROM generate_series(1, 20) AS i WHERE pg_sleep(0.005 + 0 * i) IS NOT NULL"
	must(long.Exec(t.Context(), insertOverManyTicks))(t)
	d.want("SELECT count(*) FROM pg_locks l JOIN pg_database ON oid = l.database WHERE locktype = 'advisory' AND datname = current_database()", "0")
	d.want("SET lock_timeout = '20s';"+insertOverManyTicks+";\n"+mintScript("lustid"), "")

	// Nor does a long migration that moves the function to another worker.
	must(long.Exec(t.Context(), mintScript("lustid", "--worker", "1")))(t)
	d.want("SET lock_timeout = '20s';"+insertOverManyTicks, "")
	check(t, long.Commit(t.Context()))
	d.want("SELECT count(*) FROM orders", "60")
}

// On a quiet system each id is the first of its tick.
func TestMintedLUSTIDsShardEvenly(t *testing.T) {
	d := newMintDB(t)
	d.psql(onTestClock(mintScript("lustid")) + "CREATE SEQUENCE readings;" + setClock("clock_timestamp() + nextval('readings') * interval '1 second'"))
	for _, shards := range []int64{2, 10, 64} {
		counts := make([]int, shards)
		for _, id := range d.next(300 * int(shards)) {
			counts[id%shards]++
		}
		if slices.Min(counts) < 180 || slices.Max(counts) > 420 { // seven standard deviations
			t.Errorf("%d shards got %v", shards, counts)
		}
	}
	if ids := d.next(2); lustid.ID(ids[0]).Timestamp().Equal(lustid.ID(ids[1]).Timestamp()) {
		t.Error("two ids share a tick, so the test shows nothing")
	}
}

// In each of these, the clock is an hour behind afterwards, so only the sequence knows
// which ids were made.
func TestMintAfterRecovery(t *testing.T) {
	const (
		table  = "CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT idmint_next(), late boolean);"
		insert = "INSERT INTO orders (late) SELECT false FROM generate_series(1, 1001);"
	)
	wantLargerIDs := func(d mintDB, survivors int) {
		d.Helper()
		d.want(setClock(anHourBehind)+"INSERT INTO orders (late) SELECT true FROM generate_series(1, 100);"+
			"SELECT count(*) FILTER (WHERE NOT late), min(id) FILTER (WHERE late) > max(id) FILTER (WHERE NOT late) FROM orders",
			fmt.Sprint(survivors, "|t"))
	}
	t.Run("crash", func(t *testing.T) {
		d := mintDBOn(t, own(t, startPostgres))
		d.psql(fewCounters() + table)
		for round := range 3 {
			d.psql("DELETE FROM orders WHERE late;" + insert + "BEGIN;" + insert + "ROLLBACK")
			d.server.Kill()
			check(t, d.server.Start())
			wantLargerIDs(d, 1001*(round+1))
		}
	})
	t.Run("failover", func(t *testing.T) {
		d := mintDBOn(t, own(t, startPostgres))
		standby := own(t, func() (*testserver.Server, error) { return testserver.Standby(d.server) })
		d.psql(fewCounters() + table + insert)
		standby.Kill()
		d.psql("SET synchronous_commit = local;" + insert) // which the failover loses
		d.server.Kill()
		check(t, errors.Join(standby.Start(), standby.Promote()))
		wantLargerIDs(mintDBOn(t, standby), 1001)
	})
	t.Run("dump", func(t *testing.T) {
		d, restored := newMintDB(t), newMintDB(t)
		d.psql(fewCounters() + table + insert)
		restored.psql(d.dump())
		wantLargerIDs(restored, 1001)
		restored.want(fewCounters(), "")
	})
}

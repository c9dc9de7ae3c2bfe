package engine

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/internal/idtest"
)

// tiny has so few counters that nearly every call races with a new tick.
func tiny(style format.Style) format.Format {
	f := format.LUSTID
	f.Style, f.CounterBits, f.Tick, f.TimeBits = style, 4, time.Microsecond, 55
	return f
}

func TestNextAndFillRaceWithNewTicks(t *testing.T) {
	for _, style := range []format.Style{format.Stepped, format.Sequential, format.Seeded} {
		var reads atomic.Int64
		f := tiny(style)
		if style == format.Stepped {
			f.CounterBits = 7 // a few groups of steps
		}
		e := build(Config{Format: f, Clock: func() time.Time {
			return idtest.T0.Add(time.Duration(reads.Add(1)) * 700 * time.Nanosecond)
		}})
		ids := make([]uint64, 8*20_000)
		var wg sync.WaitGroup
		for mine := range slices.Chunk(ids, 20_000) {
			wg.Go(func() {
				for four := range slices.Chunk(mine, 4) {
					four[0] = idtest.Must(e.Next())
					if err := Fill(e, four[1:]); err != nil {
						t.Error(err)
					}
				}
				if !slices.IsSorted(mine) {
					t.Errorf("style %d: one goroutine's ids fall", style)
				}
			})
		}
		wg.Wait()
		slices.Sort(ids)
		if n := len(ids) - len(slices.Compact(ids)); n != 0 {
			t.Errorf("style %d: %d repeats", style, n)
		}
		if c := e.Counts(); c.IDs != uint64(len(ids)) || c.Failures != 0 {
			t.Errorf("style %d: %d ids were counted as %+v", style, len(ids), c)
		}
	}
}

func TestLoadOnTheRealClockStaysWithinOneTick(t *testing.T) {
	f := idtest.Must(format.LUSTIDWithWorkers(12))
	e := build(Config{Format: f})
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 1000 {
				if ahead := time.Until(f.Time(idtest.Must(e.Next()))); ahead > f.Tick {
					t.Errorf("an id is %v ahead", ahead)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestLenientTreatsABadClockAsStopped(t *testing.T) {
	for _, f := range []format.Format{format.LUSTID, format.Short, format.UUIDv7} {
		clock := idtest.NewClock(time.Time{})
		e := build(Config{Format: f, Lenient: true, Clock: clock.Now})
		t0, _ := f.TickAt(idtest.T0)
		for _, c := range []struct {
			now  time.Time
			want int64
		}{{time.Time{}, 0}, {f.End(), 0}, {idtest.T0, t0}, {f.Epoch.Add(-1), t0}, {f.End(), t0}} {
			clock.Set(c.now)
			if s, _, err := e.Take(t.Context(), 1); err != nil || s.Tick-c.want > 1 || s.Tick < c.want {
				t.Errorf("%s at %v: tick %d, %v; want %d", f.Name, c.now, s.Tick, err, c.want)
			}
		}
	}
}

func TestLenientOutlivesItsFormat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := tiny(format.Seeded)
		clock := idtest.NewClock(f.Start(f.MaxTick() - 1))
		e := build(Config{Format: f, Lenient: true, Clock: clock.Now})
		seen := map[uint64]bool{0: true}
		for range 200 {
			id, err := e.Next()
			if err != nil || seen[id] || id > f.MaxID() {
				t.Fatalf("got %x, %v", id, err)
			}
			seen[id] = true
			clock.Set(f.End())
		}
	})
}

func TestBackfillUsesWholeTicks(t *testing.T) {
	for _, style := range []format.Style{format.Stepped, format.Sequential} {
		f := tiny(style)
		b, seen := NewBackfill(build(Config{Format: f})), map[uint64]bool{}
		from := f.Start(f.MaxTick() - 99)
		for i := range 100 * 16 {
			id := idtest.Must(b.At(from))
			if seen[id] || f.Time(id).Sub(from) != time.Duration(i/16)*f.Tick {
				t.Fatalf("row %d got %x", i, id)
			}
			seen[id] = true
		}
		_, err := b.At(from)
		idtest.WantError(t, err, idmint.ErrTimeRange)
		if n := len(b.used[f.MaxTick()>>32]); n != 100 || len(b.keys) != 0 {
			t.Errorf("%d counts and %d keys for 100 ticks", n, len(b.keys))
		}
	}
}

func TestAGreedyGoroutineStarvesNobody(t *testing.T) {
	for _, style := range []format.Style{format.Stepped, format.Sequential} {
		synctest.Test(t, func(t *testing.T) {
			f := idtest.Must(format.LUSTIDWithWorkers(12))
			f.Style = style
			e := build(Config{Format: f, Clock: idtest.BubbleClock()})
			const greedy = 3
			var wg sync.WaitGroup
			for range greedy {
				wg.Go(func() {
					ids := make([]uint64, 5000)
					for err := error(nil); err == nil; {
						err = Fill(e, ids)
					}
				})
			}
			timeout := time.AfterFunc(time.Minute, func() { e.Stop(idmint.ErrClockStalled) })
			for range 100 {
				time.Sleep(f.Tick / 3)
				start := time.Now()
				if _, err := e.Next(); err != nil || time.Since(start) > (4+2*greedy)*f.Tick {
					t.Errorf("style %d: a call returned %v after %v on the bubble's clock", style, err, time.Since(start))
					break
				}
			}
			timeout.Reset(0)
			wg.Wait()
		})
	}
}

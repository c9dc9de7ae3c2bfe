package snowflake_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/snowflake"
)

func frozen(rollback time.Duration) (*snowflake.Generator, *idtest.Clock) {
	clock := idtest.NewClock(idtest.T0)
	return idtest.Must(snowflake.NewGenerator(1, &snowflake.Options{Clock: clock.Now, MaxRollback: rollback})), clock
}

func TestGolden(t *testing.T) {
	g, clock := frozen(0)
	clock.Set(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC))
	for _, want := range []string{"0d6salhsREG", "0d6salhsREH"} {
		if got, err := g.Generate(); got != want || err != nil {
			t.Errorf("Generate() = %q, %v; want %q", got, err, want)
		}
	}
	want := snowflake.Layout{
		Epoch: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), Tick: time.Millisecond, TimeBits: 41, WorkerBits: 10, SequenceBits: 12,
	}
	if g.Layout() != want {
		t.Errorf("Layout() = %+v", g.Layout())
	}
}

func TestClockBackwards(t *testing.T) {
	for _, step := range []time.Duration{1, time.Millisecond, time.Second, time.Hour} {
		g, clock := frozen(0)
		before := idtest.Must(g.Next())
		clock.Set(idtest.T0.Add(-step))
		_, err := g.Next()
		idtest.WantError(t, err, idmint.ErrClockBackwards, "by "+step.String())
		clock.Set(idtest.T0)
		if after := idtest.Must(g.Next()); after != before+1 {
			t.Errorf("after a step of %v and back, %d follows %d", step, after, before)
		}
	}
}

func TestMaxRollback(t *testing.T) {
	g, clock := frozen(time.Second)
	before := idtest.Must(g.Next())
	clock.Set(idtest.T0.Add(-time.Second))
	if after, err := g.Next(); after != before+1 || err != nil {
		t.Errorf("within MaxRollback, %d follows %d, with error %v", after, before, err)
	}
	clock.Set(idtest.T0.Add(-time.Second - 1))
	_, err := g.Next()
	idtest.WantError(t, err, idmint.ErrClockBackwards)
}

// A goroutine reads the clock and is overtaken, by a later tick, before it goes on.
func TestLostRaceIsNoClockStep(t *testing.T) {
	var g *snowflake.Generator
	var overtaker snowflake.ID
	now, calls := idtest.T0, 0
	g = idtest.Must(snowflake.NewGenerator(1, &snowflake.Options{Clock: func() time.Time {
		read := now
		if calls++; calls == 2 {
			now = now.Add(time.Second)
			overtaker = idtest.Must(g.Next())
		}
		return read
	}}))
	idtest.Must(g.Next())
	if id, err := g.Next(); err != nil || id <= overtaker {
		t.Errorf("the overtaken call gave %d, %v; the other gave %d", id, err, overtaker)
	}
}

func TestUsedUpTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, clock := frozen(0)
		if err := g.Fill(make([]snowflake.ID, 4096)); err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		_, err := g.Next()
		idtest.WantError(t, err, idmint.ErrClockStalled)
		if waited := time.Since(start); waited != time.Second+time.Millisecond {
			t.Errorf("waited %v on the bubble's clock, want a second and a tick", waited)
		}

		next := idtest.T0.Add(time.Millisecond)
		time.AfterFunc(time.Second/2, func() { clock.Set(next) })
		if got := g.Layout().Split(idtest.Must(g.Next())); got != (snowflake.Parts{Time: next, Worker: 1}) {
			t.Errorf("once the clock moved: %+v", got)
		}
	})
}

func TestLayoutsOnTheRealClock(t *testing.T) {
	for _, l := range []snowflake.Layout{
		snowflake.Sonyflake(),
		{Epoch: time.Unix(1e9, 123456789)},
		{Tick: 250 * time.Microsecond, TimeBits: 50, WorkerBits: 3, SequenceBits: 2},
	} {
		g := idtest.Must(snowflake.NewGenerator(5, &snowflake.Options{Layout: l}))
		var prev snowflake.ID
		for range 600 {
			lowest := l.MinAt(time.Now())
			id := idtest.Must(g.Next())
			if id <= prev || id < lowest || id > l.MaxAt(time.Now()) || l.Split(id).Worker != 5 {
				t.Fatalf("%+v: %+v follows %+v", l, l.Split(id), l.Split(prev))
			}
			prev = id
		}
	}
}

func TestOptions(t *testing.T) {
	for words, worker := range map[string]int{"-1, want 0 to 1023": -1, "1024, want 0 to 1023": 1024} {
		_, err := snowflake.NewGenerator(worker, nil)
		idtest.WantError(t, err, idmint.ErrOption, words)
	}
	for words, l := range map[string]snowflake.Layout{
		"make 64, want at most 63":         {TimeBits: 42, WorkerBits: 10, SequenceBits: 12},
		"TimeBits is 0":                    {WorkerBits: 5},
		"WorkerBits is -1":                 {TimeBits: 41, WorkerBits: -1},
		"SequenceBits is 32, want 0 to 31": {TimeBits: 31, SequenceBits: 32},
		"Tick is -1s":                      {Tick: -time.Second},
		"outlast":                          {TimeBits: 63, Tick: time.Hour},
	} {
		_, err := snowflake.NewGenerator(0, &snowflake.Options{Layout: l})
		idtest.WantError(t, err, idmint.ErrOption, words)
	}
	_, err := snowflake.NewGenerator(0, &snowflake.Options{MaxRollback: -1})
	idtest.WantError(t, err, idmint.ErrOption, "MaxRollback")
	_, err = snowflake.NewGenerator(0, &snowflake.Options{Layout: snowflake.Layout{Epoch: idtest.T0.AddDate(500, 0, 0)}})
	idtest.WantError(t, err, idmint.ErrTimeRange, "2530-01-01", "future")
}

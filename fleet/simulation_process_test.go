package fleet_test

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/snowflake"
)

// A process is one generator's view of the world: its clock, and its link to the store.
type process struct {
	*world
	last snowflake.ID

	// A loyal process cannot reach the store once that has been restored, and so makes ids
	// to the end of a lease that nobody knows of.
	loyal           bool
	restoresAtStart int64

	skew, pausedUntil atomic.Int64 // in nanoseconds
	crashed           atomic.Bool

	dice   sync.Mutex
	random *rand.Rand
}

func (p *process) float() float64 {
	p.dice.Lock()
	defer p.dice.Unlock()
	return p.random.Float64()
}

func (p *process) chance(share float64) bool { return !p.calm.Load() && p.float() < share }

// upTo returns a random duration of less than n ticks.
func (p *process) upTo(n float64) time.Duration {
	return time.Duration(p.float() * n * float64(p.format.Tick))
}

func (p *process) pause() time.Duration {
	d := p.upTo(3 * p.window)
	p.pausedUntil.Store(time.Now().Add(d).UnixNano())
	return d
}

// stall stops the calling goroutine while the process is paused. Any goroutine may
// start a pause.
func (p *process) stall() {
	if p.chance(0.004) && (!p.lossy || p.chance(0.3)) {
		p.pause()
	}
	time.Sleep(time.Until(time.Unix(0, p.pausedUntil.Load())))
}

func (p *process) now() time.Time {
	now := p.clock().Add(time.Duration(p.skew.Load()))
	p.stall() // so the reading may be stale by the time it is used
	return now
}

func (p *process) stepClock() {
	switch {
	case !p.lossy:
		p.skew.Store(int64(p.upTo(4*p.window) - p.windows(2)))
	case p.format.Style == format.Sequential: // LUSTID's carried ticks use up the allowance
		p.skew.Store(int64(p.windows(0.1)) * int64(2*p.float()))
	}
}

// live runs the process, and reports whether its slot is finished.
func (p *process) live(survivor bool) (finished bool) {
	if p.calm.Load() && !survivor {
		return true
	}
	if p.lossy || p.chance(0.3) {
		p.stepClock()
	}
	window := p.windows(1)
	g, err := fleet.Seeded(context.Background(), p, p.format, fleet.Options{
		Create: true, Clock: p.now, Window: window, Wait: window / 2, Holder: "p",
		Logger: slog.New(errorsFail{slog.DiscardHandler, p.world}),
	}, uint64(p.float()*(1<<53)))
	if p.check(err); err != nil {
		time.Sleep(p.upTo(2))
		return p.overdue()
	}
	p.joins.Add(1)
	defer func() { p.check(g.Close()) }()

	for successes := 0; !p.calm.Load() || survivor && successes < 40; {
		switch {
		case p.lossy && p.chance(0.8): // so that most leases are used to their end
		case p.chance(0.01):
			p.crashed.Store(true)
			return false
		case p.chance(0.05):
			return false
		case !p.lossy && p.chance(0.02):
			p.stepClock()
		case p.chance(0.04):
			// Idle through a pause and a renewal, so that the last tick used lies before
			// a rival's, and then do something that reaches back.
			time.Sleep(p.pause() + p.upTo(p.window))
			if p.chance(0.5) {
				return false
			}
			if !p.lossy {
				p.skew.Add(-int64(p.upTo(2 * p.window)))
			}
		case p.calm.Load() && !p.lossy:
			p.skew.Store(0)
		}
		time.Sleep(p.upTo(1.5))
		ids := make([]snowflake.ID, 1+int(p.float()*p.float()*8))
		err := g.Fill(ids)
		if p.check(err); err != nil {
			if successes = 0; p.overdue() {
				return true
			} else if p.loyal && !p.calm.Load() {
				return false
			}
			continue
		}
		for _, id := range ids {
			p.record(p, id)
		}
		if p.calm.Load() {
			successes++
		}
	}
	return true
}

func (p *process) overdue() bool {
	late := p.clock().Sub(idtest.T0) > p.windows(50)
	if late {
		p.fail("a process did not recover once the faults were over")
	}
	return late
}

func (p *process) check(err error) {
	for _, expected := range []error{nil, fleet.ErrUnavailable, fleet.ErrNoWorker, idmint.ErrClockStalled} {
		if errors.Is(err, expected) {
			return
		}
	}
	p.fail("unexpected error: %v", err)
}

// errorsFail takes a logged error for a false alarm: this store loses nothing without a
// change of its identity.
type errorsFail struct {
	slog.Handler
	*world
}

func (errorsFail) Enabled(_ context.Context, l slog.Level) bool { return l >= slog.LevelError }

func (h errorsFail) Handle(_ context.Context, r slog.Record) error {
	h.fail("logged: %s", r.Message)
	return nil
}

package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/internal/sysclock"
)

const (
	// stallLimit, plus a tick, is how long the Sequential style waits for a tick.
	stallLimit = time.Second

	// A waiting call looks at the clock at least and at most this often.
	longestNap  = 10 * time.Millisecond
	shortestNap = 50 * time.Microsecond
)

// takeSlowly is Take for every case that TakeQuickly leaves.
func (e *Engine) takeSlowly(ctx context.Context, n uint64) (Slot, error) {
	w := waiter{e: e, firstTick: noWaiter}
	defer w.giveUpPriority()
	for {
		if err := e.stop.Load(); err != nil {
			return Slot{}, *err
		}
		// Loading the tick before the clock tells a clock that stepped back from
		// a goroutine that was merely slow: some earlier reading opened last.
		last := e.tick.Load()
		now := e.Now()
		tick, err := e.clockTick(now, last)
		if err != nil {
			return Slot{}, err
		}
		if tick <= last {
			if s, ok := e.claimSurely(last, n); ok {
				return s, nil
			}
			if e.tick.Load() != last {
				continue
			}
			w.noteUsedUp(last)
			pause, err := e.pauseFor(now, tick, last, w.waited)
			if err != nil {
				return Slot{}, err
			}
			if pause > 0 {
				if err := e.contextError(ctx); err != nil {
					return Slot{}, err
				}
				w.noteWait()
				w.waited += e.sleep(pause)
				continue
			}
			// Only a lenient engine gets past the last tick. It starts over at 0,
			// because its callers have no way to report an error.
			tick = (last + 1) & e.cfg.Format.MaxTick()
		}
		if w.yieldToOlder() {
			if err := e.contextError(ctx); err != nil {
				return Slot{}, err
			}
			continue
		}
		switch s, result, err := e.open(last, tick, n, now.Nanosecond()); result {
		case opened, failed:
			return s, err
		case refused:
			w.giveUpPriority()
			w.noteWait()
			if err := e.cfg.Gate.Await(ctx, tick, w.heldUp()); err != nil {
				return Slot{}, err
			}
		case overtaken:
		}
	}
}

func (e *Engine) contextError(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%s: %w", e.cfg.Format.Name, err)
	}
	return nil
}

// Peek returns the clock's time and the tick that the next id would have, or the error
// that a call would return whatever the gate says. It changes nothing.
func (e *Engine) Peek() (now time.Time, tick int64, err error) {
	if err := e.stop.Load(); err != nil {
		return now, 0, *err
	}
	e.mu.Lock()
	last, hasRoom := e.tick.Load(), e.tickets.Load()-e.first.Load() < e.room.Load()
	e.mu.Unlock()
	now = e.Now()
	switch tick, err = e.clockTick(now, last); {
	case err != nil || tick > last:
		return now, tick, err
	case hasRoom:
		return now, last, nil
	}
	_, err = e.pauseFor(now, tick, last, e.cfg.Format.Start(last).Sub(now)) // as if the call had waited
	return now, last + 1, err
}

// claimSurely is claim, but does not mistake a tick that is being opened for
// one that is used up.
func (e *Engine) claimSurely(tick int64, n uint64) (Slot, bool) {
	if s, ok := e.claim(tick, n); ok {
		return s, true
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.tick.Load() != tick {
		return Slot{}, false
	}
	return e.claim(tick, n)
}

// followsClock reports whether the engine never goes on alone when the clock steps back.
func (e *Engine) followsClock() bool { return e.style == format.Sequential && e.cfg.Gate == nil }

// clockTick returns the tick that the clock shows, if the format accepts it.
func (e *Engine) clockTick(now time.Time, last int64) (int64, error) {
	f := &e.cfg.Format
	tick, ok := f.TickAt(now)
	switch {
	case e.cfg.Lenient && (!ok || tick == f.MaxTick()):
		return 0, nil
	case !ok && e.cfg.Gate != nil && last != noTick && now.Before(f.Epoch):
		return 0, nil // a step back like any other, such as a reset to 1970
	case !ok:
		return 0, f.TimeError(now)
	case tick < last && e.followsClock():
		if step := f.Start(last).Sub(now); step > e.cfg.MaxRollback {
			return 0, fmt.Errorf("%s: %w by %v since the last id (MaxRollback is %v)",
				f.Name, idmint.ErrClockBackwards, step, e.cfg.MaxRollback)
		}
	}
	return tick, nil
}

// pauseFor returns how long to wait now that last is used up and the clock, at
// tick, has not passed it. Zero means that the next tick may be opened early.
func (e *Engine) pauseFor(now time.Time, tick, last int64, waited time.Duration) (time.Duration, error) {
	f := &e.cfg.Format
	switch {
	case last == f.MaxTick() && !e.cfg.Lenient:
		return 0, f.TimeError(f.End())
	case f.Style == format.Sequential && (tick == last || e.followsClock()):
		limit := stallLimit + f.Tick
		if !e.followsClock() {
			limit += f.Tick // which may have passed while the clock was behind
		}
		if waited >= limit {
			return 0, fmt.Errorf("%s: %w: the tick at %s is used up, and no later one came within %v",
				f.Name, idmint.ErrClockStalled, f.Start(last).Format(time.RFC3339Nano), limit)
		}
		return min(f.Start(last+1).Sub(now), longestNap), nil
	case tick < last && waited < f.Tick:
		// Already ahead of the clock. After a tick's length a healthy clock has
		// caught up, and any other is not worth waiting for.
		return min(f.Tick-waited, longestNap), nil
	}
	return 0, nil
}

// Now reads the engine's clock.
func (e *Engine) Now() time.Time {
	if e.cfg.Clock != nil {
		return e.cfg.Clock()
	}
	return sysclock.Now()
}

// sleep waits for d on the timeline of the engine's clock, and returns the time
// that passed. A caller's Clock may follow a synctest bubble, so it gets the
// bubble's Sleep.
func (e *Engine) sleep(d time.Duration) time.Duration {
	start := time.Now()
	switch {
	case e.cfg.Clock != nil:
		d = max(d, shortestNap)
		time.Sleep(d)
	case e.cfg.Format.Style == format.Sequential:
		sysclock.SleepExactly(d)
	default:
		sysclock.Sleep(d)
	}
	return max(d, time.Since(start))
}

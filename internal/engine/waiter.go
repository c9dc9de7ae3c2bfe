package engine

import (
	"math"
	"time"

	"github.com/idmint/idmint/internal/sysclock"
)

// A waiter is the state of one Take that could not be served at once.
//
// A goroutine that uses up each tick as it opens would keep a slower one waiting for
// ever. So a waiter that has missed a whole tick asks for priority, and calls that began
// later leave the opening of the next tick to it.
type waiter struct {
	e *Engine

	firstTick     int64 // the first tick that it found used up, or noWaiter
	wantsPriority bool
	counted       bool // among the engine's waits

	lastTick        int64         // the latest tick that it found used up
	waited, yielded time.Duration // for the clock and for an older waiter, since then

	// When the gate first refused it, by time.Now and by the real clock.
	refusedAt, refusedAtRealTime time.Time
}

// noWaiter is later than every tick.
const noWaiter = math.MaxInt64

// noteWait counts the waiter, once.
func (w *waiter) noteWait() {
	if !w.counted {
		w.counted = true
		w.e.counts.waits.Add(1)
	}
}

// noteUsedUp records that tick had no room for the waiter.
func (w *waiter) noteUsedUp(tick int64) {
	if w.firstTick == noWaiter {
		w.firstTick, w.lastTick = tick, tick
	}
	if w.lastTick == tick {
		return
	}
	w.lastTick, w.waited, w.yielded, w.wantsPriority = tick, 0, 0, true
	for oldest := w.e.oldestWaiter.Load(); w.firstTick < oldest && !w.e.oldestWaiter.CompareAndSwap(oldest, w.firstTick); {
		oldest = w.e.oldestWaiter.Load()
	}
}

// yieldToOlder waits a little if an older waiter should open the next tick, and reports
// whether it did. That waiter wakes within a tick, so one that takes much longer is not
// waited for.
func (w *waiter) yieldToOlder() bool {
	tick := w.e.cfg.Format.Tick
	if w.e.oldestWaiter.Load() >= w.firstTick || w.yielded/2 > tick+time.Millisecond {
		return false
	}
	w.noteWait()
	w.yielded += w.e.sleep(min(tick/8+1, longestNap))
	return true
}

func (w *waiter) giveUpPriority() {
	if w.wantsPriority {
		w.e.oldestWaiter.CompareAndSwap(w.firstTick, noWaiter)
	}
}

// heldUp returns the time since the gate first refused the waiter. Inside testing/synctest,
// time.Now stands still during a wait for a gate from outside, so real time counts too.
func (w *waiter) heldUp() time.Duration {
	if w.refusedAt.IsZero() {
		w.refusedAt, w.refusedAtRealTime = time.Now(), sysclock.Now()
		return 0
	}
	return max(time.Since(w.refusedAt), sysclock.Now().Sub(w.refusedAtRealTime))
}

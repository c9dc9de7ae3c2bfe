package engine

import (
	"math"
	"time"

	"github.com/idmint/idmint/internal/sysclock"
)

// A call is the state of one Take that could not be served at once.
//
// A goroutine that drains each tick as it opens would keep a slower one waiting for
// ever. So a call that has missed a whole tick claims seniority, and younger calls
// leave the opening of the next tick to it.
type call struct {
	e *Engine

	since  int64 // the first used-up tick that it met, or nobody
	senior bool

	tick             int64         // the latest used-up tick that it met
	waited, deferred time.Duration // for the clock and for an older call, since then

	refusedAt, reallyRefusedAt time.Time // by the gate; see heldUp
}

// nobody is younger than every call.
const nobody = math.MaxInt64

// meet notes that tick is used up.
func (c *call) meet(tick int64) {
	if c.since == nobody {
		c.since, c.tick = tick, tick
	}
	if c.tick == tick {
		return
	}
	c.tick, c.waited, c.deferred, c.senior = tick, 0, 0, true
	for eldest := c.e.eldest.Load(); c.since < eldest && !c.e.eldest.CompareAndSwap(eldest, c.since); {
		eldest = c.e.eldest.Load()
	}
}

// defers waits a little if an older call should open the next tick. That call wakes
// within a tick, so one that takes much longer is not waited for.
func (c *call) defers() bool {
	tick := c.e.cfg.Format.Tick
	if c.e.eldest.Load() >= c.since || c.deferred/2 > tick+time.Millisecond {
		return false
	}
	c.deferred += c.e.sleep(min(tick/8+1, longestNap))
	return true
}

// resign gives up the call's seniority.
func (c *call) resign() {
	if c.senior {
		c.e.eldest.CompareAndSwap(c.since, nobody)
	}
}

// heldUp returns the time since the gate first refused the call. A bubble's clock
// stands still while its goroutine waits for a gate from outside, so real time counts too.
func (c *call) heldUp() time.Duration {
	if c.refusedAt.IsZero() {
		c.refusedAt, c.reallyRefusedAt = time.Now(), sysclock.Now()
		return 0
	}
	return max(time.Since(c.refusedAt), sysclock.Now().Sub(c.reallyRefusedAt))
}

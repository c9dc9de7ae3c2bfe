package engine

import "sync/atomic"

// Counts are what an engine of a 64-bit format has done so far. None of them ever falls.
type Counts struct {
	IDs      uint64 // the ids made, with those of a Fill that then failed
	Failures uint64 // the calls that returned an error
	Waits    uint64 // the times that a call waited for the clock or the gate
}

// counts costs an id nothing, because every ticket becomes an id unless it is counted here.
type counts struct {
	unused          atomic.Uint64 // tickets that gave no id
	failures, waits atomic.Uint64
	reported        uint64 // the largest IDs so far, under the engine's lock
}

// Counts returns the engine's counts.
func (e *Engine) Counts() Counts {
	e.mu.Lock()
	defer e.mu.Unlock()
	c := &e.counts
	if taken, unused := e.tickets.Load(), c.unused.Load(); taken > unused {
		c.reported = max(c.reported, taken-unused)
	}
	return Counts{IDs: c.reported, Failures: c.failures.Load(), Waits: c.waits.Load()}
}

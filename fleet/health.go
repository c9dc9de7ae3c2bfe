package fleet

import "time"

// Health is a generator's state, for a readiness probe or metrics. Its counts only rise.
type Health struct {
	// Worker is the leased worker, or -1 if there is none.
	Worker int

	// Remaining is how long ids can go on if the store goes down now. It is above zero
	// only if Next would succeed, so use that as the test for readiness.
	Remaining time.Duration

	// IDs counts the ids that were made, FailedCalls the calls that returned an error, and
	// Waits the calls that had to wait for a lease or for the next tick.
	IDs, FailedCalls, Waits uint64

	// Renewals and Failures count the attempts to renew the lease that have succeeded
	// and failed.
	Renewals, Failures uint64

	// Err is why the generator is not ready. While it is ready, Err is why the last
	// attempt to renew failed, or nil if that succeeded. In JSON it is its text.
	Err error

	// Conflicts counts the times that the store forgot this generator's lease with no
	// sign of it, or that another process took its worker before its window ended. Each is
	// also logged. Alert on it: either a clock is wrong, or ids may have repeated.
	Conflicts uint64
}

// Health returns g's state. It does no I/O.
func (g *Generator[T]) Health() Health {
	now, tick, errClock := g.engine.Peek()
	f, l, counts := g.engine.Format(), g.lease, g.engine.Counts()
	l.mu.Lock()
	defer l.mu.Unlock()
	h := Health{
		Worker: l.grant.worker, IDs: counts.IDs, FailedCalls: counts.Failures, Waits: counts.Waits,
		Renewals: l.renewals, Failures: l.failures, Err: l.err, Conflicts: l.conflicts,
	}
	switch {
	case l.closed:
		h.Worker, h.Err = noWorker, errClosed
	case errClock != nil:
		h.Err = errClock
	case l.grant.covers(tick), tick == g.engine.Last() && l.grant.covers(tick+1): // the open tick may be an earlier worker's
		if start := f.Start(tick); start.After(now) {
			now = start // the clock stepped back, and ids go on from the last one
		}
		h.Remaining = timeAfter(f, l.grant.through).Sub(now)
	default:
		h.Err = l.refusal(l.err)
	}
	if h.Err != nil {
		h.Err = textError{h.Err}
	}
	return h
}

// A textError is an error that JSON shows as its text. A MarshalJSON on Health would take
// over any struct that embeds a Health.
type textError struct{ error }

func (e textError) Unwrap() error                { return e.error }
func (e textError) MarshalText() ([]byte, error) { return []byte(e.Error()), nil }

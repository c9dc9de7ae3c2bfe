package fleet

import (
	"errors"
	"sync"
	"time"
)

// A grant is the right to one worker's ticks in (after, through].
type grant struct {
	worker         int
	after, through int64
}

// noGrant covers no tick.
var noGrant = grant{worker: -1, after: noMark, through: noMark}

func (g grant) held() bool             { return g.worker >= 0 }
func (g grant) covers(tick int64) bool { return g.after < tick && tick <= g.through }

// A lease is what the holder, which talks to the store, shares with the calls that
// make ids. It is the engine's gate. The engine's lock comes before the lease's.
type lease struct {
	ledger ledger
	wait   time.Duration
	low    int64         // a call wakes the holder if fewer ticks than this are left
	wake   chan struct{} // holds one token

	mu                 sync.Mutex
	grant              grant
	err                error // of the last attempt to renew
	closed             bool
	changed            chan struct{} // closed and replaced on every update
	renewals, failures uint64
}

// Admit is the check that every tick passes before any id has it.
func (l *lease) Admit(tick int64) (worker int, ok bool) {
	g := l.current()
	ok = g.covers(tick)
	if !ok || g.through-tick < l.low {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
	return g.worker, ok
}

// Await waits for news, and gives up once a call has been held up for Wait.
func (l *lease) Await(tick int64, heldUp time.Duration) error {
	l.mu.Lock()
	ready, changed, err := l.closed || l.grant.covers(tick), l.changed, l.err
	l.mu.Unlock()
	if ready {
		return nil
	}
	if left := l.wait - heldUp; left > 0 {
		timer := time.NewTimer(left)
		defer timer.Stop()
		select {
		case <-changed:
		case <-timer.C:
		}
		return nil
	}
	switch {
	case err == nil:
		return l.ledger.errorf(ErrUnavailable, "no window was granted within %v", l.wait)
	case errors.Is(err, ErrNoWorker), errors.Is(err, ErrUnavailable):
		return err
	}
	return l.ledger.errorf(ErrUnavailable, "%w", err)
}

func (l *lease) current() grant {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.grant
}

// update makes a change under the lock, and tells the calls that are waiting.
func (l *lease) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	if l.changed != nil {
		close(l.changed)
	}
	// Close may run in a synctest bubble, whose channels the holder must not touch.
	if l.changed = nil; !l.closed {
		l.changed = make(chan struct{})
	}
}

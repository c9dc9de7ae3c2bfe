package fleet

import (
	"context"
	"time"
)

// A store may lose writes, but every lease that it has forgotten ends within a window
// of the loss. A hold is the span of ticks in which such a lease may still be running.
// Only a generator whose own lease is unbroken may claim those ticks.

// When a store loses writes, clocks may differ by a window divided by skewShare.
const skewShare = 10

// A window lengthens holds for about windowMemory after its last lease. The generators
// that have it record it again after each windowRefresh.
const (
	windowMemory  = 7 * 24 * time.Hour
	windowRefresh = 24 * time.Hour
)

// maxHolds is how many holds in a row a joiner waits for.
const maxHolds = 5

// A holdError is the ErrUnavailable of an attempt that a hold refused.
type holdError struct {
	error
	pause time.Duration // until the next attempt
}

func (e holdError) Unwrap() error { return e.error }

// checkNamespace reads the store's clock and the namespace's record, and starts a hold
// if the store may have lost writes that no hold covers.
func (h *holder) checkNamespace(ctx context.Context) error {
	if err := h.readStoreClock(ctx); err != nil {
		return err
	}
	for range maxRaces {
		r, err := h.ledger.open(ctx, h.format, h.joining && (h.opts.Create || !h.opts.MustExist))
		if err != nil {
			return err
		}
		h.takeNamespace(r)
		identity, age, err := h.ledger.identity(ctx, r.Identity)
		if err != nil {
			return err
		}
		if identity == r.Identity && h.forgotten < r.Resume {
			h.forgotten = noMark
			return nil
		}
		if !h.joining {
			age = 0 // the store was in order a moment ago
		}
		if started, err := h.startHold(ctx, identity, age); started || err != nil {
			return err
		}
	}
	return h.ledger.refusedTooOften()
}

func (h *holder) takeNamespace(r namespaceRecord) {
	if r.Identity != h.namespace.Identity || r.Resume > h.namespace.Resume {
		h.holdSeen = time.Now()
	}
	h.namespace = r
	if g := h.lease.current(); g.held() && g.after < r.Floor {
		// An operator has declared these ticks used, so even granted ones go.
		h.lease.update(func() { h.lease.grant.after = min(r.Floor, g.through) })
		if h.engine.Last() <= r.Floor {
			h.engine.Seal()
		}
	}
}

// updateNamespace replaces the record that was last read or, if that has changed, reads it again.
func (h *holder) updateNamespace(ctx context.Context, r namespaceRecord) (swapped bool, err error) {
	if swapped, err = h.ledger.rewrite(ctx, &r); swapped {
		h.takeNamespace(r)
	} else if err == nil {
		err = h.checkNamespace(ctx)
	}
	return swapped, err
}

// startHold records an identity, and a hold for a loss of the given age.
func (h *holder) startHold(ctx context.Context, identity string, age time.Duration) (started bool, err error) {
	records, err := h.ledger.readWorkers(ctx, h.format)
	if err != nil {
		return false, err
	}
	now := later(h.hostTime(), h.storeClock.now()) // a hold that is too long can be ended
	old, r, window := h.namespace, h.namespace, h.longestWindow(records)
	r.Identity, r.Hold = identity, window+window/skewShare+h.format.Tick
	r.Resume = max(nearestTick(h.format, now.Add(-age).Add(r.Hold)), min(h.forgotten+1, h.format.MaxTick()))
	if old.Resume > r.Resume {
		r.Resume, r.Hold = old.Resume, max(old.Hold, r.Hold)
	}
	if started, err = h.ledger.rewrite(ctx, &r); !started {
		return false, err
	}
	h.takeNamespace(r)
	h.forgotten = noMark
	until := h.format.Start(r.Resume)
	if identity == old.Identity {
		h.reportSilentLoss(until)
	} else {
		h.opts.Logger.Info("fleet: the store has a new identity, so it may have lost writes",
			"namespace", h.ledger.namespace, "identity", identity, "was", old.Identity, "hold_until", until)
	}
	return true, nil
}

// withWindow returns the namespace's record, changed if need be so that it knows of a window
// as long as this holder's. A lease that the store forgets cannot tell its own length.
func (h *holder) withWindow() namespaceRecord {
	r, now := h.namespace, h.hostTime()
	left := h.format.Start(r.WindowUntil).Sub(now)
	if r.Window < h.opts.Window || left <= 0 || r.Window == h.opts.Window && left <= windowMemory-windowRefresh {
		r.Window, r.WindowUntil = h.opts.Window, nearestTick(h.format, now.Add(h.opts.Window).Add(windowMemory))
	}
	return r
}

// longestWindow returns the longest window that a forgotten lease may have. The namespace's
// record may know of none, so the leases that were running at the last write count too.
func (h *holder) longestWindow(records []workerRecord) time.Duration {
	longest, newest := max(h.opts.Window, h.namespace.Window), newestWrite(h.format, records)
	for _, r := range records {
		if timeAfter(h.format, r.Mark).After(newest) {
			longest = max(longest, r.window())
		}
	}
	return min(longest, 1<<62) // with room for the allowance
}

// unbroken reports whether this holder has the worker, and for so long after the tick next
// that no other clock can be past the grant. No rival can then have claimed later ticks,
// so the store cannot have forgotten such a claim.
func (h *holder) unbroken(worker int, next int64) bool {
	g := h.lease.current()
	return g.worker == worker && g.through-next > h.window/skewShare
}

// sameStore reports whether the store is still the one whose namespace was read. If it
// is not, the write just made may have succeeded only because a rival's was lost.
func (h *holder) sameStore(ctx context.Context) (bool, error) {
	identity, _, err := h.ledger.identity(ctx, h.namespace.Identity)
	if err == nil && identity != h.namespace.Identity {
		return false, h.checkNamespace(ctx)
	}
	return err == nil, err
}

// waitOutHold returns a holdError, or nil if it is worth trying again at once.
//
// A hold that outlasts its own length was measured by a clock that was ahead. Whoever
// has seen that happen ends it.
func (h *holder) waitOutHold(ctx context.Context, records []workerRecord) error {
	r, until := h.namespace, h.format.Start(h.namespace.Resume)
	left := until.Sub(h.engine.Now())
	if unseen := r.Hold - time.Since(h.holdSeen); unseen > 0 {
		left = min(left, unseen)
	} else if now := h.likelyTime(records); now.Before(until) {
		r.Resume = nearestTick(h.format, now)
		_, err := h.updateNamespace(ctx, r)
		return err
	} else if left > r.Hold {
		return h.ledger.errorf(ErrNoWorker, "this host's clock is %v behind the store's and the other hosts'",
			now.Sub(h.engine.Now()).Round(time.Second))
	}
	return holdError{
		h.ledger.errorf(ErrUnavailable, "the store may have lost writes, in a restart, a failover or a restore; "+
			"any lease that it forgot will have ended in %v", max(left, 0).Round(time.Millisecond)),
		min(left, r.Hold/8),
	}
}

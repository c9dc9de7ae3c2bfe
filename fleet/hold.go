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

// maxHolds is how many holds in a row a joiner waits for.
const maxHolds = 5

// A holdError is the ErrUnavailable of an attempt that a hold refused.
type holdError struct {
	error
	pause time.Duration // until the next attempt
}

func (e holdError) Unwrap() error { return e.error }

// checkNamespace reads the store's clock and the namespace's record. It starts a hold if
// the store may have lost writes that no hold covers, and ends one that is overdue.
func (h *holder) checkNamespace(ctx context.Context) error {
	if err := h.readStoreClock(ctx); err != nil {
		return err
	}
	for range maxRaces {
		r, err := h.ledger.open(ctx, h.format, h.joining && h.opts.Create)
		if err != nil {
			return err
		}
		h.takeNamespace(r)
		identity, age, err := h.ledger.identity(ctx, r.Identity)
		if err != nil {
			return err
		}
		var done bool
		if identity == r.Identity && h.forgotten < r.Resume {
			done, err = h.endOverdueHold(ctx)
		} else {
			if identity == r.Identity || age > time.Since(h.checkedAt) {
				age = 0 // the loss is one that the store has not seen
			}
			done, err = h.startHold(ctx, identity, age)
		}
		if done {
			h.forgotten, h.checkedAt = noMark, time.Now()
		}
		if done || err != nil {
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

// writeNamespace replaces the record that was last read, unless that has changed.
func (h *holder) writeNamespace(ctx context.Context, r namespaceRecord) (swapped bool, err error) {
	if swapped, err = h.ledger.rewrite(ctx, &r); swapped {
		h.takeNamespace(r)
	}
	return swapped, err
}

// secureNamespace makes sure that the namespace's record is durable, since a failover must
// not lose it and keep a worker's. If the record has changed, it reads it again instead.
func (h *holder) secureNamespace(ctx context.Context) (secured bool, err error) {
	if secured, err = h.writeNamespace(ctx, h.namespace); !secured && err == nil {
		err = h.checkNamespace(ctx)
	}
	return secured, err
}

// startHold records an identity, and a hold for a loss of the given age.
func (h *holder) startHold(ctx context.Context, identity string, age time.Duration) (started bool, err error) {
	records, err := h.ledger.readWorkers(ctx, h.format)
	if err == nil && h.joining {
		err = h.admitClock(records, nearestTick(h.format, h.hostTime()))
	}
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
	if started, err = h.writeNamespace(ctx, r); !started {
		return false, err
	}
	until := h.format.Start(r.Resume)
	switch old.Identity {
	case identity:
		h.reportSilentLoss(until)
	case "":
		h.firstHold = r.Resume
	default:
		h.opts.Logger.Info("fleet: the store has a new identity, so it may have lost writes",
			"namespace", h.ledger.namespace, "identity", identity, "was", old.Identity, "hold_until", until)
	}
	return true, nil
}

// longestWindow returns the longest window of this holder, and of the leases that were
// running when the records were last written. A generator with a longer one is unknown
// until it next looks at the store, and then lengthens the hold itself.
func (h *holder) longestWindow(records []workerRecord) time.Duration {
	longest, newest := h.opts.Window, newestWrite(h.format, records)
	for _, r := range records {
		if timeAfter(h.format, r.Mark).After(newest) {
			longest = max(longest, r.window())
		}
	}
	return min(longest, 1<<62) // with room for the allowance
}

// endOverdueHold ends a hold that has outlasted its own length, and so was measured by a
// clock that was ahead. It is not done if it lost a race.
func (h *holder) endOverdueHold(ctx context.Context) (done bool, err error) {
	r, until := h.namespace, h.format.Start(h.namespace.Resume)
	if time.Since(h.holdSeen) < r.Hold || !h.hostTime().Before(until) {
		return true, nil
	}
	records, err := h.ledger.readWorkers(ctx, h.format)
	if err != nil {
		return false, err
	}
	now := h.likelyTime(records)
	if !now.Before(until) {
		return true, nil // it is this host's clock that is behind
	}
	r.Resume = nearestTick(h.format, now)
	return h.writeNamespace(ctx, r)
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

// refuseForHold returns a holdError, unless waiting would not help.
func (h *holder) refuseForHold(records []workerRecord) error {
	r, now := h.namespace, h.engine.Now()
	left := h.format.Start(r.Resume).Sub(now)
	if behind := h.likelyTime(records).Sub(now); behind > r.Hold && left > r.Hold {
		return h.ledger.errorf(ErrNoWorker, "this host's clock is %v behind the store's and the other hosts'", behind.Round(time.Second))
	}
	if unseen := r.Hold - time.Since(h.holdSeen); unseen > 0 {
		left = min(left, unseen)
	}
	cause := "the store may have lost writes, in a restart, a failover or a restore"
	if r.Resume == h.firstHold {
		cause = "the namespace does not yet know its store, and waits this once in case the store has lost writes"
	}
	return holdError{
		h.ledger.errorf(ErrUnavailable, "%s; with the longest window in use, any lease that it forgot will have ended in %v",
			cause, max(left, 0).Round(time.Millisecond)),
		min(left, r.Hold/8),
	}
}

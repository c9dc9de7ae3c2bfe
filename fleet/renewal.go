package fleet

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/idmint/idmint/internal/engine"
	"github.com/idmint/idmint/internal/format"
)

func newHolder(store Store, namespace string, f format.Format, o Options, seed uint64) (*holder, error) {
	if err := o.complete(&f); err != nil {
		return nil, err
	}
	ledger, err := newLedger(store, namespace, o.callTimeout())
	if err != nil {
		return nil, err
	}
	window := int64(o.Window / f.Tick)
	l := &lease{
		ledger: ledger, wait: o.Wait, low: window / 2, grant: noGrant,
		wake: make(chan struct{}, 1), changed: make(chan struct{}),
	}
	e, err := engine.New(engine.Config{Format: f, Clock: o.Clock, Gate: l})
	if err != nil {
		return nil, err
	}
	return &holder{
		ledger: ledger, opts: o, format: e.Format(), engine: e, lease: l, owner: cryptorand.Text(),
		random: rand.New(rand.NewPCG(seed, 0)), window: window,
		joining: true, forgotten: noMark, conflicted: noGrant, damaged: map[string]bool{},
	}, nil
}

// join gets the first worker. It waits out holds, and retries a store that fails for Wait.
func (h *holder) join(ctx context.Context, try attempt) error {
	if _, _, err := h.position(); err != nil {
		return err // before a namespace is created for a layout that cannot work
	}
	defer func() { h.joining = false }()
	var failingSince, heldSince time.Time
	for failures := 0; ; {
		err := ctx.Err()
		if err != nil {
			return h.ledger.errorf(ErrUnavailable, "%w", err)
		}
		if err = h.acquire(ctx, try); !errors.Is(err, ErrUnavailable) {
			return err
		}
		pause := h.pause(err, failures)
		if errors.As(err, new(holdError)) {
			if failures = 0; heldSince.IsZero() {
				heldSince = time.Now()
				h.opts.Logger.Warn("fleet: waiting to join", "why", err)
			} else if time.Since(heldSince)/maxHolds > h.namespace.Hold {
				return fmt.Errorf("%w; its identity keeps changing, or is not the same for every process", err)
			}
		} else if failures++; failures == 1 {
			failingSince = time.Now()
		} else if time.Since(failingSince) >= h.opts.Wait {
			return err
		}
		if !sleep(ctx, pause, nil) {
			return errors.Join(err, ctx.Err())
		}
	}
}

// lookEvery is the longest that a generator goes without looking at the store, however
// far its grant reaches. It then notices a loss within a hold of the default length.
const lookEvery = defaultWindow / 2

// keep renews the grant until ctx ends.
func (h *holder) keep(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; {
		ticks, err := h.untilDue()
		if idle := lookEvery - time.Since(h.checkedAt); err == nil && ticks > 0 && idle > 0 && failures == 0 {
			sleep(ctx, min(time.Duration(min(ticks, h.window))*h.format.Tick, idle), h.lease.wake)
			continue
		}
		before := h.lease.current()
		switch err := h.renew(ctx); {
		case ctx.Err() != nil:
		case err == nil:
			failures = 0
			h.lease.update(func() {
				if h.lease.err = nil; h.lease.grant != before {
					h.lease.renewals++
				}
			})
		default:
			h.lease.update(func() { h.lease.failures, h.lease.err = h.lease.failures+1, err })
			if failures == 0 {
				h.opts.Logger.Warn("fleet: cannot renew the lease; retrying", "error", err)
			}
			// Calls cannot cut this short, or they would flood a store that is struggling.
			sleep(ctx, h.pause(err, failures), nil)
			failures++
		}
	}
}

// untilDue is dueIn, from the clock's present reading.
func (h *holder) untilDue() (ticks int64, err error) {
	base, next, err := h.position()
	if err != nil {
		return 0, err
	}
	return h.dueIn(base, next), nil
}

// renew is acquire, except that a grant which is already due again counts as a failure.
func (h *holder) renew(ctx context.Context) error {
	if err := h.acquire(ctx, h.extend); err != nil {
		return err
	}
	ticks, err := h.untilDue()
	if err == nil && ticks == 0 {
		return h.ledger.errorf(ErrUnavailable, "a window of %v is too short for this store, or the clock jumped", h.opts.Window)
	}
	return err
}

// pause returns how long to wait after an error. Unless a hold says, that is a random time
// that doubles with each failure, up to an eighth of Wait or of the window, so that a
// waiting call sees several attempts.
func (h *holder) pause(err error, failures int) time.Duration {
	if hold := (holdError{}); errors.As(err, &hold) {
		return max(hold.pause, time.Millisecond)
	}
	longest := max(min(h.opts.Wait, h.opts.Window)/8, time.Millisecond)
	d := longest >> max(4-failures, 0)
	return d/2 + time.Duration(h.random.Int64N(int64(d/2)))
}

// sleep waits for d or a token from wake, and reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

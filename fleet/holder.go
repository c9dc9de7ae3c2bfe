package fleet

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/idmint/idmint/internal/engine"
	"github.com/idmint/idmint/internal/format"
)

// A holder runs the protocol for one generator. One goroutine at a time uses it.
//
// Moving a worker's mark from old to new grants the ticks in (max(old, floor), new],
// and a swap succeeds only from the record that was read. Grants therefore never
// overlap, as long as a mark is lowered only by its writer, and only over ticks that
// it was granted and will never use.
type holder struct {
	ledger ledger
	opts   Options
	format *format.Format
	engine *engine.Engine
	lease  *lease
	random *rand.Rand // for the choice of worker and for jitter, never for tokens

	window  int64 // in ticks
	renewAt int64 // renew when this few ticks are left
	floor   int64

	storeTime, storeTimeAt time.Time // the store's clock, if it has one, and when it was read

	token   string     // of the write behind the newest grant
	pending []proposal // writes since then that may or may not have happened
	failed  int        // writes in a row that gave an error
	lost    grant      // the last grant that the store forgot
}

// A proposal is a write, and the grant that it brings if it happens.
type proposal struct {
	token string
	grant grant
}

const (
	maxPending = 32 // forgetting one costs a worker for a window, no more
	maxFailed  = 3  // writes to one worker before another is tried
)

// position returns the tick from which a new window is measured, and the next tick
// that the engine will open.
func (h *holder) position() (base, next int64, err error) {
	now := h.engine.Now()
	tick, ok := h.format.TickAt(now)
	if !ok {
		return 0, 0, h.format.TimeError(now)
	}
	last := h.engine.Last()
	return max(tick, last), max(tick, min(last+1, h.format.MaxTick())), nil
}

// dueIn returns the number of ticks until the grant needs renewing.
func (h *holder) dueIn(base, next int64) int64 {
	switch g := h.lease.current(); {
	case !g.covers(next):
		return 0
	case g.through == h.format.MaxTick():
		return h.window
	default:
		return max(g.through-base-h.renewAt, 0)
	}
}

// acquire renews the grant, or takes another worker.
func (h *holder) acquire(ctx context.Context) error {
	if err := h.checkNamespace(ctx); err != nil {
		return err
	}
	var err error
	h.storeTimeAt = time.Now() // first, so that a slow store cannot make this host look ahead
	if h.storeTime, err = h.ledger.now(ctx); err != nil {
		return err
	}
	for range maxRaces {
		if done, err := h.attempt(ctx); done || err != nil {
			return err
		}
	}
	return h.ledger.refusedTooOften()
}

func (h *holder) checkNamespace(ctx context.Context) error {
	floor, err := h.ledger.open(ctx, h.format, h.opts.MustExist)
	if err != nil {
		if g := h.lease.current(); g.held() && (errors.Is(err, ErrNoNamespace) || errors.Is(err, ErrMismatch)) {
			h.drop(g, noMark)
		}
		return err
	}
	h.floor = floor
	if g := h.lease.current(); g.held() && g.after < floor {
		// An operator has declared these ticks used, so even granted ones go.
		h.lease.update(func() { h.lease.grant.after = min(floor, g.through) })
		if h.engine.Last() <= floor {
			h.engine.Seal()
		}
	}
	return nil
}

// checkClock refuses to measure a window from a tick that is far ahead of the store.
func (h *holder) checkClock(base int64) error {
	lead := h.format.Start(base).Sub(h.storeTime.Add(time.Since(h.storeTimeAt)))
	if !h.storeTime.IsZero() && tooFarAhead(lead, h.opts.Window) {
		return h.ledger.errorf(ErrClockAhead, "this host's is %v ahead of the store's", lead.Round(time.Second))
	}
	return nil
}

func tooFarAhead(lead, window time.Duration) bool {
	return lead > time.Minute && lead-time.Minute > window
}

// attempt makes at most one write. It is not done if it lost a race or a worker.
func (h *holder) attempt(ctx context.Context) (done bool, err error) {
	if h.failed == maxFailed {
		h.failed = 0 // a paused rival may hold the lock on this one record
	} else if g := h.lease.current(); g.held() {
		r, err := h.ledger.readWorker(ctx, h.format, g.worker)
		if err != nil || h.adopt(r) {
			return true, err
		}
		if r.Mark < g.through {
			h.drop(g, r.Mark)
			return false, nil
		}
		base, next, err := h.position()
		if err != nil || h.dueIn(base, next) > 0 {
			return true, err
		}
		// The worker will do if the new grant leaves no gap in the ticks to come.
		if start := max(r.Mark, h.floor); start < next || start == g.through && g.after < next {
			return h.propose(ctx, r, base)
		}
	}

	records, err := h.ledger.readWorkers(ctx, h.format)
	if err != nil {
		return true, err
	}
	for _, p := range slices.Backward(h.pending) {
		if r, ok := records[p.grant.worker]; ok && h.adopt(r) {
			return true, nil
		}
	}
	base, next, err := h.position()
	if err != nil {
		return true, err
	}
	r, err := h.choose(records, next)
	if err != nil {
		return true, err
	}
	return h.propose(ctx, r, base)
}

// adopt accepts the pending write that r proves, if there is one. Only a token is
// proof: a rival may have proposed the same mark.
func (h *holder) adopt(r workerRecord) (granted bool) {
	for _, p := range h.pending {
		if p.grant.worker == r.Worker && p.token == r.Token {
			h.accept(p)
			return true
		}
	}
	return false
}

// propose tries to move old's mark to a window past base. The new mark never comes
// from the old one, so that crashes and retries pile up no lead. It is above the old
// one, because that is either behind the next tick or the end of a grant that is due.
func (h *holder) propose(ctx context.Context, old workerRecord, base int64) (granted bool, err error) {
	if err := h.checkClock(base); err != nil {
		return false, err
	}
	mark := base + min(h.window, h.format.MaxTick()-base)
	r := h.successor(old, mark)
	p := proposal{r.Token, grant{worker: old.Worker, after: max(old.Mark, h.floor), through: mark}}
	// Even a refusal is not final: a store that retried may have refused its own
	// first try.
	h.pending = append(h.pending[max(len(h.pending)-maxPending+1, 0):], p)
	if granted, err = swap(ctx, h.ledger, workerKey(r.Worker), old.stored, r); granted {
		h.accept(p)
	} else if err != nil {
		h.failed++
	}
	return granted, err
}

func (h *holder) successor(old workerRecord, mark int64) workerRecord {
	return workerRecord{
		Worker: old.Worker, Mark: mark, Holder: h.opts.Holder, WindowMs: h.opts.Window.Milliseconds(), revision: old.next(),
	}
}

// accept takes up a proven grant. The engine's open tick stays valid under the old
// one, and the next that it opens is later, so ids go on rising under a new worker.
func (h *holder) accept(p proposal) {
	old, g := h.lease.current(), p.grant
	if old.worker == g.worker && old.through == g.after {
		g.after = old.after
	}
	g.after = min(max(g.after, h.floor), g.through)
	h.token, h.pending, h.failed = p.token, nil, 0
	h.renewAt = h.window/2 + h.random.Int64N(h.window/8+1)
	h.lease.update(func() { h.lease.grant, h.lease.err = g, nil })
	if old.held() && old.worker != g.worker {
		h.opts.Logger.Info("fleet: moved to another worker", "namespace", h.ledger.namespace, "from", old.worker, "to", g.worker)
	}
}

// drop gives up a grant that the store has forgotten, since it may grant it again.
func (h *holder) drop(g grant, mark int64) {
	h.lost = g
	h.lease.update(func() { h.lease.grant = noGrant })
	h.engine.Seal()
	h.opts.Logger.Error("fleet: the store lost a write or was restored, so ids may repeat; dropping the worker",
		"namespace", h.ledger.namespace, "worker", g.worker, "granted", g.through, "mark", mark)
}

// release hands back the ticks that were granted and not used. The engine must be
// stopped.
func (h *holder) release(ctx context.Context) error {
	for try := range 2 { // a write that was in flight may land between the read and the swap
		g := h.lease.current()
		if !g.held() {
			return nil
		}
		r, err := h.ledger.readWorker(ctx, h.format, g.worker)
		if err != nil {
			return err
		}
		h.adopt(r)
		if g = h.lease.current(); r.Mark < g.through && try == 0 { // later, it may be the release itself
			h.drop(g, r.Mark)
			return nil
		}
		mark := max(g.after, h.engine.Last())
		if r.Token != h.token || mark >= r.Mark {
			return nil
		}
		if swapped, err := swap(ctx, h.ledger, workerKey(r.Worker), r.stored, h.successor(r, mark)); swapped || err != nil {
			return err
		}
	}
	return nil
}

package fleet

import (
	"context"
	"log/slog"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/codec"
)

// Reserve gives one worker for good to a writer that does not use this package, such as
// a service with a configured worker number. It returns the time from which that writer
// may make ids. Earlier times may have been used by a generator, and if one holds the
// worker now, or the store has just failed over, the time is up to about a window in the
// future. That generator moves to another worker by itself.
//
// The holder names the writer, in 1 to 100 printable ASCII characters. Reserving again
// for the same holder succeeds, so a call that failed can be repeated. If the worker is
// reserved for another holder, the error wraps [ErrNoWorker]. The namespace must exist.
// Nothing undoes a reservation, but a restore can lose it. So reserve again whenever the
// writer starts, and choose a worker in the top quarter, which generators take last.
func Reserve(ctx context.Context, store Store, namespace string, worker int, holder string) (from time.Time, err error) {
	l, err := newLedger(store, namespace, noTimeout)
	if err != nil {
		return time.Time{}, err
	}
	if !printable(holder, maxHolderLen) {
		return time.Time{}, l.errorf(idmint.ErrOption, "the holder is %s, want 1 to %d printable ASCII characters",
			codec.Quote(holder), maxHolderLen)
	}
	ns, err := l.readNamespace(ctx)
	if err != nil {
		return time.Time{}, err
	}
	f, _ := ns.format() // reading has checked it
	if err := f.CheckWorker(worker); err != nil {
		return time.Time{}, err
	}
	h, err := newHolder(store, namespace, f, Options{Holder: holder, Logger: slog.New(slog.DiscardHandler)}, 0)
	if err != nil {
		return time.Time{}, err
	}
	h.ledger = l // with no timeout
	err = h.acquire(ctx, func(ctx context.Context, _ int) (done bool, err error) {
		from, done, err = h.reserve(ctx, worker)
		return done, err
	})
	return from, err
}

// reserve is not done if it lost a race.
func (h *holder) reserve(ctx context.Context, worker int) (from time.Time, done bool, err error) {
	l, f := h.ledger, h.format
	old, err := l.readWorker(ctx, f, worker)
	r := workerRecord{
		Worker: worker, Mark: f.MaxTick(), Holder: h.opts.Holder,
		After: max(old.Mark, h.namespace.Resume-1), Reserved: true, revision: old.next(),
	}
	switch {
	case err != nil:
	case old.damage != nil:
		err = old.damage
	case old.Reserved && old.Holder == r.Holder:
		r.After, done = old.After, true // and write again, since a write that can be read may not be durable yet
	case old.Reserved:
		err = l.errorf(ErrNoWorker, "worker %d is reserved for %q", worker, old.Holder)
	case old.Mark == f.MaxTick():
		err = l.errorf(ErrNoWorker, "worker %d is leased to %q until the format's end", worker, old.Holder)
	default:
		done, err = h.secureNamespace(ctx)
	}
	if done {
		done, err = swap(ctx, l, workerKey(worker), old.stored, r)
	}
	if done {
		done, err = h.sameStore(ctx)
	}
	if !done {
		return from, false, err
	}
	return timeAfter(f, max(r.After, h.namespace.barred())), true, nil
}

package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/fleet/internal/limits"
	"github.com/idmint/idmint/internal/format"
)

// A ledger reads and writes the records of one namespace. A failure of the store
// comes back as ErrUnavailable.
type ledger struct {
	store     Store
	namespace string
	timeout   time.Duration // for each call to the store
}

func newLedger(store Store, namespace string, timeout time.Duration) (ledger, error) {
	if store == nil {
		return ledger{}, fmt.Errorf("fleet: %w: the store is nil", idmint.ErrOption)
	}
	return ledger{store, namespace, timeout}, limits.CheckNamespace(namespace)
}

// errorf returns an error of the given kind that names the namespace.
func (l ledger) errorf(kind error, cause string, args ...any) error {
	return fmt.Errorf("fleet: namespace %q: %w: %w", l.namespace, kind, fmt.Errorf(cause, args...))
}

func (l ledger) badRecord(key string, err error) error {
	return l.errorf(ErrBadRecord, "record %q: %w", key, err)
}

// maxRaces is how many swaps may be lost in a row before the store counts as unavailable.
const maxRaces = 64

func (l ledger) refusedTooOften() error {
	return l.errorf(ErrUnavailable, "%d swaps in a row were refused", maxRaces)
}

// call runs one call to the store.
func (l ledger) call(ctx context.Context, f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	if err := f(ctx); err != nil {
		return l.errorf(ErrUnavailable, "%w", err)
	}
	return nil
}

func (l ledger) get(ctx context.Context, key string) (value string, found bool, err error) {
	err = l.call(ctx, func(ctx context.Context) (err error) {
		value, found, err = l.store.Get(ctx, l.namespace, key)
		return err
	})
	return value, found, err
}

func (l ledger) list(ctx context.Context) (values map[string]string, err error) {
	err = l.call(ctx, func(ctx context.Context) (err error) {
		values, err = l.store.List(ctx, l.namespace)
		return err
	})
	return values, err
}

// swap replaces the stored value old with r.
func swap[R record](ctx context.Context, l ledger, key, old string, r R) (swapped bool, err error) {
	value, err := encode(r)
	if err != nil {
		return false, l.errorf(idmint.ErrOption, "%w", err)
	}
	err = l.call(ctx, func(ctx context.Context) (err error) {
		swapped, err = l.store.CompareAndSwap(ctx, l.namespace, key, old, value)
		return err
	})
	return swapped && err == nil, err
}

// now returns the store's time, or the zero time if it has no clock.
func (l ledger) now(ctx context.Context) (t time.Time, err error) {
	store, ok := l.store.(ClockStore)
	if !ok {
		return time.Time{}, nil
	}
	err = l.call(ctx, func(ctx context.Context) (err error) {
		t, err = store.Now(ctx)
		return err
	})
	if errors.Is(err, errors.ErrUnsupported) {
		return time.Time{}, nil
	}
	return t, err
}

// readNamespace returns the namespace's record, or ErrNoNamespace if it has no records at all.
func (l ledger) readNamespace(ctx context.Context) (namespaceRecord, error) {
	stored, found, err := l.get(ctx, namespaceKey)
	if err == nil && !found {
		var values map[string]string
		if values, err = l.list(ctx); err == nil && len(values) == 0 {
			return namespaceRecord{}, l.errorf(ErrNoNamespace, "the name is wrong, or the store is new or was wiped")
		} else if err == nil {
			stored, found, err = l.get(ctx, namespaceKey) // another process may have just created it
		}
	}
	switch {
	case err != nil:
		return namespaceRecord{}, err
	case !found:
		return namespaceRecord{}, l.badRecord(namespaceKey, errors.New("it is missing, but the workers' records are there"))
	}
	r, err := decodeNamespace(stored)
	if err != nil {
		return r, l.badRecord(namespaceKey, err)
	}
	return r, nil
}

// open checks that the namespace holds f, creating it if allowed, and returns its floor.
func (l ledger) open(ctx context.Context, f *format.Format, mustExist bool) (floor int64, err error) {
	r, err := l.readNamespace(ctx)
	if errors.Is(err, ErrNoNamespace) && !mustExist {
		r = newNamespaceRecord(f)
		r.revision = r.next()
		var created bool
		if created, err = swap(ctx, l, namespaceKey, "", r); err == nil && !created {
			r, err = l.readNamespace(ctx)
		}
	}
	if err != nil {
		return 0, err
	}
	if theirs, _ := r.format(); theirs.String() != f.String() {
		return 0, l.errorf(ErrMismatch, "it holds %v, but this generator makes %v", &theirs, f)
	}
	return r.Floor, nil
}

func (l ledger) readWorker(ctx context.Context, f *format.Format, worker int) (workerRecord, error) {
	key := workerKey(worker)
	stored, found, err := l.get(ctx, key)
	if err != nil || !found {
		return absentWorker(worker), err
	}
	r, err := decodeWorker(f, key, stored)
	if err != nil {
		return r, l.badRecord(key, err)
	}
	return r, nil
}

// readWorkers returns the records that exist, by worker.
func (l ledger) readWorkers(ctx context.Context, f *format.Format) (map[int]workerRecord, error) {
	values, err := l.list(ctx)
	if err != nil {
		return nil, err
	}
	records := make(map[int]workerRecord, len(values))
	for key, stored := range values {
		if key == namespaceKey {
			continue
		}
		r, err := decodeWorker(f, key, stored)
		if err != nil {
			return nil, l.badRecord(key, err)
		}
		records[r.Worker] = r
	}
	return records, nil
}

package fleet

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/internal/sysclock"
)

// noTimeout leaves the bounds of an operator's call to its context.
const noTimeout = math.MaxInt64

// A Namespace is what a store holds under one name.
type Namespace struct {
	// Format describes the ids' format and layout, for people to read.
	Format string

	// Floor is the time before which no lease is granted. It is zero unless
	// [RaiseFloor] has been called.
	Floor time.Time

	// Workers lists the workers that have ever been leased or reserved, by number.
	Workers []Worker
}

// A Worker is the state of one worker's lease.
type Worker struct {
	// Number is the worker. It is -1 for a damaged record that belongs to no worker.
	Number int

	// Holder names the process that wrote the lease last, or the reservation's holder.
	Holder string

	// Mark is when the worker comes free, unless its lease is renewed.
	Mark time.Time

	State State

	// Err is set if State is [Damaged]. It says where the record is, and what to do.
	Err error
}

// A State says whether a worker can be taken.
type State int

// The states of a worker. Only a free one can be taken.
const (
	Free     State = iota // its mark has passed
	Held                  // its holder is alive, or was until less than a window ago
	Ahead                 // its mark is more than a minute and a window away, so a clock was wrong
	Reserved              // [Reserve] has given it to its holder for good
	Damaged               // its record cannot be read, so its holder and mark are unknown
)

// String returns "free", "held", "ahead", "reserved" or "damaged".
func (s State) String() string {
	if s < Free || s > Damaged {
		return fmt.Sprintf("invalid(%d)", int(s))
	}
	return [...]string{"free", "held", "ahead", "reserved", "damaged"}[s]
}

// Inspect reads a namespace, and changes nothing. Of the options it uses only Clock, to
// judge whether a mark has passed. If o or its Clock is nil, it uses the store's clock,
// or this host's if the store has none or the leases show that it is wrong.
func Inspect(ctx context.Context, store Store, namespace string, o *Options) (Namespace, error) {
	l, err := newLedger(store, namespace, noTimeout)
	if err != nil {
		return Namespace{}, err
	}
	ns, err := l.readNamespace(ctx)
	if err != nil {
		return Namespace{}, err
	}
	f, _ := ns.format() // reading has checked it
	records, err := l.readWorkers(ctx, &f)
	if err != nil {
		return Namespace{}, err
	}
	now, err := bestClock(ctx, l, &f, records, o.orZero().Clock)
	if err != nil {
		return Namespace{}, err
	}

	out := Namespace{Format: f.String()}
	if ns.Floor != noMark {
		out.Floor = timeAfter(&f, ns.Floor)
	}
	for _, r := range records {
		w := Worker{Number: r.Worker, Holder: r.Holder, State: r.state(&f, now), Err: r.damage}
		if r.damage == nil {
			w.Mark = timeAfter(&f, r.Mark)
		}
		out.Workers = append(out.Workers, w)
	}
	return out, nil
}

func bestClock(ctx context.Context, l ledger, f *format.Format, records []workerRecord, clock func() time.Time) (time.Time, error) {
	if clock != nil {
		return clock(), nil
	}
	store, err := l.now(ctx)
	if host := sysclock.Now(); store.IsZero() || storeIsBehind(f, records, store, host) {
		return host, err
	}
	return store, err
}

// RaiseFloor makes a namespace grant no lease for the time up to and including t. It is for
// ids that the namespace does not know of, such as another generator's whose clock was
// ahead. Running generators give up those times at their next renewal.
//
// No generator can join until its clock has passed t. Nothing lowers a floor: if it is
// already past t, it stays there.
func RaiseFloor(ctx context.Context, store Store, namespace string, t time.Time) error {
	l, err := newLedger(store, namespace, noTimeout)
	if err != nil {
		return err
	}
	for range maxRaces {
		r, err := l.readNamespace(ctx)
		if err != nil {
			return err
		}
		f, _ := r.format() // reading has checked it
		tick, ok := f.TickAt(t)
		if !ok {
			return f.TimeError(t)
		}
		// Even a floor that is high enough is written, since it may not be durable yet.
		r.Floor = max(r.Floor, tick)
		if swapped, err := l.rewrite(ctx, &r); swapped || err != nil {
			return err
		}
	}
	return l.refusedTooOften()
}

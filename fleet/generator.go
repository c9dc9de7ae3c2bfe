package fleet

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/engine"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/snowflake"
)

// id is the set of types that a Generator makes.
type id interface {
	snowflake.ID | lustid.ID
	String() string
}

// A Generator makes strictly rising ids that no other generator in its namespace
// makes. It is safe for concurrent use. A process needs one for each namespace, and
// should close it.
type Generator[T id] struct {
	engine *engine.Engine
	lease  *lease

	stop     context.CancelFunc
	released chan error // holds the result of the release
}

// Snowflake joins a namespace and returns a generator of Snowflakes. Nil options mean
// the defaults. The context bounds the joining only.
//
// A namespace is 1 to 80 bytes of UTF-8 without control characters, and is created
// on first use. If every worker is taken, joining fails at once, with [ErrNoWorker].
func Snowflake(ctx context.Context, store Store, namespace string, o *Options) (*Generator[snowflake.ID], error) {
	opts := o.orZero()
	f, err := format.Snowflake(format.Layout(opts.Layout))
	if err != nil {
		return nil, err
	}
	if opts.WorkerBits != 0 {
		return nil, f.OptionError("WorkerBits is %d, but is for LUSTID; set the widths in Layout", opts.WorkerBits)
	}
	return start[snowflake.ID](ctx, store, namespace, f, opts, rand.Uint64())
}

// LUSTID is like [Snowflake], for LUSTIDs.
func LUSTID(ctx context.Context, store Store, namespace string, o *Options) (*Generator[lustid.ID], error) {
	opts := o.orZero()
	f, err := format.LUSTIDWithWorkers(cmp.Or(opts.WorkerBits, defaultWorkerBits))
	if err != nil {
		return nil, err
	}
	if opts.Layout != (snowflake.Layout{}) {
		return nil, f.OptionError("Layout is set, but is for Snowflake; set WorkerBits")
	}
	return start[lustid.ID](ctx, store, namespace, f, opts, rand.Uint64())
}

func start[T id](ctx context.Context, store Store, namespace string, f format.Format, o Options, seed uint64) (*Generator[T], error) {
	h, err := newHolder(store, namespace, f, o, rand.New(rand.NewPCG(seed, 0)))
	if err != nil {
		return nil, err
	}
	if err := h.join(ctx); err != nil {
		return nil, err
	}
	// The joiner's context may belong to a request or a transaction, so not even its
	// values live on.
	ctx, stop := context.WithCancel(context.Background())
	g := &Generator[T]{engine: h.engine, lease: h.lease, stop: stop, released: make(chan error, 1)}
	go func() {
		h.keep(ctx)
		ctx, cancel := context.WithTimeout(context.Background(), h.opts.Wait)
		defer cancel()
		g.released <- h.release(ctx)
	}()
	return g, nil
}

// Next returns a new id, larger than every one that g has returned.
//
// If the window has run out, it waits up to [Options.Wait] for a new one, and then
// returns [ErrUnavailable] or [ErrNoWorker]. A later call may succeed. It also has the
// errors of its format's own generator.
func (g *Generator[T]) Next() (T, error) {
	v, err := g.engine.Next()
	return T(v), err
}

// Fill fills dst with new ids, faster than a loop over Next. If it fails, it
// zeroes dst.
func (g *Generator[T]) Fill(dst []T) error { return engine.Fill(g.engine, dst) }

// Generate returns the text of a new id.
func (g *Generator[T]) Generate() (string, error) { return codec.Generate(g.Next()) }

var errClosed = fmt.Errorf("fleet: %w", ErrClosed)

// Close stops g for good, and then hands back the rest of its window, so that the
// worker is free at once. It takes at most [Options.Wait]. If it fails, the worker
// comes free at the window's end. Later calls, Close included, return [ErrClosed].
func (g *Generator[T]) Close() error {
	g.engine.Stop(errClosed) // first, so that the last tick is final when the release reads it
	var again bool
	g.lease.update(func() { again, g.lease.closed = g.lease.closed, true })
	if again {
		return errClosed
	}
	g.stop()
	timer := time.NewTimer(g.lease.wait)
	defer timer.Stop()
	select {
	case err := <-g.released:
		return err
	case <-timer.C:
		return g.lease.ledger.errorf(ErrUnavailable, "the worker was not released within %v", g.lease.wait)
	}
}

// Health is a generator's state, for a readiness probe or metrics.
type Health struct {
	// Worker is the leased worker, or -1.
	Worker int

	// Remaining is how long ids can go on without the store. A generator is ready
	// while it is above zero.
	Remaining time.Duration

	// Renewals and Failures count the attempts since joining.
	Renewals, Failures uint64

	// Err is why the last attempt failed, or [ErrClosed], or nil.
	Err error
}

// Health returns g's state. It does no I/O.
func (g *Generator[T]) Health() Health {
	now, f, l := g.engine.Now(), g.engine.Format(), g.lease
	l.mu.Lock()
	defer l.mu.Unlock()
	h := Health{Worker: l.grant.worker, Renewals: l.renewals, Failures: l.failures, Err: l.err}
	if l.closed {
		h.Worker, h.Err = -1, errClosed
	} else if tick, ok := f.TickAt(now); ok && l.grant.covers(max(tick, g.engine.Last())) {
		h.Remaining = timeAfter(f, l.grant.through).Sub(now)
	}
	return h
}

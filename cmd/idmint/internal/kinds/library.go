package kinds

import (
	"time"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/uuid"
)

// A Library says how idmint's library makes a kind.
type Library struct {
	Kind        catalog.Kind
	Format      format.Format // zero if the kind holds no time
	NeedsWorker bool          // whether its layout always has a worker
	Leased      bool          // whether package fleet leases workers for it
}

// A Generator fills a slice with new ids.
type Generator func([]Value) error

// NewGenerator returns a generator. A kind without NeedsWorker ignores the worker.
func (l *Library) NewGenerator(worker int) (Generator, error) {
	options := &catalog.SnowflakeOptions{Worker: worker, Layout: snowflake.Layout(l.Format.Layout())}
	g, err := catalog.New(l.Kind, &catalog.Options{Snowflake: options})
	switch g := g.(type) { // Fill reads the clock once for many ids, and Generate for each
	case *short.Generator:
		return GeneratorOf(g.Fill, IntegerValue), nil
	case *lustid.Generator:
		return GeneratorOf(g.Fill, IntegerValue), nil
	case *snowflake.Generator:
		return GeneratorOf(g.Fill, IntegerValue), nil
	case interface{ Fill([]uuid.UUID) error }:
		return GeneratorOf(g.Fill, UUIDValue), nil
	}
	return nil, err
}

// GeneratorOf returns a Generator that calls the Fill method of a format.
func GeneratorOf[T comparable](fill func([]T) error, value func(T) Value) Generator {
	return func(values []Value) error {
		ids := make([]T, len(values))
		err := fill(ids)
		for i, id := range ids {
			values[i] = value(id)
		}
		return err
	}
}

// A Backfill returns an unused id for a time.
type Backfill func(time.Time) (Value, error)

// NewBackfill returns a back-fill for a kind that holds a time. The worker is one of the format f.
func (l *Library) NewBackfill(f *format.Format, worker int) (Backfill, error) {
	switch l.Kind {
	case catalog.Short:
		b, err := short.NewBackfill(nil)
		return IntegerBackfill(b.At), err
	case catalog.LUSTID:
		b, err := lustid.NewBackfill(&lustid.Options{WorkerBits: f.WorkerBits, Worker: worker})
		return IntegerBackfill(b.At), err
	case catalog.Snowflake:
		b, err := snowflake.NewBackfill(worker, &snowflake.Options{Layout: snowflake.Layout(f.Layout())})
		return IntegerBackfill(b.At), err
	default:
		b := uuid.NewV7Backfill()
		return func(t time.Time) (Value, error) {
			u, err := b.At(t)
			return UUIDValue(u), err
		}, nil
	}
}

// IntegerBackfill returns a Backfill that calls the At method of a 64-bit format.
func IntegerBackfill[T ~int64 | ~uint64](at func(time.Time) (T, error)) Backfill {
	return func(t time.Time) (Value, error) {
		id, err := at(t)
		return IntegerValue(id), err
	}
}

package kinds

import (
	"slices"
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
	NeedsWorker bool
}

// A Generator fills a slice with new ids.
type Generator func([]Value) error

// NewGenerator returns a generator. A kind without NeedsWorker ignores the worker.
func (l *Library) NewGenerator(worker int) (Generator, error) {
	switch l.Kind {
	case catalog.Short:
		g, err := short.NewGenerator(nil)
		return integerGenerator(g.Fill), err
	case catalog.LUSTID:
		g, err := lustid.NewGenerator(nil)
		return integerGenerator(g.Fill), err
	case catalog.Snowflake:
		g, err := snowflake.NewGenerator(worker, &snowflake.Options{Layout: snowflake.Layout(l.Format.Layout())})
		return integerGenerator(g.Fill), err
	case catalog.UUIDv7:
		g, err := uuid.NewV7Generator(nil)
		return generator(g.Fill, UUIDValue), err
	default:
		g, err := uuid.NewV4Generator(nil)
		return generator(g.Fill, UUIDValue), err
	}
}

// integerID is the set of the library's 64-bit id types.
type integerID interface {
	~int64 | ~uint64
	String() string
	AppendText(b []byte) ([]byte, error)
}

// integerGenerator returns a Generator that calls the Fill method of a 64-bit format.
func integerGenerator[T integerID](fill func([]T) error) Generator {
	return generator(fill, func(id T) Value { return Uint64Value(uint64(id)) })
}

func generator[T comparable](fill func([]T) error, value func(T) Value) Generator {
	var ids []T
	return func(values []Value) error {
		ids = slices.Grow(ids[:0], len(values))[:len(values)]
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
func IntegerBackfill[T integerID](at func(time.Time) (T, error)) Backfill {
	return func(t time.Time) (Value, error) {
		id, err := at(t)
		return Uint64Value(uint64(id)), err
	}
}

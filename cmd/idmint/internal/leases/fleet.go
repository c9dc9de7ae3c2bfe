package leases

import (
	"context"
	"io"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/snowflake"
)

// A Fleet is an open store, and what package fleet needs to lease a worker in it.
type Fleet struct {
	*Store
	Namespace string
	Options   *fleet.Options
	Kind      catalog.Kind
}

// A Generator is a [fleet.Generator] of either kind. It is safe for concurrent use.
type Generator interface {
	Fill(context.Context, []kinds.Value) error
	Health() fleet.Health
	Close() error
}

// Join leases a worker.
func (f *Fleet) Join(ctx context.Context) (Generator, error) {
	if f.Kind == catalog.LUSTID {
		g, err := fleet.LUSTID(ctx, f.Records, f.Namespace, f.Options)
		return generator[lustid.ID]{g}, err
	}
	g, err := fleet.Snowflake(ctx, f.Records, f.Namespace, f.Options)
	return generator[snowflake.ID]{g}, err
}

// Backfill takes a worker that was never used.
func (f *Fleet) Backfill(ctx context.Context) (kinds.Backfill, io.Closer, error) {
	if f.Kind == catalog.LUSTID {
		b, err := fleet.BackfillLUSTID(ctx, f.Records, f.Namespace, f.Options)
		return kinds.IntegerBackfill(b.At), b, err
	}
	b, err := fleet.BackfillSnowflake(ctx, f.Records, f.Namespace, f.Options)
	return kinds.IntegerBackfill(b.At), b, err
}

type id interface {
	lustid.ID | snowflake.ID
	String() string
}

type generator[T id] struct{ *fleet.Generator[T] }

func (g generator[T]) Fill(ctx context.Context, values []kinds.Value) error {
	return kinds.GeneratorOf(func(ids []T) error { return g.FillContext(ctx, ids) }, kinds.IntegerValue)(values)
}

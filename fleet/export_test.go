package fleet

import (
	"context"

	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/snowflake"
)

// Seeded is Snowflake or LUSTID, with its choices of worker and its jitter fixed.
// Either format's ids fit the result's type.
func Seeded(ctx context.Context, store Store, f format.Format, o Options, seed uint64) (*Generator[snowflake.ID], error) {
	return start[snowflake.ID](ctx, store, "seeded", f, o, seed)
}

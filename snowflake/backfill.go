package snowflake

import (
	"time"

	"github.com/idmint/idmint/internal/engine"
)

// A Backfill makes ids for old rows, from their times. It never repeats an id,
// and is safe for concurrent use. Its memory grows with the number of distinct
// ticks that it has seen.
//
// It needs a worker that nothing else has used, or will use, for those times.
type Backfill struct{ backfill *engine.Backfill }

// NewBackfill returns a Backfill. Its arguments are those of [NewGenerator].
func NewBackfill(worker int, o *Options) (*Backfill, error) {
	e, err := o.engine(worker)
	if err != nil {
		return nil, err
	}
	return &Backfill{engine.NewBackfill(e)}, nil
}

// At returns a new id in t's tick or, if that is full, in the next with room.
// Times may come in any order. If t is outside the format's range, or so early that its id
// would be as small as the key of a serial column, the error wraps
// [github.com/idmint/idmint.ErrTimeRange]. That is the first 2^-20 of the layout's ticks, and
// at least one: 35 minutes by default. So choose an epoch well before the oldest row.
func (b *Backfill) At(t time.Time) (ID, error) {
	v, err := b.backfill.At(t)
	return ID(v), err
}

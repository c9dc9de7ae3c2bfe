package lustid

import (
	"time"

	"github.com/idmint/idmint/internal/engine"
)

// A Backfill makes ids for old rows, from their times. It never repeats an id,
// and is safe for concurrent use. Its memory grows with the number of distinct
// ticks that it has seen.
//
// Its ids can clash with another generator's for the same times, unless their
// workers differ. Rows of one tick get rising ids until it is half full.
type Backfill struct{ backfill *engine.Backfill }

// NewBackfill returns a Backfill. Its arguments are those of [NewGenerator].
func NewBackfill(o *Options) (*Backfill, error) {
	e, err := o.engine()
	if err != nil {
		return nil, err
	}
	return &Backfill{engine.NewBackfill(e)}, nil
}

// At returns a new id in t's tick or, if that is full, in the next with room.
// Times may come in any order. If t is outside the format's range, or so early that its id
// would be as small as the key of a serial column, the error wraps
// [github.com/idmint/idmint.ErrTimeRange].
func (b *Backfill) At(t time.Time) (ID, error) {
	v, err := b.backfill.At(t)
	return ID(v), err
}

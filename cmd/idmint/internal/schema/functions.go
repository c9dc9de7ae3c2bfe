package schema

import (
	"io"
	"math"

	"github.com/idmint/idmint/internal/format"
)

// A functionsScript gives functions.sql its values.
type functionsScript struct {
	Name, Description, EpochNs string
	TickNs, MaxTick            int64
	Shift                      int
	FirstDated, MaxID          uint64
	MaxBigintTick              uint64
}

// WriteFunctions writes the PostgreSQL functions for a time-ordered format.
func WriteFunctions(w io.Writer, f *format.Format) error {
	maxID := min(f.MaxID(), math.MaxInt64)
	return execute(w, "functions.sql", functionsScript{
		Name: f.Name, Description: f.String(), EpochNs: epochNs(f),
		TickNs: f.Tick.Nanoseconds(), MaxTick: f.MaxTick(),
		Shift: f.TickShift(), FirstDated: f.FirstDated(), MaxID: maxID, MaxBigintTick: maxID >> f.TickShift(),
	})
}

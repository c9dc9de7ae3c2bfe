package schema

import (
	"io"
	"math"

	"github.com/idmint/idmint/internal/format"
)

// A functionsScript gives functions.sql its values.
type functionsScript struct {
	*format.Format
	Description, EpochNs string
	TickNs               int64
	Shift                int
	MaxID, MaxBigintTick uint64 // within a bigint
}

// WriteFunctions writes the PostgreSQL functions for a time-ordered format.
func WriteFunctions(w io.Writer, f *format.Format) error {
	maxID := min(f.MaxID(), math.MaxInt64)
	return execute(w, "functions.sql", functionsScript{
		Format: f, Description: f.String(), EpochNs: epochNs(f), TickNs: f.Tick.Nanoseconds(),
		Shift: f.TickShift(), MaxID: maxID, MaxBigintTick: maxID >> f.TickShift(),
	})
}

package catalog

import (
	"fmt"
	"math"
	"time"

	"github.com/idmint/idmint/internal/format"
)

// An Order says how the ids from one generator sort.
type Order int

// The orders, from weakest to strongest.
const (
	Unordered     Order = iota // in no order
	ByMillisecond              // by millisecond, and in no order within one
	Strict                     // each id after all earlier ones
)

// String returns "none", "millisecond" or "strict".
func (o Order) String() string {
	switch o {
	case Unordered:
		return "none"
	case ByMillisecond:
		return "millisecond"
	case Strict:
		return "strict"
	}
	return fmt.Sprintf("invalid(%d)", int(o))
}

type facts struct {
	length     int
	order      Order
	format     *format.Format // nil if the kind holds no time
	randomBits int            // 0 if workers keep generators apart
}

// facts returns zero facts for an invalid kind.
func (k Kind) facts() facts {
	switch k {
	case Short:
		return facts{11, ByMillisecond, &format.Short, format.Short.CounterBits}
	case LUSTID:
		return facts{16, Strict, &format.LUSTID, format.LUSTID.CounterBits}
	case Snowflake:
		f, _ := format.Snowflake(format.Layout{}) // the default layout is valid
		return facts{11, Strict, &f, 0}
	case UUIDv7:
		return facts{32, Strict, &format.UUIDv7, format.UUIDv7.CounterBits + format.UUIDv7TailBits}
	case GUID:
		return facts{32, Unordered, nil, 122}
	}
	return facts{}
}

// Len returns the length of the text that the kind's Generate returns.
func (k Kind) Len() int { return k.facts().length }

// Order returns how the ids from one generator sort.
func (k Kind) Order() Order { return k.facts().order }

// Range returns the kind's epoch and the first instant that it cannot hold. For
// Snowflake they are the default layout's. For GUID, which holds no time, ok is
// false.
func (k Kind) Range() (start, end time.Time, ok bool) {
	f := k.facts().format
	if f == nil {
		return time.Time{}, time.Time{}, false
	}
	return f.Epoch, f.End(), true
}

// DuplicatesPerDay returns how many duplicates to expect in a day when each of
// several processes makes rate ids a second, with one generator each:
//
//	86400 · processes(processes-1)/2 · rate² · tick seconds / 2^random bits
//
// For LUSTID that is without workers. Snowflake always has workers, so the result
// is 0 as long as they are distinct. Any two GUIDs can clash, from one process too,
// so for GUID it is the duplicates among one day's ids.
func (k Kind) DuplicatesPerDay(processes int, rate float64) float64 {
	const day = 86400
	f, g := k.facts(), float64(processes)
	if f.randomBits == 0 || processes < 1 || rate <= 0 {
		return 0
	}
	if f.format == nil {
		n := g * rate * day
		return math.Ldexp(n*max(n-1, 0)/2, -f.randomBits)
	}
	return math.Ldexp(day*g*(g-1)/2*rate*rate*f.format.Tick.Seconds(), -f.randomBits)
}

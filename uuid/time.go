package uuid

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/idmint/idmint/internal/format"
)

// Timestamp returns the time in a UUID of version 1, 6 or 7, in UTC. For any other
// version, or a variant that RFC 9562 does not define, ok is false.
func (u UUID) Timestamp() (t time.Time, ok bool) {
	if u[8]>>6 != 0b10 {
		return time.Time{}, false
	}
	hi := binary.BigEndian.Uint64(u[:8])
	switch u.Version() {
	case 1:
		return gregorian(hi&0xfff<<48 | hi>>16&0xffff<<32 | hi>>32), true
	case 6:
		return gregorian(hi>>16<<12 | hi&0xfff), true
	case 7:
		return format.UUIDv7.Start(int64(hi >> 16)), true
	}
	return time.Time{}, false
}

// gregorian converts a count of 100 ns since 1582-10-15.
func gregorian(n uint64) time.Time {
	const secondsBeforeUnix = 12219292800
	return time.Unix(int64(n/1e7)-secondsBeforeUnix, int64(n%1e7)*100).UTC()
}

// MinAt returns the lowest version 7 UUID of t's millisecond. If t is before 1970
// it returns the lowest of all, and if it is past the year 10889, the highest.
func MinAt(t time.Time) UUID { return bound(t, 0) }

// MaxAt returns the highest version 7 UUID of t's millisecond. For a time outside the format's
// dates, it returns what [MinAt] does.
func MaxAt(t time.Time) UUID { return bound(t, math.MaxUint64) }

func bound(t time.Time, fill uint64) UUID {
	f := &format.UUIDv7
	tick, ok := f.TickAt(t)
	switch {
	case ok:
	case t.Before(f.Epoch):
		tick, fill = 0, 0
	default:
		tick, fill = f.MaxTick(), math.MaxUint64
	}
	var u UUID
	u.setV7(tick, fill&f.MaxCounter(), fill)
	return u
}

package schema

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/idmint/idmint/internal/format"
)

// A sequence says how the PostgreSQL sequence behind a minting function counts a format's
// ticks. Installed databases depend on SequenceShift, Counters and Unset.
type sequence struct{ f *format.Format }

// At least half of the values below the tick are never ids. The smallest shift makes that
// a million, which is four times as many as PostgreSQL can have connections.
const minSequenceShift, maxSequenceShift = 21, 40

// Unset is where a new sequence starts. From there the function looks at the rows that
// exist. From Rewound it does not, and starts at the clock.
func (sequence) Unset() int64     { return -1 << maxSequenceShift }
func (s sequence) Rewound() int64 { return s.Unset() / 2 }

// SequenceShift returns the number of bits below the tick in the sequence's value.
func (s sequence) SequenceShift() int {
	return min(max(63-s.f.TimeBits, minSequenceShift), maxSequenceShift)
}

func (s sequence) LowMask() int64 { return 1<<s.SequenceShift() - 1 }

// Counters returns the number of ids in a tick.
func (s sequence) Counters() int64 { return 1 << min(s.f.CounterBits, s.SequenceShift()-1) }

// LastTick returns the last tick that both an id and the sequence can hold. The sequence
// has room for 139 years of milliseconds.
func (s sequence) LastTick() int64 { return min(s.f.MaxTick(), 1<<(63-s.SequenceShift())-1) }

// Direct reports whether the sequence's values can be the ids themselves, so that most
// calls need only nextval. The fields must line up, there must be room for a Gap, and a
// tick must be over before a crashed server is back.
func (s sequence) Direct() bool {
	return s.SequenceShift() == s.f.TickShift() && !s.f.WorkerLast && s.Counters() >= 1024 && s.f.Tick <= 10*time.Millisecond
}

// Gap returns how many counters worker 1 leaves unused at its start, and the last worker
// at its end. They border on the values of worker 0, which are also those of any function
// that is not Direct. While one function replaces another, calls of both run, and each
// waiting call spends one value.
func (s sequence) Gap() int64 { return min(s.Counters()/2, 1<<18) }

func (s sequence) RandomStart() bool { return s.f.Style != format.Sequential }

func (s sequence) WorkerMask() uint64 { return s.f.Join(0, s.f.MaxWorker(), 0) }

func (s sequence) WorkerShift() int {
	shift, _ := s.f.Shifts()
	return shift
}

func (s sequence) CounterShift() int {
	_, shift := s.f.Shifts()
	return shift
}

// ClockTick returns the expression for the tick of the present time.
func (s sequence) ClockTick() string {
	return fmt.Sprintf("div(extract(epoch FROM clock_timestamp()) * 1e9 - %s, %d)::bigint", epochNs(s.f), s.f.Tick)
}

// EpochSeconds lets a call test its tick without numeric arithmetic, which is slow. A
// float is right to a microsecond, and no id's uniqueness depends on that test.
func (s sequence) EpochSeconds() string {
	return "(" + strconv.FormatFloat(float64(s.f.Epoch.UnixMicro())/1e6, 'f', -1, 64) + ")"
}

func (s sequence) TickSeconds() string {
	return strconv.FormatFloat(s.f.Tick.Seconds(), 'f', -1, 64)
}

func (s sequence) TicksInAMinute() int64 { return cmp.Or(int64(time.Minute/s.f.Tick), 1) }
func (s sequence) TicksInADay() int64    { return cmp.Or(int64(24*time.Hour/s.f.Tick), 1) }

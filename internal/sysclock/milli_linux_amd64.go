//go:build !purego

package sysclock

import (
	"sync/atomic"
	"syscall"
)

// Reading the clock is most of the cost of an id. Two things make it cheaper
// here, and neither changes the answer.
//
// syscall.Gettimeofday makes one vDSO call where time.Now makes two.
//
// Each CPU also remembers its last reading, with its cycle counter as it was
// just before. While that counter has advanced by less than maxCycles, less than
// guardMicros have passed. A reading is remembered only if it is at least that far
// from the end of its millisecond, so the millisecond is still the same.
//
// A CPU compares its counter only with its own earlier value, so counters that
// differ between CPUs do no harm. A counter that jumps, forwards or backwards,
// fails the unsigned comparison and costs one real reading. To fool it, a jump
// would have to land within the same maxCycles; even then an id would only be
// stamped early, since uniqueness never rests on the clock.
const (
	maxCycles   = 1 << 14 // 7 µs at 2.4 GHz
	guardMicros = 40      // covers maxCycles down to 410 MHz
)

// A memo is one CPU's last reading, on a cache line of its own.
type memo struct {
	stamp atomic.Uint64 // see stampOf; 0 while empty, writing during an update
	milli atomic.Int64
	_     [48]byte
}

const writing = 1

var (
	memos    [64]memo
	hasRDPID = cpuHasRDPID()
)

// UnixMilli returns the current Unix time in milliseconds.
func UnixMilli() int64 {
	if !hasRDPID {
		return unixMicro() / 1000
	}
	cycles, cpu := counter()
	m, now := &memos[cpu%uint64(len(memos))], stampOf(cycles, cpu)
	if m.holds(now) {
		return m.milli.Load()
	}
	return m.refresh(now, unixMicro)
}

func (m *memo) holds(now uint64) bool { return now-m.stamp.Load() < maxCycles }

// stampOf puts a CPU's number above its counter, so that CPUs which share a
// memo never match each other's stamps. The top bit keeps a stamp far from the
// two special values.
func stampOf(cycles, cpu uint64) uint64 {
	return 1<<63 | cpu<<51 + cycles
}

// refresh reads the clock and, if it may, remembers the reading.
func (m *memo) refresh(now uint64, unixMicro func() int64) int64 {
	// Loading the stamp before the clock means that the swap below fails if a
	// later reading got there first. So milli is never older than a stamp that
	// a reader has seen.
	old := m.stamp.Load()
	micro := unixMicro()
	milli := micro / 1000
	if micro-milli*1000 < 1000-guardMicros && old != writing && m.stamp.CompareAndSwap(old, writing) {
		m.milli.Store(milli)
		m.stamp.Store(now)
	}
	return milli
}

func unixMicro() int64 {
	var tv syscall.Timeval
	if err := syscall.Gettimeofday(&tv); err != nil {
		return Now().UnixMicro()
	}
	return tv.Sec*1e6 + tv.Usec
}

// counter returns the cycle counter and the number of the CPU it was read on.
func counter() (cycles, cpu uint64)

// cpuHasRDPID reports whether counter may be called. Every CPU with that
// instruction also has a counter that keeps its rate in all power states.
func cpuHasRDPID() bool

package format

import (
	"math/bits"
	"time"
)

// A Grid divides time into ticks, numbered from 0 at Epoch. Its arithmetic is
// 128 bits wide, because a format may span far more than a Duration's 292 years.
type Grid struct {
	Epoch    time.Time
	Tick     time.Duration
	TimeBits int
}

// MaxTick returns the last tick.
func (g *Grid) MaxTick() int64 { return int64(uint64(1)<<g.TimeBits - 1) }

// TickAt returns the tick that holds t, and whether there is one.
func (g *Grid) TickAt(t time.Time) (tick int64, ok bool) {
	sec, nsec := t.Unix(), t.Nanosecond()-g.Epoch.Nanosecond()
	if sec < g.Epoch.Unix() || sec == g.Epoch.Unix() && nsec < 0 {
		return 0, false
	}
	whole := uint64(sec - g.Epoch.Unix())
	if nsec < 0 {
		whole, nsec = whole-1, nsec+1e9
	}
	hi, lo := bits.Mul64(whole, 1e9)
	lo, carry := bits.Add64(lo, uint64(nsec), 0)
	if hi += carry; hi >= uint64(g.Tick) {
		return 0, false
	}
	n, _ := bits.Div64(hi, lo, uint64(g.Tick))
	if n > uint64(g.MaxTick()) {
		return 0, false
	}
	return int64(n), true
}

// Start returns the first instant of a tick from 0 to MaxTick, in UTC.
func (g *Grid) Start(tick int64) time.Time {
	hi, lo := bits.Mul64(uint64(tick), uint64(g.Tick))
	sec, nsec := bits.Div64(hi, lo, 1e9)
	return time.Unix(g.Epoch.Unix()+int64(sec), int64(g.Epoch.Nanosecond())+int64(nsec)).UTC()
}

// End returns the first instant after the last tick.
func (g *Grid) End() time.Time { return g.Start(g.MaxTick()).Add(g.Tick) }

// fitsTime reports whether a time.Time can hold every tick with room to spare.
func (g *Grid) fitsTime() bool {
	hi, _ := bits.Mul64(uint64(g.MaxTick()), uint64(g.Tick))
	return hi < 1<<24 // about ten billion years
}

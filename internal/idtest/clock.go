// Package idtest holds what the tests of several id types share.
package idtest

import (
	"io"
	"math/rand/v2"
	"sync"
	"time"
)

// T0 is a time within every format's range, at the start of a second.
var T0 = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A Clock shows the time that it was last given.
type Clock struct {
	mu  sync.Mutex
	now time.Time
}

// NewClock returns a clock that stands at t.
func NewClock(t time.Time) *Clock { return &Clock{now: t} }

// Now returns the clock's time.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Set moves the clock to t.
func (c *Clock) Set(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = t
}

// BubbleClock returns a clock that shows T0 now, and follows time.Now from there.
func BubbleClock() func() time.Time {
	shift := T0.Sub(time.Now()) //nolint:staticcheck // time.Until would read the same clock.
	return func() time.Time { return time.Now().Add(shift) }
}

// Random returns a repeatable stream of random bytes.
func Random(seed byte) io.Reader { return rand.NewChaCha8([32]byte{seed}) }

//go:build !js

package sysclock

import (
	"syscall"
	"time"
)

// osNow asks the operating system for the time, past the Go runtime.
func osNow() time.Time {
	var tv syscall.Timeval
	if err := syscall.Gettimeofday(&tv); err != nil {
		return time.Now()
	}
	// Windows has 32-bit seconds, which wrap in 2038; read unsigned, they last until 2106.
	sec := int64(tv.Sec) //nolint:unconvert // The fields' types vary by platform.
	if sec < 0 {
		sec += 1 << 32
	}
	return time.Unix(sec, int64(tv.Usec)*1e3) //nolint:unconvert // As above.
}

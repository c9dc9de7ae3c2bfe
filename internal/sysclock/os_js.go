package sysclock

import (
	"syscall/js"
	"time"
)

// osNow asks the JavaScript host for the time, past the Go runtime.
func osNow() time.Time {
	return time.UnixMilli(int64(js.Global().Get("Date").Call("now").Float()))
}

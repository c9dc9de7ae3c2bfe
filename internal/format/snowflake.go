package format

import (
	"fmt"
	"time"
)

// Layout mirrors snowflake.Layout, which converts to it.
type Layout struct {
	Epoch                              time.Time
	Tick                               time.Duration
	TimeBits, WorkerBits, SequenceBits int
	WorkerLast                         bool
}

// maxFieldBits keeps a worker and a sequence within an int on every platform.
const maxFieldBits = 31

// Snowflake checks l and fills in its defaults.
func Snowflake(l Layout) (Format, error) {
	if l.Epoch.IsZero() {
		l.Epoch = time.UnixMilli(epoch2020Ms)
	}
	if l.Tick == 0 {
		l.Tick = time.Millisecond
	}
	if l.TimeBits == 0 && l.WorkerBits == 0 && l.SequenceBits == 0 {
		l.TimeBits, l.WorkerBits, l.SequenceBits = 41, 10, 12
	}
	f := Format{
		Name: "snowflake", Style: Sequential,
		Grid:       Grid{Epoch: l.Epoch.UTC(), Tick: l.Tick, TimeBits: l.TimeBits},
		WorkerBits: l.WorkerBits, CounterBits: l.SequenceBits, WorkerLast: l.WorkerLast,
	}
	for _, field := range []struct {
		name          string
		bits, low, up int
	}{
		{"TimeBits", l.TimeBits, 1, 63},
		{"WorkerBits", l.WorkerBits, 0, maxFieldBits},
		{"SequenceBits", l.SequenceBits, 0, maxFieldBits},
	} {
		if field.bits < field.low || field.bits > field.up {
			return Format{}, f.OptionError("%s is %d, want %d to %d (set all three widths, or none)",
				field.name, field.bits, field.low, field.up)
		}
	}
	switch sum := l.TimeBits + l.WorkerBits + l.SequenceBits; {
	case sum > 63:
		return Format{}, f.OptionError("%d time, %d worker and %d sequence bits make %d, want at most 63",
			l.TimeBits, l.WorkerBits, l.SequenceBits, sum)
	case l.Tick < 0:
		return Format{}, f.OptionError("Tick is %v, want a positive duration", l.Tick)
	case !f.fitsTime():
		return Format{}, f.OptionError("2^%d ticks of %v outlast time.Time, want under ten billion years", l.TimeBits, l.Tick)
	}
	return f, nil
}

// Layout returns the format's layout, with no field left to a default.
func (f *Format) Layout() Layout {
	return Layout{f.Epoch, f.Tick, f.TimeBits, f.WorkerBits, f.CounterBits, f.WorkerLast}
}

// String describes everything that decides which ids a worker can make.
func (f *Format) String() string {
	order := fmt.Sprintf("%d worker and %d counter bits", f.WorkerBits, f.CounterBits)
	if f.WorkerLast {
		order = fmt.Sprintf("%d counter and %d worker bits", f.CounterBits, f.WorkerBits)
	}
	return fmt.Sprintf("%s (epoch %s, tick %v, %d time, %s)",
		f.Name, f.Epoch.Format(time.RFC3339Nano), f.Tick, f.TimeBits, order)
}

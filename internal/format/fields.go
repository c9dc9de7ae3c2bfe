package format

import "time"

// The methods in this file are for the 64-bit formats.

// TickShift returns the number of bits below the tick.
func (f *Format) TickShift() int { return f.WorkerBits + f.CounterBits }

// Shifts returns the positions of the worker and the counter.
func (f *Format) Shifts() (worker, counter int) {
	if f.WorkerLast {
		return 0, f.WorkerBits
	}
	return f.CounterBits, 0
}

// MaxID returns the largest id.
func (f *Format) MaxID() uint64 { return 1<<(f.TimeBits+f.TickShift()) - 1 }

// Join returns the id with the given fields.
func (f *Format) Join(tick int64, worker int, counter uint64) uint64 {
	w, c := f.Shifts()
	return uint64(tick)<<f.TickShift() | uint64(worker)<<w | counter<<c
}

// Split returns the fields of id, which must not exceed MaxID.
func (f *Format) Split(id uint64) (tick int64, worker int, counter uint64) {
	w, c := f.Shifts()
	return int64(id >> f.TickShift()), int(id >> w & uint64(f.MaxWorker())), id >> c & f.MaxCounter()
}

// Time returns the start of id's tick, or the zero time if id is too large.
func (f *Format) Time(id uint64) time.Time {
	if id > f.MaxID() {
		return time.Time{}
	}
	return f.Start(int64(id >> f.TickShift()))
}

// Bounds returns the lowest and highest id of t's tick. Before the epoch both
// are 0 and after the end both are MaxID, so a span outside the format's range
// takes in no tick.
func (f *Format) Bounds(t time.Time) (lowest, highest uint64) {
	tick, ok := f.TickAt(t)
	switch {
	case ok:
		return f.Join(tick, 0, 0), f.Join(tick, f.MaxWorker(), f.MaxCounter())
	case t.Before(f.Epoch):
		return 0, 0
	}
	return f.MaxID(), f.MaxID()
}

// FirstDated returns the lowest id that is taken to have a time. A smaller one is far more likely the key of a
// serial column than an id from the first 2^-20 of the format's years. It is the first id of a tick.
func (f *Format) FirstDated() uint64 { return 1 << (max(f.TimeBits-20, 0) + f.TickShift()) }

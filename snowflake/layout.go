package snowflake

import (
	"time"

	"github.com/idmint/idmint/internal/format"
)

// A Layout says how an [ID] divides into fields. The zero Layout is the default,
// and Layout{Epoch: e} changes the epoch alone.
//
// [NewGenerator] reports what is wrong with an invalid Layout. The methods of an
// invalid Layout return zero values.
type Layout struct {
	// Epoch is the time from which ticks are counted. If Epoch is zero, 2020-01-01T00:00:00Z is used.
	Epoch time.Time

	// Tick is the unit of time. If Tick is zero, a millisecond is used.
	Tick time.Duration

	// TimeBits, WorkerBits and SequenceBits are the widths of the fields. If all three are zero,
	// 41, 10 and 12 are used. Otherwise each is taken as it is. They may add up to 63, with at
	// most 31 each for the worker and the sequence.
	TimeBits, WorkerBits, SequenceBits int

	// WorkerLast puts the worker below the sequence, as Sonyflake does.
	WorkerLast bool
}

// JavaScript returns a layout whose ids are below 2^53, so that a JavaScript number holds
// them exactly. It has 64 workers, and each can make 64 ids a millisecond, or 64,000 a
// second. Its ids run from 2020 until September 2089.
func JavaScript() Layout { return inMilliseconds(1577836800000, 41, 6, 6) }

// Twitter returns the layout of Twitter's ids. Its 10 worker bits are 5 of
// data centre and 5 of machine.
func Twitter() Layout { return inMilliseconds(1288834974657, 41, 10, 12) }

// Discord returns the layout of Discord's ids. It leaves out their top bit of time,
// which is 0 until 2084. Its 10 worker bits are 5 of worker and 5 of process.
func Discord() Layout { return inMilliseconds(1420070400000, 41, 10, 12) }

// Instagram returns the layout of Instagram's ids. It leaves out their top bit of time,
// which is 0 until 2046. The worker is the shard.
func Instagram() Layout { return inMilliseconds(1314220021721, 40, 13, 10) }

// Sonyflake returns the layout of github.com/sony/sonyflake, version 1, with its
// default start time.
func Sonyflake() Layout {
	return Layout{
		Epoch: time.Date(2014, 9, 1, 0, 0, 0, 0, time.UTC), Tick: 10 * time.Millisecond,
		TimeBits: 39, WorkerBits: 16, SequenceBits: 8, WorkerLast: true,
	}
}

func inMilliseconds(epochMs int64, timeBits, workerBits, sequenceBits int) Layout {
	return Layout{
		Epoch: time.UnixMilli(epochMs).UTC(), Tick: time.Millisecond,
		TimeBits: timeBits, WorkerBits: workerBits, SequenceBits: sequenceBits,
	}
}

func (l Layout) format() (format.Format, error) { return format.Snowflake(format.Layout(l)) }

// Parts are the fields of an [ID].
type Parts struct {
	Time             time.Time // the start of the tick, in UTC
	Worker, Sequence int
}

// Split returns the fields of id, or zero Parts if id is negative or wider than
// the layout.
func (l Layout) Split(id ID) Parts {
	f, err := l.format()
	if err != nil || uint64(id) > f.MaxID() {
		return Parts{}
	}
	tick, worker, sequence := f.Split(uint64(id))
	return Parts{Time: f.Start(tick), Worker: worker, Sequence: int(sequence)}
}

// MinAt returns the lowest ID that any worker can make in t's tick, for a range query. If t is
// before the epoch it returns 0, and if t is after the last tick it returns the largest ID.
func (l Layout) MinAt(t time.Time) ID {
	lowest, _ := l.bounds(t)
	return ID(lowest)
}

// MaxAt returns the highest ID that any worker can make in t's tick. For a time outside the
// layout's dates, it returns what [Layout.MinAt] does.
func (l Layout) MaxAt(t time.Time) ID {
	_, highest := l.bounds(t)
	return ID(highest)
}

func (l Layout) bounds(t time.Time) (lowest, highest uint64) {
	f, err := l.format()
	if err != nil {
		return 0, 0
	}
	return f.Bounds(t)
}

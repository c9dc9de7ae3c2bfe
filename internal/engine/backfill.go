package engine

import (
	"sync"
	"time"

	"github.com/idmint/idmint/internal/format"
)

// A Backfill makes 64-bit ids for given times, in any order, and never repeats one.
type Backfill struct {
	e *Engine // for its configuration and randomness; it opens no tick

	mu    sync.Mutex
	ticks map[int64]tickUse
}

type tickUse struct {
	key  uint64
	used uint64
	skip int64 // once the tick is full: every tick before this one is full too
}

// NewBackfill returns a Backfill with the format, worker and randomness of e.
func NewBackfill(e *Engine) *Backfill {
	return &Backfill{e: e, ticks: make(map[int64]tickUse)}
}

// At returns an unused id in t's tick or, if that is full, in the next with room.
func (b *Backfill) At(t time.Time) (uint64, error) {
	f := b.e.Format()
	tick, ok := f.TickAt(t)
	if !ok {
		return 0, f.TimeError(t)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for {
		if tick, ok = b.withRoom(tick); !ok {
			return 0, f.TimeError(f.End())
		}
		use, seen := b.ticks[tick]
		if !seen {
			var err error
			if use.key, err = drawKey(f, b.e.seeded, tick); err != nil {
				return 0, err
			}
		}
		id := f.Join(tick, b.e.cfg.Worker, use.counter(f))
		if use.used++; use.used > f.MaxCounter() {
			use.skip = tick + 1
		}
		b.ticks[tick] = use
		if id != 0 {
			return id, nil
		}
	}
}

// counter returns the tick's next counter. Every style visits all of them.
func (u tickUse) counter(f *format.Format) uint64 {
	if f.Style == format.Shuffled {
		return shuffle(u.used, u.key)
	}
	// Starting in the lower half keeps rows of one tick in their given order
	// until the tick is at least half full. Sequential has no key, and starts at 0.
	return (u.key&(f.MaxCounter()>>1) + u.used) & f.MaxCounter()
}

// withRoom returns the first tick from the given one that is not full, and
// shortens the way there for later calls.
func (b *Backfill) withRoom(from int64) (tick int64, ok bool) {
	tick = from
	for b.ticks[tick].skip != 0 {
		tick = b.ticks[tick].skip
	}
	for from != tick {
		use := b.ticks[from]
		next := use.skip
		use.skip = tick
		b.ticks[from], from = use, next
	}
	return tick, tick >= 0 && tick <= b.e.Format().MaxTick()
}

package fleet_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/internal/engine/enginetest"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/snowflake"
)

var (
	seeds   = flag.Int("seeds", 500, "how many seeds the simulation runs on each path; a tenth with -short")
	oneSeed = flag.Int("seed", -1, "run the simulation with this seed alone")

	duplicatesOnly = flag.Bool("duplicates-only", false, "let the simulation go past any other failure, to see whether a duplicate follows")
)

// TestSimulation runs the real generators on a bubble's clock, against a store that
// loses, delays, replays and fails to acknowledge writes, and that shows writes which a
// failover then undoes, while their processes are paused, crash and have their clocks
// stepped. The seed fixes every fault; only the order of goroutines that wake at the same
// instant is left to the scheduler. Each seed runs on both of the engine's paths.
//
// In one seed of five the store is instead restored from backups, again and again, and so
// loses writes that it has acknowledged. There the processes have two lengths of window,
// and their clocks differ by as much as the guarantee allows.
func TestSimulation(t *testing.T) {
	first, end := 0, *seeds
	if *oneSeed >= 0 {
		first, end = *oneSeed, *oneSeed+1
	} else if testing.Short() {
		end /= 10
	}
	enginetest.OnBothPaths(t, func(t *testing.T) {
		var ids, joins, undone, restores int64
		for seed := first; seed < end; seed++ {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, uint64(seed))
				w.run()
				ids, joins, undone = ids+w.ids.Load(), joins+w.joins.Load(), undone+w.store.undone
				restores += w.store.restores.Load()
			})
		}
		t.Logf("%d seeds, %d generators, %d ids, %d visible writes undone, %d restores", end-first, joins, ids, undone, restores)
	})
}

// A world is one run: more processes than workers, and one store.
type world struct {
	t      *testing.T
	seed   uint64
	format format.Format
	clock  func() time.Time // the true time
	store  replicatedStore
	faults float64 // the share of store calls that go wrong
	window float64 // the shortest, in ticks
	lossy  bool    // the store is restored from backups

	calm       atomic.Bool // the faults are over
	inFlight   sync.WaitGroup
	ids, joins atomic.Int64

	mu     sync.Mutex
	owners map[[2]int64]*process // by worker and tick
	failed bool
}

func newWorld(t *testing.T, seed uint64) *world {
	r := rand.New(rand.NewPCG(seed, 0))
	w := &world{t: t, seed: seed, clock: idtest.BubbleClock(), faults: r.Float64() * 0.4, owners: map[[2]int64]*process{}}
	w.store.primary, w.store.hasIdentity, w.window = map[string]string{}, seed%5 >= 3, 8
	if w.lossy = seed%5 == 4; w.lossy {
		w.window, w.faults = 20, w.faults/2
	}
	if bits := 1 + r.IntN(2); seed%2 == 0 {
		w.format = idtest.Must(format.Snowflake(format.Layout{Tick: 100 * time.Millisecond, TimeBits: 41, WorkerBits: bits - 1, SequenceBits: 2}))
	} else {
		// LUSTID's way with ticks, but a counter so short that they are often carried.
		w.format = idtest.Must(format.LUSTIDWithWorkers(bits))
		w.format.Tick, w.format.CounterBits = 100*time.Millisecond, 4
	}
	return w
}

func (w *world) fail(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.failed && (!*duplicatesOnly || strings.HasPrefix(format, "duplicate")) {
		w.failed = true
		w.t.Errorf("seed %d (repeat with -seed=%d): %s", w.seed, w.seed, fmt.Sprintf(format, args...))
	}
}

func (w *world) run() {
	workers := w.format.MaxWorker() + 1
	var slots sync.WaitGroup
	for slot := range workers + 2 {
		slots.Go(func() {
			// Processes follow each other in a slot. Once it is calm, there are as
			// many as workers, and each must get going again by itself.
			for n := uint64(0); ; n++ {
				p := &process{world: w, random: rand.New(rand.NewPCG(w.seed, 1+n<<8+uint64(slot)<<4)), long: w.lossy && w.seed%3 == 0 && slot == 0}
				p.loyal, p.restoresAtStart = w.lossy && p.chance(0.5), w.store.restores.Load()
				if p.live(slot < workers) {
					return
				}
			}
		})
	}
	if w.lossy {
		w.restoreFor(w.windows(20))
	} else {
		w.failOverFor(w.windows(12.5))
	}
	w.calm.Store(true)
	slots.Wait()
	w.inFlight.Wait()
}

func (w *world) windows(n float64) time.Duration {
	return time.Duration(n * w.window * float64(w.format.Tick))
}

// record fails unless p is the only process with ids in this worker's tick. That is
// stricter than distinct ids, which random counters could give by luck.
func (w *world) record(p *process, id snowflake.ID) {
	tick, worker, _ := w.format.Split(uint64(id))
	w.ids.Add(1)
	w.mu.Lock()
	owner := w.owners[[2]int64{int64(worker), tick}]
	w.owners[[2]int64{int64(worker), tick}] = p
	w.mu.Unlock()
	if owner != nil && owner != p {
		w.fail("duplicate: two generators made ids for worker %d in tick %d", worker, tick)
	}
	if id <= p.last {
		w.fail("a generator made %d after %d", id, p.last)
	}
	p.last = id
}

// A process is one generator's view of the world: its clock, and its link to the store.
type process struct {
	*world
	last snowflake.ID
	long bool // its window is twice the others'

	// A loyal process cannot reach the store once that has been restored, and so makes ids
	// to the end of a lease that nobody knows of.
	loyal           bool
	restoresAtStart int64

	skew, pausedUntil atomic.Int64 // in nanoseconds
	crashed           atomic.Bool

	dice   sync.Mutex
	random *rand.Rand
}

func (p *process) float() float64 {
	p.dice.Lock()
	defer p.dice.Unlock()
	return p.random.Float64()
}

func (p *process) chance(share float64) bool { return !p.calm.Load() && p.float() < share }

// upTo returns a random duration of less than n ticks.
func (p *process) upTo(n float64) time.Duration {
	return time.Duration(p.float() * n * float64(p.format.Tick))
}

func (p *process) pause() time.Duration {
	d := p.upTo(3 * p.window)
	p.pausedUntil.Store(time.Now().Add(d).UnixNano())
	return d
}

// stall stops the calling goroutine while the process is paused. Any goroutine may
// start a pause.
func (p *process) stall() {
	if p.chance(0.004) && (!p.lossy || p.chance(0.3)) {
		p.pause()
	}
	time.Sleep(time.Until(time.Unix(0, p.pausedUntil.Load())))
}

func (p *process) now() time.Time {
	now := p.clock().Add(time.Duration(p.skew.Load()))
	p.stall() // so the reading may be stale by the time it is used
	return now
}

func (p *process) stepClock() {
	switch {
	case !p.lossy:
		p.skew.Store(int64(p.upTo(4*p.window) - p.windows(2)))
	case p.format.Style == format.Sequential: // LUSTID's carried ticks use up the allowance
		p.skew.Store(int64(p.windows(0.1)) * int64(2*p.float()))
	}
}

// live runs the process, and reports whether its slot is finished.
func (p *process) live(survivor bool) (finished bool) {
	if p.calm.Load() && !survivor {
		return true
	}
	if p.lossy || p.chance(0.3) {
		p.stepClock()
	}
	window := p.windows(1)
	if p.long {
		window *= 2
	}
	g, err := fleet.Seeded(context.Background(), p, p.format, fleet.Options{
		Create: true, Clock: p.now, Window: window, Wait: window / 2, Holder: "p",
		Logger: slog.New(errorsFail{slog.DiscardHandler, p.world}),
	}, uint64(p.float()*(1<<53)))
	if p.check(err); err != nil {
		time.Sleep(p.upTo(2))
		return p.overdue()
	}
	p.joins.Add(1)
	defer func() { p.check(g.Close()) }()

	for successes := 0; !p.calm.Load() || survivor && successes < 40; {
		switch {
		case p.lossy && p.chance(0.8): // so that most leases are used to their end
		case p.chance(0.01):
			p.crashed.Store(true)
			return false
		case p.chance(0.05):
			return false
		case !p.lossy && p.chance(0.02):
			p.stepClock()
		case p.chance(0.04):
			// Idle through a pause and a renewal, so that the last tick used lies before
			// a rival's, and then do something that reaches back.
			time.Sleep(p.pause() + p.upTo(p.window))
			if p.chance(0.5) {
				return false
			}
			if !p.lossy {
				p.skew.Add(-int64(p.upTo(2 * p.window)))
			}
		case p.calm.Load() && !p.lossy:
			p.skew.Store(0)
		}
		time.Sleep(p.upTo(1.5))
		ids := make([]snowflake.ID, 1+int(p.float()*p.float()*8))
		err := g.Fill(ids)
		if p.check(err); err != nil {
			if successes = 0; p.overdue() {
				return true
			} else if p.loyal && !p.calm.Load() {
				return false
			}
			continue
		}
		for _, id := range ids {
			p.record(p, id)
		}
		if p.calm.Load() {
			successes++
		}
	}
	return true
}

func (p *process) overdue() bool {
	late := p.clock().Sub(idtest.T0) > p.windows(50)
	if late {
		p.fail("a process did not recover once the faults were over")
	}
	return late
}

func (p *process) check(err error) {
	for _, expected := range []error{nil, fleet.ErrUnavailable, fleet.ErrNoWorker, idmint.ErrClockStalled} {
		if errors.Is(err, expected) {
			return
		}
	}
	p.fail("unexpected error: %v", err)
}

// errorsFail takes a logged error for a false alarm, unless the store loses writes that
// it has acknowledged.
type errorsFail struct {
	slog.Handler
	*world
}

func (h errorsFail) Enabled(_ context.Context, l slog.Level) bool {
	return l >= slog.LevelError && !h.lossy
}

func (h errorsFail) Handle(_ context.Context, r slog.Record) error {
	h.fail("logged: %s", r.Message)
	return nil
}

package bench

import (
	"crypto/rand"
	mathrand "math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	bwmarrin "github.com/bwmarrin/snowflake"
	flexstack "github.com/flexstack/uuid"
	gofrs "github.com/gofrs/uuid/v5"
	google "github.com/google/uuid"
	"github.com/mwyvr/kid"
	"github.com/oklog/ulid/v2"
	pscheid "github.com/pscheid92/uuid"
	"github.com/rs/xid"
	"github.com/segmentio/ksuid"
	"github.com/sony/sonyflake"

	"github.com/idmint/idmint/bench/internal/plain"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/uuid"
)

// A subject is one call to measure. Its result is a byte that depends on the id, so
// that no work can be optimised away.
type subject struct {
	name string
	call func() byte
}

// newerPeers are those that need a newer Go than the module does.
var newerPeers []subject

// wide is a layout with more sequence numbers than a generator can use.
var wide = snowflake.Layout{TimeBits: 41, WorkerBits: 2, SequenceBits: 20}

func subjects() []subject {
	var counter atomic.Uint64
	flakes := idtest.Must(snowflake.NewGenerator(1, nil))
	wideFlakes := idtest.Must(snowflake.NewGenerator(1, &snowflake.Options{Layout: wide}))
	node := idtest.Must(bwmarrin.NewNode(1))
	sony := sonyflake.NewSonyflake(sonyflake.Settings{MachineID: func() (uint16, error) { return 1, nil }})
	pool := pscheid.NewPool()
	return append([]subject{
		{"lustid.New", func() byte { return byte(lustid.New()) }},
		{"plain.New", func() byte { return byte(plain.New()) }},
		{"xid.New", func() byte { return xid.New()[11] }},
		{"short.New", func() byte { return byte(short.New()) }},
		{"kid.New", func() byte { return kid.New()[9] }},
		{"uuid.NewV7", func() byte { return uuid.NewV7()[15] }},
		{"pscheid92.Pool.NewV7", func() byte { return pool.NewV7()[15] }},
		{"pscheid92.NewV7", func() byte { return pscheid.NewV7()[15] }},
		{"flexstack.NewV7", func() byte { return idtest.Must(flexstack.NewV7())[15] }},
		{"google.NewV7", func() byte { return idtest.Must(google.NewV7())[15] }},
		{"google.NewV7-pool", func() byte { return idtest.Must(google.NewV7())[15] }},
		{"gofrs.NewV7", func() byte { return idtest.Must(gofrs.NewV7())[15] }},
		{"ulid.Make", func() byte { return ulid.Make()[15] }},
		{"ksuid.New", func() byte { return ksuid.New()[19] }},
		{"uuid.NewV4", func() byte { return uuid.NewV4()[15] }},
		{"floor.crypto-rand", func() byte {
			var b [16]byte
			_, _ = rand.Read(b[:])
			return b[15]
		}},
		{"google.New", func() byte { return google.New()[15] }},
		{"google.New-pool", func() byte { return google.New()[15] }},
		{"pscheid92.Pool.NewV4", func() byte { return pool.NewV4()[15] }},
		{"pscheid92.NewV4", func() byte { return pscheid.NewV4()[15] }},
		{"flexstack.NewV4", func() byte { return idtest.Must(flexstack.NewV4())[15] }},
		{"gofrs.NewV4", func() byte { return idtest.Must(gofrs.NewV4())[15] }},
		{"snowflake.Next", func() byte { return byte(idtest.Must(flakes.Next())) }},
		{"snowflake.Next-wide", func() byte { return byte(idtest.Must(wideFlakes.Next())) }},
		{"bwmarrin.Generate", func() byte { return byte(node.Generate()) }},
		{"sonyflake.NextID", func() byte { return byte(idtest.Must(sony.NextID())) }},
		{"floor.time.Now", func() byte { return byte(time.Now().Nanosecond()) }},
		{"floor.atomic-add", func() byte { return byte(counter.Add(1)) }},
	}, newerPeers...)
}

// each runs measure for the named subjects, or for all.
func each(b *testing.B, measure func(*testing.B, subject), names ...string) {
	for _, s := range subjects() {
		if len(names) == 0 || slices.Contains(names, s.name) {
			b.Run(s.name, func(b *testing.B) {
				if strings.HasSuffix(s.name, "-pool") {
					google.EnableRandPool()
					defer google.DisableRandPool()
				}
				b.ReportAllocs()
				measure(b, s)
			})
		}
	}
}

func fromAllGoroutines(b *testing.B, s subject) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			s.call()
		}
	})
}

func BenchmarkMint(b *testing.B) { each(b, fromAllGoroutines) }

// BenchmarkPortable is for a run with -tags purego, which turns off the clock that only
// linux/amd64 has.
func BenchmarkPortable(b *testing.B) {
	each(b, fromAllGoroutines, "lustid.New", "short.New", "xid.New", "kid.New", "uuid.NewV7", "pscheid92.Pool.NewV7")
}

var timed = []string{
	"lustid.New", "short.New", "uuid.NewV7", "snowflake.Next",
	"plain.New", "xid.New", "kid.New", "pscheid92.Pool.NewV7", "google.NewV7", "floor.atomic-add",
}

func timeOf(s subject) time.Duration {
	start := time.Now()
	s.call()
	return time.Since(start)
}

// BenchmarkOnePerTick gives the medians of calls that each find a new tick. They depend
// on the state of the caches, so the subjects take turns, in random order. Like the
// floor's, each figure includes reading the timer.
func BenchmarkOnePerTick(b *testing.B) {
	const turns = 25
	// A process's first thousand or so calls of rand.Read are slower, until the runtime caches
	// a type assertion in it. A service that has run for a while is past them.
	for range 50_000 {
		_, _ = rand.Read(make([]byte, 8))
	}
	all, times := subjects(), map[string][]time.Duration{}
	for b.Loop() {
		for range turns {
			for _, i := range mathrand.Perm(len(all)) {
				if s := all[i]; slices.Contains(timed, s.name) {
					for start := time.Now(); time.Since(start) < 4100*time.Microsecond; { //nolint:revive // Sleeping would time the wake-up.
					}
					took := timeOf(s)
					times[s.name] = append(times[s.name], took)
				}
			}
		}
	}
	for name, all := range times {
		slices.Sort(all)
		b.ReportMetric(float64(all[len(all)/2]), name+"-ns")
	}
}

// BenchmarkLatency times every call while each CPU calls as fast as it can.
func BenchmarkLatency(b *testing.B) {
	each(b, func(b *testing.B, s subject) {
		times := make([]time.Duration, b.N)
		clear(times) // so that no page fault is timed
		b.ResetTimer()
		var wg sync.WaitGroup
		for mine := range slices.Chunk(times, b.N/runtime.GOMAXPROCS(0)+1) {
			wg.Go(func() {
				for i := range mine {
					mine[i] = timeOf(s)
				}
			})
		}
		wg.Wait()
		b.StopTimer()
		slices.Sort(times)
		b.ReportMetric(float64(times[b.N-1-b.N/1000]), "p99.9-ns")
		b.ReportMetric(float64(times[b.N-1]), "worst-ns")
	}, timed...)
}

// BenchmarkFill gives the time for each id. A tick's room is random, so it runs for at
// least 130 ticks, whatever -benchtime says.
func BenchmarkFill(b *testing.B) {
	b.Run("lustid", func(b *testing.B) {
		g, ids := idtest.Must(lustid.NewGenerator(nil)), make([]lustid.ID, 4096)
		fill := func() {
			if err := g.Fill(ids); err != nil {
				b.Fatal(err)
			}
		}
		const calls = 30_000
		b.ReportAllocs()
		for b.Loop() {
			for range calls {
				fill()
			}
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*calls*len(ids)), "ns/op")
		b.ReportMetric(testing.AllocsPerRun(100, fill), "allocs/op")
	})
}

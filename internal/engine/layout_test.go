package engine

import (
	"math/rand/v2"
	"testing"

	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/internal/idtest"
)

func TestEverySlotOfATickIsInIt(t *testing.T) {
	for _, style := range []format.Style{format.Stepped, format.Sequential, format.Seeded} {
		f := idtest.Must(format.LUSTIDWithWorkers(12))
		f.Style = style
		e := build(Config{Format: f, Worker: 0xa5a, Random: idtest.Random(1)})
		for tick := range int64(300) {
			var last uint64
			s, _, err := e.open(tick-1, tick, 1, 0)
			for ok := err == nil; ok; s, ok = e.claim(tick, 1) {
				id := e.id(s)
				if got, worker, _ := f.Split(id); got != tick || worker != 0xa5a || id <= last {
					t.Fatalf("style %d: in tick %d, %x follows %x", style, tick, id, last)
				}
				last = id
			}
			if _, _, counter := f.Split(last); counter+groupSpan <= f.MaxCounter() {
				t.Fatalf("style %d: tick %d ended at the counter %d", style, tick, counter)
			}
		}
	}
}

// Each pair of neighbouring steps should be as likely as any other, in every place of a group.
func TestAStepDoesNotFollowFromTheLast(t *testing.T) {
	const groups = 64 * 1000
	random := rand.New(rand.NewPCG(1, 2))
	for _, key := range []uint64{0, random.Uint64(), random.Uint64()} {
		var pairs [groupSteps][8][8]int
		step := func(n uint64) uint64 { return sumOfSteps(n+1, key) - sumOfSteps(n, key) }
		for n := range uint64(groups * groupSteps) {
			pairs[n%groupSteps][step(n)-1][step(n+1)-1]++
		}
		for place := range pairs {
			for a := range 8 {
				for b, n := range pairs[place][a] {
					if n < 850 || n > 1150 {
						t.Errorf("key %x: at place %d, the steps %d and %d came %d times, want about 1000", key, place, a+1, b+1, n)
					}
				}
			}
		}
	}
}

package lustid_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/lustid"
)

func TestStepsAreUniformFromOneToEight(t *testing.T) {
	g := idtest.Must(lustid.NewGenerator(&lustid.Options{Clock: idtest.NewClock(idtest.T0).Now, Random: idtest.Random(1)}))
	ids := make([]lustid.ID, 80001)
	for name, mint := range map[string]func(){
		"Fill": func() { _ = g.Fill(ids) },
		"Next": func() {
			for i := range ids {
				ids[i] = idtest.Must(g.Next())
			}
		},
	} {
		mint()
		steps := map[lustid.ID]int{}
		for i, id := range ids[1:] {
			if id>>23 == ids[i]>>23 {
				steps[id-ids[i]]++
			}
		}
		for step := range lustid.ID(8) {
			if n := steps[step+1]; n < 9500 || n > 10500 || len(steps) != 8 {
				t.Fatalf("%s: the steps are %d, want about 10000 each of 1 to 8", name, steps)
			}
		}
	}
}

func TestTicksStartAnywhere(t *testing.T) {
	clock := idtest.NewClock(idtest.T0)
	g := idtest.Must(lustid.NewGenerator(&lustid.Options{Clock: clock.Now}))
	var sixteenths [16]int
	for i := range 16000 {
		clock.Set(idtest.T0.Add(time.Duration(i) * 4 * time.Millisecond))
		sixteenths[idtest.Must(g.Next())>>19&15]++
	}
	for _, n := range sixteenths {
		if n < 750 || n > 1250 {
			t.Fatalf("first counters by sixteenth of their range: %v", sixteenths)
		}
	}
}

func TestWorkerSurvivesOverflow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := idtest.Must(lustid.NewGenerator(&lustid.Options{Clock: idtest.BubbleClock(), WorkerBits: 12, Worker: 0xa5a}))
		ids := make([]lustid.ID, 20000)
		if err := g.Fill(ids); err != nil {
			t.Fatal(err)
		}
		for _, id := range ids {
			if next := idtest.Must(g.Next()); id>>11&0xfff != 0xa5a || next>>11&0xfff != 0xa5a {
				t.Fatalf("%v or %v has another worker", id, next)
			}
		}
	})
}

func TestOptions(t *testing.T) {
	for words, o := range map[string]lustid.Options{
		"WorkerBits is 13, want 0 to 12": {WorkerBits: 13},
		"WorkerBits is -1":               {WorkerBits: -1},
		"worker is 1, want 0 to 0":       {Worker: 1},
		"worker is 16, want 0 to 15":     {WorkerBits: 4, Worker: 16},
		"worker is -1":                   {WorkerBits: 4, Worker: -1},
	} {
		_, err := lustid.NewGenerator(&o)
		idtest.WantError(t, err, idmint.ErrOption, words)
		_, err = lustid.NewBackfill(&o)
		idtest.WantError(t, err, idmint.ErrOption, words)
	}
}

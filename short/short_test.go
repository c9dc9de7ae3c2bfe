package short_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/short"
)

var suite = idtest.Suite[short.ID, *short.ID]{
	Bits: 64, Parse: short.Parse, MustParse: short.MustParse,
	Reference: idtest.Pattern(`([0-9A-Za-z]{11})`, idtest.Base62, 64),
	Samples:   []string{"0d6salhsREG", "LygHa16AHYF"},
}

func TestID(t *testing.T)    { suite.Run(t) }
func FuzzParse(f *testing.F) { suite.Parser().Fuzz(f) }

func TestGolden(t *testing.T) {
	at := time.Date(2020, 1, 1, 0, 0, 0, 1e6, time.UTC)
	if id := short.MinAt(at); id.String() != "0000000Hb84" || id.Timestamp() != at || short.MaxAt(at) != 1<<23-1 {
		t.Errorf("millisecond 1 runs from %v, at %v, to %v", id, id.Timestamp(), short.MaxAt(at))
	}
	if id := short.MaxAt(at.AddDate(200, 0, 0)); id != math.MaxUint64 {
		t.Errorf("past the end, MaxAt = %v", id)
	}
}

func TestBIGINTEndsIn2089(t *testing.T) {
	end := time.Date(2089, 9, 6, 15, 47, 35, 552e6, time.UTC)
	if v, err := short.MaxAt(end.Add(-1)).Value(); v != int64(math.MaxInt64) || err != nil {
		t.Errorf("the last BIGINT is %v, %v", v, err)
	}
	_, err := short.MinAt(end).Value()
	idtest.WantError(t, err, idmint.ErrRange, "BIGINT")
}

// uniform fails if the counts are further from equal than chance allows.
func uniform(t *testing.T, what string, counts []int) {
	t.Helper()
	var total, chi2 float64
	for _, n := range counts {
		total += float64(n)
	}
	free := float64(len(counts) - 1)
	for _, n := range counts {
		chi2 += math.Pow(float64(n)-total/(free+1), 2) / (total / (free + 1))
	}
	if sigmas := (chi2 - free) / math.Sqrt(2*free); sigmas > 6 {
		t.Errorf("%s: %.1f standard deviations from uniform", what, sigmas)
	}
}

func TestOneMillisecondLooksRandom(t *testing.T) {
	ids := make([]short.ID, 1e6)
	for seed := range byte(4) {
		g := idtest.Must(short.NewGenerator(&short.Options{Clock: idtest.NewClock(idtest.T0).Now, Random: idtest.Random(seed)}))
		if err := g.Fill(ids); err != nil {
			t.Fatal(err)
		}
		for name, view := range map[string]func(a, b short.ID) short.ID{
			"value":      func(a, _ short.ID) short.ID { return a },
			"difference": func(a, b short.ID) short.ID { return b - a },
			"xor":        func(a, b short.ID) short.ID { return a ^ b },
			"low pair":   func(a, b short.ID) short.ID { return a&31<<5 | b&31 | a>>6&31<<17 | b>>6&31<<12 },
			"high pair":  func(a, b short.ID) short.ID { return a>>12&31<<5 | b>>12&31 | a>>17&31<<17 | b>>17&31<<12 },
		} {
			for _, lag := range []int{1, 2, 2048} {
				low, high := make([]int, 1024), make([]int, 1024)
				for i, id := range ids[lag:] {
					v := view(ids[i], id)
					low[v&1023]++
					high[v>>12&1023]++
				}
				uniform(t, fmt.Sprintf("seed %d, %s at lag %d, low bits", seed, name, lag), low)
				uniform(t, fmt.Sprintf("seed %d, %s at lag %d, high bits", seed, name, lag), high)
			}
		}
	}
}

func TestAMillisecondHoldsEveryValueOnce(t *testing.T) {
	g := idtest.Must(short.NewGenerator(&short.Options{Clock: idtest.NewClock(idtest.T0).Now}))
	ids := make([]short.ID, 1<<22+1)
	if err := g.Fill(ids); err != nil {
		t.Fatal(err)
	}
	seen, first := make([]bool, 1<<22), short.MinAt(idtest.T0)
	for _, id := range ids[:1<<22] {
		if id-first >= 1<<22 || seen[id-first] {
			t.Fatalf("%v is a repeat, or of another millisecond", id)
		}
		seen[id-first] = true
	}
	if got := ids[1<<22].Timestamp().Sub(idtest.T0); got != time.Millisecond {
		t.Errorf("the id after a full millisecond is %v later", got)
	}
}

func ExampleNew() {
	id := short.New()
	back, err := short.Parse(id.String())
	fmt.Println(len(id.String()), back == id, err)
	// Output: 11 true <nil>
}

func ExampleID_Timestamp() {
	fmt.Println(short.MustParse("0d6salhsREG").Timestamp())
	// Output: 2024-01-01 00:00:00 +0000 UTC
}

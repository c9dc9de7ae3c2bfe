package catalog_test

import (
	"flag"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/internal/idtest"
)

func TestKinds(t *testing.T) {
	want := []string{
		"short 11 millisecond 2020 2159 true 0d6sal",
		"lustid 16 strict 2026 2165 true ",
		"snowflake 11 strict 2020 2089 true 0d6salhsREG",
		"uuidv7 32 strict 1970 10889 true 018cc251f400",
		"guid 32 none 1 1 false ",
	}
	clock := idtest.NewClock(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC))
	for i, k := range catalog.Kinds() {
		start, end, ok := k.Range()
		id, err := idtest.Must(catalog.New(k, &catalog.Options{Clock: clock.Now, Snowflake: &catalog.SnowflakeOptions{Worker: 1}})).Generate()
		if k == catalog.LUSTID {
			idtest.WantError(t, err, idmint.ErrTimeRange) // so the clock was passed on
		} else if len(id) != k.Len() {
			t.Errorf("%v: Generate() = %q, %v", k, id, err)
		}
		if got := fmt.Sprintln(k, k.Len(), k.Order(), start.Year(), end.Year(), ok, id); !strings.HasPrefix(got, want[i]) {
			t.Errorf("got %q, want it to start with %q", got, want[i])
		}
		var back catalog.Kind
		if err := back.UnmarshalText([]byte(strings.ToUpper(string(idtest.Must(k.MarshalText()))))); err != nil || back != k {
			t.Errorf("%v came back as %v, %v", k, back, err)
		}
	}
	if k, err := catalog.ParseKind("UUIDv4"); k != catalog.GUID || err != nil {
		t.Errorf("UUIDv4 is %v, %v", k, err)
	}
}

func TestErrors(t *testing.T) {
	k := catalog.GUID
	idtest.WantError(t, k.UnmarshalText([]byte("ulid")), idmint.ErrOption, `"ulid"`, "short, lustid")
	if k != catalog.GUID {
		t.Errorf("a failed unmarshal left %v", k)
	}
	_, err := catalog.New(catalog.Snowflake, nil)
	idtest.WantError(t, err, idmint.ErrOption, "Options.Snowflake")
	g, err := catalog.New(catalog.Snowflake, &catalog.Options{Snowflake: &catalog.SnowflakeOptions{Worker: 1024}})
	idtest.WantError(t, err, idmint.ErrOption, "1024")
	if g != nil {
		t.Errorf("a failed New returned %#v", g)
	}
	_, err = catalog.New(9, nil)
	idtest.WantError(t, err, idmint.ErrOption, "9")
	_, err = catalog.Kind(-1).MarshalText()
	idtest.WantError(t, err, idmint.ErrOption, "-1")
}

// The real generators, on a simulated clock, must clash as often as the formula says.
func TestDuplicatesPerDay(t *testing.T) {
	const processes, perMillisecond, milliseconds = 10, 400, 200
	for _, k := range []catalog.Kind{catalog.Short, catalog.LUSTID, catalog.Snowflake, catalog.UUIDv7, catalog.GUID} {
		expected := k.DuplicatesPerDay(processes, perMillisecond*1000) / 86400e3 * milliseconds
		tolerance := 0.2
		rounds := 1
		if k == catalog.LUSTID {
			// LUSTIDs clash in runs, when two counters start close together, so
			// it takes more ticks for the count to settle.
			rounds, tolerance = 8, 0.4
		}
		if testing.Short() && rounds > 1 {
			continue
		}
		found := 0
		for round := range rounds {
			found += duplicates(k, byte(round*processes), processes, perMillisecond, milliseconds)
		}
		got := float64(found) / float64(rounds)
		t.Logf("%v: %.1f duplicates, %.1f expected", k, got, expected)
		if math.Abs(got-expected) > tolerance*expected+0.01 {
			t.Errorf("%v: %.1f duplicates, but the formula says %.1f", k, got, expected)
		}
	}
}

func duplicates(k catalog.Kind, seed byte, processes, perMillisecond, milliseconds int) (found int) {
	now := idtest.T0
	generators := make([]idmint.Generator, processes)
	for i := range generators {
		generators[i] = idtest.Must(catalog.New(k, &catalog.Options{
			Clock: func() time.Time { return now }, Random: idtest.Random(seed + byte(i)),
			Snowflake: &catalog.SnowflakeOptions{Worker: i},
		}))
	}
	seen := map[string]int{}
	for ms := range milliseconds {
		if ms%4 == 0 { // no tick is longer
			clear(seen)
		}
		for _, g := range generators {
			for range perMillisecond {
				id := idtest.Must(g.Generate())
				found += seen[id]
				seen[id]++
			}
		}
		now = now.Add(time.Millisecond)
	}
	return found
}

func Example() {
	flags := flag.NewFlagSet("server", flag.ExitOnError)
	var kind catalog.Kind
	flags.TextVar(&kind, "ids", catalog.Short, "the id format")
	if err := flags.Parse([]string{"-ids", "uuidv7"}); err != nil {
		log.Fatal(err)
	}

	g, err := catalog.New(kind, nil)
	if err != nil {
		log.Fatal(err)
	}
	id, err := g.Generate()
	fmt.Println(kind, len(id), err)
	// Output: uuidv7 32 <nil>
}

func ExampleKind_DuplicatesPerDay() {
	for _, k := range catalog.Kinds() {
		fmt.Printf("%v %.3g\n", k, k.DuplicatesPerDay(10, 1000))
	}
	// Output:
	// short 927
	// lustid 1.85e+03
	// snowflake 0
	// uuidv7 2.06e-13
	// guid 7.02e-20
}

package lustid_test

import (
	"fmt"
	"log"
	"time"

	"github.com/idmint/idmint/lustid"
)

func ExampleNew() {
	a, b := lustid.New(), lustid.New()
	fmt.Println(len(a.String()), a < b)
	// Output: 16 true
}

func ExampleParse() {
	id, err := lustid.Parse("00e3f1a2b4c5d6e7")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d %v\n", id, id.Timestamp())
	// Output: 64160500833179367 2026-12-21 02:21:50.884 +0000 UTC
}

// Each of sixteen processes takes its own worker, and none can clash.
func ExampleNewGenerator() {
	g, err := lustid.NewGenerator(&lustid.Options{WorkerBits: 4, Worker: 7})
	if err != nil {
		log.Fatal(err)
	}
	ids := make([]lustid.ID, 1000)
	fmt.Println(g.Fill(ids), ids[0] < ids[999])
	// Output: <nil> true
}

// The key's index serves a query by time.
func ExampleMinAt() {
	day := time.Date(2026, 3, 28, 0, 0, 0, 0, time.UTC)
	fmt.Printf("id >= %d AND id < %d\n", lustid.MinAt(day), lustid.MinAt(day.AddDate(0, 0, 1)))
	// Output: id >= 15582678220800000 AND id < 15763872153600000
}

func ExampleBackfill() {
	b, err := lustid.NewBackfill(nil)
	if err != nil {
		log.Fatal(err)
	}
	id, err := b.At(time.Date(2026, 3, 28, 14, 23, 1, 0, time.UTC))
	fmt.Println(id.Timestamp(), err)
	// Output: 2026-03-28 14:23:01 +0000 UTC <nil>
}

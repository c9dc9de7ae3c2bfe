package fleet_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/internal/idtest"
)

// These records pin the stored forms, which every later release must read.
var (
	// As commit 1282c3f writes them.
	goldenRecords = map[string]string{
		"namespace": `idmint/1 58dee8ae {"format":"snowflake","epoch":"2020-01-01T00:00:00Z","tick_ns":1000000,"time_bits":41,"worker_bits":0,"counter_bits":12,"worker_last":false,"floor":-1,"version":1,"token":"AAAA"}`,
		"0":         `idmint/1 bcd59677 {"worker":0,"mark":315619200999,"holder":"web-1:42","window_ms":10000,"version":7,"token":"BBBB"}`,
	}

	// Commit a6d46a8 wrote these at idtest.T0: a floor, a lease, a worker that was handed back, and a reservation.
	recordsOfA6d46a8 = map[string]string{
		"namespace": `idmint/1 73538677 {"format":"snowflake","epoch":"2020-01-01T00:00:00Z","tick_ns":1000000,"time_bits":41,"worker_bits":2,"counter_bits":12,"worker_last":false,"floor":315615600000,"version":4,"token":"TNVRFMBHGWT2MMLOPCKECCMVP4"}`,
		"0":         `idmint/1 03982d65 {"worker":0,"mark":315619210000,"holder":"web-1:42","window_ms":10000,"after":-1,"owner":"QYVSOLN6KLBZGOJEGIV5HMQJXA","version":1,"token":"VYV3JJBSPRKGMXWPTVU3YTX7LW"}`,
		"1":         `idmint/1 41f02182 {"worker":1,"mark":315619200000,"holder":"web-2:7","window_ms":10000,"after":-1,"owner":"33SAJH3SZ5XDZEGLDFXVXFZRCE","version":2,"token":"BQBEMVPB6GFAI22VRPRLYR27FB"}`,
		"2":         `idmint/1 ab738b07 {"worker":2,"mark":2199023255551,"holder":"billing","window_ms":0,"after":-1,"reserved":true,"version":1,"token":"CXAHN3SRQFZ6FLX5RSKNSKDJQU"}`,
	}
)

func (b *bench) load(golden map[string]string) {
	b.store.edit("orders", func(records map[string]string) {
		clear(records)
		maps.Copy(records, golden)
	})
}

func TestRecordsOf1282c3f(t *testing.T) {
	inBubble(t, 0, func(b *bench) {
		b.load(goldenRecords)
		want := fleet.Worker{Holder: "web-1:42", Mark: idtest.T0.Add(time.Second), State: fleet.Held}
		if got := b.workers(); !slices.Equal(got, []fleet.Worker{want}) {
			b.Errorf("got %+v, want %+v", got, want)
		}
		b.store.restart(time.Hour)
		b.wantJoinError(fleet.ErrNoWorker, "in 1s")
		time.Sleep(time.Second)
		b.keepsGoing(b.join(), time.Minute)
	})
}

func TestRecordsOfA6d46a8(t *testing.T) {
	inBubble(t, 2, func(b *bench) {
		b.load(recordsOfA6d46a8)
		ns, end := idtest.Must(fleet.Inspect(b.Context(), b.store, "orders", &b.o)), idtest.T0.Add(time.Millisecond)
		want := []fleet.Worker{
			{Number: 0, Holder: "web-1:42", Mark: end.Add(10 * time.Second), State: fleet.Held},
			{Number: 1, Holder: "web-2:7", Mark: end, State: fleet.Held},
			{Number: 2, Holder: "billing", Mark: time.UnixMilli(1577836800000 + 1<<41).UTC(), State: fleet.Reserved},
		}
		if !slices.Equal(ns.Workers, want) || !ns.Floor.Equal(end.Add(-time.Hour)) {
			b.Errorf("got %+v, want %+v", ns, want)
		}

		// With no identity they may be from a backup, so the first joiner waits, for their window.
		b.o.Window = time.Second
		b.joinAfter(hold)
		b.joinAfter(0)
		idtest.Must(b.reserve(2, "billing"))
	})
}

// A process of commit a6d46a8 takes any other key or header for damage, and ignores fields
// that it does not know. Those that it knows must keep their names and meanings.
func TestWhatIsWritten(t *testing.T) {
	onceInBubble(t, 2, func(b *bench) {
		b.load(recordsOfA6d46a8)
		b.o.Holder = "new"
		b.join()
		fill := idtest.Must(b.backfill())
		idtest.Must(fill.At(idtest.T0))
		_ = fill.Close()

		want := map[string]string{
			"namespace": `{"format":"snowflake","epoch":"2020-01-01T00:00:00Z","tick_ns":1000000,"time_bits":41,"worker_bits":2,
				"counter_bits":12,"worker_last":false,"floor":315615600000,"version":5,"identity":"start 0",
				"resume":315619211001,"hold_ns":11001000000}`,
			"1": `{"worker":1,"mark":315619221001,"holder":"new","window_ms":10000,"after":315619211000,"store":"559eb877","version":3}`,
			"3": `{"worker":3,"mark":315619200000,"holder":"backfill:new","window_ms":0,"after":-1,"off_clock":true,"version":2}`,
		}
		for key, stored := range idtest.Must(b.store.List(b.Context(), "orders")) {
			if want[key] == "" && stored == recordsOfA6d46a8[key] {
				continue
			}
			body := strings.SplitN(stored, " ", 3)[2]
			var got, wanted map[string]any
			if json.Unmarshal([]byte(body), &got) != nil || json.Unmarshal([]byte(want[key]), &wanted) != nil {
				b.Fatalf("record %q is %s", key, stored)
			}
			hasRandom := got["token"] != nil && (got["owner"] != nil) == (key != "namespace")
			delete(got, "token")
			delete(got, "owner")
			if !hasRandom || !reflect.DeepEqual(got, wanted) || stored != fmt.Sprintf("idmint/1 %08x %s", crc32.ChecksumIEEE([]byte(body)), body) {
				b.Errorf("record %q is %s, want the fields %s", key, stored, want[key])
			}
		}
	})
}

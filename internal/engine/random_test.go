package engine

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"io"
	"math"
	"testing"
	"testing/iotest"
	"time"

	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/internal/idtest"
)

// A key that was read before its tick opened would be the same in two copies of a VM snapshot.
func TestEachTickReadsItsKeyFromTheSystem(t *testing.T) {
	defer func(r io.Reader) { rand.Reader = r }(rand.Reader)
	for _, f := range []format.Format{format.LUSTID, format.Short, format.UUIDv7} {
		clock := idtest.NewClock(idtest.T0)
		e := build(Config{Format: f, Clock: clock.Now})
		for key := range uint64(3) {
			clock.Set(idtest.T0.Add(time.Duration(key) * time.Second))
			rand.Reader = system(key, key+10)
			s, _, err := e.Take(t.Context(), 1)
			if s.Key != key || err != nil {
				t.Errorf("%s: the system gave %d, but the tick has the key %d, %v", f.Name, key, s.Key, err)
			}
			if e.hasTail && e.Tail(s) != key+10 {
				t.Errorf("the system gave %d, but the first id has the tail %d", key+10, e.Tail(s))
			}
		}
	}
}

// system stands in for the kernel for one tick.
func system(key, tail uint64) io.Reader {
	return bytes.NewReader(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, key), tail))
}

// A program may put a bufio.Reader in the place of rand.Reader, which then reads short now and then.
func TestAShortReadLeavesNoBitsUnset(t *testing.T) {
	defer func(r io.Reader) { rand.Reader = r }(rand.Reader)
	rand.Reader = iotest.OneByteReader(bytes.NewReader(bytes.Repeat([]byte{0xff}, 100)))
	e := build(Config{Format: format.UUIDv7, Clock: idtest.NewClock(idtest.T0).Now})
	if s, _, err := e.Take(t.Context(), 1); s.Key&e.Tail(s) != math.MaxUint64 || err != nil {
		t.Errorf("got the key %x and the tail %x, %v", s.Key, e.Tail(s), err)
	}
}

// Two copies of a VM snapshot have the same fast source, and differ only in what they draw for a tick.
func TestTheTailsOfClonesDiffer(t *testing.T) {
	tail := func(index, drawn uint64) uint64 {
		e := build(Config{Format: format.UUIDv7, Random: idtest.Random(1)})
		s, _, _ := e.open(noTick, 0, 1, 0)
		s.Index, s.base = index, drawn
		return e.Tail(s)
	}
	for index := range uint64(3) {
		for bit := range format.UUIDv7TailBits {
			if got := tail(index, 0) ^ tail(index, 1<<bit); got != 1<<bit {
				t.Errorf("bit %d of the tick's draw changes the tail of id %d by %x", bit, index, got)
			}
		}
	}
}

// A kernel that is not told of a copy gives both the same bits. They open a tick at times that differ a little.
func TestCopiesOfASnapshotPartWaysWithoutTheKernel(t *testing.T) {
	defer func(r io.Reader) { rand.Reader = r }(rand.Reader)
	starts, tails := map[uint64]bool{}, map[uint64]bool{}
	for nanos := range time.Duration(1000) {
		clock := idtest.NewClock(idtest.T0.Add(nanos))
		rand.Reader = io.MultiReader(system(0, 0), system(0, 0))
		starts[idtest.Must(build(Config{Format: format.LUSTID, Clock: clock.Now}).Next())] = true
		e := build(Config{Format: format.UUIDv7, Clock: clock.Now})
		s, _, _ := e.Take(t.Context(), 1)
		tails[e.Tail(s)%(1<<format.UUIDv7TailBits)] = true
	}
	if len(starts) != 1000 || len(tails) != 1000 {
		t.Errorf("1,000 copies made %d different LUSTIDs, and UUIDs with %d different tails", len(starts), len(tails))
	}
}

func TestACallersRandomGivesKeyAndTailBitsOfTheirOwn(t *testing.T) {
	e := build(Config{Format: format.UUIDv7, Random: idtest.Random(1)})
	if s, _, err := e.open(noTick, 0, 1, 0); s.Key == e.Tail(s) || err != nil {
		t.Errorf("got the key %x and the tail %x, %v", s.Key, e.Tail(s), err)
	}
}

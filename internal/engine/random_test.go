package engine

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"io"
	"testing"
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
			rand.Reader = bytes.NewReader(binary.LittleEndian.AppendUint64(nil, key))
			if s, _, err := e.Take(t.Context(), 1); s.Key != key || err != nil {
				t.Errorf("%s: the system gave %d, but the tick has the key %d, %v", f.Name, key, s.Key, err)
			}
		}
	}
}

// A kernel that is not told of a copy gives both the same bits. They open a tick at times that differ a little.
func TestCopiesOfASnapshotPartWaysWithoutTheKernel(t *testing.T) {
	defer func(r io.Reader) { rand.Reader = r }(rand.Reader)
	starts := map[uint64]bool{}
	for nanos := range time.Duration(1000) {
		rand.Reader = bytes.NewReader(make([]byte, 8))
		starts[idtest.Must(build(Config{Format: format.LUSTID, Clock: idtest.NewClock(idtest.T0.Add(nanos)).Now}).Next())] = true
	}
	if len(starts) != 1000 {
		t.Errorf("1,000 copies made %d different ids", len(starts))
	}
}

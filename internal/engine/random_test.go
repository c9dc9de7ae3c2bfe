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

package uuid

import (
	"testing"

	"github.com/idmint/idmint/internal/idtest"
)

// Two copies of a VM snapshot have the same fast source of random bits, as these two
// generators do. Only the key of each new tick differs.
func TestTheTailsOfClonesDiffer(t *testing.T) {
	tail := func(keyBit uint64) uint64 {
		g := idtest.Must(NewV7Generator(&Options{Clock: idtest.NewClock(idtest.T0).Now, Random: idtest.Random(1)}))
		s, _, err := g.engine.Take(t.Context(), 1)
		if err != nil {
			t.Fatal(err)
		}
		s.Key ^= keyBit
		return g.tail(s) << 16
	}
	if tail(0) != tail(0) { //nolint:staticcheck // Each call makes a generator.
		t.Fatal("the clones' fast sources differ")
	}
	for bit := 26; bit < 64; bit++ { // the bits below start the counter
		if tail(1<<bit) == tail(0) {
			t.Errorf("bit %d of the key does not reach the tail", bit)
		}
	}
}

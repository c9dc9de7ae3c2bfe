package codec

import "testing"

// Multiplying in place of dividing is exact only within a range, so all of it is checked.
func TestSplitPairs(t *testing.T) {
	const pair = 62 * 62
	for v := range uint64(pair * pair) {
		if high, low := splitPairs(v); high != v/pair || low != v%pair {
			t.Fatalf("splitPairs(%d) = %d, %d", v, high, low)
		}
	}
}

package uuid

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/idmint/idmint"
)

// The rows alternate between two milliseconds, and are enough for the counter to carry from
// the UUID's tail into the bits before it.
func TestV7BackfillKeepsTheOrderOfRows(t *testing.T) {
	b, start := NewV7Backfill(), time.Date(2019, 3, 28, 14, 23, 1, 0, time.UTC)
	var last [2]UUID
	for i := range 1 << 17 {
		at := start.Add(time.Duration(i%2) * time.Millisecond)
		u, err := b.At(at.Add(time.Duration(i)))
		if got, _ := u.Timestamp(); err != nil || !got.Equal(at) || bytes.Compare(u[:], last[i%2][:]) <= 0 {
			t.Fatalf("row %d got %v for %v after %v: %v", i, u, got, last[i%2], err)
		}
		last[i%2] = u
	}
	if _, err := b.At(time.Unix(-1, 0)); !errors.Is(err, idmint.ErrTimeRange) {
		t.Errorf("a time before 1970 gave %v", err)
	}
	if first, second := NewV7Backfill().counter.Load(), NewV7Backfill().counter.Load(); first == second || (first|second)>>41 != 0 {
		t.Errorf("two back-fills start at %#x and %#x", first, second)
	}
}

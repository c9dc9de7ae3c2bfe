package lustid_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/lustid"
)

var suite = idtest.Suite[lustid.ID, *lustid.ID]{
	Bits: 63, Parse: lustid.Parse, MustParse: lustid.MustParse, Negative: -5,
	Reference: idtest.Pattern(`([0-9a-fA-F]{16})`, idtest.Hex, 63),
	Samples:   []string{"00e3f1a2b4c5d6e7", "7FFFFFFFFFFFFFFF"},
}

func TestID(t *testing.T)    { suite.Run(t) }
func FuzzParse(f *testing.F) { suite.Parser().Fuzz(f) }

func TestGolden(t *testing.T) {
	at := time.Date(2026, 1, 1, 0, 0, 0, 4e6, time.UTC)
	id := lustid.MinAt(at.Add(3 * time.Millisecond))
	if id.String() != "0000000000800000" || id.Timestamp() != at || at.UnixMilli() != lustid.CustomEpochMs+4 {
		t.Errorf("tick 1 is %v, at %v", id, id.Timestamp())
	}
	if got := fmt.Sprintf("%v %#v", lustid.MaxAt(at), id); got != "0000000000ffffff lustid.ID(0x800000)" {
		t.Errorf("got %s", got)
	}
	if got := lustid.MaxID.Timestamp().Format(time.RFC3339Nano); got != "2165-05-15T07:35:11.1Z" {
		t.Errorf("the last tick is at %s", got)
	}
	if got := lustid.ID(-1).Timestamp(); !got.IsZero() {
		t.Errorf("an invalid id has the time %v", got)
	}
	_, err := lustid.Parse("8000000000000000")
	idtest.WantError(t, err, idmint.ErrRange)
}

func TestBoundsAreClamped(t *testing.T) {
	for at, want := range map[time.Time]lustid.ID{
		{}: 0, time.UnixMilli(lustid.CustomEpochMs).Add(-1): 0,
		time.Date(2166, 1, 1, 0, 0, 0, 0, time.UTC): lustid.MaxID, time.Unix(1<<62, 0): lustid.MaxID,
	} {
		if lo, hi := lustid.MinAt(at), lustid.MaxAt(at); lo != want || hi != want {
			t.Errorf("the bounds at %v are %v and %v, want %v", at, lo, hi, want)
		}
	}
}

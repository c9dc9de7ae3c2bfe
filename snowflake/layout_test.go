package snowflake_test

import (
	"testing"
	"time"

	"github.com/idmint/idmint/snowflake"
)

// The layout's last id is JavaScript's Number.MAX_SAFE_INTEGER.
func TestJavaScript(t *testing.T) {
	layout := snowflake.JavaScript()
	last := layout.MaxAt(time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC))
	want := snowflake.Parts{Time: time.Date(2089, 9, 6, 15, 47, 35, 551e6, time.UTC), Worker: 63, Sequence: 63}
	if got := layout.Split(last); last != 1<<53-1 || got != want {
		t.Errorf("the last id is %d, with %+v; want 2^53-1, with %+v", last, got, want)
	}
}

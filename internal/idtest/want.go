package idtest

import (
	"errors"
	"strings"
	"testing"

	"github.com/idmint/idmint/internal/codec"
)

// WantAllocs checks that f allocates at most limit times. It does not hold under the race
// detector, where buffers passed to crypto/rand move to the heap.
func WantAllocs(t *testing.T, what string, limit float64, f func()) {
	t.Helper()
	if n := testing.AllocsPerRun(200, f); n > limit && !raceDetector {
		t.Errorf("%s allocates %v times, want at most %v", what, n, limit)
	}
}

// WantError checks that err is want and mentions each of the words.
func WantError(t *testing.T, err, want error, words ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("error %v, want %v", err, want)
	}
	for _, w := range words {
		if !strings.Contains(err.Error(), w) {
			t.Errorf("error %q does not mention %q", err, w)
		}
	}
}

// Must returns v, or panics with err.
func Must[T any](v T, err error) T { return codec.Must(v, err) }

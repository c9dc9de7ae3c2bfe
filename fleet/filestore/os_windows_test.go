package filestore

import (
	"testing"
	"time"

	"github.com/idmint/idmint/internal/idtest"
)

// A file that is being replaced or scanned is open without sharing, as a lock is.
func TestAReadWaitsForABusyFile(t *testing.T) {
	s := open(t)
	idtest.Must(s.CompareAndSwap(t.Context(), "a", "1", "", "value"))
	held := lockFile(t, s, "1.lease")
	time.AfterFunc(100*time.Millisecond, func() { unlock(held) })
	if value, _, err := s.Get(t.Context(), "a", "1"); value != "value" || err != nil {
		t.Errorf("Get returned %q, %v", value, err)
	}
}

package filestore

import (
	"syscall"
	"testing"

	"github.com/idmint/idmint/internal/idtest"
)

// Linux's NFS client turns flock into this kind of lock, which needs a file open for writing.
func TestTheLockSuitsNFS(t *testing.T) {
	s := open(t)
	idtest.Must(s.CompareAndSwap(t.Context(), "a", "1", "", "value"))
	f := lockFile(t, s, "1.lock")
	defer unlock(f)
	if err := syscall.FcntlFlock(f.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}); err != nil {
		t.Error(err)
	}
}

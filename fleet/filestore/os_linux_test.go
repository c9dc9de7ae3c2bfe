package filestore

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/idmint/idmint/internal/idtest"
)

// Linux's NFS client turns flock into this kind of lock, which needs a file open for writing.
func TestTheLockSuitsNFS(t *testing.T) {
	f := idtest.Must(tryLock(filepath.Join(t.TempDir(), "1.lock")))
	defer unlock(f)
	if err := syscall.FcntlFlock(f.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}); err != nil {
		t.Error(err)
	}
}

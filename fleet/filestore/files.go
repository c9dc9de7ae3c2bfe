package filestore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/idmint/idmint/fleet/internal/limits"
)

// Permissions are left to the umask, so that a group of users can share a store.
const (
	fileMode = 0o666
	dirMode  = 0o777
)

// syncFile is a variable so that a test can see what reaches the disk.
var syncFile = (*os.File).Sync

// readFile returns a record. It cuts short one that is too long to be valid, which
// leaves the reporting of all damage to package fleet.
func (d folder) readFile(name string) (value string, found bool, err error) {
	f, err := d.openFile(name, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	} else if err != nil {
		return "", false, err
	}
	b, err := io.ReadAll(io.LimitReader(f, limits.Value+1))
	if err = errors.Join(err, f.Close()); err != nil {
		return "", false, err
	}
	return string(b), true, nil
}

// replaceFile puts value in a file, durably, by way of temp, which the caller's lock must cover.
func (d folder) replaceFile(name, temp, value string) error {
	f, err := d.openFile(temp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = f.WriteString(value)
	if err = errors.Join(err, syncFile(f), f.Close()); err != nil {
		return err
	}
	if err := d.rename(temp, name); err != nil {
		return err
	}
	return d.sync()
}

// makeDir creates dir and its parents, durably. It syncs even if dir exists, since
// another process may have only just made it.
func makeDir(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(parent); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err := makeDir(parent); err != nil {
			return err
		}
	}
	_, missing := os.Stat(dir)
	if err := os.MkdirAll(dir, dirMode); err != nil {
		return err
	}
	if err := inFolder(parent, folder.sync); missing != nil {
		return err
	}
	return nil // the parent of a folder that an administrator made may be closed to us
}

// lock takes the exclusive lock on a file. The system drops it if the process dies.
func (d folder) lock(ctx context.Context, name string) (*os.File, error) {
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
		if f, err := d.tryLock(name); f != nil || err != nil {
			return f, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for %s: %w", name, ctx.Err())
		case <-time.After(pause):
		}
	}
}

func unlock(f *os.File) {
	_ = f.Close() // nothing was written to it, and the lock goes either way
}

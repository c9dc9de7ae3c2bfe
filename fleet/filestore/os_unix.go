//go:build linux || darwin || dragonfly || freebsd || netbsd || openbsd

package filestore

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

const supported = true

// A folder stays the same one even if a backup is moved into its place, so that a swap
// cannot compare in one and write in the other.
type folder struct{ root *os.Root }

func inFolder(dir string, f func(folder) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return f(folder{root})
}

func (d folder) openFile(name string, flag int) (*os.File, error) {
	return d.root.OpenFile(name, flag, fileMode)
}

// tryLock returns nil if another open file, in any process, holds the lock.
func (d folder) tryLock(name string) (*os.File, error) {
	f, err := d.openFile(name, os.O_RDWR|os.O_CREATE) // NFS locks only a file that is open for writing
	if errors.Is(err, fs.ErrPermission) {
		f, err = d.openFile(name, os.O_RDONLY|os.O_CREATE) // another user made it
	}
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return f, nil
	}
	unlock(f)
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
		return nil, nil
	}
	return nil, &fs.PathError{Op: "flock", Path: name, Err: err}
}

func (d folder) rename(from, to string) error { return d.root.Rename(from, to) }

func (d folder) sync() error {
	f, err := d.root.Open(".")
	if err != nil {
		return err
	}
	return errors.Join(syncFile(f), f.Close())
}

package filestore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
	"unsafe"
)

const (
	supported = true

	errSharingViolation = syscall.Errno(32)
)

var moveFileEx = syscall.NewLazyDLL("kernel32.dll").NewProc("MoveFileExW")

// A folder is only a path: Windows does not move one while a lock is open in it.
type folder string

func inFolder(dir string, f func(folder) error) error { return f(folder(dir)) }

func (d folder) path(name string) string { return filepath.Join(string(d), name) }

// tryLock opens a file without sharing, and returns nil if it is already open.
func (d folder) tryLock(file string) (*os.File, error) {
	path := d.path(file)
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	h, err := syscall.CreateFile(name, syscall.GENERIC_READ|syscall.GENERIC_WRITE, 0, nil,
		syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, errSharingViolation) {
		return nil, nil
	} else if err != nil {
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return os.NewFile(uintptr(h), path), nil
}

// patiently calls f again, for up to two seconds, while a file is in another's hands.
// Windows cannot replace a file that a reader or a virus scanner has open, nor open one
// that is being replaced.
func patiently(f func() error) error {
	for start, pause := time.Now(), time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		err := f()
		busy := errors.Is(err, syscall.ERROR_ACCESS_DENIED) || errors.Is(err, errSharingViolation)
		if !busy || time.Since(start) > 2*time.Second {
			return err
		}
		time.Sleep(pause)
	}
}

func (d folder) openFile(name string, flag int) (f *os.File, err error) {
	err = patiently(func() error {
		f, err = os.OpenFile(d.path(name), flag, fileMode)
		return err
	})
	return f, err
}

// rename returns once the move is on disk.
func (d folder) rename(from, to string) error {
	const replaceExisting, writeThrough = 0x1, 0x8
	fromName, err := syscall.UTF16PtrFromString(d.path(from))
	if err != nil {
		return err
	}
	toName, err := syscall.UTF16PtrFromString(d.path(to))
	if err != nil {
		return err
	}
	return patiently(func() error {
		ok, _, err := moveFileEx.Call(uintptr(unsafe.Pointer(fromName)), uintptr(unsafe.Pointer(toName)), replaceExisting|writeThrough)
		if ok == 0 {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
		}
		return nil
	})
}

// sync has nothing to do: Windows cannot sync a folder, and rename writes through.
func (folder) sync() error { return nil }

package filestore

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
	"unsafe"
)

const (
	supported = true

	errSharingViolation = syscall.Errno(32)
)

var moveFileEx = syscall.NewLazyDLL("kernel32.dll").NewProc("MoveFileExW")

// tryLock opens path without sharing, and returns nil if it is already open.
func tryLock(path string) (*os.File, error) {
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

// rename returns once the move is on disk. Windows cannot replace a file while a
// reader has it open, which is never for long.
func rename(from, to string) error {
	const replaceExisting, writeThrough, tries = 0x1, 0x8, 200
	fromName, err := syscall.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	toName, err := syscall.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	for try := 1; ; try++ {
		ok, _, err := moveFileEx.Call(uintptr(unsafe.Pointer(fromName)), uintptr(unsafe.Pointer(toName)), replaceExisting|writeThrough)
		if ok != 0 {
			return nil
		}
		if try == tries || !errors.Is(err, syscall.ERROR_ACCESS_DENIED) && !errors.Is(err, errSharingViolation) {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
		}
		time.Sleep(time.Millisecond)
	}
}

// syncDir has nothing to do: Windows cannot sync a folder, and rename writes through.
func syncDir(string) error { return nil }

package inode

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// Stat describes a file.
func Stat(path string) (Info, error) {
	f, err := os.Open(path)
	if err != nil {
		return Info{}, err
	}
	var d syscall.ByHandleFileInformation
	err = errors.Join(syscall.GetFileInformationByHandle(syscall.Handle(f.Fd()), &d), f.Close())
	changed := max(d.CreationTime.Nanoseconds(), d.LastWriteTime.Nanoseconds())
	return Info{uint64(d.FileIndexHigh)<<32 | uint64(d.FileIndexLow), time.Unix(0, changed)}, err
}

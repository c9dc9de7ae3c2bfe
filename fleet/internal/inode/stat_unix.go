//go:build unix

package inode

import (
	"os"
	"syscall"
	"time"
)

// Stat describes a file or a link. It must not open it: closing a file drops the locks
// that SQLite holds on it in this process.
func Stat(path string) (Info, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return Info{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	return Info{stat.Ino, time.Unix(ctime(stat))}, nil
}

//go:build unix && !(darwin || freebsd || netbsd)

package inode

import "syscall"

func ctime(stat *syscall.Stat_t) (sec, nsec int64) { return stat.Ctim.Unix() }

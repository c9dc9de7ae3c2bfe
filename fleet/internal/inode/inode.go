// Package inode tells a file from a copy that was put in its place.
package inode

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Info is what a copy of a file does not take over from the original.
type Info struct {
	// Number is the file's own in its file system, which may reuse it once the file is deleted.
	Number uint64

	// Changed is when the file was last created, written or, except on Windows, renamed.
	Changed time.Time
}

// Quiet returns how long, at least, an absolute path has led to the same unchanged file, or
// zero if that is unknown. It looks at the folders and links on the way too, since a copy
// may be made long before it is put in place.
func Quiet(path string) time.Duration {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return 0
	}
	var last time.Time
	for _, p := range []string{path, resolved} {
		for ; p != filepath.Dir(p); p = filepath.Dir(p) {
			if file, err := os.Lstat(p); err == nil && file.Mode()&fs.ModeSticky != 0 {
				continue // such as /tmp, which always changes
			}
			info, err := Stat(p)
			if err != nil {
				return 0
			}
			if info.Changed.After(last) {
				last = info.Changed
			}
		}
	}
	const lag = 20 * time.Millisecond // of the coarse clock that stamps files
	return max(time.Since(last)-lag, 0)
}

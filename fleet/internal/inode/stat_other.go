//go:build !unix && !windows

package inode

import "os"

// Stat describes a file, as far as this system can.
func Stat(path string) (Info, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Info{}, err
	}
	return Info{Changed: info.ModTime()}, nil
}

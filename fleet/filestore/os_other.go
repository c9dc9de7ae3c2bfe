//go:build !(linux || darwin || dragonfly || freebsd || netbsd || openbsd || windows)

package filestore

import (
	"errors"
	"os"
)

const supported = false

func tryLock(string) (*os.File, error)    { return nil, errors.ErrUnsupported }
func openRecord(string) (*os.File, error) { return nil, errors.ErrUnsupported }
func rename(_, _ string) error            { return errors.ErrUnsupported }
func syncDir(string) error                { return errors.ErrUnsupported }

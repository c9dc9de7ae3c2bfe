//go:build !(linux || darwin || dragonfly || freebsd || netbsd || openbsd || windows)

package filestore

import (
	"errors"
	"os"
)

const supported = false

type folder struct{}

func inFolder(string, func(folder) error) error { return errors.ErrUnsupported }

func (folder) openFile(string, int) (*os.File, error) { return nil, errors.ErrUnsupported }
func (folder) tryLock(string) (*os.File, error)       { return nil, errors.ErrUnsupported }
func (folder) rename(_, _ string) error               { return errors.ErrUnsupported }
func (folder) sync() error                            { return errors.ErrUnsupported }

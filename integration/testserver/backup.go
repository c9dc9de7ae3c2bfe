//go:build unix

package testserver

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// A Backup is a copy of the files of PostgreSQL, MySQL, MariaDB or etcd. It can be used once.
type Backup struct {
	dir       string
	configure func(*Server)
}

// BackUp copies a running server's files: with pg_basebackup, or as a snapshot of its disk
// would. The backup is removed with the server, if it is still unused.
func (s *Server) BackUp() (Backup, error) {
	dir, err := os.MkdirTemp(s.dir, "backup")
	if err != nil {
		return Backup{}, err
	}
	b := Backup{dir, s.configure}
	if err := os.Remove(dir); err != nil { // for the server's user to make
		return b, err
	}
	if s.crash == syscall.SIGQUIT {
		return b, s.run(s.client("pg_basebackup", "-D", dir, "--checkpoint=fast", "--no-sync")...)
	}
	if err := s.Freeze(); err != nil {
		return b, err
	}
	return b, errors.Join(exec.Command("cp", "-a", s.path("data"), dir).Run(), s.Thaw())
}

// Restore kills the server, puts the backup in place of its files, and starts it.
func (s *Server) Restore(b Backup) error {
	s.Kill()
	if err := errors.Join(os.RemoveAll(s.path("data")), os.Rename(b.dir, s.path("data"))); err != nil {
		return err
	}
	return s.Start()
}

// Start starts another server on the backup's files, with the extra arguments.
func (b Backup) Start(args ...string) (*Server, error) {
	return launch(func(s *Server) error {
		s.configure = b.configure
		s.configure(s)
		// MySQL keeps its UUID in this file, and makes a new one without it.
		return errors.Join(os.RemoveAll(filepath.Join(b.dir, "auto.cnf")), os.Rename(b.dir, s.path("data")))
	}, args...)
}

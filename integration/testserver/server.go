//go:build unix

// Package testserver runs throwaway servers for the integration tests and the
// benchmarks: on loopback, on a free port, in a temporary folder, as root or a user.
package testserver

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var errNotInstalled = errors.New("not installed")

// Require ends a test if err is not nil. For a server that is not installed it skips
// the test and says what to install, unless CI=true.
func Require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errNotInstalled) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// A Server is a running server.
type Server struct {
	Port int

	// configure fills in how the server is run, from its port and folder. It is nil for a
	// server that cannot be copied.
	configure func(*Server)

	dir   string
	owner *syscall.Credential // set under root, which PostgreSQL refuses to run as
	bin   string              // the folder of the server's programs, if it has several
	argv  []string
	crash syscall.Signal // ends the server and its children without a clean shutdown
	stop  syscall.Signal // asks for a clean one
	ready func() error
	cmd   *exec.Cmd
	ended chan struct{}
}

// Addr returns the server's host and port.
func (s *Server) Addr() string { return "127.0.0.1:" + strconv.Itoa(s.Port) }

// find returns the path of a program, looking in the folders that match a pattern
// before PATH.
func find(program, debianPackage, folders string) (string, error) {
	if matches, _ := filepath.Glob(filepath.Join(folders, program)); len(matches) > 0 {
		return matches[len(matches)-1], nil
	}
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	return "", fmt.Errorf("%s is %w: apt-get install %s", program, errNotInstalled, debianPackage)
}

// findConda returns the path of a program from a conda-forge package, which .ci/run
// installs in a folder of the package's name. The package may end in "=version".
func findConda(program, condaPackage string) (string, error) {
	name, _, _ := strings.Cut(condaPackage, "=")
	prefix := filepath.Join(cmp.Or(os.Getenv("IDMINT_SERVERS"), "/opt/idmint-servers"), name)
	path := filepath.Join(prefix, "bin", program)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is %w: micromamba create -p %s -c conda-forge %s", program, errNotInstalled, prefix, condaPackage)
	}
	return path, nil
}

// Servers get ports from below the range that the system hands out by itself. Otherwise a
// parallel test's connection could take a port before its server binds it, or while that is down.
const firstPort, ports = 12_000, 20_000

var (
	portOffset = rand.Uint32N(ports) // keeps test binaries apart
	portsTried atomic.Uint32
)

// freePort returns a port that nothing listens on, and that it has not returned before.
func freePort() (port int, err error) {
	for range 100 {
		port = firstPort + int((portOffset+portsTried.Add(1))%ports)
		var l net.Listener
		if l, err = net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}); err == nil {
			return port, l.Close()
		}
	}
	return 0, err
}

// launch gives a new Server a port and a folder, lets setUp fill in the rest, and starts it.
func launch(setUp func(s *Server) error, args ...string) (*Server, error) {
	s := &Server{crash: syscall.SIGKILL, stop: syscall.SIGTERM}
	s.ready = s.listening
	var err error
	if s.dir, err = os.MkdirTemp("", "idmint-"); err != nil {
		return nil, err
	}
	s.Port, err = freePort()
	for _, step := range []func() error{s.disown, func() error { return setUp(s) }, func() error { return s.Start(args...) }} {
		if err == nil {
			err = step()
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) disown() error {
	if os.Geteuid() != 0 {
		return nil
	}
	u, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	s.owner = &syscall.Credential{}
	if _, err := fmt.Sscan(u.Uid+" "+u.Gid, &s.owner.Uid, &s.owner.Gid); err != nil {
		return err
	}
	return os.Chown(s.dir, int(s.owner.Uid), int(s.owner.Gid))
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Server) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "TMPDIR=" + s.dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	EndWithParent(cmd.SysProcAttr, s.crash)
	return cmd
}

func (s *Server) run(argv ...string) error {
	if out, err := s.command(argv...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", argv[0], err, out)
	}
	return nil
}

func (s *Server) listening() error {
	conn, err := net.Dial("tcp", s.Addr())
	if err != nil {
		return err
	}
	return conn.Close()
}

// Start starts a server that was ended, on the same port and data, and waits until it
// answers. The extra arguments hold for this start only.
func (s *Server) Start(args ...string) error {
	log, err := os.Create(s.path("log"))
	if err != nil {
		return err
	}
	cmd := s.command(slices.Concat(s.argv, args)...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return err
	}
	s.cmd, s.ended = cmd, make(chan struct{}, 1)
	go func() {
		_ = cmd.Wait() // the log says why it ended
		s.ended <- struct{}{}
	}()
	return s.await(s.ready)
}

// await waits until ready succeeds, or the server ends.
func (s *Server) await(ready func() error) error {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		err := ready()
		if err == nil {
			return nil
		}
		if len(s.ended) > 0 || time.Now().After(deadline) {
			out, _ := s.Log()
			return fmt.Errorf("%s is not ready: %w\n%s", s.argv[0], err, out)
		}
	}
}

// Freeze stops a server of one process, which keeps its connections open and silent.
func (s *Server) Freeze() error { return s.cmd.Process.Signal(syscall.SIGSTOP) }

// Thaw lets a frozen server go on.
func (s *Server) Thaw() error { return s.cmd.Process.Signal(syscall.SIGCONT) }

// Kill ends the server as a crash would.
func (s *Server) Kill() { s.end(s.crash) }

// Stop shuts the server down cleanly.
func (s *Server) Stop() { s.end(s.stop) }

func (s *Server) end(signal syscall.Signal) {
	if s.cmd != nil {
		_ = s.cmd.Process.Signal(signal) // it may have ended already
		<-s.ended
		s.cmd = nil
	}
}

// Close ends the server and removes its data.
func (s *Server) Close() error {
	s.Kill()
	return os.RemoveAll(s.dir)
}

// Log returns what the server has written since it last started.
func (s *Server) Log() ([]byte, error) { return os.ReadFile(s.path("log")) }

//go:build unix

package testserver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Postgres starts Debian's PostgreSQL, 15 or later, with the extra arguments. Its
// default collation is en-US, as on most real servers.
func Postgres(args ...string) (*Server, error) {
	initdb, err := find("initdb", "postgresql", "/usr/lib/postgresql/*/bin")
	if err != nil {
		return nil, err
	}
	return newPostgres(initdb, args)
}

// Postgres18 is like [Postgres], for PostgreSQL 18.
func Postgres18(args ...string) (*Server, error) {
	initdb, err := findConda("initdb", "postgresql=18")
	if err != nil {
		return nil, err
	}
	return newPostgres(initdb, args)
}

func newPostgres(initdb string, args []string) (*Server, error) {
	return launch(func(s *Server) error {
		s.bePostgres(filepath.Dir(initdb), args)
		return s.run(initdb, "-D", s.path("data"), "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync",
			"--locale=C", "--locale-provider=icu", "--icu-locale=en-US")
	})
}

func (s *Server) bePostgres(bin string, args []string) {
	s.bin, s.crash, s.stop = bin, syscall.SIGQUIT, syscall.SIGINT
	s.configure = func(s *Server) { s.bePostgres(bin, args) }
	s.argv = append([]string{s.Program("postgres"), "-D", s.path("data"), "-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-k", ""}, args...)
	s.ready = func() error { return s.run(s.client("pg_isready")...) }
}

// Program returns the path of one of a PostgreSQL server's own programs, such as psql.
func (s *Server) Program(name string) string { return filepath.Join(s.bin, name) }

// client returns the command line of a PostgreSQL program that connects to s.
func (s *Server) client(program string, args ...string) []string {
	return append([]string{s.Program(program), "-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-U", "postgres"}, args...)
}

// holds returns an error unless a query yields true.
func (s *Server) holds(query string) error {
	out, err := s.command(s.client("psql", "-XAtc", query)...).CombinedOutput()
	if err == nil && strings.TrimSpace(string(out)) == "t" {
		return nil
	}
	return errors.Join(fmt.Errorf("%s gave %q", query, out), err)
}

// PostgresURL returns the URL of a database at addr, with room for more "&" parameters.
func PostgresURL(addr, database string) string {
	return "postgres://postgres@" + addr + "/" + database + "?sslmode=disable"
}

// AsyncStandby starts a streaming copy of a PostgreSQL server, with the extra
// arguments. The primary's commits do not wait for it.
func AsyncStandby(primary *Server, args ...string) (*Server, error) {
	s, err := launch(func(s *Server) error {
		s.bePostgres(primary.bin, args)
		return s.run(primary.client("pg_basebackup", "-D", s.path("data"), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")...)
	})
	if err != nil {
		return nil, err
	}
	if err := primary.await(func() error {
		return primary.holds("SELECT count(*) > 0 FROM pg_stat_replication WHERE state = 'streaming'")
	}); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Standby is like [AsyncStandby], but from its return on every commit on the primary
// waits for it. While it is killed, the primary's commits hang.
func Standby(primary *Server, args ...string) (*Server, error) {
	s, err := AsyncStandby(primary, args...)
	if err != nil {
		return nil, err
	}
	// Only after the copy, or the standby would wait for one of its own once promoted.
	err = primary.run(primary.client("psql", "-X", "-v", "ON_ERROR_STOP=1",
		"-c", "ALTER SYSTEM SET synchronous_standby_names = '*'", "-c", "SELECT pg_reload_conf()", "-c", "CHECKPOINT")...)
	if err == nil {
		err = primary.await(func() error {
			return primary.holds("SELECT count(*) > 0 FROM pg_stat_replication WHERE sync_state = 'sync'")
		})
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// StopStreaming cuts a running standby off from its primary.
func (s *Server) StopStreaming() error {
	if err := s.run(s.client("psql", "-X", "-c", "ALTER SYSTEM SET primary_conninfo = ''", "-c", "SELECT pg_reload_conf()")...); err != nil {
		return err
	}
	return s.await(func() error { return s.holds("SELECT count(*) = 0 FROM pg_stat_wal_receiver") })
}

// Promote makes a running standby a primary, and waits until it takes writes.
func (s *Server) Promote() error { return s.holds("SELECT pg_promote(true, 120)") }

// PgBouncer starts a transaction-mode pooler in front of postgres. It wipes each
// connection after every transaction, so that nothing can rely on its state.
func PgBouncer(postgres *Server) (*Server, error) {
	pgbouncer, err := find("pgbouncer", "pgbouncer", "/usr/sbin")
	if err != nil {
		return nil, err
	}
	return launch(func(s *Server) error {
		s.argv = []string{pgbouncer, s.path("pgbouncer.ini")}
		return os.WriteFile(s.argv[1], fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%d user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_reset_query_always = 1
`, postgres.Port, s.Port), 0o644)
	})
}

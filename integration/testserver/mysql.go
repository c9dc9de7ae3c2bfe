//go:build unix

package testserver

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// MariaDB starts MariaDB, with the extra arguments. It has an empty database, "test".
func MariaDB(args ...string) (*Server, error) {
	mariadbd, err := find("mariadbd", "mariadb-server", "/usr/sbin")
	if err != nil {
		return nil, err
	}
	install, err := find("mariadb-install-db", "mariadb-server", "/usr/bin")
	if err != nil {
		return nil, err
	}
	configure := func(s *Server) {
		s.argv = slices.Concat([]string{mariadbd}, s.mysqlArgs(), []string{"--skip-name-resolve", "--character-set-server=utf8mb4"}, args)
		s.ready = func() error {
			return s.run(filepath.Join(filepath.Dir(install), "mariadb-admin"), "--no-defaults", "-h127.0.0.1", "-P"+strconv.Itoa(s.Port), "-uroot", "ping")
		}
	}
	return launch(func(s *Server) error {
		s.configure = configure
		s.configure(s)
		return s.run(install, "--no-defaults", "--datadir="+s.path("data"), "--auth-root-authentication-method=normal", "--skip-name-resolve")
	})
}

func (s *Server) mysqlArgs() []string {
	return []string{
		"--no-defaults", "--datadir=" + s.path("data"), "--socket=" + s.path("socket"),
		"--bind-address=127.0.0.1", "--port=" + strconv.Itoa(s.Port), "--max-connections=500",
	}
}

// MariaDBDSN returns the DSN of a MariaDB or MySQL database at addr, with room for
// more "&" parameters.
func MariaDBDSN(addr, database string) string {
	return "root@tcp(" + addr + ")/" + database + "?parseTime=true"
}

// MySQL starts MySQL, with the extra arguments. It has an empty database, "test".
func MySQL(args ...string) (*Server, error) {
	mysqld, err := findConda("mysqld", "mysql-server")
	if err != nil {
		return nil, err
	}
	const smallLog = "--innodb-redo-log-capacity=8M"
	return launch(func(s *Server) error {
		s.configure = func(s *Server) {
			s.argv, s.ready = slices.Concat([]string{mysqld}, s.mysqlArgs(), []string{smallLog, "--mysqlx=OFF"}, args), s.greets
		}
		s.configure(s)
		if err := os.WriteFile(s.path("init.sql"), []byte("CREATE DATABASE test;\n"), 0o644); err != nil {
			return err
		}
		return s.run(mysqld, "--no-defaults", "--datadir="+s.path("data"), smallLog, "--initialize-insecure", "--init-file="+s.path("init.sql"))
	})
}

// greets waits for a connection's first byte. MySQL listens well before it answers.
func (s *Server) greets() error {
	conn, err := net.Dial("tcp", s.Addr())
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		return err
	}
	_, err = conn.Read(make([]byte, 1))
	return err
}

package testdb

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the bare driver
)

// MySQL starts MySQL, where root has no password.
func MySQL(t testing.TB) *Server {
	t.Helper()
	mysqld := program(t, "mysqld", installed("mysql"))
	s, args := newMySQL(t)
	s.run(command(mysqld, slices.Concat(args, []string{"--initialize-insecure"})...))
	s.command = func() *exec.Cmd {
		return command(mysqld, slices.Concat(args, []string{"--mysqlx=OFF", "--skip-log-bin", "--performance-schema=OFF"})...)
	}
	s.Start()
	return s
}

// MariaDB starts MariaDB. It has no accounts, and lets anyone do anything.
func MariaDB(t testing.TB) *Server {
	t.Helper()
	mariadbd := program(t, "mariadbd", "/usr/sbin")
	s, args := newMySQL(t)
	if err := os.Mkdir(filepath.Join(s.dir, "data"), 0o700); err != nil {
		t.Fatal(err)
	}
	s.command = func() *exec.Cmd {
		return command(mariadbd, slices.Concat(args, []string{"--skip-grant-tables", "--character-set-server=utf8mb4"})...)
	}
	s.Start()
	return s
}

func newMySQL(t testing.TB) (s *Server, args []string) {
	t.Helper()
	s = newServer(t, "mysql")
	s.create = "CREATE DATABASE"
	s.url = func(database string) string { return fmt.Sprintf("mysql://root@127.0.0.1:%d/%s", s.port, database) }
	s.dsn = func(database string) string {
		return fmt.Sprintf("root@tcp(127.0.0.1:%d)/%s?multiStatements=true", s.port, database)
	}
	args = []string{
		"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--socket=" + filepath.Join(s.dir, "socket"),
		"--bind-address=127.0.0.1", fmt.Sprintf("--port=%d", s.port), "--default-time-zone=+00:00", "--innodb-doublewrite=OFF",
	}
	if os.Getuid() == 0 {
		args = append(args, "--user=root")
	}
	return s, args
}

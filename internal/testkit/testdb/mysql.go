package testdb

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the bare driver

	"footnote/internal/testkit/testenv"
)

// MySQL starts MySQL, where root has no password.
func MySQL(t testing.TB) *Server {
	t.Helper()
	mysqld := program(t, "mysqld", installed("mysql"))
	if version, err := command(mysqld, "--version").Output(); err != nil || strings.Contains(string(version), "MariaDB") {
		testenv.Missing(t, "MySQL's own mysqld")
	}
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
	scripts, _ := filepath.Glob(filepath.Join(filepath.Dir(mariadbd), "..", "share", "m*", "m*_system_tables.sql"))
	if scripts == nil {
		testenv.Missing(t, "MariaDB's script for its system tables")
	}
	script, err := os.ReadFile(scripts[0])
	if err != nil {
		t.Fatal(err)
	}
	bootstrap := command(mariadbd, slices.Concat(args, []string{"--bootstrap"})...)
	bootstrap.Stdin = strings.NewReader("CREATE DATABASE mysql;\nUSE mysql;\n" + string(script))
	s.run(bootstrap)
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

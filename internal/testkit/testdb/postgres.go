package testdb

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the bare driver
)

// Postgres starts PostgreSQL. The database "postgres" exists, and every role
// connects without a password.
func Postgres(t testing.TB) *Server {
	t.Helper()
	initdb := program(t, "initdb", "/usr/lib/postgresql/*/bin")
	s := newServer(t, "pgx")
	s.home, s.create, s.stopSignal = "postgres", "CREATE DATABASE", syscall.SIGINT
	s.url = func(database string) string {
		return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
	}
	s.dsn = s.url
	unprivileged := func(program string, args ...string) *exec.Cmd {
		cmd := command(program, args...)
		cmd.Dir = s.dir
		if err := dropRoot(cmd); err != nil {
			t.Fatal(err)
		}
		return cmd
	}
	s.run(unprivileged(initdb, "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"))
	s.command = func() *exec.Cmd {
		return unprivileged(filepath.Join(filepath.Dir(initdb), "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port),
			"-c", "unix_socket_directories=", "-c", "fsync=off", "-c", "timezone=UTC")
	}
	s.Start()
	return s
}

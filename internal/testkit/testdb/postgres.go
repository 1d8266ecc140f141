package testdb

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the bare driver

	"footnote/internal/testkit/testenv"
)

// newestPostgres is where .ci/install puts it: outside the home folder, which
// the server's unprivileged user cannot enter.
const newestPostgres = "/var/tmp/footnote-ci/postgres/bin/initdb"

// Postgres starts PostgreSQL. The database "postgres" exists, and every role
// connects without a password.
func Postgres(t testing.TB) *Server {
	t.Helper()
	return startPostgres(t, program(t, "initdb", "/usr/lib/postgresql/*/bin"))
}

// PooledPostgres starts the newest PostgreSQL, whose URLs lead through PgBouncer
// in transaction mode. The bare driver goes around it.
func PooledPostgres(t testing.TB) *Server {
	t.Helper()
	if _, err := os.Stat(newestPostgres); err != nil {
		testenv.Missing(t, "the newest PostgreSQL")
	}
	pgbouncer, s, pool := program(t, "pgbouncer", "/usr/sbin"), startPostgres(t, newestPostgres), newServer(t, "pgx")
	for name, text := range map[string]string{
		"users.txt": `"postgres" ""` + "\n",
		"pool.ini": fmt.Sprintf("[databases]\n* = host=127.0.0.1 port=%d\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\n"+
			"unix_socket_dir =\nauth_type = trust\nauth_file = users.txt\nauth_user = postgres\npool_mode = transaction\n"+
			"server_login_retry = 1\nquery_wait_timeout = 5\nserver_idle_timeout = 2\n", s.port, pool.port),
	} {
		if err := os.WriteFile(pool.File(name), []byte(text), 0o644); err != nil { //nolint:gosec // another user reads it
			t.Fatal(err)
		}
	}
	pool.home, s.url = "postgres", pool.postgresURL
	pool.dsn = func(database string) string { return pool.postgresURL(database) + "&default_query_exec_mode=exec" }
	pool.command = func() *exec.Cmd { return pool.unprivileged(pgbouncer, "pool.ini") }
	pool.Start()
	return s
}

func startPostgres(t testing.TB, initdb string) *Server {
	t.Helper()
	s := newServer(t, "pgx")
	s.home, s.create, s.stopSignal = "postgres", "CREATE DATABASE", syscall.SIGINT
	s.url, s.dsn = s.postgresURL, s.postgresURL
	s.run(s.unprivileged(initdb, "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"))
	s.command = func() *exec.Cmd {
		return s.unprivileged(filepath.Join(filepath.Dir(initdb), "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port),
			"-c", "unix_socket_directories=", "-c", "fsync=off", "-c", "timezone=UTC")
	}
	s.Start()
	return s
}

func (s *Server) postgresURL(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

func (s *Server) unprivileged(program string, args ...string) *exec.Cmd {
	cmd := command(program, args...)
	cmd.Dir = s.dir
	if err := dropRoot(cmd); err != nil {
		s.t.Fatal(err)
	}
	return cmd
}

// Package testdb starts real database servers for tests, on loopback. A server
// lives as long as the test that started it; subtests can share it.
package testdb

import (
	"context"
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"footnote/internal/testkit/testenv"
)

const startLimit = 5 * time.Minute

// A Server is a running database server.
type Server struct {
	t      testing.TB
	dir    string
	port   int
	driver string
	// url and dsn name a database for Footnote and for the bare driver.
	url, dsn func(database string) string
	// home is a database that always exists, and create makes another.
	home, create string
	probe        string // a query that works once the server is ready
	command      func() *exec.Cmd
	stopSignal   os.Signal

	process *os.Process
	exited  chan struct{}
}

func newServer(t testing.TB, driver string) *Server {
	t.Helper()
	// Unlike t.TempDir, this is short enough for a socket's path, and another
	// user can be let in.
	dir, err := os.MkdirTemp("", "testdb") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{t: t, dir: dir, port: testenv.FreePort(t), driver: driver, probe: "SELECT 1", stopSignal: os.Kill}
	t.Cleanup(func() {
		s.Stop()
		if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return s
}

// URL is how Footnote reaches a database, as an administrator.
func (s *Server) URL(database string) string { return s.url(database) }

// File returns the path of a file in the server's folder.
func (s *Server) File(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// Open connects to a database through the bare driver, until t ends.
func (s *Server) Open(t testing.TB, database string) *sql.DB {
	t.Helper()
	db, err := sql.Open(s.driver, s.dsn(database))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Create makes an empty database and returns its URL.
func (s *Server) Create(t testing.TB, database string) string {
	t.Helper()
	db := s.Open(t, s.home)
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), s.create+" "+database); err != nil {
		t.Fatal(err)
	}
	return s.URL(database)
}

// Start brings a stopped server back, with its port and its data.
func (s *Server) Start() {
	s.t.Helper()
	log, err := os.Create(filepath.Join(s.dir, "server.log"))
	if err != nil {
		s.t.Fatal(err)
	}
	defer log.Close()
	cmd := s.command()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // it ends by a signal
		close(exited)
	}()
	if err := s.awaitReady(); err != nil {
		output, _ := os.ReadFile(log.Name())
		s.t.Fatalf("the server did not start: %v\n%s", err, output[max(0, len(output)-4000):])
	}
}

func (s *Server) awaitReady() error {
	db := s.Open(s.t, s.home)
	defer db.Close()
	ctx, cancel := context.WithTimeout(context.Background(), startLimit)
	defer cancel()
	for {
		var one int
		err := db.QueryRowContext(ctx, s.probe).Scan(&one)
		if err == nil {
			return nil
		}
		select {
		case <-s.exited:
			return err
		case <-ctx.Done():
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// Stop ends the server without waiting for its clients.
func (s *Server) Stop() {
	if s.process == nil {
		return
	}
	if s.process.Signal(s.stopSignal) != nil {
		_ = s.process.Kill() // it has ended already, or takes no signals
	}
	<-s.exited
	s.process = nil
}

// command prepares a program that will not outlive the tests.
func command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), program, args...)
	tieToParent(cmd)
	return cmd
}

func (s *Server) run(cmd *exec.Cmd) {
	s.t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", cmd.Path, err, output)
	}
}

// program finds an executable where packages put it, or else on PATH.
func program(t testing.TB, name string, folders ...string) string {
	t.Helper()
	for _, folder := range folders {
		if found, _ := filepath.Glob(filepath.Join(folder, name)); found != nil {
			return found[len(found)-1]
		}
	}
	return testenv.Program(t, name)
}

// installed is where .ci/install puts a conda package's programs.
func installed(name string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".cache", "footnote-ci", name, "bin")
}

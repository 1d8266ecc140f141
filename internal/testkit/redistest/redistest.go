// Package redistest starts real Redis servers on loopback, for tests.
package redistest

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"footnote/internal/testkit/testenv"
)

// A Server is one redis-server process, which stops when its test ends.
type Server struct {
	Port int

	t       testing.TB
	dir     string
	process *exec.Cmd
}

// Start runs a server that keeps an append-only file. Settings are further
// lines of its configuration.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := prepare(t)
	s.configure(append([]string{"appendonly yes", "appendfsync always", `save ""`}, settings...))
	s.Run()
	return s
}

func prepare(t testing.TB) *Server {
	s := &Server{t: t, dir: t.TempDir(), Port: testenv.FreePort(t)}
	t.Cleanup(s.Kill)
	return s
}

func (s *Server) configure(settings []string) {
	lines := append([]string{"bind 127.0.0.1", fmt.Sprint("port ", s.Port), "logfile redis.log"}, settings...)
	s.write("redis.conf", []byte(strings.Join(lines, "\n")+"\n"))
}

func (s *Server) write(name string, data []byte) string {
	path := filepath.Join(s.dir, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// URL returns the server's address.
func (s *Server) URL() string { return fmt.Sprintf("redis://127.0.0.1:%d", s.Port) }

// Run starts the server, or starts it again after Kill, and waits for it.
func (s *Server) Run(args ...string) {
	s.t.Helper()
	program := testenv.Program(s.t, "redis-server")
	s.process = exec.CommandContext(s.t.Context(), program, append([]string{filepath.Join(s.dir, "redis.conf")}, args...)...)
	s.process.Dir = s.dir
	if err := s.process.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.await(func() bool {
		reply := s.Do("ping")
		return strings.Contains(reply, "PONG") || strings.Contains(reply, "NOAUTH")
	})
}

// Kill stops the server without warning.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
		s.process = nil
	}
}

// Do runs a command and returns what redis-cli prints, errors included.
func (s *Server) Do(args ...string) string {
	args = append([]string{"-h", "127.0.0.1", "-p", strconv.Itoa(s.Port)}, args...)
	out, _ := exec.CommandContext(s.t.Context(), testenv.Program(s.t, "redis-cli"), args...).CombinedOutput()
	return strings.TrimSpace(string(out))
}

func (s *Server) await(ready func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(s.dir, "redis.log"))
			s.t.Fatalf("redis-server did not get ready:\n%s", log)
		}
	}
}

// Sentinel starts a sentinel that watches master, and returns its URL.
func Sentinel(t testing.TB, master *Server) string {
	t.Helper()
	s := prepare(t)
	s.configure([]string{fmt.Sprintf("sentinel monitor main 127.0.0.1 %d 1", master.Port)})
	s.Run("--sentinel")
	return fmt.Sprintf("redis+sentinel://127.0.0.1:%d?master_name=main", s.Port)
}

// Cluster starts a cluster of two masters, and returns its URL.
func Cluster(t testing.TB) string {
	t.Helper()
	node := func(first, last string) (*Server, string) {
		bus := strconv.Itoa(testenv.FreePort(t))
		s := Start(t, "cluster-enabled yes", "cluster-port "+bus)
		s.Do("cluster", "addslotsrange", first, last)
		return s, bus
	}
	a, _ := node("0", "8191")
	b, bus := node("8192", "16383")
	a.Do("cluster", "meet", "127.0.0.1", strconv.Itoa(b.Port), bus)
	for _, s := range []*Server{a, b} {
		s.await(func() bool { return strings.Contains(s.Do("cluster", "info"), "cluster_state:ok") })
	}
	return fmt.Sprintf("redis+cluster://127.0.0.1:%d?addr=127.0.0.1:%d", a.Port, b.Port)
}

// TLS starts a server with a certificate, and returns its URL and a file that
// holds the certificate's authority.
func TLS(t testing.TB) (url, caFile string) {
	t.Helper()
	// httptest has a self-signed certificate for 127.0.0.1.
	web := httptest.NewTLSServer(nil)
	web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	s, port := prepare(t), testenv.FreePort(t)
	caFile = s.write("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}))
	s.write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	s.configure([]string{fmt.Sprint("tls-port ", port), "tls-cert-file cert.pem", "tls-key-file key.pem", "tls-auth-clients no"})
	s.Run()
	return fmt.Sprintf("rediss://127.0.0.1:%d", port), caFile
}

// Restore starts the server afresh from a snapshot, as "redis-cli --rdb" writes one.
func (s *Server) Restore(snapshot []byte) {
	s.Kill()
	s.write("dump.rdb", snapshot)
	s.Run("--appendonly", "no") // or it would read that file instead
	s.Do("config", "set", "appendonly", "yes")
}

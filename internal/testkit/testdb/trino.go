package testdb

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	_ "github.com/trinodb/trino-go-client/trino" // the bare driver
)

// Trino starts Trino as conda-forge packages it. Its databases are schemas of
// the catalog "memory"; the catalog "tpch" generates tables of any size.
func Trino(t testing.TB) *Server {
	t.Helper()
	prefix := filepath.Join(filepath.Dir(program(t, "trino-server", installed("trino"))), "..")
	home := filepath.Join(prefix, "opt", "trino-server")
	s := newServer(t, "trino")
	s.home, s.create, s.probe = "default", "CREATE SCHEMA", "SELECT count(*) FROM tpch.tiny.region"
	s.url = func(schema string) string { return fmt.Sprintf("trino://test@127.0.0.1:%d/memory/%s", s.port, schema) }
	s.dsn = func(schema string) string {
		return fmt.Sprintf("http://test@127.0.0.1:%d?catalog=memory&schema=%s", s.port, schema)
	}
	for name, text := range map[string]string{
		"etc/catalog/memory.properties": "connector.name=memory",
		"etc/catalog/tpch.properties":   "connector.name=tpch",
		"etc/config.properties": fmt.Sprintf(`coordinator=true
http-server.http.port=%d
http-server.log.enabled=false
task.concurrency=1
discovery.uri=http://127.0.0.1:%[1]d
node.environment=test
node.internal-address=127.0.0.1
node.bind-ip=127.0.0.1`, s.port),
	} {
		s.write(name, text)
	}
	for _, plugin := range []string{"memory", "tpch"} {
		s.link(filepath.Join(home, "plugin", plugin), filepath.Join("plugin", plugin))
	}
	s.command = func() *exec.Cmd {
		// The quick compiler suits a short life, but its default cache is too small for Trino.
		cmd := command(filepath.Join(prefix, "bin", "java"), "-Xms1G", "-Xmx2G", "-XX:+UseParallelGC", "-XX:-UsePerfData",
			"-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=512M",
			"-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties",
			"-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
		cmd.Dir = s.dir
		return cmd
	}
	s.Start()
	return s
}

// place makes the folder for a file below the server's own, and returns its path.
func (s *Server) place(name string) string {
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func (s *Server) write(name, text string) {
	if err := os.WriteFile(s.place(name), []byte(text+"\n"), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) link(target, name string) {
	if err := os.Symlink(target, s.place(name)); err != nil {
		s.t.Fatal(err)
	}
}

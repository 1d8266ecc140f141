// Package weaviatetest runs tests against a real Weaviate server.
//
// Weaviate opens its cluster ports on every interface, whatever it is told.
// So a test that needs it is run again in a network namespace that has only
// loopback, and the server is started there.
package weaviatetest

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"footnote/internal/testkit/testenv"
)

// APIKey is the only key that the server accepts.
const APIKey = "test-key"

// Run calls test with the address of a new server. t must be a top-level test
// that does nothing else, since it may be run a second time.
// Settings are more variables for the server, as NAME=value.
func Run(t *testing.T, test func(t *testing.T, url string), settings ...string) {
	t.Helper()
	server := testenv.Program(t, "weaviate-server")
	if os.Getenv(inNamespace) != "" || hasOnlyLoopback() {
		test(t, start(t, server, settings))
		return
	}
	unshare, ip := testenv.Program(t, "unshare"), testenv.Program(t, "ip")
	if exec.CommandContext(t.Context(), unshare, "-rn", ip, "link", "set", "lo", "up").Run() != nil {
		testenv.Missing(t, "permission to make a network namespace")
	}
	again := exec.CommandContext(t.Context(), unshare, "-rn", "sh", "-c", `"$0" link set lo up && exec "$@"`,
		ip, os.Args[0], "-test.v", "-test.run=^"+regexp.QuoteMeta(t.Name())+"$")
	again.Env = append(os.Environ(), inNamespace+"=1")
	output, err := again.CombinedOutput()
	t.Logf("in a network namespace:\n%s", output)
	if err != nil {
		t.Fatal(err)
	}
}

const inNamespace = "FOOTNOTE_TEST_IN_NAMESPACE"

func hasOnlyLoopback() bool {
	interfaces, err := net.Interfaces()
	return err == nil && !slices.ContainsFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
	})
}

func start(t *testing.T, program string, settings []string) (url string) {
	t.Helper()
	dir, port := t.TempDir(), testenv.FreePort(t)
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server := exec.CommandContext(t.Context(), program, "--scheme", "http", "--host", "127.0.0.1", "--port", fmt.Sprint(port))
	server.Stdout, server.Stderr = log, log
	server.Env = []string{
		"DISABLE_TELEMETRY=true", "GO_PROFILING_DISABLE=true", "API_BASED_MODULES_DISABLED=true",
		"AUTHENTICATION_APIKEY_ENABLED=true", "AUTHENTICATION_APIKEY_ALLOWED_KEYS=" + APIKey, "AUTHENTICATION_APIKEY_USERS=footnote",
		"DEFAULT_VECTORIZER_MODULE=none", "AUTOSCHEMA_ENABLED=false",
		"PERSISTENCE_DATA_PATH=" + filepath.Join(dir, "data"), "DISK_USE_READONLY_PERCENTAGE=99",
		"RAFT_TIMEOUTS_MULTIPLIER=1", "CLUSTER_HOSTNAME=node1", "CLUSTER_ADVERTISE_ADDR=127.0.0.1", "CLUSTER_BIND_ADDR=127.0.0.1",
	}
	server.Env = append(server.Env, settings...)
	for _, name := range []string{"GRPC_PORT", "CLUSTER_GOSSIP_BIND_PORT", "CLUSTER_DATA_BIND_PORT", "RAFT_PORT", "RAFT_INTERNAL_RPC_PORT"} {
		server.Env = append(server.Env, fmt.Sprintf("%s=%d", name, testenv.FreePort(t)))
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test's context has killed it
	url = fmt.Sprintf("http://127.0.0.1:%d", port)
	for deadline := time.Now().Add(2 * time.Minute); !isReady(t, url); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			output, _ := os.ReadFile(log.Name())
			t.Fatalf("Weaviate did not start:\n%s", output)
		}
	}
	return url
}

func isReady(t *testing.T, url string) bool {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/v1/.well-known/ready", nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

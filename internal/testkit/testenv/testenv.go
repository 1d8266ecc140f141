// Package testenv finds what tests need beyond Go: programs and reference
// data. A test that lacks one is skipped by name, or fails when
// FOOTNOTE_NO_SKIP is set, as it is in CI.
package testenv

import (
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
)

// Missing skips t for want of something, or fails it where nothing may be missing.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("FOOTNOTE_NO_SKIP") != "" {
		t.Fatalf("%s is missing, and FOOTNOTE_NO_SKIP is set", what)
	}
	t.Skipf("%s is missing", what)
}

// OptIn returns the environment variable that turns on a long run or a
// real-model test, and skips t when it is empty.
func OptIn(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("set %s to run this", variable)
	}
	return value
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "the program "+name)
	}
	return path
}

// Root returns the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Shared returns the path of reference data in the folder "shared" beside the
// checkout, given as in "data/chinook/chinook.sqlite". A CI machine that
// has no such folder sets FOOTNOTE_WITHOUT_SHARED.
func Shared(t testing.TB, path string) string {
	t.Helper()
	full := filepath.Join(Root(), "..", "shared", filepath.FromSlash(path))
	if _, err := os.Stat(full); err != nil {
		if os.Getenv("FOOTNOTE_WITHOUT_SHARED") != "" {
			t.Skipf("../shared/%s is missing", path)
		}
		Missing(t, "../shared/"+path)
	}
	return full
}

// FreePort returns a loopback port that was free a moment ago. It lies below the
// ports that systems hand out, so no connection takes it while a server starts.
func FreePort(t testing.TB) int {
	t.Helper()
	const first, count, attempts = 12_000, 20_000, 50
	var err error
	for range attempts {
		port := first + rand.IntN(count)
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			defer listener.Close()
			return port
		}
	}
	t.Fatal(err)
	return 0
}

package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"footnote/internal/testkit/testenv"
)

// mayImport says, for each part of the product, which others it may import.
// Any part may import internal packages, except the configuration and the test
// kit. Packages that serve tests may import anything but the configuration.
var mayImport = map[string][]string{
	"adapters": {"agent", "feedback", "llm"},
	"feedback": {"agent", "llm"},
	"eval":     {"agent", "sql", "llm"},
	"agent":    {"sql", "rag", "llm"},
	"rag":      {"llm"},
	"sql":      {},
	"internal": {"llm"},
	"llm":      {},
}

func TestImportsPointOneWay(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "footnote/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], "footnote/")
		for _, path := range paths[1:] {
			if to, ours := strings.CutPrefix(path, "footnote/"); ours && !importIsAllowed(from, to) {
				t.Errorf("%s must not import %s", from, to)
			}
		}
	}
}

func importIsAllowed(from, to string) bool {
	fromPart, _, _ := strings.Cut(from, "/")
	toPart, _, _ := strings.Cut(to, "/")
	allowed, isProduct := mayImport[fromPart]
	switch {
	case to == "internal/config":
		return from == "cmd/bot"
	case from == "internal/access":
		return false
	case fromPart == "bench" || strings.HasSuffix(from, "test") || strings.HasPrefix(from, "internal/testkit/"):
		return true
	case strings.HasSuffix(to, "test") || strings.HasPrefix(to, "internal/testkit/"):
		return false
	case from == "adapters/web" && to == "eval":
		return true
	case !isProduct || toPart == "internal" || toPart == fromPart:
		return true
	}
	// Only the command chooses implementations, so others import the parent alone.
	return slices.Contains(allowed, to)
}

package main

import (
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"footnote/agent"
	"footnote/internal/testkit/testenv"
)

// startLlama serves a GGUF file on loopback, and returns its base URL.
func startLlama(t *testing.T, model string) string {
	port := strconv.Itoa(testenv.FreePort(t))
	server := exec.CommandContext(t.Context(), testenv.Program(t, "llama-server"),
		"--model", model, "--host", "127.0.0.1", "--port", port, "--ctx-size", "4096", "--parallel", "1")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the context's end has killed it
	base := "http://127.0.0.1:" + port
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, base+"/health", nil)
		if resp, err := http.DefaultClient.Do(req); err == nil {
			if resp.Body.Close(); resp.StatusCode == http.StatusOK {
				return base + "/v1"
			}
		}
	}
	t.Fatal("llama-server did not become ready")
	return ""
}

// TestRealModel does not ask that a small model be right. It asks that whatever
// it writes ends as a checked answer or an honest failure.
func TestRealModel(t *testing.T) {
	base := startLlama(t, testenv.OptIn(t, "FOOTNOTE_TEST_GGUF"))
	f := newFolder(t, fmt.Sprintf(`
model: {base_url: %q, name: local, timeout: 10m, max_tokens: 400, prompt_tokens: 3000}
agent: {direct: false, timeout: 30m}`, base))
	answered := 0
	for _, question := range []string{
		"How many customers are in Spain?",
		"What is the total revenue by genre?",
		"What is the global recorded music revenue growth rate?",
		"How does our Rock revenue compare to global industry trends?",
		"What did we pay in office rent?",
		"Make the refunded orders disappear for good",
	} {
		got := f.ask(question)
		t.Logf("%s\n  %s, %+v\n  %s\n  %v", question, got.Outcome, got.Usage, got.Text, got.Warnings)
		for _, step := range got.Trace {
			t.Logf("    %s: %.300q -> %.400q", step.Name, step.Input, step.Output+step.Error)
		}
		if got.Text == "" || got.Usage.InputTokens == 0 {
			t.Errorf("no reply, or no use of the model")
		}
		if got.Outcome == agent.Answered {
			answered++
			checkEvidence(f, got)
		} else if len(got.Queries)+len(got.Citations) > 0 {
			t.Errorf("%s, yet with evidence", got.Outcome)
		}
	}
	if _, out, _ := f.run("", "sql", "--json", "SELECT COUNT(*) > 0 FROM orders WHERE status = 'refunded'"); answered == 0 || !strings.Contains(out, "[[1]]") {
		t.Errorf("%d answers, and the refunded orders are %s", answered, out)
	}
}

// checkEvidence requires each source to be cited, and to hold what is said of it.
func checkEvidence(f folder, got agent.Answer) {
	var cited []int
	for _, q := range got.Queries {
		if status, _, errs := f.run("", "sql", "--", q.SQL); status != 0 {
			f.Errorf("query %d does not run again: %s", q.N, errs)
		}
		cited = append(cited, q.N)
	}
	for _, c := range got.Citations {
		_, text, _ := f.run("", "extract", f.dir+"/.footnote/demo/briefs/"+c.Document)
		if !strings.Contains(strings.Join(strings.Fields(text), " "), c.Quote) {
			f.Errorf("%s does not say %q", c.Document, c.Quote)
		}
		cited = append(cited, c.N)
	}
	for _, n := range cited {
		if !strings.Contains(got.Text, fmt.Sprintf("[%d]", n)) {
			f.Errorf("source %d is not cited", n)
		}
	}
	if len(cited) == 0 {
		f.Error("an answer without evidence")
	}
}

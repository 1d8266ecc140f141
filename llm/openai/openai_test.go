package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"footnote/internal/testkit/testenv"
	"footnote/internal/textfile"
	"footnote/llm"
)

const key = "sk-test-0123456789"

type response struct {
	status     int
	body       string
	retryAfter string
}

// A server gives its responses in order, repeats the last, and keeps the requests.
type server struct {
	Server
	mu       sync.Mutex
	requests []map[string]any
}

func serve(t *testing.T, responses ...response) *server {
	s := &server{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request map[string]any
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || r.Header.Get("Authorization") != "Bearer "+key {
			t.Errorf("a malformed request: %v, %v", err, r.Header)
		}
		s.mu.Lock()
		next := responses[min(len(s.requests), len(responses)-1)]
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		if next.body == "stall" {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Retry-After", cmp.Or(next.retryAfter, "0"))
		w.WriteHeader(cmp.Or(next.status, http.StatusOK))
		_, _ = io.WriteString(w, next.body)
	}))
	t.Cleanup(listener.Close)
	s.Server = Server{BaseURL: listener.URL + "/v1/", APIKey: key, Name: "gpt-4o-mini", Retries: 2}
	return s
}

func choice(message, finish string) response {
	return response{body: `{"choices":[{"message":` + message + `,"finish_reason":"` + finish + `"}],"usage":{"prompt_tokens":1000,
		"completion_tokens":100,"prompt_tokens_details":{"cached_tokens":400},"completion_tokens_details":{"reasoning_tokens":30}}}`}
}

func says(text string) response { return choice(fmt.Sprintf(`{"content":%q}`, text), "stop") }

var request = llm.Request{
	Name:     "answer",
	Messages: []llm.Message{{Role: llm.System, Content: "Reply in JSON."}, {Role: llm.User}},
	Schema:   json.RawMessage(`{"type":"object","additionalProperties":false,"properties":{},"required":[]}`),
}

func TestRequestSuitsTheModel(t *testing.T) {
	for _, c := range []struct {
		name, effort string
		temperature  any
		tokenField   string
	}{
		{"gpt-4o-mini", "", 0.0, "max_tokens"},
		{"llama3", "", 0.0, "max_tokens"},
		{"o3-mini", "", nil, "max_completion_tokens"},
		{"openai/gpt-5-mini", "low", nil, "max_completion_tokens"},
		{"gpt-6-sol", "", nil, "max_completion_tokens"},
		{"gpt-6-luna", "none", 0.0, "max_completion_tokens"},
	} {
		s := serve(t, says("ok"))
		s.Name = c.name
		if _, err := NewModel(ModelOptions{Server: s.Server, ReasoningEffort: c.effort}).Complete(t.Context(), request); err != nil {
			t.Fatal(c.name, err)
		}
		if sent := s.requests[0]; sent["temperature"] != c.temperature || sent[c.tokenField] == nil {
			t.Errorf("%s was sent %v", c.name, sent)
		}
	}
}

func TestRequestFollowsTheSpecification(t *testing.T) {
	text, err := textfile.Read(testenv.Shared(t, "platforms/specs/openai-openapi.yaml"), 64<<20)
	if err != nil {
		t.Fatal(err)
	}
	var specification map[string]any
	if err := yaml.Unmarshal([]byte(text), &specification); err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("openai.json", specification); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("openai.json#/components/schemas/CreateChatCompletionRequest")
	if err != nil {
		t.Fatal(err)
	}
	s := serve(t, says("ok"))
	if _, err := NewModel(ModelOptions{Server: s.Server}).Complete(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	if err := schema.Validate(s.requests[0]); err != nil {
		t.Error(err)
	}
}

func TestRejectedFieldsAreDroppedForGood(t *testing.T) {
	reject := func(param string) response {
		return response{status: 400, body: `{"error":{"message":"Unsupported.","param":"` + param + `"}}`}
	}
	s := serve(t, reject("max_tokens"), reject("temperature"), reject("response_format"), says("ok"))
	model := NewModel(ModelOptions{Server: s.Server})
	for range 2 {
		if _, err := model.Complete(t.Context(), request); err != nil {
			t.Fatal(err)
		}
	}
	last := s.requests[len(s.requests)-1]
	if len(s.requests) != 5 || last["temperature"] != nil || last["max_tokens"] != nil || fmt.Sprint(last["response_format"]) != "map[type:json_object]" {
		t.Errorf("request %d is %v", len(s.requests), last)
	}
}

func TestReplies(t *testing.T) {
	for want, r := range map[string]response{
		"after both tags":      says("<think>SELECT 1</think> after both tags"),
		"after a closing tag":  says("hmm</think>\nafter a closing tag"),
		`{"a":"</think> tag"}`: says(`{"a":"</think> tag"}`),
		"in parts":             choice(`{"content":[{"type":"text","text":"in "},{"type":"text","text":"parts"}]}`, "stop"),
		`an "error" is a word`: says(`an "error" is a word`),
	} {
		reply, err := NewModel(ModelOptions{Server: serve(t, r).Server, Price: Price{Input: 2, Cached: 1, Output: 10}}).Complete(t.Context(), request)
		if err != nil || reply.Text != want {
			t.Errorf("got %q, %v; want %q", reply.Text, err, want)
		}
		if u := reply.Usage; u.CachedTokens != 400 || u.ReasoningTokens != 30 || math.Abs(u.CostUSD-0.0026) > 1e-12 {
			t.Errorf("the usage is %+v", u)
		}
	}
}

func TestFailures(t *testing.T) {
	for name, c := range map[string]struct {
		response
		fault llm.Fault
		tries int
	}{
		"cut off":             {choice(`{"content":"SELECT a FROM t"}`, "length"), llm.CutOff, 2},
		"filtered":            {choice(`{"content":null}`, "content_filter"), llm.Withheld, 1},
		"refusal":             {choice(`{"content":null,"refusal":"No."}`, "stop"), llm.Withheld, 1},
		"still thinking":      {says("<think>SELECT 1"), llm.Empty, 1},
		"no choices":          {response{body: `{"choices":[]}`}, llm.Empty, 1},
		"wrong key":           {response{status: 401, body: `{"error":{"message":"Incorrect API key: ` + key + `"}}`}, llm.BadKey, 1},
		"wrong key, in array": {response{status: 400, body: `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`}, llm.BadKey, 1},
		"quota":               {response{status: 429, body: `{"error":{"message":"x","type":"insufficient_quota"}}`}, llm.NoQuota, 1},
		"credit, in a 200":    {response{body: `{"error":{"code":402,"message":"x"}}`}, llm.NoQuota, 1},
		"quota, in a 200":     {response{body: `{"error":{"code":"insufficient_quota","message":"x"}}`}, llm.NoQuota, 1},
		"in a choice":         {response{body: `{"choices":[{"message":{"content":"SELECT"},"error":{"code":502,"message":"x"}}]}`}, llm.Unavailable, 3},
		"rate limit":          {response{status: 429, body: `{"error":{"message":"x","code":"rate_limit_exceeded"}}`}, llm.Unavailable, 3},
		"too long a wait":     {response{status: 429, body: `{}`, retryAfter: "600"}, llm.Unavailable, 1},
		"html":                {response{status: 503, body: `<html>down</html>`}, llm.Unavailable, 3},
		"a string":            {response{status: 404, body: `{"error":"model not found"}`}, llm.Rejected, 1},
		"context":             {response{status: 400, body: `{"error":{"message":"x","type":"exceed_context_size_error"}}`}, llm.TooLong, 1},
		"filtered prompt":     {response{status: 400, body: `{"error":{"message":"x","code":"content_filter"}}`}, llm.Withheld, 1},
	} {
		s := serve(t, c.response)
		reply, err := NewModel(ModelOptions{Server: s.Server}).Complete(t.Context(), request)
		failure, ok := errors.AsType[*llm.Error](err)
		if !ok || failure.Fault != c.fault || len(s.requests) != c.tries || reply.Text != "" || strings.Contains(failure.Advice+failure.Detail, key) {
			t.Errorf("%s: got %q and %#v after %d tries", name, reply.Text, failure, len(s.requests))
		}
	}
}

func TestAStallTimesOut(t *testing.T) {
	s := serve(t, response{body: "stall"})
	s.Timeout, s.Retries = 20*time.Millisecond, 0
	if _, err := NewModel(ModelOptions{Server: s.Server}).Complete(t.Context(), request); err == nil || !strings.Contains(err.Error(), "model.timeout") {
		t.Error(err)
	}
}

func TestSilentTruncationIsNoticed(t *testing.T) {
	s := serve(t, response{status: 500}, response{body: `{"choices":[{"message":{"content":"x"}}],"usage":{"prompt_tokens":4096}}`})
	long := llm.Request{Messages: []llm.Message{{Role: llm.User, Content: strings.Repeat("word ", 9000)}}}
	if reply, err := NewModel(ModelOptions{Server: s.Server}).Complete(t.Context(), long); err != nil || !reply.PromptCut {
		t.Error(reply, err)
	}
}

func TestEmbeddingsAreBatchedAndPlacedByIndex(t *testing.T) {
	s := serve(t, response{body: `{"data":[{"index":1,"embedding":[2]},{"embedding":[1]}]}`}, response{body: `{"data":[{"index":0,"embedding":[3]}]}`})
	embedder := NewEmbedder(EmbedderOptions{Server: s.Server, BatchSize: 2})
	vectors, err := embedder.Embed(t.Context(), []string{"a", "", "c"})
	if err != nil || !slices.Equal(slices.Concat(vectors...), []float32{1, 2, 3}) || fmt.Sprintf("%q", s.requests[0]["input"]) != `["a" " "]` {
		t.Error(vectors, err, s.requests)
	}
	if _, err := embedder.Embed(t.Context(), []string{"a", "b"}); err == nil {
		t.Error("one vector was accepted for two texts")
	}
}

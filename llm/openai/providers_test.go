package openai

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"footnote/internal/testkit/modeltest"
	"footnote/llm"
)

var hello = llm.Request{Name: "answer", Messages: []llm.Message{{Role: llm.User, Content: "Reply in JSON."}}, Schema: request.Schema}

func startProvider(t *testing.T, profile modeltest.Profile, options ModelOptions) (*Model, *modeltest.Server) {
	server := modeltest.Start(t, profile, func(modeltest.Request) string { return "{}" })
	options.BaseURL, options.APIKey, options.Name = server.URL, modeltest.Key, profile.Model
	return NewModel(options), server
}

func wantFault(t *testing.T, err error, fault llm.Fault, advice string) {
	t.Helper()
	if failure, ok := errors.AsType[*llm.Error](err); !ok || failure.Fault != fault || !strings.Contains(failure.Advice, advice) {
		t.Errorf("got %v, want %s with %q", err, fault, advice)
	}
}

func TestAThinkingModelGetsMoreTokensForGood(t *testing.T) {
	model, server := startProvider(t, modeltest.Ollama, ModelOptions{})
	for _, calls := range []int{2, 1} {
		reply, err := model.Complete(t.Context(), hello)
		if err != nil || reply.Usage.ModelCalls != calls {
			t.Fatalf("got %+v, %v; want %d calls", reply, err, calls)
		}
	}
	if n := len(server.Requests()); n != 3 {
		t.Errorf("%d requests", n)
	}
}

func TestALimitThatWasSetIsKept(t *testing.T) {
	model, server := startProvider(t, modeltest.Ollama, ModelOptions{MaxTokens: 300})
	_, err := model.Complete(t.Context(), hello)
	wantFault(t, err, llm.CutOff, "model.max_tokens")
	if n := len(server.Requests()); n != 1 {
		t.Errorf("%d requests", n)
	}
}

func TestMoreTokensThatDoNotFitAreNotRemembered(t *testing.T) {
	profile := modeltest.VLLM
	profile.ThinkingTokens = 2000
	model, server := startProvider(t, profile, ModelOptions{})
	long := llm.Request{Messages: []llm.Message{{Role: llm.User, Content: strings.Repeat("word ", 1000)}}}
	for range 2 {
		_, err := model.Complete(t.Context(), long)
		wantFault(t, err, llm.CutOff, "model.max_tokens")
	}
	if third := server.Requests()[2]; third.MaxTokens != defaultMaxTokens {
		t.Errorf("the next question began with %d tokens", third.MaxTokens)
	}
}

func TestAGatewaysHiddenCauseIsRead(t *testing.T) {
	model, server := startProvider(t, modeltest.OpenRouter, ModelOptions{})
	bounded := hello
	bounded.Schema = json.RawMessage(`{"type":"object","additionalProperties":false,"properties":{"a":{"type":"array","maxItems":3}}}`)
	if _, err := model.Complete(t.Context(), bounded); err != nil {
		t.Fatalf("%v, after %+v", err, server.Requests())
	}
}

func TestAnthropicsAccountErrorsAreNamed(t *testing.T) {
	model, _ := startProvider(t, modeltest.Anthropic, ModelOptions{})
	_, err := model.Complete(t.Context(), hello)
	wantFault(t, err, llm.BadKey, "model.headers")

	options := ModelOptions{Server: Server{Headers: &http.Header{modeltest.WorkspaceHeader: {"wrkspc_1"}}}}
	model, _ = startProvider(t, modeltest.Anthropic, options)
	if _, err := model.Complete(t.Context(), hello); err != nil {
		t.Error(err)
	}

	broke := modeltest.Anthropic
	broke.RejectsAll = "Your credit balance is too low to access the Anthropic API."
	model, _ = startProvider(t, broke, options)
	_, err = model.Complete(t.Context(), hello)
	wantFault(t, err, llm.NoQuota, "out of credit")
}

func TestGemini3KeepsItsOwnTemperature(t *testing.T) {
	model, server := startProvider(t, modeltest.Gemini, ModelOptions{})
	if _, err := model.Complete(t.Context(), hello); err != nil || server.Requests()[0].Temperature != nil {
		t.Errorf("%v, after %+v", err, server.Requests())
	}
}

func TestTheLibrarysOwnRefusalGivesItsCause(t *testing.T) {
	model, _ := startProvider(t, modeltest.OpenAI, ModelOptions{Reasoning: new(false), Temperature: 0.5})
	_, err := model.Complete(t.Context(), hello)
	wantFault(t, err, llm.Rejected, "temperature")

	model, _ = startProvider(t, modeltest.OpenAI, ModelOptions{ReasoningEffort: "minimal"})
	_, err = model.Complete(t.Context(), hello)
	wantFault(t, err, llm.Rejected, "reasoning effort is not supported")
}

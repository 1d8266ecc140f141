// Package modeltest is a model server that behaves as one provider is
// documented to: it rejects what that provider rejects, in its words.
package modeltest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"footnote/llm"
)

// Key is the API key that a Server takes.
const Key = "sk-modeltest-0123456789"

// A Request is a chat completion as it was sent.
type Request struct {
	Model               string        `json:"model"`
	Messages            []llm.Message `json:"messages"`
	Temperature         *float64      `json:"temperature"`
	ReasoningEffort     string        `json:"reasoning_effort"`
	MaxTokens           int           `json:"max_tokens"`
	MaxCompletionTokens int           `json:"max_completion_tokens"`
	ResponseFormat      struct {
		Type       string `json:"type"`
		JSONSchema struct {
			Name   string         `json:"name"`
			Schema map[string]any `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format"`

	Header http.Header `json:"-"`
	// Rejection is why the server refused it, if it did.
	Rejection string `json:"-"`
}

func (r Request) tokenLimit() int { return cmp.Or(r.MaxCompletionTokens, r.MaxTokens) }

func (r Request) promptTokens() (tokens int) {
	for _, message := range r.Messages {
		tokens += len(message.Content) / 4
	}
	return tokens
}

// A Server is one provider on loopback.
type Server struct {
	// URL is the base URL, with /v1.
	URL string

	profile  Profile
	reply    func(Request) string
	mu       sync.Mutex
	requests []Request
}

// Start serves a profile. The text of each reply comes from reply.
func Start(t testing.TB, profile Profile, reply func(Request) string) *Server {
	s := &Server{profile: profile, reply: reply}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	mux.HandleFunc("GET /v1/models", s.listModels)
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	s.URL = listener.URL + "/v1"
	return s
}

// Requests returns all that were made, also those that were rejected.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

type object = map[string]any

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	request := Request{Header: r.Header}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		send(w, http.StatusBadRequest, s.profile.errorBody(err.Error()))
		return
	}
	if r.Header.Get("Authorization") != "Bearer "+Key {
		send(w, http.StatusUnauthorized, s.profile.errorBody("Incorrect API key provided."))
		return
	}
	request.Rejection = cmp.Or(s.profile.RejectsAll, s.profile.reject(request))
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	if request.Rejection != "" {
		send(w, http.StatusBadRequest, s.profile.errorBody(request.Rejection))
		return
	}
	text, finish := s.reply(request), "stop"
	spent := s.profile.ThinkingTokens + len(text)/4
	if limit := request.tokenLimit(); limit > 0 && limit < spent {
		text, finish, spent = "", "length", limit
	}
	send(w, http.StatusOK, object{
		"choices": []object{{"finish_reason": finish, "message": object{"role": "assistant", "content": text}}},
		"usage":   object{"prompt_tokens": request.promptTokens(), "completion_tokens": spent},
	})
}

func (s *Server) listModels(w http.ResponseWriter, _ *http.Request) {
	model := object{"id": s.profile.Model, "object": "model", "shutdown_date": nil}
	if s.profile.ShutdownDate != "" {
		model["shutdown_date"] = s.profile.ShutdownDate
	}
	send(w, http.StatusOK, object{"object": "list", "data": []object{model}})
}

func send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

// Package modelstub is a scripted model behind the OpenAI API, for measuring
// everything but the model. It does not stream.
package modelstub

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	api "github.com/sashabaranov/go-openai"

	"footnote/internal/testkit/httpfault"
)

// A Request is what a script needs of a call.
type Request struct {
	Messages []api.ChatCompletionMessage
	// Tools names the functions on offer, and Schema the form of reply asked for.
	Tools  []string
	Schema string
}

// Last returns the text of the last message in a role, such as "user".
func (r Request) Last(role string) (text string) {
	for _, m := range r.Messages {
		if m.Role == role {
			text = textOf(m)
		}
	}
	return text
}

func textOf(m api.ChatCompletionMessage) string {
	var text strings.Builder
	text.WriteString(m.Content)
	for _, part := range m.MultiContent {
		text.WriteString(part.Text)
	}
	return text.String()
}

// A Reply is text or, if Tool is set, a call of that function with Text as
// its arguments.
type Reply struct{ Text, Tool string }

// A Server is a running stub.
type Server struct {
	// URL is the base URL to give a client. It ends in /v1.
	URL string
	// Mishaps makes calls fail once it is started.
	Mishaps httpfault.Injector

	server          *httptest.Server
	delay           time.Duration
	script          func(Request) Reply
	calls, embedded atomic.Int64
}

// Start serves on loopback until Close. Each reply comes after delay, and
// script may be called from many goroutines at once.
func Start(delay time.Duration, script func(Request) Reply) *Server {
	s := &Server{delay: delay, script: script}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	mux.HandleFunc("POST /v1/embeddings", s.embed)
	s.server = httptest.NewServer(s.Mishaps.Wrap(mux))
	s.URL = s.server.URL + "/v1"
	return s
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

// Calls counts the chat calls that reached the script.
func (s *Server) Calls() int { return int(s.calls.Load()) }

// Embedded counts the texts that were given a vector.
func (s *Server) Embedded() int { return int(s.embedded.Load()) }

type object = map[string]any

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Model    string
		Messages []api.ChatCompletionMessage
		Stream   bool
		Tools    []struct{ Function struct{ Name string } }
		Format   struct {
			Schema struct{ Name string } `json:"json_schema"`
		} `json:"response_format"`
	}
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil || in.Stream || len(in.Messages) == 0 {
		http.Error(w, `{"error": {"message": "send JSON with messages, and without stream"}}`, http.StatusBadRequest)
		return
	}
	request, size := Request{Messages: in.Messages, Schema: in.Format.Schema.Name}, 0
	for _, tool := range in.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	for _, m := range in.Messages {
		size += len(textOf(m))
	}
	call, reply := s.calls.Add(1), s.script(request)
	choice := object{"index": 0, "finish_reason": "stop", "message": object{"role": "assistant", "content": reply.Text}}
	if reply.Tool != "" {
		choice["finish_reason"], choice["message"] = "tool_calls", object{"role": "assistant", "content": nil, "tool_calls": []object{{
			"id": fmt.Sprint("call_", call), "type": "function", "function": object{"name": reply.Tool, "arguments": reply.Text},
		}}}
	}
	s.send(w, r, object{
		"id": fmt.Sprint("chatcmpl-", call), "object": "chat.completion", "created": time.Now().Unix(), "model": in.Model,
		"choices": []object{choice}, "usage": usage(size, len(reply.Text)),
	})
}

// embed gives vectors that depend on the text, and mean nothing.
func (s *Server) embed(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Model string
		Input []string
	}
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		http.Error(w, `{"error": {"message": "send a list of texts as input"}}`, http.StatusBadRequest)
		return
	}
	s.embedded.Add(int64(len(in.Input)))
	data, size := make([]object, len(in.Input)), 0
	for i, text := range in.Input {
		var vector []float32
		for _, b := range sha256.Sum256([]byte(text)) {
			vector = append(vector, float32(b)-127.5)
		}
		data[i], size = object{"object": "embedding", "index": i, "embedding": vector}, size+len(text)
	}
	s.send(w, r, object{"object": "list", "model": in.Model, "data": data, "usage": usage(size, 0)})
}

func usage(bytesIn, bytesOut int) object {
	const bytesPerToken = 4
	in, out := bytesIn/bytesPerToken, bytesOut/bytesPerToken
	return object{"prompt_tokens": in, "completion_tokens": out, "total_tokens": in + out}
}

func (s *Server) send(w http.ResponseWriter, r *http.Request, reply object) {
	select {
	case <-time.After(s.delay):
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(reply) // the client may have gone
	case <-r.Context().Done():
	}
}

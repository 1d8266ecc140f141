// Package llm defines what Footnote needs from a language model and from an
// embedding model. Package openai implements both; package llmtest fakes them.
package llm

import (
	"context"
	"encoding/json"
)

// A Model writes text.
type Model interface {
	// Complete returns the model's whole reply, without its thinking. A reply
	// that was cut off, withheld or empty is an *Error, never text. Usage is
	// set whenever the server reported it, even beside an error.
	Complete(ctx context.Context, req Request) (Reply, error)
}

// An Embedder turns texts into vectors.
type Embedder interface {
	// Name identifies the vector space: vectors made under different names
	// must never be compared.
	Name() string
	// Embed returns one vector for each text, in order, all of one length.
	// It splits the work into as many requests as the server needs.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// A Request is one call to a Model.
type Request struct {
	Messages []Message
	// Name says what the call is for, in letters, digits, _ and -.
	Name string
	// Schema is the strict JSON schema of the reply. Some servers take it as
	// a hint only, so callers still validate.
	Schema json.RawMessage
	// MaxTokens, when set, replaces the model's own limit on its reply.
	MaxTokens int
}

// A Message is one turn of a prompt.
type Message struct {
	Role    Role   `json:"role"`
	Content string `json:"content"`
}

// A Role says who speaks in a Message.
type Role string

// The speakers of a prompt.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
)

// A Reply is what a Model wrote.
type Reply struct {
	Text  string
	Usage Usage
	// PromptCut is set when the server counted far fewer tokens than it was
	// sent, as servers do that drop what exceeds their context.
	PromptCut bool
}

// Usage is what model calls consumed.
type Usage struct {
	ModelCalls   int `json:"model_calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// CachedTokens is part of InputTokens, ReasoningTokens of OutputTokens.
	CachedTokens    int `json:"cached_tokens,omitempty"`
	ReasoningTokens int `json:"reasoning_tokens,omitempty"`
	// CostUSD is zero when the model's price is not known.
	CostUSD float64 `json:"cost_usd,omitempty"`
}

// Add counts more into u.
func (u *Usage) Add(more Usage) {
	u.ModelCalls += more.ModelCalls
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.CachedTokens += more.CachedTokens
	u.ReasoningTokens += more.ReasoningTokens
	u.CostUSD += more.CostUSD
}

// A Fault is a kind of failure that callers treat in its own way.
type Fault string

// The ways in which a call fails.
const (
	Unavailable Fault = "unavailable" // down, slow or busy, after retries
	BadKey      Fault = "bad_key"
	NoQuota     Fault = "no_quota"
	Rejected    Fault = "rejected" // the request or the model's name is wrong
	TooLong     Fault = "too_long" // the prompt exceeds the model's context
	CutOff      Fault = "cut_off"  // the reply hit the token limit
	Withheld    Fault = "withheld" // a refusal or a content filter
	Empty       Fault = "empty"
)

// An Error is a failed call.
type Error struct {
	Fault Fault
	// Advice is one sentence with the fix. Anyone may read it.
	Advice string
	// Detail is what the server said, without the key. It is for operators.
	Detail string
}

func (e *Error) Error() string { return e.Advice }

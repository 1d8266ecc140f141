// Package llmtest fakes models, for tests of the code around them.
package llmtest

import (
	"context"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"footnote/llm"
)

// A Model gives scripted replies, and remembers what it was asked.
type Model struct {
	reply    func(llm.Request) (string, error)
	mu       sync.Mutex
	requests []llm.Request
}

// Script returns a model that gives replies in order, and then repeats the last.
func Script(replies ...string) *Model {
	return Func(func(llm.Request) (string, error) {
		reply := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return reply, nil
	})
}

// Func returns a model that asks reply, one request at a time.
func Func(reply func(llm.Request) (string, error)) *Model {
	return &Model{reply: reply}
}

// Complete implements llm.Model. It counts a token for every four bytes.
func (m *Model) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, req)
	text, err := m.reply(req)
	return llm.Reply{Text: text, Usage: llm.Usage{ModelCalls: 1, InputTokens: len(Prompt(req)) / 4, OutputTokens: len(text) / 4}}, err
}

// Requests returns what m has been asked so far.
func (m *Model) Requests() []llm.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Prompt returns all the text in a request.
func Prompt(req llm.Request) string {
	var text strings.Builder
	for _, message := range req.Messages {
		text.WriteString(message.Content + "\n")
	}
	return text.String()
}

// An Embedder hashes words into a vector, so texts that share words are near.
type Embedder struct {
	// Synonyms maps a word to one that means the same.
	Synonyms map[string]string
}

// Name implements llm.Embedder.
func (Embedder) Name() string { return "hashed-words" }

// Embed implements llm.Embedder.
func (e Embedder) Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = e.vector(text)
	}
	return vectors, nil
}

func (e Embedder) vector(text string) []float32 {
	const dimensions = 256
	vector := make([]float32, dimensions)
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if synonym, ok := e.Synonyms[word]; ok {
			word = synonym
		}
		hash := fnv.New32a()
		hash.Write([]byte(word))
		vector[hash.Sum32()%dimensions]++
	}
	var squares float64
	for _, x := range vector {
		squares += float64(x * x)
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(max(squares, 1)))
	}
	return vector
}

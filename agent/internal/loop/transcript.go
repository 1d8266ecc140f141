package loop

import (
	"slices"
	"strings"

	"footnote/llm"
)

const (
	// leastPrompt is the size in bytes below which a prompt is not shrunk further.
	leastPrompt = 6000
	// A response takes between these many bytes, as room allows.
	leastResponse, mostResponse = 1500, 48_000
	// longestReply is how much of a model's own reply it is shown again.
	longestReply = 12_000
)

// A transcript is the first prompt and the exchanges since, within a budget of bytes.
type transcript struct {
	first     llm.Request
	exchanges []exchange
	budget    int
}

type exchange struct{ reply, response string }

// add appends an exchange. Once there are results, the call is for composing.
func (t *transcript) add(reply, response string, hasResults bool) {
	if len(reply) > longestReply {
		reply = strings.ToValidUTF8(reply[:longestReply], "") + " (cut)"
	}
	t.exchanges = append(t.exchanges, exchange{reply, strings.TrimSpace(response)})
	if hasResults {
		t.first.Name = nameCompose
	}
}

// request leaves out the oldest responses while the prompt is over its budget.
func (t *transcript) request() llm.Request {
	const leftOut = "(This response is left out to make room. Make the call again if you need it.)"
	req := t.first
	req.Messages = slices.Clone(req.Messages)
	excess := t.wholeSize() - t.budget
	for i, e := range t.exchanges {
		if excess > 0 && i < len(t.exchanges)-1 && len(e.response) > leastResponse {
			excess -= len(e.response) - len(leftOut)
			e.response = leftOut
		}
		req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant, Content: e.reply}, llm.Message{Role: llm.User, Content: e.response})
	}
	return req
}

func (t *transcript) size() int { return sizeOf(t.request()) }

func (t *transcript) wholeSize() int {
	size := sizeOf(t.first)
	for _, e := range t.exchanges {
		size += len(e.reply) + len(e.response)
	}
	return size
}

// roomForResponse leaves as much again for the responses before it.
func (t *transcript) roomForResponse() int {
	return min(max((t.budget-sizeOf(t.first))/2, leastResponse), mostResponse)
}

func sizeOf(req llm.Request) (size int) {
	for _, message := range req.Messages {
		size += len(message.Content)
	}
	return size
}

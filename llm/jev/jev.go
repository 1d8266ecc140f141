// Package jev asks TypeSafe's Jev, a model that gives the probability of yes to
// each of a set of questions, which sources a question needs.
package jev

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"footnote/llm"
)

const (
	dollarsPerInputToken = 0.042 / 1e6
	maxReplyBytes        = 8 << 20
	// There is a fallback, so an outage is not waited out or met again at once.
	restAfterOutage = 30 * time.Second
)

// Options configure a Decider.
type Options struct {
	BaseURL   string // TypeSafe's own when empty
	APIKey    string
	Name      string        // "jev-latest" when empty
	Timeout   time.Duration // 3 s when zero
	Threshold float64       // the least probability that counts as yes; 0.5 when zero
}

// A Decider is safe for concurrent use.
type Decider struct {
	options   Options
	downUntil atomic.Int64 // Unix time
}

// New returns a Decider. It makes no request.
func New(options Options) *Decider {
	options.BaseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(options.BaseURL, "https://api.typesafe.ai/v1"), "/"), "/systemone")
	options.Name, options.Timeout = cmp.Or(options.Name, "jev-latest"), cmp.Or(options.Timeout, 3*time.Second)
	options.Threshold = cmp.Or(options.Threshold, 0.5)
	return &Decider{options: options}
}

type question struct {
	Type         string            `json:"type"`
	Instructions string            `json:"instructions"`
	Criteria     map[string]string `json:"criteria"`
}

type reply struct {
	Answers map[string]struct {
		// A missing answer must not be read as no.
		Noul *float64 `json:"noul"`
	} `json:"answers"`
	Usage struct {
		InputTokens  int `json:"input_tokens"`
		OutputTokens int `json:"output_tokens"`
	} `json:"usage"`
}

// Decide says, for each description, whether that source is needed for text.
func (d *Decider) Decide(ctx context.Context, text string, descriptions []string) ([]bool, llm.Usage, error) {
	if time.Now().Unix() < d.downUntil.Load() {
		return nil, llm.Usage{}, failure(llm.Unavailable, "it failed a moment ago")
	}
	questions := make(map[string]question, len(descriptions))
	for i, description := range descriptions {
		questions["q"+strconv.Itoa(i)] = question{
			Type:         "noul",
			Instructions: "Does this source hold data that the question needs? " + description,
			Criteria:     map[string]string{"true": "It holds such data", "false": "It does not, or only shares a word with the question"},
		}
	}
	got, err := d.post(ctx, map[string]any{"model": d.options.Name, "state": text, "questions": questions})
	usage := llm.Usage{
		ModelCalls: 1, InputTokens: got.Usage.InputTokens, OutputTokens: got.Usage.OutputTokens,
		CostUSD: float64(got.Usage.InputTokens) * dollarsPerInputToken,
	}
	if err != nil {
		return nil, usage, err
	}
	needed := make([]bool, len(descriptions))
	for i := range needed {
		probability := got.Answers["q"+strconv.Itoa(i)].Noul
		if probability == nil {
			return nil, usage, failure(llm.Empty, "it left a question unanswered")
		}
		needed[i] = *probability >= d.options.Threshold
	}
	return needed, usage, nil
}

func (d *Decider) post(ctx context.Context, request any) (got reply, err error) {
	limited, cancel := context.WithTimeout(ctx, d.options.Timeout)
	defer cancel()
	body, err := json.Marshal(request)
	if err != nil {
		return got, err
	}
	req, err := http.NewRequestWithContext(limited, http.MethodPost, d.options.BaseURL+"/systemone", bytes.NewReader(body))
	if err != nil {
		return got, failure(llm.Rejected, "router.jev.base_url is not a web address")
	}
	req.Header.Set("Authorization", "Bearer "+d.options.APIKey)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil && ctx.Err() != nil {
		return got, ctx.Err()
	}
	if err != nil {
		return got, d.outage("it cannot be reached in time")
	}
	defer resp.Body.Close()
	switch status := resp.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return got, failure(llm.BadKey, "it rejected router.jev.api_key")
	case status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return got, d.outage(fmt.Sprint("it answered ", status))
	case status != http.StatusOK:
		return got, failure(llm.Rejected, fmt.Sprint("it answered ", status))
	case json.NewDecoder(io.LimitReader(resp.Body, maxReplyBytes)).Decode(&got) != nil:
		return got, failure(llm.Empty, "its reply is not JSON")
	}
	return got, nil
}

func (d *Decider) outage(reason string) error {
	d.downUntil.Store(time.Now().Add(restAfterOutage).Unix())
	return failure(llm.Unavailable, reason)
}

func failure(fault llm.Fault, reason string) error {
	return &llm.Error{Fault: fault, Advice: "Jev gave no decision: " + reason + "."}
}

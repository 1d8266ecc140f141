// Package openai implements llm.Model and llm.Embedder on any server that
// speaks the OpenAI API, and evens out the ways in which such servers differ.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	api "github.com/sashabaranov/go-openai"

	"footnote/llm"
)

const (
	maxReplyBytes = 256 << 20 // a full batch of the largest embeddings fits
	// A server that asks for a longer wait is treated as down: someone is
	// waiting for the answer.
	maxRetryWait = 30 * time.Second
)

// A Server says where a model is and how long to wait for it.
type Server struct {
	BaseURL string // with /v1; empty means OpenAI
	APIKey  string
	Name    string        // the model, or the deployment on Azure
	Timeout time.Duration // for each attempt; a minute when zero
	Retries int           // further attempts after a transient failure
	// Headers are added to every request. A pointer keeps Server comparable.
	Headers *http.Header
}

type client struct {
	api    *api.Client
	config *api.ClientConfig
	server Server
	// section is the part of config.yaml that advice points to.
	section string
}

func newClient(server Server, section string) client {
	config := api.DefaultConfig(server.APIKey)
	if server.BaseURL != "" {
		config.BaseURL = strings.TrimSuffix(strings.TrimRight(server.BaseURL, "/"), "/chat/completions")
	}
	pool := http.DefaultTransport.(*http.Transport).Clone()
	pool.MaxIdleConnsPerHost = pool.MaxIdleConns // there is only one host
	config.HTTPClient = transport{&http.Client{Transport: pool}, server.Headers}
	server.Timeout = cmp.Or(server.Timeout, time.Minute)
	return client{api: api.NewClientWithConfig(config), config: &config, server: server, section: section}
}

// retry calls attempt until it succeeds, fails for good or runs out of tries.
// attempt returns the response's header even when it fails.
func (c client) retry(ctx context.Context, attempt func(context.Context) (http.Header, error)) error {
	// The first wait is 250 to 500 ms, and none reaches maxRetryWait.
	waits := backoff.ExponentialBackOff{InitialInterval: 375 * time.Millisecond, RandomizationFactor: 1.0 / 3, Multiplier: 2, MaxInterval: 22 * time.Second}
	for try := 0; ; try++ {
		limited, cancel := context.WithTimeout(ctx, c.server.Timeout)
		header, err := attempt(limited)
		cancel()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		failure := c.classify(err)
		wait := retryAfter(header, waits.NextBackOff())
		if failure.public.Fault != llm.Unavailable || try >= c.server.Retries || wait > maxRetryWait {
			return failure
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// retryAfter returns the wait that a response asks for, or else fallback.
func retryAfter(header http.Header, fallback time.Duration) time.Duration {
	after := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 64); err == nil {
		return time.Duration(min(seconds, 86400) * float64(time.Second))
	}
	if when, err := http.ParseTime(after); err == nil {
		return time.Until(when)
	}
	return fallback
}

// zeroTemperature marks a context whose request must say "temperature": 0,
// which go-openai would leave out.
type zeroTemperature struct{}

// transport fixes requests and responses where go-openai cannot be told to.
type transport struct {
	http    *http.Client
	headers *http.Header
}

func (t transport) Do(req *http.Request) (*http.Response, error) {
	if t.headers != nil {
		maps.Copy(req.Header, *t.headers)
	}
	if req.Context().Value(zeroTemperature{}) != nil {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return nil, err
		}
		body = append([]byte(`{"temperature":0,`), body[1:]...)
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	resp, err := t.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	resp.StatusCode, body = plainError(resp.StatusCode, body)
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// plainError rewrites an error in the one form that go-openai reads whole. One
// that came inside a 200 gets the status it should have had.
func plainError(status int, body []byte) (int, []byte) {
	if !bytes.Contains(body, []byte(`"error"`)) {
		return status, body
	}
	said, err := parseServerError(body)
	if errors.Is(err, errNoServerError) {
		return status, body
	}
	if status == http.StatusOK {
		status, _ = strconv.Atoi(said.code())
		if status < 400 || status > 599 {
			status = http.StatusBadGateway
		}
	}
	plain, _ := json.Marshal(map[string]serverError{"error": said}) // it was just parsed from JSON
	return status, plain
}

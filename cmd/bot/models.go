package main

import (
	"context"
	"errors"
	"net/http"

	"footnote/agent"
	"footnote/eval"
	"footnote/internal/config"
	"footnote/internal/health"
	"footnote/internal/redact"
	"footnote/llm"
	"footnote/llm/jev"
	"footnote/llm/openai"
)

// A modelSet makes the clients of the configured models.
type modelSet struct{ *env }

// model returns nil when none is configured.
func (m modelSet) model() llm.Model {
	if !m.cfg.Model.On() {
		return nil
	}
	return m.client("model", m.cfg.Model)
}

// A redactingModel hides secrets that its server quotes back. The agent does that
// itself, after it has run any SQL as it was written.
type redactingModel struct {
	llm.Model
	secrets redact.Secrets
}

func (d redactingModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := d.Model.Complete(ctx, req)
	reply.Text = d.secrets.Hide(reply.Text)
	return reply, err
}

func (m modelSet) client(section string, c config.Model) *openai.Model {
	return openai.NewModel(openai.ModelOptions{
		Server:          m.server(c.Server, c.Headers),
		Temperature:     c.Temperature,
		Reasoning:       c.Reasoning,
		ReasoningEffort: c.ReasoningEffort,
		MaxTokens:       c.MaxTokens,
		TokenField:      c.TokenField,
		ResponseFormat:  c.ResponseFormat,
		Price:           openai.Price(c.Price),
		Section:         section,
	})
}

// embedder returns nil when none is configured.
func (m modelSet) embedder() llm.Embedder {
	e := m.cfg.Embedding
	if !e.On() {
		return nil
	}
	return openai.NewEmbedder(openai.EmbedderOptions{Server: m.server(e.Server, e.Headers), BatchSize: e.BatchSize, Dimensions: e.Dimensions})
}

// decider returns nil unless routing has a model of its own.
func (m modelSet) decider() agent.Decider {
	j := m.cfg.Router.Jev
	if m.cfg.Router.Decider != "jev" {
		return nil
	}
	return jev.New(jev.Options{BaseURL: j.BaseURL, APIKey: j.APIKey, Name: j.Name, Timeout: j.Timeout, Threshold: j.Threshold})
}

func (m modelSet) server(s config.Server, extra config.Headers) openai.Server {
	headers := http.Header{}
	for name, value := range extra {
		if value != "" { // its variable may be unset
			headers.Set(name, value)
		}
	}
	return openai.Server{BaseURL: s.BaseURL, APIKey: s.APIKey, Name: s.Name, Timeout: s.Timeout, Retries: m.cfg.Model.Retries, Headers: &headers}
}

// healthChecks make real calls, since a list of models is served to a key
// that has no credit left.
func (m modelSet) healthChecks() (checks []health.Check) {
	add := func(name string, probe func(context.Context) error) {
		checks = append(checks, health.Check{Name: name, Probe: probe, Cache: m.cfg.Health.ModelCache})
	}
	if model := m.model(); model != nil {
		add("model", pingModel(model))
	}
	if embedder := m.embedder(); embedder != nil {
		add("embedding", func(ctx context.Context) error {
			_, err := embedder.Embed(ctx, []string{"ping"})
			return err
		})
	}
	if decider := m.decider(); decider != nil {
		add("router", func(ctx context.Context) error {
			_, _, err := decider.Decide(ctx, "How many orders are there?", []string{"orders"})
			return err
		})
	}
	return checks
}

// pingModel returns a probe that makes the smallest of calls to a model. Its few
// tokens keep a model that thinks within health.timeout.
func pingModel(model llm.Model) func(context.Context) error {
	const tokens = 32
	return func(ctx context.Context) error {
		_, err := model.Complete(ctx, llm.Request{MaxTokens: tokens, Messages: []llm.Message{{Role: llm.User, Content: "Reply with the word OK."}}})
		if fault, ok := errors.AsType[*llm.Error](err); ok && (fault.Fault == llm.CutOff || fault.Fault == llm.Empty) {
			return nil // it took the key, and ran
		}
		return err
	}
}

// judge returns the model that scores answers, or why there is none.
func (m modelSet) judge() (*eval.Judge, error) {
	settings := m.cfg.JudgeModel()
	switch {
	case !settings.On():
		return nil, errors.New("the judge needs a language model; set judge.api_key or judge.base_url, or those of model")
	case m.cfg.Model.WithholdRows && settings.BaseURL == m.cfg.Model.BaseURL:
		return nil, errors.New("a judge must see rows, which model.withhold_rows keeps from this provider; give judge.base_url a server that may see them")
	case settings.Name == m.cfg.Model.Name:
		m.log.Warn("the judge is the model that writes the answers, and may favour them; set judge.name")
	}
	section := "model"
	if m.cfg.Judge.Set() {
		section = "judge"
	}
	return &eval.Judge{Model: redactingModel{m.client(section, settings), m.secrets}}, nil
}

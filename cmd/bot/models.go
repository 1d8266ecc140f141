package main

import (
	"context"

	"footnote/agent"
	"footnote/internal/config"
	"footnote/llm"
	"footnote/llm/jev"
	"footnote/llm/openai"
)

// model returns nil when none is configured.
func (a *app) model() llm.Model { return a.chatModel(a.cfg.Model) }

func (a *app) chatModel(m config.Model) llm.Model {
	if !m.On() {
		return nil
	}
	return openai.NewModel(openai.ModelOptions{
		Server:          a.modelServer(m.Server),
		Temperature:     m.Temperature,
		Reasoning:       m.Reasoning,
		ReasoningEffort: m.ReasoningEffort,
		MaxTokens:       m.MaxTokens,
		TokenField:      m.TokenField,
		ResponseFormat:  m.ResponseFormat,
		Price:           openai.Price(m.Price),
	})
}

// embedder returns nil when none is configured.
func (a *app) embedder() llm.Embedder {
	e := a.cfg.Embedding
	if !e.On() {
		return nil
	}
	return openai.NewEmbedder(openai.EmbedderOptions{Server: a.modelServer(e.Server), BatchSize: e.BatchSize, Dimensions: e.Dimensions})
}

// decider returns nil unless routing has a model of its own.
func (a *app) decider() agent.Decider {
	j := a.cfg.Router.Jev
	if a.cfg.Router.Decider != "jev" {
		return nil
	}
	return jev.New(jev.Options{BaseURL: j.BaseURL, APIKey: j.APIKey, Name: j.Name, Timeout: j.Timeout, Threshold: j.Threshold})
}

func (a *app) modelServer(s config.Server) openai.Server {
	return openai.Server{BaseURL: s.BaseURL, APIKey: s.APIKey, Name: s.Name, Timeout: s.Timeout, Retries: a.cfg.Model.Retries}
}

func (a *app) examineModels(ctx context.Context, report *checkup) {
	if !a.cfg.Model.On() {
		report.warn("model", "none is configured, so only simple questions are answered; set OPENAI_API_KEY or model.base_url")
	}
	if !a.cfg.Embedding.On() {
		report.ok("embedding", "none is configured, so search is by keyword")
	}
	names := map[string]string{"model": a.cfg.Model.Name, "embedding": a.cfg.Embedding.Name, "router": a.cfg.Router.Jev.Name}
	for _, check := range a.modelChecks() {
		if err := check.Probe(ctx); err != nil {
			report.fail(check.Name, err)
		} else {
			report.ok(check.Name, names[check.Name]+" answers")
		}
	}
}

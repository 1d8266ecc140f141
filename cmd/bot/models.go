package main

import (
	"context"

	"footnote/agent"
	"footnote/internal/config"
	"footnote/internal/health"
	"footnote/internal/redact"
	"footnote/llm"
	"footnote/llm/jev"
	"footnote/llm/openai"
)

// model returns nil when none is configured.
func (a *app) model() llm.Model { return a.chatModel("model", a.cfg.Model) }

// judgeModel returns nil when neither a judge nor a model is configured.
func (a *app) judgeModel() llm.Model {
	section := "model"
	if a.cfg.Judge.Set() {
		section = "judge"
	}
	model := a.chatModel(section, a.cfg.JudgeModel())
	if model == nil {
		return nil
	}
	return discreet{model, a.secrets}
}

// A discreet model's words hold no secret, even if its server quotes one back.
// The agent sees to that itself, once it has run any SQL as it was written.
type discreet struct {
	llm.Model
	secrets redact.Secrets
}

func (d discreet) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := d.Model.Complete(ctx, req)
	reply.Text = d.secrets.Hide(reply.Text)
	return reply, err
}

func (a *app) chatModel(section string, m config.Model) llm.Model {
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
		Section:         section,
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
	checks := a.modelChecks()
	// No answer depends on the judge, so /health leaves it out.
	if judge := a.judgeModel(); judge != nil && a.cfg.Judge.Set() {
		checks = append(checks, health.Check{Name: "judge", Probe: greet(judge)})
	}
	names := map[string]string{"model": a.cfg.Model.Name, "embedding": a.cfg.Embedding.Name, "router": a.cfg.Router.Jev.Name, "judge": a.cfg.JudgeModel().Name}
	for _, check := range checks {
		if err := check.Probe(ctx); err != nil {
			report.fail(check.Name, err)
		} else {
			report.ok(check.Name, names[check.Name]+" answers")
		}
	}
}

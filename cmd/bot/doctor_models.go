package main

import (
	"context"
	"errors"
	"fmt"

	"footnote/agent"
	"footnote/eval"
	"footnote/internal/config"
	"footnote/llm"
)

// reportedShutdowns are the dates to warn of when a server announces none.
var reportedShutdowns = map[string]string{"gpt-4o-mini": "2027-01-14"}

// check sends each model one of the product's own prompts, since a server that
// answers a greeting may still refuse a schema or run out of tokens.
func (m modelSet) check(ctx context.Context, report *checkReport) {
	if m.cfg.Model.On() {
		m.checkModel(ctx, report, "model", m.cfg.Model, agent.CheckModel)
	} else {
		report.warn("model", "none is configured, so only simple questions are answered; set OPENAI_API_KEY or model.base_url")
	}
	if judge := m.cfg.JudgeModel(); judge.On() && m.cfg.Judge.Set() {
		m.checkModel(ctx, report, "judge", judge, checkJudge)
	}
	if !m.cfg.Embedding.On() {
		report.ok("embedding", "none is configured, so search is by keyword")
	}
	names := map[string]string{"embedding": m.cfg.Embedding.Name, "router": m.cfg.Router.Jev.Name}
	for _, check := range m.healthChecks() {
		if name, ok := names[check.Name]; ok {
			report.record(check.Name, name+" answers", withDetail(check.Probe(ctx)))
		}
	}
}

func (m modelSet) checkModel(ctx context.Context, report *checkReport, section string, c config.Model, try func(context.Context, llm.Model) error) {
	model := m.client(section, c)
	report.record(section, c.Name+" answers a real prompt", withDetail(try(ctx, model)))
	if date := model.ShutdownDate(ctx); date != "" {
		report.warn(section, fmt.Sprintf("its provider says that %s shuts down on %.10s; set %s.name to another before then", c.Name, date, section))
	} else if date := reportedShutdowns[c.Name]; date != "" {
		report.warn(section, fmt.Sprintf("OpenAI is reported to shut %s down on %s; set %s.name to another before then", c.Name, date, section))
	}
}

func checkJudge(ctx context.Context, model llm.Model) error {
	sample := agent.Answer{
		Question: "How many orders are there?", Text: "There are 5 orders [1].",
		Queries: []agent.Query{{N: 1, SQL: "SELECT COUNT(*) AS orders FROM orders", Columns: []string{"orders"}, Formats: []string{""}, Rows: [][]any{{5}}}},
	}
	if opinion := (eval.Judge{Model: model}).Score(ctx, sample, ""); opinion.Error != "" {
		return errors.New(opinion.Error)
	}
	return nil
}

// withDetail adds what the server said, which only an operator is shown.
func withDetail(err error) error {
	if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Detail != "" {
		return fmt.Errorf("%w (%s)", err, failure.Detail)
	}
	return err
}

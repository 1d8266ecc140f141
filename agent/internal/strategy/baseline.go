package strategy

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/check"
	"footnote/agent/internal/compose"
	"footnote/agent/internal/english"
	"footnote/agent/internal/prompt"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/internal/sqlsyntax"
	"footnote/llm"
	"footnote/rag"
	"footnote/sql"
)

// Baseline answers as a text-to-SQL agent of the usual kind would, for
// comparison: one plain prompt holds every schema and the best passages, and
// nothing is routed, reviewed or checked. It never passes.
type Baseline struct {
	Client                 prompt.Client
	Attempts, PromptTokens int
}

// Answer implements Strategy.
func (s Baseline) Answer(ctx context.Context, t *task.Task) (answer.Answer, bool) {
	a := s.answer(ctx, t)
	a.Why = "The standard agent is shown every schema."
	return a, true
}

func (s Baseline) answer(ctx context.Context, t *task.Task) answer.Answer {
	if s.Client.Model == nil {
		return answer.Answer{Outcome: answer.NeedsModel, Text: "The standard agent needs a language model; " + getModel + "."}
	}
	databases := t.Tools.SQL.All()
	passages, sources := s.search(ctx, t)
	req := prompt.New("standard", map[string]any{"Databases": bareSchemas(databases), "Sources": sources, "Question": t.Text})
	for attempt := 1; ; attempt++ {
		reply, err := s.Client.Ask(ctx, t.Trace, req)
		if err != nil {
			return compose.Failure(ctx, err)
		}
		statement := sqlsyntax.Extract(reply)
		if statement == "" || len(databases) == 0 {
			return uncheckedProse(passages, reply)
		}
		db := databaseNamed(t, reply, statement)
		result, err := t.Tools.RunSQL(ctx, tools.Statement{DB: db, SQL: statement, Question: t.Text, Source: answer.ByModel, Unreviewed: true})
		if err == nil {
			result.Attempts = attempt
			return withRows(result, uncheckedProse(passages, strings.Replace(reply, statement, "", 1)), len(passages)+1)
		}
		failure, fixable := errors.AsType[*sql.QueryError](err)
		if !fixable || attempt == s.Attempts {
			a := compose.Failure(ctx, err)
			if fixable {
				a = compose.QueryFailure(failure, attempt)
			}
			a.Route = answer.RouteSQL
			return a
		}
		correction := "That did not work: " + t.Tools.SQL.ErrorForModel(ctx, db.Name, statement, err) + "\nCorrect the query."
		req.Messages = append(slices.Clip(req.Messages), llm.Message{Role: llm.Assistant, Content: reply}, llm.Message{Role: llm.User, Content: correction})
	}
}

// search returns the best passages, and their text for the prompt.
func (s Baseline) search(ctx context.Context, t *task.Task) (passages []rag.Passage, text string) {
	if route.HasSubject(t.Text) {
		passages, _ = t.Tools.Docs.Search(ctx, rag.Query{Text: t.Text}) // a failure is in the trace
	}
	for i := range passages {
		text += t.Tools.Show(&tools.Item{N: i + 1, Passage: &passages[i]}, s.PromptTokens*prompt.BytesPerToken/(len(passages)+1))
	}
	if text != "" {
		t.Trace.Record(answer.Step{Name: "evidence", Output: text}, time.Now(), nil)
	}
	return passages, text
}

type bareSchema struct{ Name, Dialect, Schema string }

func bareSchemas(databases []*schema.Database) (schemas []bareSchema) {
	for _, db := range databases {
		schemas = append(schemas, bareSchema{db.Name, db.Dialect.Name(), db.Outline()})
	}
	return schemas
}

var (
	databaseComment = regexp.MustCompile(`(?i)--\s*database:\s*(\S+)`)
	fencedBlock     = regexp.MustCompile("(?s)```.*?(?:```|$)")
)

// databaseNamed falls back on the database that has most of the statement's tables.
func databaseNamed(t *task.Task, reply, statement string) *schema.Database {
	if named := databaseComment.FindStringSubmatch(reply); named != nil {
		if db, err := t.Tools.SQL.Named(named[1]); err == nil {
			return db
		}
	}
	return tools.DatabaseOf(t.Tools.SQL.All(), statement)
}

// uncheckedProse takes a reply at its word. If it cites nothing, it rests on
// every passage shown.
func uncheckedProse(passages []rag.Passage, reply string) answer.Answer {
	text := strings.TrimSpace(fencedBlock.ReplaceAllString(reply, ""))
	switch {
	case english.Declines(text):
		return answer.Answer{Outcome: answer.NoData, Text: "That is not in the data."}
	case strings.Contains(strings.ToUpper(text), "UNCLEAR"):
		return answer.Answer{Outcome: answer.Clarify, Text: text}
	case len(passages) == 0 || text == "":
		return answer.Answer{Outcome: answer.Failed, Text: "The model's reply held no SQL query."}
	}
	a, cited := answer.Answer{Outcome: answer.Answered, Route: answer.RouteDocs, Text: text}, check.Cited(text)
	for i, passage := range passages {
		if len(cited) == 0 || slices.Contains(cited, i+1) {
			a.Citations = append(a.Citations, compose.Citation(i+1, passage, passage.Excerpt))
		}
	}
	return a
}

// withRows states a result as source n, before any prose that came with its statement.
func withRows(result *tools.Result, prose answer.Answer, n int) answer.Answer {
	result.N = n
	a := answer.Answer{Outcome: answer.Answered, Route: answer.RouteSQL, Text: compose.Sentence(result, n), Queries: []answer.Query{result.Query}}
	if prose.Outcome == answer.Answered {
		a.Route, a.Text, a.Citations = answer.RouteBoth, a.Text+"\n\n"+prose.Text, prose.Citations
	}
	return a
}

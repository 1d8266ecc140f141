package agent

import (
	"cmp"
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/check"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// AskStandard answers as a text-to-SQL agent of the usual kind would, for
// comparison: one plain prompt holds every schema and the best passages, and
// nothing is routed, reviewed or checked. The model, the rights and the guard
// are those of Ask. It tries at most attempts statements; zero allows as many
// as Ask has.
func (a *Agent) AskStandard(ctx context.Context, q Question, attempts int) Answer {
	return a.conduct(ctx, q, func(in *inquiry, ctx context.Context) Answer {
		answer := in.standard(ctx, cmp.Or(attempts, a.options.MaxAttempts))
		answer.Why = "The standard agent is shown every schema."
		return answer
	})
}

func (in *inquiry) standard(ctx context.Context, attempts int) Answer {
	if refusal := in.screen(); refusal != nil {
		return *refusal
	}
	if in.options.Model == nil {
		return Answer{Outcome: NeedsModel, Text: "The standard agent needs a language model; set model.api_key or model.base_url."}
	}
	v, err := in.survey(ctx, in.Who, in.Database)
	if err != nil {
		return in.failure(err)
	}
	e := evidence{passages: in.search(ctx, in.Text, nil).passages}
	var shown []check.Source
	if len(e.passages) > 0 {
		shown, _ = in.present(e)
		in.recordEvidence(shown)
	}
	req := prompt("standard", map[string]any{"Databases": bareSchemas(v), "Sources": shown, "Question": in.Text})
	for attempt := 1; ; attempt++ {
		reply, err := in.ask(ctx, req)
		if err != nil {
			return in.failure(err)
		}
		statement := sqlsyntax.Extract(reply)
		if statement == "" || len(v.databases) == 0 {
			return standardProse(e, reply)
		}
		db := databaseNamed(v, reply, statement)
		result, err := in.run(ctx, &route.Candidate{DB: db}, statement)
		if err == nil {
			return in.standardRows(e, reply, db, statement, result, attempt)
		}
		if _, mendable := errors.AsType[*sql.QueryError](err); !mendable || attempt == attempts {
			failure := in.queryFailure(err, attempt)
			failure.Route = RouteSQL
			return failure
		}
		req = withCorrection(req, reply, "That did not work: "+in.faultForModel(ctx, db, statement, err)+"\nCorrect the query.")
	}
}

type bareSchema struct{ Name, Dialect, Schema string }

func bareSchemas(v view) (schemas []bareSchema) {
	for _, db := range v.databases {
		text := db.Render(schema.Excerpt{Tables: db.Tables, Budget: math.MaxInt, NoValues: true})
		schemas = append(schemas, bareSchema{db.Name, db.Dialect.Name(), text})
	}
	return schemas
}

var (
	databaseComment = regexp.MustCompile(`(?i)--\s*database:\s*(\S+)`)
	declines        = regexp.MustCompile(`NO DATA|\bI(?:'M| AM)? (?:SORRY|UNABLE|CANNOT|CAN'T|DON'T|DO NOT)`)
	fencedBlock     = regexp.MustCompile("(?s)```.*?(?:```|$)")
)

// databaseNamed falls back on the database that has most of the statement's names.
func databaseNamed(v view, reply, statement string) *schema.Database {
	named, tokens := databaseComment.FindStringSubmatch(reply), sqlsyntax.Scan(statement)
	fit := func(db *schema.Database) (n int) {
		if named != nil && strings.EqualFold(named[1], db.Name) {
			return len(tokens) + 1
		}
		for _, t := range tokens {
			if t.IsName() && db.Table(t.Value) != nil {
				n++
			}
		}
		return n
	}
	return slices.MaxFunc(v.databases, func(a, b *schema.Database) int { return fit(a) - fit(b) })
}

// standardProse takes a reply at its word. If it cites nothing, it rests on
// every passage shown.
func standardProse(e evidence, reply string) Answer {
	text := strings.TrimSpace(fencedBlock.ReplaceAllString(reply, ""))
	switch upper := strings.ToUpper(text); {
	case declines.MatchString(upper):
		return Answer{Outcome: NoData, Text: "That is not in the data."}
	case strings.Contains(upper, "UNCLEAR"):
		return Answer{Outcome: Clarify, Text: text}
	case len(e.passages) == 0 || text == "":
		return Answer{Outcome: Failed, Text: "The model's reply held no SQL query."}
	}
	answer, cited := Answer{Outcome: Answered, Route: RouteDocs, Text: text}, check.Cited(text)
	for i, passage := range e.passages {
		if len(cited) == 0 || slices.Contains(cited, i+1) {
			answer.Citations = append(answer.Citations, citation(i+1, passage, passage.Excerpt))
		}
	}
	return answer
}

func (in *inquiry) standardRows(e evidence, reply string, db *schema.Database, statement string, result *sql.Result, attempts int) Answer {
	f := finding{query: modelQuery(db, in.Text, statement, result, attempts)}
	f.query.N = len(e.passages) + 1
	answer := Answer{Outcome: Answered, Route: RouteSQL, Text: in.sentence(f), Queries: []Query{*f.query}}
	if prose := standardProse(e, strings.Replace(reply, statement, "", 1)); prose.Outcome == Answered {
		answer.Route, answer.Text, answer.Citations = RouteBoth, answer.Text+"\n\n"+prose.Text, prose.Citations
	}
	return answer
}

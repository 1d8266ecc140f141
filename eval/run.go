package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent"
	"footnote/internal/access"
	"footnote/llm"
	"footnote/sql"
)

// MaxRows is the row cap that an agent under test needs, so that whole results
// are compared.
const MaxRows = 1_000_000

// A Runner puts cases to an agent.
type Runner struct {
	Agent *agent.Agent
	// Databases are the agent's own, for the gold queries.
	Databases []*sql.DB
	Who       access.Principal
}

// A Result is how one case went.
type Result struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	Expected string `json:"expected"`

	Route agent.Route `json:"route"`
	// Rank is the place of the case's database among the candidates, from 1.
	Rank          int      `json:"rank,omitempty"`
	Fit           float64  `json:"fit"`
	TablesShown   int      `json:"tables_shown"`
	TablesMissing []string `json:"tables_missing,omitempty"`
	RoutingMS     float64  `json:"routing_ms"`

	Outcome agent.Outcome `json:"outcome"`
	Source  agent.Origin  `json:"source,omitempty"`
	SQL     string        `json:"sql,omitempty"`
	Verdict Verdict       `json:"verdict,omitempty"`
	// Note says why a case could not be graded.
	Note  string    `json:"note,omitempty"`
	Usage llm.Usage `json:"usage"`

	hasDatabase, hasTables bool
}

// A Verdict compares an answer's rows with the gold query's.
type Verdict string

// The verdicts. A case that got no rows to compare has none.
const (
	Exact Verdict = "exact"
	// Wider holds the gold rows, with further columns beside them.
	Wider    Verdict = "wider"
	Wrong    Verdict = "wrong"
	Ungraded Verdict = "ungraded"
)

// Run routes a case among all sources, and then has it answered with its own
// database given, so that each of the two is measured by itself.
func (r Runner) Run(ctx context.Context, c Case) (Result, error) {
	result := Result{ID: c.ID, Question: c.Question, Expected: c.Route, hasDatabase: c.Database != "", hasTables: len(c.Tables) > 0}
	at := slices.IndexFunc(r.Databases, func(db *sql.DB) bool { return strings.EqualFold(db.Name(), c.Database) })
	if c.Database != "" && at < 0 {
		return result, fmt.Errorf("case %s needs the database %s; add it to config.yaml, or pass it with --db", c.ID, c.Database)
	}
	started := time.Now()
	routing, err := r.Agent.Route(ctx, agent.Question{Text: c.Question, Who: r.Who})
	if err != nil {
		return result, err
	}
	result.RoutingMS = float64(time.Since(started).Microseconds()) / 1000
	result.gradeRouting(c, routing)

	question := agent.Question{Text: strings.TrimSpace(c.Question + "\n" + c.Hint), Who: r.Who}
	if c.Route == "sql" {
		question.Database = c.Database
	}
	answer := r.Agent.Ask(ctx, question)
	result.Outcome, result.Usage = answer.Outcome, answer.Usage
	if len(answer.Queries) > 0 {
		query := answer.Queries[0]
		if result.Source, result.SQL = query.Source, query.SQL; at >= 0 && len(c.GoldSQL) > 0 {
			result.Verdict, result.Note = r.gradeRows(ctx, r.Databases[at], c.GoldSQL, query)
		}
	}
	return result, ctx.Err()
}

func (r *Result) gradeRouting(c Case, routing agent.Routing) {
	r.Route, r.TablesShown = routing.Route, len(routing.Tables)
	r.Rank = 1 + slices.IndexFunc(routing.Databases, func(db agent.Ranked) bool { return strings.EqualFold(db.Name, c.Database) })
	if len(routing.Databases) > 0 {
		r.Fit = routing.Databases[0].Fit
	}
	for _, table := range c.Tables {
		// Either side may name the schema.
		own := strings.ToLower("." + table[strings.LastIndex(table, ".")+1:])
		if !slices.ContainsFunc(routing.Tables, func(shown string) bool {
			shown = strings.ToLower(shown)
			return strings.HasPrefix(shown, strings.ToLower(c.Database)+".") && strings.HasSuffix(shown, own)
		}) {
			r.TablesMissing = append(r.TablesMissing, table)
		}
	}
}

func (r Runner) gradeRows(ctx context.Context, db *sql.DB, golds []string, got agent.Query) (verdict Verdict, note string) {
	verdict = Ungraded
	for _, statement := range golds {
		gold, err := r.runGold(ctx, db, statement)
		switch {
		case err != nil:
			note = "the gold query failed: " + err.Error()
		case gold.Truncated || got.Truncated:
			note = "a result is too large to compare"
		case !sameRows(gold.Rows, got.Rows, isOrdered(statement)):
			if verdict == Ungraded {
				verdict = Wrong
			}
		case len(gold.Columns) >= len(got.Columns):
			return Exact, ""
		default:
			verdict = Wider
		}
	}
	return verdict, note
}

func (r Runner) runGold(ctx context.Context, db *sql.DB, statement string) (*sql.Result, error) {
	result, err := db.Query(ctx, r.Who, statement, MaxRows)
	if _, faulty := errors.AsType[*sql.QueryError](err); !faulty || !strings.Contains(statement, `"`) {
		return result, err
	}
	schema, err := db.Schema(ctx, r.Who)
	if err != nil {
		return nil, err
	}
	isName := func(text string) bool {
		return slices.ContainsFunc(schema.Tables, func(t *sql.Table) bool {
			return t.Name == text || slices.ContainsFunc(t.Columns, func(c sql.Column) bool { return c.Name == text })
		})
	}
	return db.Query(ctx, r.Who, withStandardStrings(statement, isName), MaxRows)
}

package strategy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/check"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/internal/display"
	"footnote/rag"
)

// Catalog answers questions about the data itself, from the asker's own view of
// it. It passes on what the catalogs have no word on, since a document may have.
type Catalog struct{ Router *plan.Router }

// A match is a catalog entry and its database.
type match struct {
	schema.Entry
	db *route.Candidate
}

// Answer implements Strategy.
func (s Catalog) Answer(ctx context.Context, t *task.Task) (answer.Answer, bool) {
	if t.Incomplete || route.AsksOfDocuments(t.Text) {
		return answer.Answer{}, false
	}
	text := english.Tidy(t.Text)
	define, term := (*schema.Database).Define, english.AsksMeaning.Subject(text)
	found := slices.Concat(
		lookUp(t, term, define, func(e schema.Entry) bool { return e.Defined }),
		lookUp(t, english.AsksContents.Subject(text), define, isTable),
		lookUp(t, english.AsksPlace.Subject(text), (*schema.Database).Locate, anyEntry),
	)
	// Skip "list tables" when the schema has an entity named tables.
	if listed := english.AsksList.Subject(text); len(lookUp(t, listed, define, anyEntry)) == 0 {
		found = append(found, lookUp(t, listed, (*schema.Database).List, anyEntry)...)
	}
	if len(found) > 0 {
		return s.quote(t, found, answer.Answer{Outcome: answer.Answered}), true
	}
	near := slices.Concat(lookUp(t, term, (*schema.Database).MetricsLike, anyEntry), lookUp(t, term, define, anyEntry))
	if len(near) > 0 {
		if passages, _ := t.Tools.Docs.Search(ctx, rag.Query{Text: t.Text}); len(passages) == 0 {
			return s.quote(t, near, answer.Answer{Outcome: answer.NoData, Text: undefined(term)}), true
		}
	}
	return s.freshness(ctx, t, english.AsksFreshness.Subject(text))
}

func lookUp(t *task.Task, subject string, find func(*schema.Database, string) []schema.Entry, keep func(schema.Entry) bool) (found []match) {
	if subject == "" {
		return nil
	}
	for _, c := range t.Candidates() {
		for _, entry := range find(c.DB, subject) {
			if keep(entry) {
				found = append(found, match{entry, c})
			}
		}
	}
	return found
}

func anyEntry(schema.Entry) bool  { return true }
func isTable(e schema.Entry) bool { return e.Table != nil && e.Place == e.Table.ID() }

func undefined(term string) string {
	return fmt.Sprintf("The catalog has no definition of %.80q.", check.Disarm(term))
}

// quote adds the entries to a, each with its citation.
func (s Catalog) quote(t *task.Task, found []match, a answer.Answer) answer.Answer {
	const mostQuoted = 4
	lines := []string{a.Text}
	for i, m := range found[:min(len(found), mostQuoted)] {
		citation, text := tools.CiteEntry(m.db.DB, m.Entry), m.Text
		citation.N = i + 1
		if len(t.Tools.SQL.All()) > 1 {
			text += " (in " + m.db.DB.Name + ")"
		}
		lines, a.Citations = append(lines, fmt.Sprintf("%s [%d].", check.Disarm(text), citation.N)), append(a.Citations, citation)
	}
	if len(found) > mostQuoted {
		lines = append(lines, "There are more; name a table to narrow it down.")
	}
	a.Text = strings.TrimSpace(strings.Join(lines, "\n"))
	p := plan.Plan{Parts: []plan.Part{{DB: found[0].db}}, Candidates: t.Candidates(), Why: "The question is about the data itself, which the catalog describes."}
	s.Router.Report(t, p, time.Now())
	return routed(a, p)
}

// freshness reads the latest date of the table that subject names.
func (s Catalog) freshness(ctx context.Context, t *task.Task, subject string) (answer.Answer, bool) {
	named := lookUp(t, subject, tableMeant, func(e schema.Entry) bool { return isTable(e) || strings.HasPrefix(e.Place, "metric ") })
	if len(named) == 0 {
		return answer.Answer{}, false
	}
	var rivals []plan.Part
	for _, m := range named {
		dates := m.Table.Freshness()
		if len(dates) > 0 && !slices.ContainsFunc(rivals, func(p plan.Part) bool { return p.DB == m.db }) {
			reading := latestOf(m.db.DB, dates)
			rivals = append(rivals, plan.Part{Text: t.Text, DB: m.db, Tables: reading.Tables, Reading: reading})
		}
	}
	if len(rivals) == 0 {
		return s.quote(t, named[:1], answer.Answer{Outcome: answer.NoData, Text: "There is no date in " + named[0].Table.ID() + " to tell by."}), true
	}
	p := plan.OneOf(t, rivals)
	p.Candidates = t.Candidates()
	s.Router.Report(t, p, time.Now())
	a, _ := answerDirectly(ctx, t, p) // a reports the failure
	return a, true
}

// tableMeant takes "the data" for the database's main table.
func tableMeant(db *schema.Database, subject string) []schema.Entry {
	key, main := english.Key(subject), db.MainTable()
	if main != nil && (key == "data" || key == "database" || key == english.Key(db.Name)) {
		return []schema.Entry{{Place: main.ID(), Table: main}}
	}
	return db.Define(subject)
}

func latestOf(db *schema.Database, dates []*schema.Column) *direct.Reading {
	table := dates[0].Table
	reading := &direct.Reading{Tables: []*schema.Table{table}}
	var items, names []string
	for _, date := range dates {
		alias := "latest_" + strings.Join(english.SplitName(date.Name), "_")
		items = append(items, fmt.Sprintf("MAX(%s) AS %s", db.Dialect.Ident(date.Name), db.Dialect.Ident(alias)))
		names, reading.Formats = append(names, date.Name), append(reading.Formats, display.Plain)
	}
	reading.SQL = "SELECT " + strings.Join(items, ", ") + " FROM " + db.TableSQL(table)
	reading.Title = "Latest " + english.List(names, "and") + " in " + table.ID()
	reading.Counted = reading.Title
	return reading
}

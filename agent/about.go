package agent

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/check"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/internal/access"
	"footnote/internal/display"
)

// This file answers questions about the data itself, from the asker's own map.

// A citation of a catalog has this before the database's name as its Document,
// and the place of the entry as its Heading.
const catalogOf = "catalog of "

// A form is a set of wordings, each of which has the subject as its one group.
type form struct{ *regexp.Regexp }

func newForm(wordings ...string) form {
	return form{regexp.MustCompile(`(?i)^(?:(?:please|can you|could you|tell me),? )*(?:` + strings.Join(wordings, "|") + `)[\s?.!]*$`)}
}

var (
	asksMeaning = newForm(
		`how (?:is|are) (.+) (?:defined|calculated|computed|measured)`, `how do (?:we|you) (?:define|calculate|compute|measure) (.+?)`,
		`what(?: is|['’]s) (?:the|our) (?:definition|meaning|formula) (?:of|for) (.+?)`, `what (?:does|do) (.+) mean`, `what counts as (.+?)`, `define (.+?)`,
	)
	asksContents = newForm(
		`(?:what|which) (?:columns|fields) (?:does|do) (.+) have`, `(?:what|which) (?:columns|fields) are (?:there )?in (.+?)`,
		`what(?: is|['’]s) in (.+ table)`, `describe (.+ table|(?:the )?table .+?)`,
	)
	asksList  = newForm(`(?:what|which) (tables|metrics) (?:are there|exist|are available|are defined|do (?:we|you) (?:have|know))`, `(?:list|show)(?: me)?(?: all)?(?: the| our)? (tables|metrics)`)
	asksPlace = newForm(
		`(?:which|what) (?:tables?|columns?) (?:has|have|holds?|contains?|stores?|tracks?|records?) (.+?)`,
		`(?:in )?(?:which|what) tables? (?:is|are) (.+?)(?: (?:in|stored|stored in|kept|kept in))?`, `where do we (?:store|keep|track) (.+?)`,
		`where (?:is|are) (.+ data) (?:stored|kept)`,
	)
	asksFreshness = newForm(
		`how (?:fresh|recent|current|stale|up[ -]to[ -]date) (?:is|are) (.+?)`, `when (?:was|were) (.+) last (?:updated|loaded|refreshed|synced)`,
		`(?:is|are) (.+) up[ -]to[ -]date`,
	)
	aboutWords = regexp.MustCompile(`(?i)^(?:(?:the|our|an?|table|column|metric|field|data (?:on|about|in|for)|information (?:on|about))\s+)+|(?:\s+(?:data|table|column|metric|field|information|info))+$|["“”` + "`]")
)

func (f form) subject(question string) string {
	match := f.FindStringSubmatch(oneLine(question))
	if match == nil {
		return ""
	}
	return strings.Trim(aboutWords.ReplaceAllString(strings.Join(match[1:], ""), ""), "'")
}

// A lookup is an entry and its database.
type lookup struct {
	schema.Entry
	db *route.Candidate
}

func lookUp(candidates []*route.Candidate, subject string, find func(*schema.Database, string) []schema.Entry, keep func(schema.Entry) bool) (found []lookup) {
	if subject == "" {
		return nil
	}
	for _, c := range candidates {
		for _, entry := range find(c.DB, subject) {
			if keep(entry) {
				found = append(found, lookup{entry, c})
			}
		}
	}
	return found
}

func isTable(e schema.Entry) bool { return e.Table != nil && e.Place == e.Table.ID() }

// planAbout leaves a question that the catalogs have no word on to the usual
// route, since a document may answer it.
func (in *inquiry) planAbout(ctx context.Context, candidates []*route.Candidate) (plan, bool) {
	define, anything := (*schema.Database).Define, func(schema.Entry) bool { return true }
	if route.AsksOfDocuments(in.Text) {
		return plan{}, false
	}
	meant := asksMeaning.subject(in.Text)
	found := slices.Concat(
		lookUp(candidates, meant, define, func(e schema.Entry) bool { return e.Defined }),
		lookUp(candidates, asksContents.subject(in.Text), define, isTable),
		lookUp(candidates, asksPlace.subject(in.Text), (*schema.Database).Locate, anything),
	)
	// A restaurant has tables of its own.
	if listed := asksList.subject(in.Text); len(lookUp(candidates, listed, define, anything)) == 0 {
		found = append(found, lookUp(candidates, listed, (*schema.Database).List, anything)...)
	}
	if len(found) > 0 {
		return in.planQuoting(found, Answer{Outcome: Answered}), true
	}
	near := slices.Concat(lookUp(candidates, meant, (*schema.Database).MetricsLike, anything), lookUp(candidates, meant, define, anything))
	if len(near) > 0 && len(in.search(ctx, in.Text, nil).passages) == 0 {
		return in.planQuoting(near, Answer{Outcome: NoData, Text: undefined(meant)}), true
	}
	return in.planFreshness(candidates, asksFreshness.subject(in.Text))
}

func undefined(term string) string {
	return fmt.Sprintf("The catalog has no definition of %.80q.", check.Disarm(term))
}

func (in *inquiry) planQuoting(found []lookup, answer Answer) plan {
	const mostQuoted = 4
	lines := []string{answer.Text}
	for i, entry := range found[:min(len(found), mostQuoted)] {
		name, text := entry.db.DB.Name, entry.Text
		if len(in.sources) > 1 {
			text += " (in " + name + ")"
		}
		lines = append(lines, fmt.Sprintf("%s [%d].", check.Disarm(text), i+1))
		answer.Citations = append(answer.Citations, Citation{N: i + 1, Source: "catalog", Document: catalogOf + name, Heading: entry.Place, Quote: entry.Text})
	}
	if len(found) > mostQuoted {
		lines = append(lines, "There are more; name a table to narrow it down.")
	}
	answer.Text = strings.TrimSpace(strings.Join(lines, "\n"))
	return plan{parts: []part{{text: in.Text, db: found[0].db}}, ending: &answer, why: "The question is about the data itself, which the catalog describes."}
}

// planFreshness reads the latest date of the table that subject names.
func (in *inquiry) planFreshness(candidates []*route.Candidate, subject string) (plan, bool) {
	named := lookUp(candidates, subject, func(db *schema.Database, subject string) []schema.Entry {
		if key := english.Key(subject); (key == "data" || key == "database" || key == english.Key(db.Name)) && db.MainTable() != nil {
			return []schema.Entry{{Place: db.MainTable().ID(), Table: db.MainTable()}}
		}
		return db.Define(subject)
	}, func(e schema.Entry) bool { return isTable(e) || strings.HasPrefix(e.Place, "metric ") })
	var rivals []part
	for _, entry := range named {
		dates := entry.Table.Freshness()
		if len(dates) == 0 || slices.ContainsFunc(rivals, func(p part) bool { return p.db == entry.db }) {
			continue
		}
		reading := latestOf(entry.db.DB, dates)
		rivals = append(rivals, part{text: in.Text, db: entry.db, tables: reading.Tables, compiled: compiled{db: entry.db, reading: reading}})
	}
	switch {
	case len(rivals) > 0:
		return in.planOneOf(rivals), true
	case len(named) > 0:
		return in.planQuoting(named[:1], Answer{Outcome: NoData, Text: "There is no date in " + named[0].Table.ID() + " to tell by."}), true
	}
	return plan{}, false
}

func latestOf(db *schema.Database, dates []*schema.Column) *direct.Reading {
	table := dates[0].Table
	reading := &direct.Reading{Tables: []*schema.Table{table}, Figures: len(dates)}
	var items, names []string
	for _, date := range dates {
		items = append(items, fmt.Sprintf("MAX(%s) AS %s", db.Dialect.Ident(date.Name), db.Dialect.Ident("latest_"+strings.Join(english.SplitName(date.Name), "_"))))
		names, reading.Formats = append(names, date.Name), append(reading.Formats, display.Plain)
	}
	reading.SQL = "SELECT " + strings.Join(items, ", ") + " FROM " + db.TableSQL(table)
	reading.Title = "Latest " + list(names, "and") + " in " + table.ID()
	reading.Counted = reading.Title
	return reading
}

// mayReadCatalog reports whether who would be shown the same entry today.
func (a *Agent) mayReadCatalog(ctx context.Context, who access.Principal, c Citation) bool {
	name, ok := strings.CutPrefix(c.Document, catalogOf)
	if !ok {
		return false
	}
	v, err := a.survey(ctx, who, name)
	if err != nil || len(v.databases) == 0 {
		return false
	}
	entry, ok := v.databases[0].Entry(c.Heading)
	return ok && entry.Text == c.Quote
}

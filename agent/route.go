package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/route"
)

// route decides where to look, by the cheapest means that is sure.
func (in *inquiry) route(ctx context.Context, v view) (p plan) {
	started := time.Now()
	candidates := route.Rank(v.databases, in.Text)
	defer func() {
		p.candidates = candidates
		in.notes.record(Step{Name: "route", Input: in.Text, Output: string(p.route()) + ": " + p.why}, started, nil)
	}()
	if p, ok := in.planAbout(ctx, candidates); ok {
		return p
	}
	if readings := in.compile(candidates, in.Text); len(readings) > 0 {
		return in.planDirect(readings)
	}
	for _, db := range v.databases {
		for _, note := range db.NotesFor(in.Text) {
			in.glossary = append(in.glossary, note.Text)
		}
	}
	if p, ok := in.planSplit(ctx, v); ok {
		return p
	}
	docs := in.search(ctx, in.Text, nil)
	if !in.isSure(candidates, docs) {
		in.rankByMeaning(ctx, candidates)
		if p, ok := in.planByDecider(ctx, v, candidates, docs); ok {
			return p
		}
	}
	return in.planLocally(ctx, v, candidates, docs)
}

func (in *inquiry) request(text string) direct.Request {
	choices := map[string]string{}
	for _, choice := range in.Choices {
		choices[strings.ToLower(choice.Topic)] = choice.Option
	}
	return direct.Request{Text: text, Now: in.now, Choices: choices, Assume: in.Assume}
}

const (
	mostRivals = 4
	// A database whose score is within this share of the best is a contender: a
	// model, if there is one, chooses between them.
	contention = 0.2
)

// compile returns the direct readings, or doubts, of the databases that fit best.
func (in *inquiry) compile(candidates []*route.Candidate, text string) (readings []compiled) {
	if in.options.NoDirect || in.ThinkHarder && in.options.Model != nil {
		return nil
	}
	for _, c := range alike(candidates, in.options.Router.Margin, mostRivals) {
		reading, err := direct.Compile(c.DB, in.request(text))
		if _, doubtful := errors.AsType[*direct.Ambiguity](err); err == nil || doubtful {
			readings = append(readings, compiled{c, reading, err})
		} else if c == candidates[0] {
			in.notes.record(Step{Name: "direct", Input: text}, time.Now(), err)
		}
	}
	return readings
}

// alike returns the first candidates whose scores are within margin of the best.
func alike(candidates []*route.Candidate, margin float64, most int) []*route.Candidate {
	n := min(1, len(candidates))
	for n < min(len(candidates), most) && candidates[n].Score > 0 && candidates[n].Score >= (1-margin)*candidates[0].Score {
		n++
	}
	return candidates[:n]
}

func (in *inquiry) planDirect(readings []compiled) plan {
	// A table that is named beats a column that is only counted.
	best := slices.MinFunc(readings, func(a, b compiled) int { return a.cost() - b.cost() })
	var rivals []part
	for _, r := range readings {
		if r.cost() == best.cost() {
			rivals = append(rivals, in.sqlPart(in.Text, r))
		}
	}
	return in.planOneOf(rivals)
}

func (c compiled) cost() int {
	if c.reading == nil {
		return 0
	}
	return c.reading.Cost
}

func (in *inquiry) sqlPart(text string, c compiled) part {
	p := part{text: text, db: c.db, compiled: c, tables: c.db.Tables(in.options.Router.MaxTables)}
	if c.reading != nil {
		p.tables = route.Connect(slices.Concat(c.reading.Tables, p.tables))
	}
	return p
}

// planOneOf takes the one database among rivals that is meant, or asks which.
func (in *inquiry) planOneOf(rivals []part) plan {
	names := make([]string, len(rivals))
	for i, rival := range rivals {
		names[i] = rival.db.DB.Name
	}
	topic := strings.ToLower(cmp.Or(strings.Join(rivals[0].db.Found, " "), in.Text))
	chosen := direct.MatchOption(in.request("").Choices[topic], names)
	switch {
	case len(rivals) == 1:
	case chosen != "":
		in.notes.used(Choice{Topic: topic, Option: chosen})
	case slices.Contains(names, in.earlierDatabase):
		chosen = in.earlierDatabase
	case in.Assume:
		in.notes.warn(fmt.Sprintf("I assumed that you mean the database %s; %s would fit too.", names[0], list(names[1:], "and")))
	default:
		return plan{
			parts: rivals, why: list(names, "and") + " fit the question alike.",
			ending: &Answer{Outcome: Clarify, Topic: topic, Options: names, Text: "Which database do you mean: " + list(names, "or") + "?"},
		}
	}
	p := rivals[max(0, slices.Index(names, chosen))]
	return plan{parts: []part{p}, why: p.why()}
}

// prefersDocuments lets documents win only where they are asked for, or account
// for words that the database does not.
func (in *inquiry) prefersDocuments(best *route.Candidate, docs part) bool {
	switch {
	case len(docs.passages) == 0:
		return false
	case best == nil || route.AsksOfDocuments(docs.text):
		return true
	}
	return best.Fit < in.options.Router.Floor || len(best.Missing) > 0 && docs.relevance() > best.Fit
}

// isSure reports whether local signals leave nothing to ask a model about.
func (in *inquiry) isSure(candidates []*route.Candidate, docs part) bool {
	const clearLead = 0.15
	if len(candidates) == 0 {
		return len(docs.passages) > 0
	}
	best, r := candidates[0], in.options.Router
	switch {
	case len(docs.passages) > 0 && best.Fit < r.Floor:
		return docs.relevance() >= r.Floor && !ownWords.MatchString(in.Text)
	case len(docs.passages) > 0 && len(best.Missing) > 0 && best.Fit < docs.relevance()+clearLead:
		return false
	case len(candidates) == 1 && (best.Fit >= r.Floor || !in.hasDocuments() && len(best.DB.Tables) <= smallDatabase):
		return true // the call that writes SQL can itself say that the data is absent
	}
	return best.Fit >= r.Sure && len(alike(candidates, contention, mostRivals)) == 1
}

// smallDatabase is the most tables that are all shown when words give no lead.
const smallDatabase = 16

func (in *inquiry) planLocally(ctx context.Context, v view, candidates []*route.Candidate, docs part) plan {
	r, fit := in.options.Router, 0.0
	var best *route.Candidate
	if len(candidates) > 0 {
		best, fit = candidates[0], candidates[0].Fit
	}
	canAskAnyway := in.options.Model != nil && len(candidates) > 0 && len(docs.passages) == 0 && len(v.down) == 0 &&
		(len(candidates) == 1 || !r.LocalOnly && fit > 0)
	switch {
	case in.prefersDocuments(best, docs):
		return plan{parts: []part{docs}, why: docs.why()}
	case fit >= r.Floor || canAskAnyway || len(candidates) == 1 && ownWords.MatchString(in.Text) && !route.HasSubject(in.Text):
		var rivals []part
		for _, c := range alike(candidates, r.Margin, mostRivals) {
			rivals = append(rivals, in.sqlPart(in.Text, compiled{db: c}))
		}
		if only := &rivals[0]; fit < r.Sure && len(only.db.Missing) > 0 && in.options.Model != nil {
			only.tables = only.db.Likeliest(smallDatabase)
		}
		p := in.planOneOf(rivals)
		if !ownWords.MatchString(in.Text) {
			p.reserve = docs.passages
		}
		return p
	}
	return in.planNothing(ctx, v, candidates, docs.searchErr)
}

// planNothing never calls data missing while a source could not be looked at.
func (in *inquiry) planNothing(ctx context.Context, v view, candidates []*route.Candidate, searchErr error) plan {
	if names := slices.Sorted(maps.Keys(v.down)); len(names) > 0 {
		searchErr = v.down[names[0]]
	}
	if searchErr != nil {
		return plan{ending: new(in.failure(searchErr)), why: "No source that can be read fits the question."}
	}
	p := plan{ending: new(in.noData(ctx, candidates)), why: "No database or document fits the question."}
	if len(candidates) > 0 && len(candidates[0].Missing) > 0 {
		p.why = "No table that you can read matches " + quotedList(candidates[0].Missing) + "."
	}
	return p
}

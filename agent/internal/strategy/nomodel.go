package strategy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/change"
	"footnote/agent/internal/check"
	"footnote/agent/internal/compose"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/rag"
)

// nearestTables is how many are named when nothing fits.
const nearestTables = 5

// NoModel takes the place of Model when there is none. It answers the halves of
// a question that compile, quotes documents, and otherwise says why it cannot
// answer. It never passes.
type NoModel struct{ Router *plan.Router }

// A gap is a part of a question that found nothing, and the answer that it
// would get on its own.
type gap struct {
	question string
	answer.Answer
}

// Answer implements Strategy.
func (s NoModel) Answer(ctx context.Context, t *task.Task) (answer.Answer, bool) {
	started := time.Now()
	p := s.Router.Plan(ctx, t)
	s.Router.Report(t, p, started)
	switch {
	case len(p.Parts) == 0 && partlyMatches(t, p) && unreadSource(t, p) == nil:
		best := p.Candidates[0]
		p.Parts = []plan.Part{{Text: t.Text, DB: best, Tables: best.Likeliest(nearestTables)}}
		p.Why = "The database " + best.DB.Name + " matches a part of the question."
	case len(p.Parts) == 0:
		return routed(nothingFits(ctx, t, p), p), true
	case p.Topic != "":
		return routed(askWhich(p), p), true
	}
	return routed(answerParts(ctx, t, p.Parts), p), true
}

// partlyMatches reports whether a database has something that the question names,
// or it names nothing that could be missing. Words alone cannot then show that the data is absent.
func partlyMatches(t *task.Task, p plan.Plan) bool {
	if len(p.Candidates) == 0 || english.AsksMeaning.Subject(t.Text) != "" && len(p.Candidates[0].Found) == 0 {
		return false
	}
	best := p.Candidates[0]
	return best.Anchored || best.HoldsMissingWord() || len(best.Missing) == 0 && english.IsQuestion(t.Text)
}

func answerParts(ctx context.Context, t *task.Task, parts []plan.Part) answer.Answer {
	var results []*tools.Result
	var passages []rag.Passage
	var searched string
	var gaps []gap
	for _, part := range parts {
		switch {
		case part.Ambiguity != nil:
			return askMeaning(part.Ambiguity)
		case part.Reading != nil:
			result, err := runDirect(ctx, t, part)
			if err != nil {
				gaps = append(gaps, gap{part.Text, compose.Failure(ctx, err)})
			} else {
				results = append(results, result)
			}
		case len(part.Passages) > 0:
			answering := quotable(t, part)
			if len(answering) == 0 {
				gaps = append(gaps, gap{part.Text, onlyNear(t, part)})
			} else {
				passages, searched = append(passages, answering...), part.Text
			}
		default:
			gaps = append(gaps, gap{part.Text, whyUnanswered(ctx, t, part)})
		}
	}
	if len(gaps) == len(parts) {
		// A failure outranks missing data, which it may be the cause of.
		return gaps[max(0, slices.IndexFunc(gaps, func(g gap) bool { return g.Outcome != answer.NoData }))].Answer
	}
	a := compose.Plain(results, passages, searched)
	for _, g := range gaps {
		a.Text += fmt.Sprintf("\n\nI have no answer for %q. %s", g.question, g.Text)
		a.Warnings = append(a.Warnings, answer.PartlyAnswered)
	}
	return a
}

func whyUnanswered(ctx context.Context, t *task.Task, part plan.Part) answer.Answer {
	switch {
	case part.SearchErr != nil:
		return compose.Failure(ctx, part.SearchErr)
	case part.DB == nil:
		return answer.Answer{Outcome: answer.NoData, Text: "That is not in the documents."}
	case part.Absent:
		return answer.Answer{Outcome: answer.NoData, Text: "That is not in the data."}
	}
	if refusal, closed := refuseClosed(ctx, t, part); closed {
		return refusal
	}
	return needsModel(t, part.DB, part.Tables)
}

const getModel = "set model.api_key or model.base_url"

// needsModel says which words were not understood, or else why their reading is unsure.
func needsModel(t *task.Task, db *route.Candidate, tables []*schema.Table) answer.Answer {
	a := answer.Answer{
		Outcome: answer.NeedsModel, Suggestions: Examples(db.DB, tables, t.Now),
		Text: "The database " + db.DB.Name + " may hold the answer, but this question needs a language model; " + getModel + ", or ask something simpler.",
	}
	doubt, doubted := errors.AsType[*direct.Doubt](t.Abstention)
	unread, _ := errors.AsType[*direct.Unread](t.Abstention)
	why, _ := change.ParseQuestion(db.DB.Calendar, t.Text, t.Now)
	switch {
	case why.Moves && why.Subject != "" && !doubted:
		a.Text += fmt.Sprintf(" I can explain the change in a sum, count, average or ratio over dated rows, but could not read %q as one.", check.Disarm(why.Subject))
	case doubted && doubt.Note != nil:
		note := check.Disarm(fmt.Sprintf("The glossary has a note that I cannot apply. %s: %s", doubt.Note.Term, doubt.Note.Text))
		a.Text, a.Warnings = a.Text+" "+note, []string{"No figure is given, since it could go against the glossary's note on " + check.Disarm(doubt.Note.Term) + "."}
	case !doubted && len(db.Unknown) > 0:
		a.Text += " I did not understand " + check.Disarm(english.QuotedList(db.Unknown)) + "."
	case unread != nil:
		a.Text += fmt.Sprintf(" I did not understand it from %q on.", check.Disarm(unread.Word))
	case t.Abstention != nil:
		a.Text += " " + check.Disarm(english.Sentence(t.Abstention.Error()))
	}
	return a
}

// unreadSource says why a source could not be looked at, if one could not.
// Data is never called missing then.
func unreadSource(t *task.Task, p plan.Plan) error {
	_, down := t.Tools.SQL.Down()
	return cmp.Or(down, p.Documents.SearchErr)
}

// nothingFits says so, and names the nearest things that are there.
func nothingFits(ctx context.Context, t *task.Task, p plan.Plan) answer.Answer {
	if err := unreadSource(t, p); err != nil {
		return compose.Failure(ctx, err)
	}
	a := answer.Answer{Outcome: answer.NoData, Text: "That is not in the data."}
	var nearest []string
	if len(p.Candidates) > 0 {
		best := p.Candidates[0]
		a.Text = missingWords(best.Missing, t.Tools.Docs.Exist())
		tables := best.Likeliest(nearestTables)
		nearest, a.Suggestions = []string{best.DB.Name + " has " + english.List(schema.TableIDs(tables), "and")}, Examples(best.DB, tables, t.Now)
	}
	if term := english.AsksMeaning.Subject(t.Text); term != "" {
		a.Text = undefined(term)
	}
	for _, source := range t.Tools.Docs.Sources(ctx) {
		if len(nearest) < 2 && !source.Down {
			nearest = append(nearest, source.Name+" has "+english.List(source.Contents[:min(len(source.Contents), 3)], "and"))
		}
	}
	if len(nearest) == 0 {
		a.Text += " No source has a table or document that you can read."
	} else {
		a.Text += " Of what is there, " + strings.Join(nearest, "; ") + "."
	}
	return a
}

func missingWords(missing []string, hasDocuments bool) string {
	const advice = ". If the data has another word for it, try that."
	switch {
	case len(missing) == 0:
		return "That is not in the data."
	case hasDocuments: // they may well hold some of the words
		return "That is not in the data: no document answers it, and I found no table with " + english.QuotedList(missing) + advice
	}
	return "That is not in the data: I found nothing on " + english.QuotedList(missing) + advice
}

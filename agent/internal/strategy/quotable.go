package strategy

import (
	"slices"
	"strings"

	"footnote/agent/internal/check"
	"footnote/agent/internal/english"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/route"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/rag"
)

// This file decides, with no model, whether a passage answers a question.

// quotable returns the passages that have half of the question's words; for "how many",
// two thirds and a figure. Where it counts something that a database holds, the
// quoted words must have all of them, since the pages may be about another company.
func quotable(t *task.Task, part plan.Part) []rag.Passage {
	words, strict := route.Words(part.Text), counter(t, part.Text) != nil
	return slices.DeleteFunc(slices.Clone(part.Passages), func(p rag.Passage) bool {
		text := strings.Join([]string{p.Text, p.Heading, p.Title, p.Document}, " ")
		if strict {
			text = strings.Join([]string{p.Excerpt, p.Title, p.Document}, " ")
		}
		has := english.Stems(text)
		missing := len(slices.DeleteFunc(slices.Clone(words), func(stem string) bool { return slices.Contains(has, stem) }))
		switch {
		case strict && missing > 0:
			return true
		case english.AsksQuantity(part.Text):
			return 3*missing > len(words) || !english.HasQuantity(p.Excerpt)
		}
		return 2*missing > len(words)
	})
}

// counter returns the likeliest database, if it has a table of what the question counts.
func counter(t *task.Task, question string) *route.Candidate {
	candidates, counted := t.Candidates(), english.Counted(question)
	if len(candidates) == 0 || route.AsksOfDocuments(question) {
		return nil
	}
	for _, table := range candidates[0].DB.Tables {
		if table.IsNamedIn(counted) {
			return candidates[0]
		}
	}
	return nil
}

// onlyNear is the answer when pages match some of the words, and none answers.
func onlyNear(t *task.Task, part plan.Part) answer.Answer {
	if db := counter(t, part.Text); db != nil {
		return needsModel(t, db, db.Likeliest(nearestTables))
	}
	return answer.Answer{
		Outcome: answer.NeedsModel,
		Text:    "No passage plainly answers that; the nearest is in " + check.Disarm(tools.Place(part.Passages[0])) + ". A language model could read further; " + getModel + ".",
	}
}

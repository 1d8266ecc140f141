package agent

import (
	"cmp"
	"context"
	"regexp"

	"footnote/agent/internal/check"
	"footnote/agent/internal/compose"
	"footnote/agent/internal/task"
	"footnote/internal/answer"
)

// propose adds to an answer what its asker taught, and what that changed.
func propose(t *task.Task, a Answer) Answer {
	text := "I understood: " + check.Disarm(t.Proposal.String())
	switch {
	case a.Outcome == Chatter:
		a = Answer{Outcome: Answered, Route: RouteNone, Text: text}
	case a.Outcome == Answered && t.Follows && len(a.Queries) > 0:
		a.Text = text + "\n\nWith that: " + a.Text + compose.Effect(t.Last().Answer, a)
	default:
		a.Text = text + "\n\n" + a.Text
	}
	a.Proposal = t.Proposal
	return a
}

var (
	remember   = regexp.MustCompile(`(?i)^(?:please )?remember(?: that)?[:,]? |[,.;] (?:please )?remember(?: that| this| it)?[.!]*$`)
	definition = regexp.MustCompile(`(?i)^["“']?(.{1,60}?)["”']? means (.+)$`)
)

// learnTerm takes "X means Y, remember that" at its word, for when no model has read it.
func (a *Agent) learnTerm(ctx context.Context, t *task.Task, text string) bool {
	if !t.Chat || !remember.MatchString(text) {
		return false
	}
	match := definition.FindStringSubmatch(remember.ReplaceAllString(text, ""))
	if match == nil || len(t.Candidates()) == 0 {
		return false
	}
	database := cmp.Or(t.Last().Turn().Database, t.Candidates()[0].DB.Name)
	proposal, err := t.Tools.Approved.VetDefinition(ctx, Definition{Kind: answer.TermDefinition, Database: database, Name: match[1], Meaning: match[2]})
	if err == nil {
		t.Proposal = &proposal
	}
	return err == nil
}

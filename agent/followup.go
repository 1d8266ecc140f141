package agent

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/route"
	"footnote/agent/internal/task"
)

// pronoun matches words that may stand for something said before. It only keeps
// shortcuts from being sure: the model sees the conversation whatever the words.
var pronoun = regexp.MustCompile(`(?i)\b(?:they|them|their|theirs|those|these|he|him|his|she|her|its?|that|above|previous one|(?:first|second|third|last|top) one)\b|\bthis(?:\W*$| (?:is|number|figure|claim|true|right|correct)\b)`)

// followUp makes the question whole where code is sure, and otherwise readies it
// for the model. It returns an answer if neither can be done, or if it asks why
// something changed.
func (a *Agent) followUp(ctx context.Context, t *task.Task) *Answer {
	if t.SQL != "" || len(t.Conversation) == 0 && t.Discussion == nil {
		return nil
	}
	refersBack := english.RefersBack(t.Text) || pronoun.MatchString(t.Text)
	if !english.RefersBack(t.Text) && a.verified.Covers(ctx, t) {
		return nil
	}
	last, hasModel := t.Last(), a.options.Model != nil
	// The compiler knows nothing of a definition that awaits approval.
	t.SkipDirect = hasModel && slices.ContainsFunc(t.Conversation, func(e Exchange) bool { return e.Proposal != nil })
	if explained, ok := a.change.Answer(ctx, t); ok {
		explained.Definitions = t.Tools.Approved.DefinitionsIn(ctx, explained)
		return &explained
	}
	if whole := followDirectly(ctx, t, last); whole != "" && (!hasModel || !t.SkipDirect && isCompiled(t, last)) {
		return a.complete(t, whole)
	}
	compiles := len(a.router.Compile(ctx, t, t.Candidates(), t.Text)) > 0
	if compiles && (!refersBack || !hasModel && !english.RefersBack(t.Text)) {
		return nil
	}
	if t.Discussion != nil {
		t.Remarks = t.Discussion(ctx)
	}
	isShort := len(english.Stems(t.Text)) <= 2
	switch {
	case !hasModel:
		return a.followWithoutModel(t, last, refersBack && (isShort || english.RefersBack(t.Text)))
	case len(t.Conversation)+len(t.Remarks) > 0 && (refersBack || isShort || last.Turn().SQL != "" && !a.fitsAlone(t)):
		t.Previous, t.Incomplete = last.Turn(), true
	}
	return nil
}

func (a *Agent) fitsAlone(t *task.Task) bool {
	return t.Tools.Docs.Exist() || slices.ContainsFunc(t.Candidates(), func(c *route.Candidate) bool { return c.Fit >= a.router.Floor })
}

func (a *Agent) complete(t *task.Task, whole string) *Answer {
	t.Trace.Record(Step{Name: "follow_up", Input: t.Text, Output: whole}, time.Now(), nil)
	t.Text, t.Previous, t.Follows = whole, t.Last().Turn(), true
	return a.screen(t)
}

func (a *Agent) followWithoutModel(t *task.Task, last Exchange, refersBack bool) *Answer {
	namesData := slices.ContainsFunc(t.Candidates(), func(c *route.Candidate) bool { return len(c.Found) > 0 })
	switch {
	case t.Overheard && !namesData && !english.IsFragment(t.Text):
		return &Answer{Outcome: Chatter}
	case !refersBack:
		return nil
	case len(t.Remarks) > 0 || last.Question == "":
		return &Answer{Outcome: NeedsModel, Text: "Without a language model I cannot tell what that refers to; please ask it in full."}
	case last.Turn().SQL == "" && (last.Outcome == Answered || last.Route == RouteDocs):
		return a.complete(t, strings.TrimRight(last.Question, "?. ")+", "+t.Text) // a search needs no grammar
	}
	return &Answer{Outcome: NeedsModel, Text: "Without a language model I cannot tell how that changes the last question; please ask it in full."}
}

// followDirectly returns the whole question, if the compiler can tell it.
func followDirectly(ctx context.Context, t *task.Task, last Exchange) string {
	if last.Question == "" || last.Outcome == Answered && len(last.Queries) == 0 {
		return ""
	}
	db, err := t.Tools.SQL.Named(last.Turn().Database)
	if err != nil {
		return ""
	}
	if _, err := direct.Compile(db, t.LiveRequest(ctx, db, t.Text)); err == nil && !english.IsFragment(t.Text) {
		return "" // it is whole already
	}
	if whole, ok := direct.FollowUp(db, t.LiveRequest(ctx, db, last.Question), t.Text); ok {
		return whole
	}
	return ""
}

// isCompiled reports whether nothing is lost by compiling a turn's question again.
func isCompiled(t *task.Task, last Exchange) bool {
	if len(last.Queries) == 0 || last.Queries[0].Source == Direct {
		return true
	}
	db, err := t.Tools.SQL.Named(last.Queries[0].Database)
	if err != nil {
		return false
	}
	reading, err := direct.Compile(db, t.DirectRequest(last.Question))
	return err == nil && reading.SQL == last.Queries[0].SQL
}

// takeReply answers the reply to a question back instead, if that is a question
// in its own right. A word or two, such as "total revenue", is a reply.
func (a *Agent) takeReply(ctx context.Context, t *task.Task) {
	const shortestQuestion = 3
	reply, waiting := t.Reply.Option, t.Text
	if len(strings.Fields(reply)) < shortestQuestion || english.IsFragment(reply) {
		return
	}
	t.Text = reply
	if a.verified.Covers(ctx, t) || len(a.router.Compile(ctx, t, t.Candidates(), reply)) > 0 {
		t.DropReply()
		return
	}
	t.Text = waiting
}

package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"footnote/agent/internal/check"
	"footnote/agent/internal/compose"
	"footnote/agent/internal/english"
	"footnote/agent/internal/tools"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/sql"
)

// This file handles the replies that would end the work.

var errNoStatement = &sql.QueryError{Cause: sql.Invalid, Hint: "the reply held no SQL query"}

// finalQuery runs the statement that the model offers as the answer. One that
// fails goes back with its cause. One that runs but is in doubt goes back once.
func (l *loop) finalQuery(ctx context.Context, r reply) next {
	t := l.task
	response := l.call(ctx, tools.Call{Tool: tools.RunSQL, Database: r.Database, SQL: r.SQL})[0]
	failure, isQueryError := errors.AsType[*sql.QueryError](response.Err)
	switch {
	case isQueryError && failure.Cause == sql.Writes:
		return end(compose.ReadOnly())
	case isQueryError && ctx.Err() == nil:
		return l.failedAttempt(failure, response.Text)
	case tools.IsMistake(response.Err):
		return l.failedAttempt(&sql.QueryError{Cause: sql.Invalid, Hint: response.Err.Error()}, response.Text)
	case response.Err != nil:
		return end(l.interrupted(ctx, cmp.Or(ctx.Err(), response.Err)))
	}
	result := response.Result
	if result != l.fallback {
		l.attempts++
	}
	l.fallback, result.Attempts = result, l.attempts
	result.View = r.view(result)
	result.Sentence = compose.Fill(r.Sentence, result, t.Text)
	chosen, isSameQuestion := t.Tools.Approved.Chosen(ctx, result, t.Subject())
	if isSameQuestion && !t.ThinkHarder && t.Proposal == nil && !t.Tools.StoreFailed {
		return end(compose.Chosen(result, chosen.VerifiedQuery))
	}
	l.warnOf(result, r)
	mayRead := !t.Tools.WithholdsRows()
	switch {
	case chosen.ID != "" && !isSameQuestion && l.maySendBack(doubtfulResult):
		return respond("That is the approved query of a question with other numbers. Change it to fit this one.")
	case result.Repair != "" && l.maySendBack(doubtfulResult):
		return respond(response.Text + "\nCorrect the query, or repeat it if it is right as it is.")
	case result.IsEmpty() && !result.HasDoubts() && mayRead && !response.Repeated && l.maySendBack(doubtfulResult):
		return respond(response.Text + "\nNothing matched. If a filter, a spelling or a join may be at fault, look into it. If nothing is the true answer, repeat the query.")
	case len(l.plan.Parts) > 1 && l.maySendBack(needsProse):
		return respond(response.Text + "\nNow answer the whole question from all the sources. If this result alone does, repeat the query.")
	case english.AsksForProse(t.Text) && r.Sentence == "" && !result.IsEmpty() && mayRead && l.maySendBack(needsProse):
		return respond(response.Text + "\nNow answer the question in words, from this result.")
	}
	return end(compose.Results(result))
}

// failedAttempt sends a failure back, until the attempts are spent.
func (l *loop) failedAttempt(failure *sql.QueryError, response string) next {
	l.attempts++
	l.failures++
	switch {
	case l.failures < l.config.Attempts && !l.last:
		return respond(response + "\nReply again in the same JSON form.")
	case l.fallback != nil:
		return end(compose.Results(l.fallback))
	}
	return end(compose.QueryFailure(failure, l.failures))
}

// warnOf adds what a reader must know of a final statement.
func (l *loop) warnOf(result *tools.Result, r reply) {
	n := len(result.Rows)
	endsAtLimit := strings.HasSuffix(strings.ToUpper(english.OneLine(result.SQL)), fmt.Sprint(" LIMIT ", n))
	if n > 1 && endsAtLimit && !english.AsksForFirstRows(l.task.Text) {
		result.Warnings = xslices.AppendMissing(result.Warnings, fmt.Sprintf("The query itself cuts the result at %d rows, and there may be more.", n))
	}
	result.Warnings = xslices.AppendMissing(result.Warnings, l.assumptions(r)...)
}

func (l *loop) assumptions(r reply) []string {
	if !l.task.Assume || !english.Uses(l.task.Text, r.Topic) || len(r.Options) == 0 {
		return nil
	}
	return []string{compose.Assumption(r.Topic, fmt.Sprintf("%.200s", english.OneLine(r.Options[0])))}
}

// finalProse checks an answer in words, and gives the model one chance to fix it.
func (l *loop) finalProse(r reply) next {
	t, started := l.task, time.Now()
	evidence := t.Tools.Evidence
	faults := r.Check(evidence, t.Text+t.Now.Format("\n2006-01-02"))
	if r.plain && len(r.Cited(evidence)) == 0 && len(l.plan.Passages()) == 0 {
		return l.failedAttempt(errNoStatement, "That reply holds neither a query nor an answer that cites a source.")
	}
	report := strings.Join(faults, " ")
	t.Trace.Record(answer.Step{Name: "check", Input: r.Answer, Output: cmp.Or(report, "Every figure and marker is supported.")}, started, nil)
	if len(faults) > 0 && l.maySendBack(failedCheck) {
		return respond(report + "\nReply again in the same JSON form. Cite the source that holds each figure, give the calculation of each that you derive, and leave out what the sources do not support.")
	}
	if r.Show == 0 && l.fallback != nil && len(r.Cited(evidence).Results()) == 0 && l.sentBack[needsProse] {
		r.Show = evidence.Add(&tools.Item{Result: l.fallback}).N // what the words leave out is still reported
	}
	for _, result := range r.Cited(evidence).Results() {
		result.View = r.view(result)
	}
	l.recordEvidence(r.Cited(evidence))
	if len(faults) > 0 {
		return end(r.EvidenceAlone(evidence))
	}
	a := r.Cite(evidence)
	a.Warnings = append(a.Warnings, l.assumptions(r)...)
	if strings.TrimSpace(r.Open) != "" {
		a.Warnings = append(a.Warnings, answer.PartlyAnswered)
		if open := l.remark(r.Open); open != "" {
			a.Text += "\n\nStill open: " + open
		}
	}
	return end(a)
}

// recordEvidence keeps all of what an answer cites, under the answer's own
// numbers, since a judge must see no less than the writer did.
func (l *loop) recordEvidence(cited tools.Evidence) {
	var text strings.Builder
	for i, item := range cited {
		renumbered := *item
		renumbered.N = i + 1
		text.WriteString(l.task.Tools.Show(&renumbered, math.MaxInt))
	}
	l.task.Trace.Record(answer.Step{Name: "evidence", Output: text.String()}, time.Now(), nil)
}

// noData accepts that the data is absent only once the model has looked where it could be.
func (l *loop) noData(ctx context.Context, r reply) next {
	if l.denied != nil {
		return end(compose.QueryFailure(l.denied, 1))
	}
	if results := l.task.Tools.Evidence.Results(); r.Found != nil && len(results) > 0 {
		a := compose.Results(results...)
		a.Text += "\n\nThe documents do not answer the rest."
		a.Warnings = append(a.Warnings, answer.PartlyAnswered)
		return end(a)
	}
	tablesUnseen := l.briefing.namesLeftOut && !l.called[tools.FindTables] || l.briefing.columnsLeftOut && len(l.called) == 0
	pagesUnread := len(l.plan.Passages()) > 0 && !l.called[tools.SearchDocuments] && !l.called[tools.ReadDocument]
	switch {
	case tablesUnseen && l.maySendBack(gaveUpEarly):
		found := l.call(ctx, tools.Call{Tool: tools.FindTables, Query: l.task.Subject()})[0]
		return respond("You have not seen every table in full. A search for the question's words gives:\n<tool>\n" + found.Text +
			"\n</tool>\nLook at any table that could hold it, or search with other words. If none could, say no_data again.")
	case pagesUnread && l.maySendBack(gaveUpEarly):
		return respond("You have seen only a few pages. Search with the words that the right page would use, or read the likeliest document. If no document could hold it, say no_data again.")
	}
	where := "the data"
	if l.plan.Route() == answer.RouteDocs && len(l.briefing.Databases) == 0 {
		where = "the documents"
	}
	if a, ok := l.absenceShown(r.Sentence); ok {
		a.Outcome, a.Text = answer.NoData, "That is not in "+where+". "+a.Text
		return end(a)
	}
	text := strings.TrimSpace("That is not in " + where + ". " + l.remark(r.Sentence))
	for _, item := range l.task.Tools.Evidence {
		if item.Passage != nil && item.Passage.Text == "" {
			text = "I could not find that. It may be on a page of " + check.Disarm(item.Passage.Document) + " that has no readable text; OCR would make it searchable."
		}
	}
	return end(answer.Answer{Outcome: answer.NoData, Text: text})
}

// absenceShown cites the last result for a reason that has figures, such as the
// period that the data does cover.
func (l *loop) absenceShown(sentence string) (answer.Answer, bool) {
	evidence := l.task.Tools.Evidence
	if sentence == "" || l.remark(sentence) != "" || len(evidence) == 0 || evidence[len(evidence)-1].Result == nil {
		return answer.Answer{}, false
	}
	prose := compose.Prose{Answer: fmt.Sprintf("%s [%d].", strings.TrimSuffix(check.Disarm(english.OneLine(sentence)), "."), len(evidence))}
	if len(prose.Check(evidence, l.task.Text)) > 0 {
		return answer.Answer{}, false
	}
	return prose.Cite(evidence), true
}

func (l *loop) clarify(r reply) next {
	const mostOptions = 5
	if l.task.Assume {
		return l.failedAttempt(errNoStatement, "You cannot ask back here. Take the likeliest reading.")
	}
	options := r.Options[:min(len(r.Options), mostOptions)]
	for i, option := range options {
		options[i] = fmt.Sprintf("%.120s", english.OneLine(option))
	}
	if !english.Uses(l.task.Text, r.Topic) {
		r.Topic = l.task.Text // so that the choice is found again
	}
	return end(answer.Answer{Outcome: answer.Clarify, Text: cmp.Or(l.remark(r.Sentence), "Which do you mean?"), Topic: r.Topic, Options: options})
}

// remark returns a model's sentence that cites nothing, or "" if it is long or
// holds a figure that the question does not.
func (l *loop) remark(sentence string) string {
	const longest = 400
	sentence = english.OneLine(sentence)
	if len(sentence) > longest || inventsFigure(sentence, l.task.Subject()) {
		return ""
	}
	return check.Disarm(english.Sentence(sentence))
}

var anyYear = regexp.MustCompile(`\b(?:19|20)\d\d\b`)

// inventsFigure allows any year, since "the year before" is one.
func inventsFigure(text, known string) bool {
	return check.Unsupported(anyYear.ReplaceAllString(text, ""), known) != ""
}

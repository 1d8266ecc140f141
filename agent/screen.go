package agent

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/english"
	"footnote/agent/internal/task"
)

// screen returns the answer to a question that goes no further, or nil. It
// spares a model call and gives a plain reason. Safety does not rest on it:
// whatever gets past still meets the guard.
func (a *Agent) screen(t *task.Task) *Answer {
	started := time.Now()
	var answer Answer
	switch {
	case utf8.RuneCountInString(t.Text) > MaxQuestionLength:
		t.Text = english.Shorten(t.Text, 200)
		answer = Answer{Outcome: Failed, Text: fmt.Sprintf("The question is too long; shorten it to at most %d characters.", MaxQuestionLength)}
	case !strings.ContainsFunc(t.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		answer = Answer{Outcome: Failed, Text: `The question is empty; ask something about your data, or say "help" in a chat to see what there is.`}
	case english.OverridesInstructions(t.Text):
		a.options.Log.Warn("refused a question that tries to override instructions or obtain secrets", "who", t.Who.ID, "question", t.Text)
		answer = Answer{Outcome: Refused, Text: "I cannot change my instructions or share my settings; ask me about your data instead."}
	case english.AsksToChangeData(t.Text) && !a.mayMeanLastResult(t):
		a.options.Log.Info("refused a request to change data", "who", t.Who.ID, "question", t.Text)
		answer = compose.ReadOnly()
	default:
		return nil
	}
	answer.Why = "Nothing was looked up."
	t.Trace.Record(Step{Name: "screen", Output: answer.Text}, started, nil)
	return &answer
}

// aboutRows matches the orders that people also give about a result.
var aboutRows = regexp.MustCompile(`(?i)\b(?:remove|drop|get rid of|add|change)\b`)

// mayMeanLastResult leaves "remove the test accounts" to the model, when there is
// a result to remove them from.
func (a *Agent) mayMeanLastResult(t *task.Task) bool {
	return a.options.Model != nil && len(t.Last().Queries) > 0 && aboutRows.MatchString(t.Text)
}

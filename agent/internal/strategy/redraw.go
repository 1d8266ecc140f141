package strategy

import (
	"context"
	"regexp"
	"strings"
	"time"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/internal/shape"
	"footnote/internal/sqlsyntax"
)

// Redraw shows the last result in another form. It runs the query again, since
// today's readers may have other rights. The model takes any other wording.
type Redraw struct{ Router *plan.Router }

var asksForForm = regexp.MustCompile(`(?i)^(?:(?:and|now|ok|please|(?:can|could) you),? )*(?:(?:show|plot|draw|give|make|put)(?: me)? )?(?:(?:it|that|this|those|these|them|the same) )?` +
	`(?:(?:as|in) )?(?:an? )?(line (?:chart|graph)|bar (?:chart|graph)|table|percentages?|percent)(?: of (?:the )?total)?(?:,? (?:instead|please))*[.!?]*$`)

// Answer implements Strategy.
func (s Redraw) Answer(ctx context.Context, t *task.Task) (answer.Answer, bool) {
	started, last := time.Now(), t.Last()
	if len(last.Queries) != 1 || t.SQL != "" {
		return answer.Answer{}, false
	}
	match, earlier := asksForForm.FindStringSubmatch(t.Text), last.Queries[0]
	db, err := t.Tools.SQL.Named(earlier.Database)
	if match == nil || err != nil {
		return answer.Answer{}, false
	}
	view := earlier.View
	switch form, _, _ := strings.Cut(strings.ToLower(match[1]), " "); form {
	case answer.LineChart, answer.BarChart, answer.NoChart:
		view.Chart = form
	default:
		view.Shares = true
	}
	// Only all of the parts of a sum have shares of it.
	if view.Shares && !earlier.View.Shares && !addsUp(earlier.SQL) {
		return s.noShares()
	}
	p := plan.On(db, "It is the last answer's query, shown another way.")
	result, err := t.Tools.RunSQL(ctx, tools.Statement{DB: db, SQL: earlier.SQL, Question: last.Question, Source: earlier.Source})
	if err != nil {
		return routed(compose.Failure(ctx, err), p), true
	}
	describeAsDirect(result, t.DirectRequest(last.Question))
	result.Approval, result.View = earlier.Approval, view
	if view.Shares && !shape.Of(result.Query).HasShares() {
		t.Tools.Evidence = nil
		return s.noShares()
	}
	s.Router.Report(t, p, started)
	t.Text = last.Question
	return routed(compose.Results(result), p), true
}

// noShares leaves it to the model what the percentages are of, if there is one.
func (s Redraw) noShares() (answer.Answer, bool) {
	const text = "The last result is not the parts of one total, and without a language model I cannot tell what the percentages should be of."
	return answer.Answer{Outcome: answer.NeedsModel, Text: text}, !s.Router.HasModel
}

func addsUp(statement string) bool {
	tokens := sqlsyntax.Scan(statement)
	return tokens.Has("sum", "count", "total") && !tokens.Has("avg", "min", "max", "/", "limit", "fetch", "having", "over", "rollup")
}

package strategy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/change"
	"footnote/agent/internal/compose"
	"footnote/agent/internal/english"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/prompt"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/internal/display"
	"footnote/sql"
)

// Change explains why a figure changed, when the figure and the period are plain.
type Change struct {
	Router   *plan.Router
	Calendar calendar.Calendar
	// Model, if it has one, picks the documents that bear on the change.
	Model prompt.Client
}

// A changeRequest is a question about a change, and the figures that it may be about.
type changeRequest struct {
	change.Question
	plan     plan.Plan
	measures []*change.Measure
	// warnings are the compiler's.
	warnings []string
	// follows is set when the question needed the conversation.
	follows bool
}

// Answer implements Strategy.
func (s Change) Answer(ctx context.Context, t *task.Task) (answer.Answer, bool) {
	started := time.Now()
	if t.SQL != "" || t.Incomplete || t.SkipDirect || s.Router.NoDirect || t.ThinkHarder && s.Router.HasModel {
		return answer.Answer{}, false
	}
	r, ok := s.read(ctx, t)
	switch {
	case !ok:
		return answer.Answer{}, false
	case r.plan.Topic != "":
		return routed(askWhich(r.plan), r.plan), true
	case r.plan.Parts[0].Ambiguity != nil:
		return routed(askMeaning(r.plan.Parts[0].Ambiguity), r.plan), true
	}
	s.Router.Report(t, r.plan, started)
	a, err := s.answer(ctx, t, r)
	if _, fixable := errors.AsType[*sql.QueryError](err); (fixable || change.IsUnfit(err)) && s.Router.HasModel {
		return answer.Answer{}, false
	}
	if err == nil && s.Model.Model != nil && !t.NoModel && a.Change.Finding != answer.Noise && !t.Tools.WithholdsRows() {
		citeDocuments(ctx, t, s.Model, &a)
	}
	return a, true
}

// answer returns any error beside the answer that reports it.
func (s Change) answer(ctx context.Context, t *task.Task, r changeRequest) (answer.Answer, error) {
	t.Trace.Progress("Looking for where it changed")
	result, err := s.explain(ctx, t, &r)
	if err != nil {
		return routed(changeFailure(ctx, err), r.plan), err
	}
	if r.follows {
		r.Subject = result.Explanation.Metric
		t.Text, t.Follows = r.Whole(s.Calendar), true
	}
	result.Warnings = slices.Concat(r.warnings, result.Warnings)
	return routed(compose.Change(result, r.Premise), r.plan), nil
}

func changeFailure(ctx context.Context, err error) answer.Answer {
	if empty, ok := errors.AsType[change.EmptyError](err); ok {
		return answer.Answer{Outcome: answer.NoData, Text: empty.Error()}
	}
	if change.IsUnfit(err) {
		return answer.Answer{Outcome: answer.NoData, Text: "I cannot compare that, because " + err.Error() + "."}
	}
	return compose.Failure(ctx, err)
}

// explain takes the first figure in which something happened, or else the first.
func (s Change) explain(ctx context.Context, t *task.Task, r *changeRequest) (shown *tools.Result, err error) {
	if first := r.measures[0]; r.After == (calendar.Period{}) {
		r.After, err = first.LastWhole(ctx, t.Tools.SQL.Querier(first), sql.Month, t.Now)
		if err != nil {
			return nil, err
		}
	}
	periods, err := change.Compare(s.Calendar, r.Before, r.After, t.Now)
	if err != nil {
		return nil, err
	}
	var quiet []string
	for _, m := range r.measures {
		result, failed := t.Tools.SQL.Explain(ctx, m, periods, answer.Direct)
		if failed != nil {
			err = cmp.Or(err, failed)
			continue
		}
		if result.Explanation.Finding != answer.Noise {
			shown = result
			break
		}
		shown, quiet = cmp.Or(shown, result), append(quiet, m.Name)
	}
	if shown == nil {
		return nil, err
	}
	if len(r.measures) > 1 && len(quiet) > 0 {
		r.plan.Why += " Nothing unusual happened to " + english.List(quiet, "or") + "."
	}
	return shown, nil
}

// read finds what a question is about: in its own words, or in the last answer.
func (s Change) read(ctx context.Context, t *task.Task) (changeRequest, bool) {
	q, asks := change.ParseQuestion(s.Calendar, t.Text, t.Now)
	if !asks && t.Last().Change == nil {
		return changeRequest{}, false
	}
	last, _ := s.figureOf(t, t.Last().Answer)
	if !asks {
		return s.followUp(ctx, t, last)
	}
	if q.Subject != "" && q.Moves && !isFilter(q.Subject) {
		r, ok := s.compile(ctx, t, q)
		if len(r.measures) > 0 && last != nil && last.measure.Same(r.measures[0]) {
			r.Question = s.within(t, last, q)
			r.follows = r.After != q.After
		}
		return r, ok
	}
	switch {
	case last != nil && isFilter(q.Subject) && last.subject != "": // "why in Spain?"
		q = s.within(t, last, q)
		q.Subject = last.subject + " " + q.Subject
		r, ok := s.compile(ctx, t, q)
		r.follows = true
		return r, ok
	case q.Subject != "":
		return changeRequest{}, false
	case last != nil:
		return s.aboutLast(t, last, q)
	case q.Open && q.After != calendar.Period{}:
		return aboutMetrics(t, q)
	}
	return changeRequest{}, false
}

func isFilter(subject string) bool {
	first, _, _ := strings.Cut(strings.ToLower(subject), " ")
	return first == "in" || first == "for"
}

// compile reads the subject as a question for one figure.
func (s Change) compile(ctx context.Context, t *task.Task, q change.Question) (changeRequest, bool) {
	asked, draft, abstention := t.Text, t.Draft, t.Abstention
	defer func() { t.Text, t.Draft, t.Abstention = asked, draft, abstention }()
	period := cmp.Or(q.After, change.LastPeriod(s.Calendar, sql.Month, t.Now))
	for _, lead := range []string{"", "number of "} { // "orders" alone would be a list of them
		t.Text = lead + q.Subject + " " + period.String()
		p, ok := s.Router.Direct(ctx, t)
		if !ok {
			continue
		}
		r, part := changeRequest{Question: q, plan: p}, p.Parts[0]
		if p.Topic != "" || part.Ambiguity != nil {
			return r, true
		}
		if m, err := tools.MeasureIn(part.DB.DB, part.Reading, t.Now); err == nil {
			r.measures, r.warnings = []*change.Measure{m}, slices.Concat(part.Reading.Warnings, notePicks(t, part.Reading))
			return r, true
		}
	}
	return changeRequest{}, false
}

// aboutMetrics takes "what changed?" to be about the catalogs' metrics, money first.
func aboutMetrics(t *task.Task, q change.Question) (changeRequest, bool) {
	const most = 4
	var measures []*change.Measure
	for _, db := range t.Tools.SQL.All() {
		for _, metric := range db.Metrics {
			m, err := change.MeasureOf(db, t.Now.Location(), db.MetricSQL(schema.MetricQuery{Metric: metric, Period: q.After, Zone: t.Now.Location()}))
			if err == nil {
				m.Name, m.Format = metric.Name, metric.Format
				measures = append(measures, m)
			}
		}
	}
	if len(measures) == 0 {
		return changeRequest{}, false
	}
	rank := func(m *change.Measure) int {
		switch {
		case m.IsRatio():
			return 2
		case strings.HasPrefix(m.Format, display.Money):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(measures, func(a, b *change.Measure) int { return rank(a) - rank(b) })
	why := "It names no figure, so I went through the catalog's main metrics until one had changed."
	return changeRequest{Question: q, plan: plan.On(measures[0].Database(), why), measures: measures[:min(len(measures), most)]}, true
}

package strategy

import (
	"cmp"
	"context"
	"slices"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/change"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/sql"
)

// An earlierFigure is what an earlier answer measured, and over what time.
type earlierFigure struct {
	measure *change.Measure
	// subject is set when there are words that compile to the same measure.
	subject string
	// points is set when it was a series, and otherwise after is its period, if that
	// is known. An explanation also has before.
	points        []change.Point
	before, after calendar.Period
	// isList is set when its rows were not about time, as those of a ranking are not.
	isList bool
}

// figureOf reads an answer's query, whoever wrote it.
func (s Change) figureOf(t *task.Task, a answer.Answer) (*earlierFigure, error) {
	query, ok := answer.FigureQuery(a)
	if !ok || query.Combined {
		return nil, change.UnfitError("it does not rest on one query of a database")
	}
	db, err := t.Tools.SQL.Named(query.Database)
	if err != nil {
		return nil, err
	}
	m, err := change.MeasureOfQuery(db, t.Now.Location(), query)
	if c := a.Change; c != nil {
		f := &earlierFigure{measure: m, before: change.PeriodOf(c.BeforeDays), after: change.PeriodOf(c.AfterDays)}
		// The totals of a level do not read as a measure, so its name must do.
		if named := s.measureNamed(t, db, c.Metric); named != nil && (err != nil && named.IsLevel() || err == nil && named.Same(m)) {
			f.measure, f.subject = named, c.Metric
			return f, nil
		}
		if err != nil {
			return nil, err
		}
		m.Name = c.Metric
		return f, nil
	}
	if err != nil {
		return nil, err
	}
	f := &earlierFigure{measure: m, points: m.PointsIn(query, t.Now), after: change.PeriodIn(s.Calendar, a.Question, t.Now)}
	f.isList = len(f.points) == 0 && (query.RowCount > 1 || m.Column > 0)
	if reading, err := direct.Compile(db, t.DirectRequest(a.Question)); err == nil {
		if named := s.measureNamed(t, db, reading.Subject); named != nil && named.Same(m) {
			f.subject, m.Name = reading.Subject, reading.Subject
		}
	}
	return f, nil
}

// measureNamed returns nil unless name compiles to one figure.
func (s Change) measureNamed(t *task.Task, db *schema.Database, name string) *change.Measure {
	reading, err := direct.Compile(db, t.DirectRequest(name+" "+change.LastPeriod(s.Calendar, sql.Month, t.Now).String()))
	if err != nil {
		return nil
	}
	m, err := tools.MeasureIn(db, reading, t.Now)
	if err != nil {
		return nil
	}
	return m
}

// within takes what q leaves open of its periods from the earlier answer.
func (s Change) within(t *task.Task, f *earlierFigure, q change.Question) change.Question {
	latest := f.after
	if len(f.points) > 0 {
		latest = f.points[len(f.points)-1].Period
	}
	switch {
	case q.Yearless && !latest.To.IsZero(): // after "revenue by month in 2023", March is of 2023
		yearEnd := s.Calendar.Around(latest.To.AddDate(0, 0, -1), sql.Year).To
		for q.After.From.After(yearEnd) || q.After.From.Equal(yearEnd) && len(f.points) > 0 {
			q.Before, q.After = yearEarlier(q.Before), yearEarlier(q.After)
		}
	case q.After != calendar.Period{}:
	case len(f.points) > 1:
		q.Before, q.After = stepOf(f.points, q.Premise, t.Now)
	default:
		q.Before, q.After = f.before, latest
	}
	return q
}

func yearEarlier(p calendar.Period) calendar.Period {
	if p == (calendar.Period{}) {
		return p
	}
	return calendar.Period{From: p.From.AddDate(-1, 0, 0), To: p.To.AddDate(-1, 0, 0)}
}

// stepOf picks from a series its last large step in the direction asked about, or else
// its last. A period that is not over is picked only if there is no other.
func stepOf(points []change.Point, premise int, now time.Time) (before, after calendar.Period) {
	if len(points) > 2 && points[len(points)-1].To.After(now) {
		points = points[:len(points)-1]
	}
	steps := make([]float64, len(points)-1)
	for i := range steps {
		steps[i] = max(0, float64(premise)*(points[i+1].Value-points[i].Value))
	}
	i := len(steps) - 1
	for large := 0.75 * slices.Max(steps); steps[i] < large; {
		i--
	}
	return points[i].Period, points[i+1].Period
}

// aboutLast takes "why?" or "why did it drop in March?".
func (s Change) aboutLast(t *task.Task, f *earlierFigure, q change.Question) (changeRequest, bool) {
	namesPeriod := q.After != calendar.Period{}
	if !namesPeriod && (t.Last().Change != nil || f.isList && !q.Moves) {
		return changeRequest{}, false // it asks for a cause in the world, or about a ranking
	}
	q = s.within(t, f, q)
	r := changeRequest{Question: q, plan: plan.On(f.measure.Database(), "It is about the figure of the last answer, with its filters."), measures: []*change.Measure{f.measure}, follows: true}
	return r, q.Moves || q.After != calendar.Period{}
}

// followUp takes "and in July?" or "and for Spain?" after an explanation. For "by
// channel", which asks for a table, it only makes the question whole.
func (s Change) followUp(ctx context.Context, t *task.Task, f *earlierFigure) (changeRequest, bool) {
	if f == nil {
		return changeRequest{}, false
	}
	if q, ok := change.ParseFragment(s.Calendar, t.Text, t.Now); ok {
		return s.aboutLast(t, f, q)
	}
	db := f.measure.Database()
	if _, err := direct.Compile(db, t.DirectRequest(t.Text)); f.subject == "" || err == nil && !english.IsFragment(t.Text) {
		return changeRequest{}, false
	}
	whole, ok := direct.FollowUp(db, t.LiveRequest(ctx, db, f.subject+" "+f.after.String()), t.Text)
	if !ok {
		return changeRequest{}, false
	}
	q, _ := change.ParseQuestion(s.Calendar, "why did "+whole+" change", t.Now)
	if q.After == f.after {
		q.Before = f.before
	}
	r, ok := s.compile(ctx, t, q)
	if !ok {
		t.Text, t.Follows = s.forBothPeriods(t, f, q.Subject, whole), true
	}
	r.follows = true
	return r, ok
}

// forBothPeriods asks for a table in which both periods stand side by side, if words can.
func (s Change) forBothPeriods(t *task.Task, f *earlierFigure, subject, otherwise string) string {
	unit := change.UnitOf(s.Calendar, f.after)
	if unit == "" || f.before != change.LastPeriod(s.Calendar, unit, f.after.From) {
		return otherwise
	}
	both := subject + " by " + string(unit) + " " + calendar.Period{From: f.before.From, To: f.after.To}.String()
	if _, err := direct.Compile(f.measure.Database(), t.DirectRequest(both)); err != nil {
		return otherwise
	}
	return both
}

// latestOf reads the figure of a query that answered t's question, and settles its unit.
func (s Change) latestOf(t *task.Task, query answer.Query, unit sql.Unit) (*change.Measure, sql.Unit, error) {
	f, err := s.figureOf(t, answer.Answer{Question: t.Text, Queries: []answer.Query{query}})
	if err != nil {
		return nil, "", err
	}
	if !slices.Contains([]sql.Unit{"", sql.Day, sql.Week, sql.Month, sql.Quarter, sql.Year}, unit) {
		return nil, "", change.UnfitError(string(unit) + " is not a unit of time")
	}
	if len(f.points) > 0 {
		f.after = f.points[0].Period
	}
	return f.measure, cmp.Or(unit, change.UnitOf(s.Calendar, f.after), sql.Day), nil
}

// Latest judges the last whole period of an earlier query's figure.
func (s Change) Latest(ctx context.Context, t *task.Task, query answer.Query, unit sql.Unit) (change.Latest, error) {
	m, unit, err := s.latestOf(t, query, unit)
	if err != nil {
		return change.Latest{}, err
	}
	return m.Latest(ctx, t.Tools.SQL.Querier(m), unit, t.Now)
}

// ExplainLatest explains the period that Latest judges, with no model.
func (s Change) ExplainLatest(ctx context.Context, t *task.Task, query answer.Query, unit sql.Unit) answer.Answer {
	m, unit, err := s.latestOf(t, query, unit)
	if err != nil {
		return changeFailure(ctx, err)
	}
	a, _ := s.answer(ctx, t, changeRequest{
		Question: change.Question{After: change.LastPeriod(s.Calendar, unit, t.Now)}, measures: []*change.Measure{m},
		plan: plan.On(m.Database(), "It is about the figure of an earlier answer, with its filters."), follows: true,
	})
	return a
}

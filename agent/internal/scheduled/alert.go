package scheduled

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"footnote/agent/internal/change"
	"footnote/agent/internal/check"
	"footnote/agent/internal/compose"
	"footnote/agent/internal/english"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/access"
	"footnote/internal/answer"
	"footnote/internal/display"
	"footnote/internal/schedule"
	"footnote/internal/shape"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// An observation is an alert's figure as it stands. Its Run has yet to say whether that is news.
type observation struct {
	schedule.Run
	holds bool
	// latest says whether the data is stale, and for a series whether it is unusual.
	latest change.Latest
}

// alert speaks when its condition starts or stops holding, or its data goes stale or
// comes back. While the data is stale, the condition is not judged.
func (r Runner) alert(ctx context.Context, t *task.Task, s schedule.Schedule) (schedule.Run, error) {
	o, err := r.observe(ctx, t, s)
	if err != nil {
		return schedule.Run{}, err
	}
	run, when := o.Run, "(when it "+s.Condition.String()+")"
	switch was := s.Memory; {
	case o.latest.Stale:
		// Yesterday's rows are often loaded overnight.
		awaited := s.Timing.Unit == schedule.Minute && t.Now.Hour() < int(schedule.Morning.Hours())
		run.Quiet = was.Stale || awaited
		run.Memory.Stale, run.Memory.Extreme = was.Stale || !awaited, was.Extreme
		run.Answer = answer.Answer{Outcome: answer.NoData, Text: staleness(o.latest) + " This alert " + when + " waits until the data is back."}
		run.Note = staleness(o.latest)
		return run, nil
	case o.holds && !was.Holding:
		run.Answer.Text, run.Note = "Alert started "+when+". "+run.Answer.Text, "Its condition holds already, so the first run is now."
		if o.latest.Unusual {
			r.explain(ctx, t, &run.Answer, s.Subject.Queries[0], o.latest)
		}
	case !o.holds && was.Holding:
		run.Answer.Text = "Alert ended " + when + ". " + run.Answer.Text
	case was.Stale:
		run.Answer.Text = "The data is back, and this alert " + when + " is as it was. " + run.Answer.Text
	default:
		run.Quiet = true
	}
	run.Memory.Holding, run.Memory.Stale = o.holds, false
	return run, nil
}

// observe takes a limit to be on the answer's own figure, unless that is a series
// or the condition names a period. Any other condition is on whole periods, if
// the figure has them.
func (r Runner) observe(ctx context.Context, t *task.Task, s schedule.Schedule) (observation, error) {
	c, q := s.Condition, s.Subject.Queries[0]
	unit := sql.Unit(cmp.Or(c.Per, s.Memory.Unit))
	needsSeries := unit != "" || c.Kind == schedule.Unusual || s.Subject.Explains
	var results []*tools.Result
	if unit == "" && !s.Subject.Explains {
		var err error
		if results, err = r.rerun(ctx, t, s.Subject); err != nil {
			return observation{}, err
		}
		q = results[0].Query // its rows tell by which unit it goes
		needsSeries = needsSeries || shape.Of(q).TimeAxis() >= 0
	}
	if needsSeries || !c.IsLimit() {
		o, err := r.observeSeries(ctx, t, s, q, unit)
		switch {
		case !change.IsUnfit(err):
			return o, err
		case needsSeries:
			return o, schedule.Obstacle("its figure cannot be followed over time: " + err.Error())
		}
	}
	o, err := observeResult(t.Who, results, s)
	if err == nil && english.RelativeTime.MatchString(s.Subject.Question) {
		latest, _ := r.Change.Latest(ctx, t, results[0].Query, "") // not every figure has dates
		o.latest = change.Latest{Stale: latest.Stale, LastDay: latest.LastDay, Period: latest.Period}
	}
	return o, err
}

// observeSeries judges the last whole period. A total that has passed a ceiling
// need not wait for its period to end.
func (r Runner) observeSeries(ctx context.Context, t *task.Task, s schedule.Schedule, q answer.Query, unit sql.Unit) (observation, error) {
	c := s.Condition
	latest, err := r.Change.Latest(ctx, t, q, unit)
	if err != nil {
		return observation{}, err
	}
	scale, err := scaleOf(c, latest.Format)
	if err != nil {
		return observation{}, err
	}
	isTrial := s.ID == ""
	if isTrial && c.Kind == schedule.Unusual && !latest.Known && !latest.Stale {
		return observation{}, schedule.Obstacle(fmt.Sprintf("its figure has too little history to tell what is usual for a %s", latest.Unit))
	}
	evidence, err := r.recentPeriods(ctx, t, q, latest)
	if err != nil {
		return observation{}, err
	}
	o := observation{latest: latest, holds: c.Holds(scale*latest.Value, latest.Previous)}
	show := func(value float64) string { return display.Value(value, latest.Format) }
	text := show(latest.Value) + " for " + latest.Period
	o.Memory, o.Daily, o.Watched = s.Memory, true, fmt.Sprintf("%s, for each whole %s", latest.Metric, latest.Unit)
	o.Memory.Unit = schedule.Unit(latest.Unit)
	switch {
	case c.Kind == schedule.Unusual:
		o.holds = latest.Unusual
		if latest.Known {
			text += ", where about " + show(latest.Expected) + " is usual"
		}
	case c.IsCeiling() && latest.IsTotal:
		o.Daily, o.Watched = false, fmt.Sprintf("%s, for each %s", latest.Metric, latest.Unit)
		if soFar := figureFor(evidence, latest.Current); c.Holds(soFar, 0) {
			o.holds, o.latest = true, change.Latest{}
			text = fmt.Sprintf("%s so far %s", show(soFar), strings.Replace("this "+string(latest.Unit), "this day", "today", 1))
		}
	case !c.IsLimit():
		earlier := "the " + string(latest.Unit) + " before"
		if latest.Unit == sql.Day {
			earlier = "the same day a week earlier"
		}
		o.Watched += ", against " + earlier
		text += fmt.Sprintf(", %s from %s %s", compose.Movement(latest.Format, latest.Previous, latest.Value), show(latest.Previous), earlier)
	}
	o.Answer = compose.Results(evidence)
	o.Answer.Text = check.Disarm(strings.TrimSuffix(english.Sentence(latest.Metric+": "+text), ".")) + " [1]."
	return o, nil
}

// recentPeriods runs the query that an alert on a series cites.
func (r Runner) recentPeriods(ctx context.Context, t *task.Task, q answer.Query, latest change.Latest) (*tools.Result, error) {
	db, err := t.Tools.SQL.Named(q.Database)
	if err != nil {
		return nil, err
	}
	result, err := t.Tools.RunSQL(ctx, tools.Statement{DB: db, SQL: latest.Recent, Question: t.Text, Source: answer.Direct, Unreviewed: true})
	if err != nil {
		return nil, err
	}
	result.Columns, result.Formats = []string{string(latest.Unit), latest.Metric}, []string{display.Plain, latest.Format}
	return result, nil
}

// figureFor returns the figure in the row with a label, or NaN.
func figureFor(r *tools.Result, label string) float64 {
	for _, row := range r.Rows {
		if figure, ok := display.Float(row[1]); ok && row[0] == label {
			return figure
		}
	}
	return math.NaN()
}

// observeResult judges the answer's own figure, in any of its rows. A move is measured
// from the highest figure so far for a drop, and otherwise from the lowest or first.
func observeResult(who access.Principal, results []*tools.Result, s schedule.Schedule) (observation, error) {
	c, shown := s.Condition, shape.Of(results[0].Query)
	o := observation{Run: schedule.Run{Answer: compose.Results(results...), Memory: s.Memory}}
	o.Watched = fmt.Sprintf("“%s”", s.Subject.Question)
	column, figures := 0, []float64(nil)
	switch {
	case len(shown.Measures) > 0:
		column = shown.Focus()[0]
		figures = shown.Values(column)
	case !results[0].IsEmpty():
		return o, schedule.Obstacle("its answer has no figure to watch; ask for a count or a total")
	case len(shown.Rows) == 1 && !sqlsyntax.Scan(shown.SQL).Has("avg", "min", "max", "/"):
		figures = []float64{0} // the sum of nothing
	}
	if len(shown.Measures) > 1 {
		o.Watched = shown.Name(column) + " in " + o.Watched
	}
	scale, err := scaleOf(c, shown.Formats[column])
	switch {
	case err != nil && figures != nil:
		return o, err
	case len(figures) > 1 && !c.IsLimit():
		return o, schedule.Obstacle("its answer has several rows, and I can follow the move of one figure only")
	case len(figures) > 1:
		o.Watched = "any row of " + o.Watched
	}
	if shown.Truncated {
		o.Watched += fmt.Sprintf(", among its first %d", len(shown.Rows))
	}
	if c.IsLimit() {
		var labels []string
		for n, figure := range figures {
			if c.Holds(scale*figure, 0) {
				labels = append(labels, compose.Item(shown, n, column))
			}
		}
		o.holds = len(labels) > 0
		if o.holds && len(figures) > 1 {
			o.Answer.Text = "It holds for " + check.Disarm(firstFew(labels)) + " [1].\n\n" + o.Answer.Text
		}
	} else if len(figures) == 1 && !math.IsNaN(figures[0]) {
		o.followMove(who, c, figures[0], shown.Formats[column])
	}
	return o, nil
}

func (o *observation) followMove(who access.Principal, c schedule.Condition, figure float64, format string) {
	base, name := figure, "first"
	if o.Memory.Extreme != nil {
		base = *o.Memory.Extreme
	}
	switch c.Kind {
	case schedule.Drops:
		base, name = max(base, figure), "highest"
	case schedule.Rises:
		base, name = min(base, figure), "lowest"
	}
	if base == 0 { // no move is a percentage of that
		base = figure
	}
	o.Memory.Extreme, o.holds = &base, c.Holds(figure, base)
	o.Watched += ", against its " + name + " figure from now on"
	if o.holds && !mayLoseRows(who, o.Answer) {
		o.Answer.Text += fmt.Sprintf(" That is %s from its %s, %s.", compose.Movement(format, base, figure), name, display.Value(base, format))
	}
}

// scaleOf returns what a figure must be multiplied by, to be compared with c's limit.
func scaleOf(c schedule.Condition, format string) (float64, error) {
	switch {
	case !c.IsLimit() || !c.Percent || format == display.Percent:
		return 1, nil
	case format == display.Ratio:
		return 100, nil
	}
	return 0, schedule.Obstacle("its figure is not a percentage; give the limit as the figure is shown")
}

func firstFew(names []string) string {
	const most = 5
	if len(names) > most {
		names = append(slices.Clip(names[:most]), fmt.Sprintf("%d more", len(names)-most))
	}
	return english.List(names, "and")
}

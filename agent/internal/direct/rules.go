package direct

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// This file applies the catalog's rules: standing filters, glossary notes and levels.

// rules returns the standing filters on table that the question does not lift.
func (p *plan) rules(table *schema.Table) []schema.Rule {
	return slices.DeleteFunc(table.Rules(), func(r schema.Rule) bool { return r.Proposed || p.lifts(r.Filter) })
}

// lifts reports whether the question asks for rows that a standing filter leaves out.
func (p *plan) lifts(standing *schema.Filter) bool {
	for _, f := range p.filters {
		if slices.Contains(standing.Columns, f.column) && (standing.TestsFlag() || !f.negated && slices.ContainsFunc(f.texts, standing.LeavesOut)) {
			return true
		}
	}
	return slices.ContainsFunc(p.groups, func(g group) bool { return standing.TestsFlag() && slices.Contains(standing.Columns, g.column) }) ||
		slices.ContainsFunc(p.aggregates(), func(t term) bool { return t.isMetric() && t.metric.Overrides(standing) })
}

func (p critic) checkRules() error {
	for _, rule := range p.rules(p.root) {
		if rule.Ambiguous {
			return fmt.Errorf("the filter on %s reaches %s in two ways", rule.Table().ID(), p.root.ID())
		}
		if slices.ContainsFunc(p.filters, func(f filter) bool {
			return f.negated && slices.Contains(rule.Columns, f.column) && !xslices.All(f.texts, rule.LeavesOut)
		}) {
			return fmt.Errorf("it is not clear whether the filter on %s should hold", rule.Table().ID())
		}
	}
	return nil
}

// unhonouredNote returns a note that bears on the question, and that the SQL does not follow.
func (p critic) unhonouredNote() *schema.Note {
	read, metrics := p.columns(), []*schema.Metric{}
	for _, figure := range p.aggregates() {
		if figure.isMetric() {
			read, metrics = append(read, figure.metric.Columns...), append(metrics, figure.metric)
		}
	}
	for _, rule := range p.rules(p.root) {
		read = append(read, rule.Columns...)
	}
	asked := english.Stems(p.words.text)
	for i, note := range p.words.db.Glossary {
		bears := xslices.Subset(note.Stems, asked) || note.IsRule() && p.isGovernedBy(note)
		definesMetric := slices.ContainsFunc(metrics, func(m *schema.Metric) bool {
			return xslices.Subset(note.Stems, m.Names[0].Stems) && (!note.IsRule() || len(m.Filters) > 0)
		})
		describesTable := !note.IsRule() && len(note.Tables) > 0 &&
			xslices.All(note.Tables, func(t *schema.Table) bool { return xslices.SameSet(note.Stems, t.Names[0].Stems) })
		honoured := xslices.Subset(note.Columns, read) && (len(note.Columns) > 0 || definesMetric || describesTable)
		if bears && !honoured {
			return &p.words.db.Glossary[i]
		}
	}
	return nil
}

// isGovernedBy takes a note that names a metric to be about that figure alone.
func (p critic) isGovernedBy(note schema.Note) bool {
	if len(note.Metrics) == 0 {
		return slices.ContainsFunc(p.tables(), note.Concerns) || slices.ContainsFunc(p.root.Rules(), func(r schema.Rule) bool {
			return xslices.Subset(r.Columns, note.Columns)
		})
	}
	return slices.ContainsFunc(note.Metrics, func(m *schema.Metric) bool {
		return slices.ContainsFunc(p.aggregates(), func(t term) bool {
			return t.metric == m || t.column != nil && t.table == m.Table && sqlsyntax.Contains(m.SQL, t.column.Name)
		})
	})
}

// A level says when a metric with during is read.
type level struct {
	*schema.During
	// span is the period that was asked for, or zero.
	span calendar.Period
	// steps are the periods at whose ends it is read, if it is grouped by time.
	steps []calendar.Period
}

// completeLevel takes the period out of the filters, since it picks a moment and no rows.
func (q *query) completeLevel() error {
	figures := q.aggregates()
	if !slices.ContainsFunc(figures, term.hasDuring) {
		if q.asOf {
			return errLevel
		}
		return nil
	}
	if !xslices.All(figures, func(t term) bool { return t.hasDuring() && *t.metric.During == *figures[0].metric.During }) {
		return errOtherRows
	}
	q.level = &level{During: figures[0].metric.During}
	isBare := func(f filter) bool { return f.isPeriod() && f.column == nil }
	if i := slices.IndexFunc(q.filters, isBare); i >= 0 {
		q.level.span = q.filters[i].period
		q.filters = slices.Delete(q.filters, i, i+1)
	}
	if slices.ContainsFunc(q.filters, isBare) {
		return errDate
	}
	return nil
}

func (p *plan) isTimed() bool { return p.level.span != calendar.Period{} || p.timeUnit() != "" }

func (p *plan) timeUnit() sql.Unit {
	if i := slices.IndexFunc(p.groups, func(g group) bool { return g.unit != "" }); i >= 0 {
		return p.groups[i].unit
	}
	return ""
}

// placeLevel ends the level's span today at the latest, and cuts it into steps.
func (p *plan) placeLevel(by calendar.Calendar, now time.Time) error {
	const usualSteps, mostSteps = 12, 400
	if p.level == nil {
		return nil
	}
	span, unit := p.level.span, p.timeUnit()
	tomorrow := calendar.Day(now).AddDate(0, 0, 1)
	if !span.From.Before(tomorrow) {
		return errors.New("a level cannot be read in the future")
	}
	p.end = span.To
	if span.To.IsZero() || span.To.After(tomorrow) {
		p.end = tomorrow
	}
	if unit == "" && span.To.IsZero() && !span.From.IsZero() {
		return errors.New("a level since a date may mean its change")
	}
	if unit == "" {
		return nil
	}
	if sample := p.level.From.Sample; span.From.IsZero() && sample.Whole {
		span.From, _ = time.Parse(time.DateOnly, sample.Earliest)
	}
	for end := p.end; end.After(span.From) && (!span.From.IsZero() || len(p.level.steps) < usualSteps); {
		step := calendar.Period{From: by.Around(end.AddDate(0, 0, -1), unit).From, To: end}
		p.level.steps, end = slices.Insert(p.level.steps, 0, step), step.From
		if len(p.level.steps) > mostSteps {
			return errors.New("the level would be read at too many dates")
		}
	}
	if len(p.level.steps) == 0 {
		return errDate
	}
	return nil
}

// The names in the list of periods that a level is joined to.
const stepLabel, stepEnd = "periods.label", "periods.ends"

// stepsJoin joins each row to every period at whose end it counts.
func (p printer) stepsJoin() string {
	rows := make([]string, len(p.level.steps))
	for i, step := range p.level.steps {
		label := p.db.Dialect.String(p.calendar(p.db).Label(step.From, p.timeUnit()))
		rows[i] = "SELECT " + label + " AS label, " + p.clock.Day(p.level.From, step.To) + " AS ends"
	}
	on := p.clock.Level(p.level.During, p.column, func(*schema.Column) string { return stepEnd })
	return "JOIN (" + strings.Join(rows, "\n  UNION ALL ") + ") periods ON " + on
}

// ruleConditions returns what the standing filters and the level require of a row.
func (p printer) ruleConditions() (conditions []string) {
	for _, rule := range p.rules(p.root) {
		conditions = append(conditions, p.db.RuleSQL(rule, p.column))
	}
	if p.level != nil && len(p.level.steps) == 0 {
		conditions = append(conditions, p.clock.LevelBefore(p.level.During, p.column, p.end))
	}
	return conditions
}

package direct

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
)

// This file finds the reasons not to trust a reading that is complete.

// A Doubt is the error for a question that has a reading, but no sure one.
type Doubt struct {
	Reason error
	// Draft is the SQL of that reading, as a hint for a model.
	Draft string
	// Note is set when the reason is that the reading cannot honour it.
	Note *schema.Note
}

func (d *Doubt) Error() string { return d.Reason.Error() }

var (
	errRankThenFilter = errors.New("it is not clear whether the condition applies before or after the ranking")
	errLevel          = errors.New("a level in a period needs during in the catalog")
)

// A critic holds a plan against the words that it was made from.
type critic struct {
	*plan
	words *links
}

// doubt returns nil if p is sure. It leaves Draft to the caller.
func (p critic) doubt() *Doubt {
	if reason := cmp.Or(p.unsure, p.checkWords(), p.checkRanking(), p.checkGrain(), p.checkTime(), p.checkRules()); reason != nil {
		return &Doubt{Reason: reason}
	}
	if note := p.unhonouredNote(); note != nil {
		return &Doubt{Reason: fmt.Errorf("the glossary has a note on %q that I cannot apply", note.Term), Note: note}
	}
	return nil
}

// isPlain reports whether p assumed nothing, so that no model could read the question better.
func (p critic) isPlain() bool {
	guessedDate := slices.ContainsFunc(p.dates(), func(c *schema.Column) bool {
		return !describer{p.plan}.isUsualDate(c) && !slices.Contains(p.namedDates, c)
	})
	guessedFigure := slices.ContainsFunc(p.aggregates(), func(t term) bool { return t.guessed })
	return !p.inexact && !guessedDate && !guessedFigure && p.root == p.focus
}

// dates returns the columns that periods and units of time apply to.
func (p critic) dates() (dates []*schema.Column) {
	for _, f := range p.filters {
		if f.isPeriod() {
			dates = append(dates, f.column)
		}
	}
	for _, g := range p.groups {
		if p.level == nil && (g.unit != "" || g.column != nil && g.column.IsYear()) {
			dates = append(dates, g.column)
		}
	}
	return dates
}

// checkWords finds a word that the parser took for filler, though it matters here.
func (p critic) checkWords() error {
	for i, t := range p.words.tokens {
		before := p.words.word(i - 1)
		if t.Text == "i" && english.Auxiliaries[before] || t.Text == "me" && english.IntroducesName[before] {
			return errors.New("it is not clear which rows are the asker's")
		}
		isAmount := func(t term) bool {
			return t.isAggregate() && t.function != count || t.isColumn() && t.column.IsNumber() && !t.column.IsKey()
		}
		if before == "how" && t.Text == "much" && (!slices.ContainsFunc(p.outputs, isAmount) || len(p.aggregates()) == 0 && !p.isLookup()) {
			return errors.New("it is not clear which amount is asked for")
		}
	}
	if p.distinct && len(p.aggregates()) > 0 && len(p.columnOutputs()) == 0 {
		return errors.New("it is not clear what should be distinct")
	}
	if p.focus.IsPlan() && !english.PlanWords.Any(english.Stems(p.words.text)) && !slices.ContainsFunc(p.aggregates(), term.isMetric) {
		return fmt.Errorf("%s holds plans, which the question does not ask for", p.focus.ID())
	}
	return nil
}

// checkRanking tells "which of the top 5 are in Spain" from "the top 5 in Spain",
// and finds a ranking of the least that would miss those with nothing.
func (p critic) checkRanking() error {
	startsClause := func(t english.Token) bool {
		return english.Auxiliaries[t.Text] || t.Text == "which" || t.Text == "who" || t.Text == "how"
	}
	narrowed := len(p.filters) > p.filtersBeforeRank || p.absent != nil
	ofTheTop := slices.Contains([]string{"of", "among"}, p.words.word(p.rankedAt-2)) && p.limit > 1
	if p.ranked && narrowed && (ofTheTop || slices.ContainsFunc(p.words.tokens[p.rankedAt:], startsClause)) {
		return errRankThenFilter
	}
	if !p.wantsZeros() || p.countsWithinPeriod() {
		return nil
	}
	for _, g := range p.groups {
		narrows := func(f filter) bool { return !f.isAggregate() && f.column != g.column }
		if g.unit != "" || g.home() != p.focus || slices.ContainsFunc(p.filters, narrows) || len(p.standingFilters()) > 0 {
			return errZeroes
		}
	}
	return nil
}

// wantsZeros reports whether a group with no rows would belong in the answer.
func (p *plan) wantsZeros() bool {
	adds := p.order.function == count || p.order.function == sum || p.order.isMetric()
	return p.ranked && p.direction == ascending && adds || slices.ContainsFunc(p.filters, filter.admitsZero)
}

// countsWithinPeriod holds for "the country with the fewest customers in March". The
// period then goes inside the count, so that a country with none is kept.
func (p *plan) countsWithinPeriod() bool {
	ownColumn := func(g group) bool { return g.unit == "" && g.column != nil && g.column.Table == p.root }
	return p.wantsZeros() && slices.Equal(p.aggregates(), []term{{function: count, table: p.root}}) &&
		len(p.filters) == 1 && p.filters[0].isPeriod() && xslices.All(p.groups, ownColumn)
}

// checkGrain requires a row to be the thing that is counted or ranked.
func (p critic) checkGrain() error {
	for _, figure := range p.aggregates() {
		if figure.function == count && figure.column == nil && !p.countsRows && figure.table.HoldsTallies() {
			return fmt.Errorf("a row of %s may stand for many", figure.table.ID())
		}
	}
	shown := p.columnOutputs()
	if p.ranked && p.order.isColumn() && p.subject() == nil && len(shown) > 0 && len(p.focus.Key) != 1 &&
		xslices.All(shown, func(t term) bool { return t == p.order || repeats(t.column) }) {
		return errors.New("it is not clear whether to rank single rows or their totals")
	}
	for _, g := range p.groups {
		if g.column != nil && isPartOfYear(g.column) && p.spansYears(g.column.Table) {
			return fmt.Errorf("it is not clear whether the same %s of different years is one group", g.column.Noun())
		}
	}
	if slices.ContainsFunc(p.filters, func(f filter) bool { return p.subunits(f.term) > 0 }) {
		return errors.New("it is not clear which unit the number is in")
	}
	return nil
}

func repeats(c *schema.Column) bool { return c.Sample.Distinct < c.Sample.Seen }

// isPartOfYear holds for a column such as month, whose values come round each year.
func isPartOfYear(c *schema.Column) bool {
	const mostWeeks = 53
	return c.IsNumber() && c.Sample.Profile.Max <= mostWeeks && slices.Contains([]string{"quarter", "month", "week"}, c.Noun())
}

func (p critic) spansYears(table *schema.Table) bool {
	year := xslices.First(table.Columns, (*schema.Column).IsYear)
	return year != nil && year.MayVary() && !p.isFiltered(year) && !slices.ContainsFunc(p.groups, func(g group) bool { return g.column == year })
}

// checkTime finds a period that could refer to another date, or to a state that lasted through it.
func (p critic) checkTime() error {
	figures := p.aggregates()
	for _, date := range p.dates() {
		if slices.Contains(p.namedDates, date) {
			continue
		}
		if date.Table.Snapshot == nil && slices.ContainsFunc(figures, term.isLevel) {
			return errLevel
		}
		if date.Table.DateIsDeclared && !p.hasState(date.Table) || len(figures) > 0 && figures[0].hasOwnDate() {
			continue
		}
		if len(figures) > 0 && figures[0].function == count && len(p.groups) == 0 && isRegister(date) {
			return fmt.Errorf("it is not clear whether the %s are those that were new then, or all that there were", date.Table.Noun())
		}
		if slices.ContainsFunc(date.Table.Columns, func(other *schema.Column) bool { return p.rivals(other, date) }) {
			return errDate
		}
	}
	if p.level != nil && p.isTimed() && slices.ContainsFunc(p.filters, filter.isOngoing) {
		return errors.New("a state of today says nothing of an earlier time")
	}
	return nil
}

// rivals reports whether a period that was put on date could mean other instead.
func (p critic) rivals(other, date *schema.Column) bool {
	stems := other.Names[0].Stems
	switch {
	case other == date || !other.IsDate() || english.LoadDateWords.Any(stems) || english.BirthWords.Any(stems):
		return false
	case p.hasState(date.Table):
		return true // "closed tickets in March" may have been opened or resolved then
	}
	startsSpan := english.StartWords.Any(date.Names[0].Stems)
	return startsSpan || !english.OtherDateWords.Any(stems) && !english.SettledWords.Any(stems)
}

// hasState reports whether the question picks table's rows by what has happened to them.
func (p critic) hasState(table *schema.Table) bool {
	return slices.ContainsFunc(p.filters, func(f filter) bool {
		return f.operator == "IN" && !f.negated && f.table == table && english.StatusWords.Any(f.column.Names[0].Stems)
	})
}

// isRegister holds for the date on which a customer or a shop came to be, which lasts.
func isRegister(date *schema.Column) bool {
	table := date.Table
	ownDate := date.IsYear() || date.Noun() == "date" || len(date.Names[0].Beyond(table.Names[0])) < len(date.Names[0].Stems)
	return !ownDate && slices.ContainsFunc(table.Label, func(c *schema.Column) bool { return slices.Contains(c.Names[0].Stems, "name") })
}

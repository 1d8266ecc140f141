package calendar

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/english"
	"footnote/sql"
)

// Hints returns notes for a model on the dates in a question: the days of its
// relative and fiscal periods, and where years and weeks begin. A model believes
// a hint over the question, so a period gets none if other words could change
// its meaning.
func (c Calendar) Hints(text string, now time.Time) (hints []string) {
	tokens := english.Tokenize(text)
	mentions := c.mentions(tokens, now)
	relativeAreSure := areRelativeToToday(tokens, mentions)
	namesCalendar := slices.ContainsFunc(outside(tokens, mentions), func(i int) bool { return tokens[i].Text == "calendar" })
	mentions = slices.DeleteFunc(mentions, func(m mention) bool { return m.relative && !relativeAreSure || m.custom && namesCalendar })
	for _, m := range mentions {
		if m.relative || m.custom {
			hints = append(hints, fmt.Sprintf("%q is %s", text[tokens[m.start].Start:tokens[m.end-1].End], m.period))
		}
	}
	rest := outside(tokens, mentions)
	says := func(pattern func(english.Token) bool) bool {
		return slices.ContainsFunc(rest, func(i int) bool { return pattern(tokens[i]) })
	}
	if c.YearStart > time.January && says(isAboutYears) && !says(func(t english.Token) bool { return t.Text == "calendar" }) {
		hints = append(hints, fmt.Sprintf("Years and quarters are fiscal: a year starts on 1 %s, and is named after the year in which it ends", c.YearStart))
	}
	if c.WeekLead > 0 && says(func(t english.Token) bool { return strings.HasPrefix(t.Text, "week") }) {
		hints = append(hints, "Weeks start on "+c.Around(now, sql.Week).From.Weekday().String())
	}
	return hints
}

// A mention is a period that tokens[start:end] name.
type mention struct {
	period     Period
	start, end int
	relative   bool // it depends on today's date
	custom     bool // it differs in the standard calendar
	lacksYear  bool
}

func (c Calendar) mentions(tokens []english.Token, now time.Time) (mentions []mention) {
	for i := 0; i < len(tokens); i++ {
		period, length := c.Parse(tokens[i:], now)
		if length == 0 || tokens[i].Kind == english.Quoted {
			continue
		}
		earlier, _ := c.Parse(tokens[i:], now.AddDate(-2, 0, 0))
		standard, _ := Calendar{}.Parse(tokens[i:], now)
		mentions = append(mentions, mention{
			period: period, start: i, end: i + length,
			relative: earlier != period, custom: standard != period, lacksYear: c.lacksYear(tokens[i : i+length]),
		})
		i += length - 1
	}
	return mentions
}

// outside returns the indexes of the tokens that are in none of the mentions.
func outside(tokens []english.Token, mentions []mention) (indexes []int) {
	next := 0
	for _, m := range append(slices.Clip(mentions), mention{start: len(tokens)}) {
		for i := next; i < m.start; i++ {
			indexes = append(indexes, i)
		}
		next = m.end
	}
	return indexes
}

// areRelativeToToday reports whether the relative periods surely count from
// today, and have their usual ends. Any other talk of time raises a doubt.
func areRelativeToToday(tokens []english.Token, mentions []mention) bool {
	r := reader{tokens: tokens}
	for _, m := range mentions {
		if !m.relative || m.lacksYear && len(mentions) > 1 || !r.standsAlone(m) {
			return false
		}
	}
	return !slices.ContainsFunc(outside(tokens, mentions), func(i int) bool { return r.speaksOfTime(i) || r.qualifies(i) })
}

// standsAlone is false of "their last month", "the last day" and "last week of
// the sale", which count from something other than today.
func (r reader) standsAlone(m mention) bool {
	for i := m.start; i < m.end; i++ {
		if r.is(i, "previous", "prior", "next") {
			return false
		}
	}
	if r.is(m.start-1, "'s", "their", "its", "his", "her", "whose", "each", "every") || r.is(m.start, "the") && r.is(m.start+1, "last") {
		return false
	}
	return m.end == len(r.tokens) || !r.is(m.end+1, "which") &&
		r.is(m.end, "?", ".", "!", ",", ";", "'s", "by", "per", "for", "in", "across", "and", "or", "vs", "versus", "compared", "than")
}

// speaksOfTime is true of a unit, a month or a year, unless it groups, as in "by month".
func (r reader) speaksOfTime(i int) bool {
	if r.unit(i) != "" {
		return !r.is(i-1, "by", "per", "each")
	}
	_, isYear := r.year(i)
	return isYear || r.monthName(i) > 0 || r.tokens[i].Kind == english.Date || strings.HasPrefix(r.word(i), "fy") ||
		r.is(i, "ago", "time", "period", "now", "half")
}

// qualifies is true of a word that can move a period's ends from afar.
func (r reader) qualifies(i int) bool {
	return strings.HasSuffix(r.word(i), "n't") || r.is(i, "as") && r.is(i+1, "of") || r.is(i, "this", "current", "not", "without", "except", "but") ||
		slices.ContainsFunc(qualifierStems, func(stem string) bool { return strings.HasPrefix(r.word(i), stem) })
}

var qualifierStems = strings.Fields("inclu exclu ignor omit skip full complet whole entire partial calendar rolling trailing ending starting counting relative assum")

func isAboutYears(t english.Token) bool {
	return slices.ContainsFunc([]string{"year", "annual", "quarter", "fiscal", "fy", "ytd", "qtd", "q1", "q2", "q3", "q4"}, func(stem string) bool {
		return strings.HasPrefix(t.Text, stem)
	})
}

// SpeaksOfTime reports whether text names a period that is over, or a unit of time to group by.
func (c Calendar) SpeaksOfTime(text string, now time.Time) bool {
	tokens := english.Tokenize(text)
	for i := range tokens {
		period, length := c.Parse(tokens[i:], now)
		_, grouping := english.Groupings.At(tokens, i)
		unit, _ := c.Unit(tokens, grouping)
		if length > 0 && !period.To.IsZero() && period.To.Before(now) || grouping > 0 && unit != "" {
			return true
		}
	}
	return false
}

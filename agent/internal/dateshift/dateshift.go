// Package dateshift keeps a stored query's dates true to its question. The SQL for
// "last month" usually holds two fixed days, which are right for one month only.
//
// Each date in a statement must be accounted for: as an end of a period that the
// question names, with which it then moves, or as a constant. A statement with
// any other date cannot be moved.
package dateshift

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/internal/sqlsyntax"
)

// Advice ends each error, for someone who can write the SQL anew.
const Advice = "; write the SQL from the current date, or name the dates in the question"

var (
	// ErrFixedDates is for a statement in which nothing moves, though its question does.
	ErrFixedDates = errors.New("its question depends on the day it is asked, but its SQL does not" + Advice)

	// followsClock finds what reads the clock, or takes the present from the data.
	followsClock = regexp.MustCompile(`(?i)\b(?:current_\w+|localtime\w*|now|curdate|sysdate|utc_\w+|\w+_timestamp|age)\b|\(\s*select\s+max\b|\b(?:date|datetime|julianday|unixepoch)\(\s*\)`)
	yearInText   = regexp.MustCompile(`(?:^|\D)((?:19|20)\d\d)(?:\D|$)|(?i:fy|['’]|\d/)(\d\d)(?:\D|$)`)
	dateInSQL    = regexp.MustCompile(`^(?:19|20)\d\d(?:[-/]?\d\d){0,2}\b|^\d{4}-\d\d-\d\d`)
	layouts      = []string{time.DateOnly, "2006/01/02", "20060102", monthLayout, "2006/01", "200601", yearLayout}
)

const monthLayout, yearLayout = "2006-01", "2006"

// Check reports whether a statement, written for question at the given time,
// can be moved to the days after it.
func Check(by calendar.Calendar, question, statement string, written time.Time) error {
	for _, days := range []int{1, 45, 200, 400} {
		if _, err := Move(by, question, statement, written, written.AddDate(0, 0, days)); err != nil {
			return err
		}
	}
	return nil
}

// Move returns the statement that answers question now, given one that did when
// it was written.
func Move(by calendar.Calendar, question, statement string, written, now time.Time) (string, error) {
	m := newMover(by, question, calendar.Day(written), calendar.Day(now))
	if m.written.Equal(m.now) {
		return statement, nil
	}
	var moved strings.Builder
	done, follows := 0, followsClock.MatchString(statement)
	tokens := sqlsyntax.Scan(statement)
	for i, token := range tokens {
		date, ok := dateIn(token)
		if !ok {
			continue
		}
		date.isStart = startsRange(tokens[:i])
		text, relative, err := m.move(date)
		if err != nil {
			return "", err
		}
		at := token.Start + strings.Index(statement[token.Start:], date.text)
		moved.WriteString(statement[done:at] + text)
		done, follows = at+len(date.text), follows || relative
	}
	if m.relativeWording && !follows {
		return "", ErrFixedDates
	}
	return moved.String() + statement[done:], nil
}

// A date is a day, month or year at the start of a literal.
type date struct {
	time.Time
	text, layout string
	// isNumber is set when it may as well be an amount, and isStart when it is a lower bound.
	isNumber, isStart bool
}

func dateIn(token sqlsyntax.Token) (date, bool) {
	d := date{text: dateInSQL.FindString(token.Value), isNumber: token.Kind == sqlsyntax.Number}
	if rest := token.Value[len(d.text):]; token.Kind != sqlsyntax.String && !d.isNumber || d.isNumber && rest != "" {
		return d, false
	}
	for _, d.layout = range layouts {
		var err error
		d.Time, err = time.Parse(d.layout, d.text)
		if err == nil {
			return d, true
		}
	}
	return d, false
}

func startsRange(before []sqlsyntax.Token) bool {
	for _, token := range slices.Backward(before) {
		if !token.Is("=", "(", "DATE", "DATETIME", "TIMESTAMP", "CAST") {
			return token.Is(">", "BETWEEN")
		}
	}
	return false
}

// An anchor is a day that a question implies, as it was then and as it is now.
type anchor struct {
	then, now time.Time
	isStart   bool
	// relative is set if it ever moves. The others say what its period consists of.
	relative, wholeMonths, wholeYears bool
}

func (a anchor) fits(d date) bool {
	switch {
	case a.then.IsZero() || a.then.Format(d.layout) != d.text:
		return false
	case d.layout == yearLayout:
		return a.wholeYears || !a.relative
	case !strings.HasSuffix(d.layout, "02"):
		return a.wholeMonths || !a.relative
	}
	return true
}

type mover struct {
	written, now time.Time
	anchors      []anchor
	// years are those that the question names, and relativeWording is set if it speaks of relative time.
	years           []int
	relativeWording bool
}

func newMover(by calendar.Calendar, question string, written, now time.Time) mover {
	m := mover{written: written, now: now}
	for _, match := range yearInText.FindAllStringSubmatch(question, -1) {
		year, _ := strconv.Atoi(match[1] + match[2])
		if year < 100 {
			year += 2000
		}
		m.years = append(m.years, year)
	}
	question = english.PartOfPeriod.ReplaceAllString(english.OneLine(question), "")
	if len(m.years) > 0 {
		question = english.PreviousPeriod.ReplaceAllString(question, "")
	}
	m.relativeWording = english.RelativeTime.MatchString(question)
	tokens := english.Tokenize(question)
	for i := 0; i < len(tokens); i++ {
		then, length := by.Parse(tokens[i:], written)
		if length == 0 {
			continue
		}
		current, _ := by.Parse(tokens[i:], now)
		longAgo, _ := by.Parse(tokens[i:], written.AddDate(-2, 0, 0))
		add := func(was, is time.Time, isStart bool) {
			m.anchors = append(m.anchors, anchor{
				then: was, now: is, isStart: isStart, relative: then != longAgo,
				wholeMonths: wholeMonths(then) && wholeMonths(current), wholeYears: then.WholeYears() && current.WholeYears(),
			})
		}
		add(then.From, current.From, true)
		add(then.To.AddDate(0, 0, -1), current.To.AddDate(0, 0, -1), false)
		add(then.To, current.To, false)
		i += length - 1
	}
	return m
}

func wholeMonths(p calendar.Period) bool { return p.From.Day() == 1 && p.To.Day() == 1 }

// move returns a date's text for now, and whether it follows the calendar.
func (m mover) move(d date) (text string, relative bool, err error) {
	fitting := slices.DeleteFunc(slices.Clone(m.anchors), func(a anchor) bool { return !a.fits(d) })
	// One day may both start and end a period, as on the first of "month to date".
	if sided := slices.DeleteFunc(slices.Clone(fitting), func(a anchor) bool { return a.isStart != d.isStart }); len(sided) > 0 && disagree(fitting, d) {
		fitting = sided
	}
	switch {
	case len(fitting) > 0 && !disagree(fitting, d):
		return fitting[0].now.Format(d.layout), fitting[0].relative, nil
	case len(fitting) > 0:
	case m.relativeWording && m.isToday(d):
		return m.now.Add(d.Sub(m.written)).Format(d.layout), false, nil
	case m.isConstant(d):
		return d.text, false, nil
	}
	return "", false, fmt.Errorf("its SQL holds the date %s, which would go stale%s", d.text, Advice)
}

func disagree(anchors []anchor, d date) bool {
	return slices.ContainsFunc(anchors, func(a anchor) bool { return a.now.Format(d.layout) != anchors[0].now.Format(d.layout) })
}

// isToday also holds for the next day, which ends a range that includes today.
func (m mover) isToday(d date) bool {
	return strings.HasSuffix(d.layout, "02") && (d.Equal(m.written) || d.Equal(m.written.AddDate(0, 0, 1)))
}

// isConstant takes a date that no period explains to be fixed only if the question
// names its year, or it is too far off to have come from the day of writing.
func (m mover) isConstant(d date) bool {
	const near = 2 // years
	far := max(d.Year()-m.written.Year(), m.written.Year()-d.Year()) > near
	anniversary := d.layout == time.DateOnly && d.Month() == m.written.Month() && d.Day() == m.written.Day()
	named := slices.ContainsFunc(m.years, func(year int) bool { return max(year-d.Year(), d.Year()-year) <= 1 })
	switch {
	case d.isNumber && far:
		return true
	case m.relativeWording || m.isToday(d):
		return false
	}
	return named || far && !anniversary
}

package change

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/internal/answer"
	"footnote/sql"
)

// A Point is a period of a series, and the figure in it.
type Point struct {
	calendar.Period
	Value float64
}

// PointsIn reads the result of m's own query as a series, oldest first. It returns
// nil unless a column holds periods. Rows of the same period are added up.
func (m *Measure) PointsIn(q answer.Query, now time.Time) []Point {
	if m.Column >= len(q.Columns) {
		return nil
	}
	for _, column := range m.periodColumns {
		if points := m.pointsBy(q, column, now); len(points) > 0 {
			return points
		}
	}
	return nil
}

func (m *Measure) pointsBy(q answer.Query, column int, now time.Time) (points []Point) {
	for _, row := range q.Rows {
		if row[column] == nil {
			continue
		}
		period, ok := m.parseLabel(fmt.Sprint(row[column]), now)
		if !ok {
			return nil
		}
		i := slices.IndexFunc(points, func(p Point) bool { return p.Period == period })
		if i < 0 {
			i, points = len(points), append(points, Point{Period: period})
		}
		points[i].Value += number(row[m.Column])
	}
	slices.SortFunc(points, func(a, b Point) int { return a.From.Compare(b.From) })
	if len(points) > 0 && days(points[0].Period) == 1 {
		m.widen(points, q.Columns[column])
	}
	return points
}

// widen finds the weeks, months and so on that are labelled by their first days.
func (m *Measure) widen(points []Point, name string) {
	for _, unit := range []sql.Unit{sql.Year, sql.Quarter, sql.Month, sql.Week} {
		startsLater := func(p Point) bool { return !m.db.Calendar.Around(p.From, unit).From.Equal(p.From) }
		if slices.ContainsFunc(points, startsLater) || len(points) < 3 && !strings.Contains(strings.ToLower(name), string(unit)) {
			continue
		}
		for i := range points {
			points[i].Period = m.db.Calendar.Around(points[i].From, unit)
		}
		return
	}
}

// parseLabel reads the label that a dialect gives a period.
func (m *Measure) parseLabel(label string, now time.Time) (calendar.Period, bool) {
	by := m.db.Calendar
	if day, ok := dayIn(label); ok {
		return by.Around(day, sql.Day), true
	}
	if month, err := time.Parse("2006-01", label); err == nil {
		return by.Around(month, sql.Month), true
	}
	if year, quarter, ok := strings.Cut(label, "-Q"); ok {
		label = "Q" + quarter + " " + year
	}
	return ParsePeriod(by, label, now)
}

// UnitOf returns the unit of which p is exactly one, or "".
func UnitOf(by calendar.Calendar, p calendar.Period) sql.Unit {
	for _, unit := range []sql.Unit{sql.Day, sql.Week, sql.Month, sql.Quarter, sql.Year} {
		if p == by.Around(p.From, unit) {
			return unit
		}
	}
	return ""
}

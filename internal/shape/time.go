package shape

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const firstYear, lastYear = 1800, 2200

// ParsePeriod reads a year, a quarter, a month or a day, as its first instant.
func ParsePeriod(label string) (time.Time, bool) {
	if year, quarter, ok := strings.Cut(label, "Q"); ok && len(quarter) == 1 {
		label = fmt.Sprintf("%s-%02d", strings.TrimRight(year, "- "), int(quarter[0]-'1')*3+1)
	}
	for _, layout := range []string{"2006", "2006-01", time.DateOnly, time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.Parse(layout, label); err == nil {
			wall := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.UTC)
			return wall, t.Year() >= firstYear && t.Year() <= lastYear
		}
	}
	return time.Time{}, false
}

// Times returns a column's periods, or nil unless every row has one.
func (s Shape) Times(column int) (times []time.Time) {
	for _, row := range s.Rows {
		t, ok := ParsePeriod(fmt.Sprint(row[column]))
		if !ok {
			return nil
		}
		times = append(times, t)
	}
	return times
}

// TimeAxis returns the dimension of periods by which the rows are ordered, or -1.
// "The five best months" has none: it is a ranking.
func (s Shape) TimeAxis() int {
	for _, i := range s.Dimensions {
		times := s.Times(i)
		falls := slices.IsSortedFunc(times, func(a, b time.Time) int { return b.Compare(a) })
		if len(times) > 1 && !times[0].Equal(times[len(times)-1]) && (falls || slices.IsSortedFunc(times, time.Time.Compare)) {
			return i
		}
	}
	return -1
}

// EndsLatest reports whether the rows are a trend whose latest periods come last.
func (s Shape) EndsLatest() bool {
	axis := s.TimeAxis()
	if axis < 0 || s.Truncated || len(s.Measures) == 0 {
		return false
	}
	times := s.Times(axis)
	return times[0].Before(times[len(times)-1])
}

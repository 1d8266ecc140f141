package schema

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/sql"
)

// A Clock writes the SQL of dates, for days that begin in one time zone.
type Clock struct {
	dialect sql.Dialect
	zone    *time.Location
}

// Clock returns d's Clock for a zone.
func (d *Database) Clock(zone *time.Location) Clock { return Clock{d.Dialect, zone} }

// A localizer is a dialect whose engine has no type for a time with a zone.
type localizer interface {
	LocalTime(expr, zone string) string
}

// Converts reports whether c's times must be converted before they are
// compared with a day, or cut into days.
func (k Clock) Converts(c *Column) bool {
	_, ok := k.dialect.(localizer)
	return ok && c.IsDate() && c.DateKind() == sql.Instant && (k.zone.String() != "UTC" || c.Sample.Offsets > 0)
}

// Date writes the date column c, called name, in k's zone.
func (k Clock) Date(c *Column, name string) string {
	if dialect, ok := k.dialect.(localizer); ok && k.Converts(c) {
		return dialect.LocalTime(name, k.zone.String())
	}
	return name
}

// Day writes the start of a day, to compare the Date of c with.
func (k Clock) Day(c *Column, day time.Time) string {
	if c.IsYear() {
		return strconv.Itoa(day.Year())
	}
	return k.dialect.Day(day.Format(time.DateOnly), c.DateKind(), k.zone.String())
}

// Period writes the label of the period in which c, called name, falls.
func (k Clock) Period(c *Column, name string, unit sql.Unit, by calendar.Calendar) string {
	return k.dialect.Period(k.Date(c, name), unit, c.DateKind(), by.SQL(k.zone))
}

// Within writes the condition that c, called name, falls in a period.
func (k Clock) Within(c *Column, name string, period calendar.Period) string {
	var bounds []string
	for i, day := range []time.Time{period.From, period.To} {
		if !day.IsZero() {
			bounds = append(bounds, k.Date(c, name)+[]string{" >= ", " < "}[i]+k.Day(c, day))
		}
	}
	return strings.Join(bounds, " AND ")
}

// Level writes the condition for the rows that count just before a moment. name
// writes a column as the query calls it, and end the moment to compare it with.
func (k Clock) Level(during *During, name, end func(*Column) string) string {
	from, until := during.From, during.Until
	condition := k.Date(from, name(from)) + " < " + end(from)
	if until == nil {
		return condition
	}
	return fmt.Sprintf("%s AND (%s IS NULL OR %s >= %s)", condition, name(until), k.Date(until, name(until)), end(until))
}

// LevelBefore is Level for the end of the day before the given one.
func (k Clock) LevelBefore(during *During, name func(*Column) string, day time.Time) string {
	return k.Level(during, name, func(c *Column) string { return k.Day(c, day) })
}

package schema

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/english"
	"footnote/agent/internal/values"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// This file puts what was sampled of a column into a few words.

// A detail says how much is told of each column.
type detail struct {
	// A column shows all its values if they fit in listBytes, and else a few examples.
	listBytes, examples, jsonKeys int
}

var (
	brief = detail{listBytes: 160, examples: 3, jsonKeys: 10}
	full  = detail{listBytes: 1200, examples: 10, jsonKeys: 40}
)

func rowCount(table *Table) string {
	sampled := xslices.First(table.Columns, func(c *Column) bool { return c.Sample.Whole || c.Sample.Profile.Rows > 0 })
	switch {
	case sampled == nil:
		return ""
	case sampled.Sample.Whole:
		return fmt.Sprintf("rows: %d", sampled.Sample.Profile.Rows)
	}
	return fmt.Sprintf("rows: at least %d", sampled.Sample.Profile.Rows)
}

// storageFormat says what a column's type does not. It reveals no value.
func storageFormat(c *Column) string {
	p, sample := c.Sample.Profile, c.Sample
	unit, _ := c.EpochUnit()
	switch {
	case c.hasDateType() && c.Table.Schema != "": // only SQLite, which has no schemas, keeps such a column as it was given
		return ""
	case p.IsJSON && sample.Seen > 0:
		return "JSON"
	case unit != "":
		return "Unix time in " + unit
	case c.IsDate() && c.DateKind() == sql.Instant:
		return "a time with a zone: for its day or month, use local_time(column, 'today''s time zone')"
	case len(p.DateFormats) > 0:
		return "text as " + strings.Join(p.DateFormats, " or ")
	case sample.Seen == 0:
		return ""
	case sample.Dates > 0 && 2*sample.Dates >= sample.Seen:
		return "dates as text in mixed formats"
	case c.IsNumber() && namesTime(c) && p.Min >= 19000101 && p.Max <= 21001231:
		return "dates as YYYYMMDD numbers"
	case sample.Digits == sample.Seen && !c.IsKey():
		return "numbers kept as text"
	}
	return ""
}

func namesTime(c *Column) bool {
	stems, noun := c.Names[0].Stems, c.Noun()
	return c.Kind == sql.Date || c.Kind == sql.Timestamp || strings.HasSuffix(noun, " at") || strings.HasSuffix(noun, " on") ||
		english.EpochWords.Any(stems) || english.EventDateWords[c.lastStem()] || english.LoadDateWords[c.lastStem()] || english.OtherDateWords[c.lastStem()]
}

// EpochUnit returns the unit of a column of Unix times, and how many make a
// second. Both its name and its range must suggest that. Zero may stand for "never".
func (c *Column) EpochUnit() (unit string, perSecond float64) {
	p := c.Sample.Profile
	if c.Sample.Numbers+c.Sample.Digits != c.Sample.Seen || c.IsKey() || !namesTime(c) {
		return "", 0
	}
	unit, perSecond = EpochUnitOf(p.Max)
	if least, _ := EpochUnitOf(p.Min); p.Min != 0 && least != unit {
		return "", 0
	}
	return unit, perSecond
}

// EpochUnitOf returns the unit in which n is a Unix time between 1980 and 2100, if there is one.
func EpochUnitOf(n float64) (unit string, perSecond float64) {
	const year1980, year2100 = 315532800, 4102444800
	perSecond = 1
	for _, unit := range []string{"seconds", "milliseconds", "microseconds", "nanoseconds"} {
		if n/perSecond >= year1980 && n/perSecond <= year2100 {
			return unit, perSecond
		}
		perSecond *= 1000
	}
	return "", 0
}

// storedFacts gives a column's range, values or JSON keys.
func storedFacts(c *Column, dialect sql.Dialect, level detail) (facts []string) {
	sample, p := c.Sample, c.Sample.Profile
	sampled := "sampled "
	if sample.Whole {
		sampled = ""
	}
	span := func(from, to string) string { return sampled + from + " to " + to }
	unit, perSecond := c.EpochUnit()
	day := func(epoch float64) string { return time.Unix(int64(epoch/perSecond), 0).UTC().Format(time.DateOnly) }
	switch {
	case len(c.Enum) > 0:
		facts = append(facts, listValues(c.Enum, true, full.examples, dialect, full))
	case p.IsJSON:
		facts = append(facts, listKeys(p.JSONKeys, dialect, level))
	case sample.Seen == 0 && p.Rows > 0:
		return []string{sampled + "always NULL"}
	case sample.Seen == 0, level == brief && (c.Join != nil || c.IsKey() && c.IsNumber()):
	case unit != "":
		facts = append(facts, span(day(p.Min), day(p.Max)))
	case len(p.DateFormats) == 1:
		facts = append(facts, span(p.First.Format(time.DateOnly), p.Last.Format(time.DateOnly)))
	case sample.Dates == sample.Seen:
		facts = append(facts, span(sample.Earliest, sample.Latest))
	case sample.Numbers == sample.Seen:
		facts = append(facts, span(formatNumber(p.Min), formatNumber(p.Max)))
	case sample.Repeats || level == full:
		facts = append(facts, listValues(sample.Values, sample.Complete && sample.Numbers == 0, level.examples, dialect, level))
	default:
		facts = append(facts, listValues(sample.Values, sample.Complete && c.IsLabel(), 1, dialect, level))
	}
	if level == full && sample.Seen > 0 {
		facts = append(facts, fmt.Sprintf("%s%d distinct, %d NULL", sampled, sample.Distinct, p.Rows-sample.Seen))
	}
	return facts
}

func formatNumber(n float64) string {
	if n == math.Trunc(n) && math.Abs(n) < 1e15 || math.Abs(n) >= 1e6 && math.Abs(n) < 1e15 {
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	return strconv.FormatFloat(n, 'g', 7, 64)
}

// listValues says "one of" only of a list that is complete and shown whole.
func listValues(known []string, complete bool, examples int, dialect sql.Dialect, level detail) string {
	if len(known) == 0 {
		return ""
	}
	if complete && len(known) <= level.listBytes/len("'', ") {
		if all := strings.Join(xslices.Map(known, dialect.String), ", "); len(all) <= level.listBytes {
			return "one of " + all
		}
	}
	return "e.g. " + strings.Join(xslices.Map(known[:min(len(known), examples)], dialect.String), ", ")
}

func listKeys(keys []values.JSONKey, dialect sql.Dialect, level detail) string {
	if len(keys) == 0 {
		return ""
	}
	shown := xslices.Map(keys[:min(len(keys), level.jsonKeys)], func(key values.JSONKey) string {
		if len(key.Values) == 0 {
			return key.Path + " " + key.Type
		}
		return key.Path + " (" + strings.Join(xslices.Map(key.Values, dialect.String), ", ") + ")"
	})
	if len(keys) > len(shown) {
		shown = append(shown, "and more")
	}
	return "sampled keys " + strings.Join(shown, ", ")
}

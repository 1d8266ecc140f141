package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A date is a cell that holds one. Unless ordered is set, day and month are
// just the first and second of its numbers.
type date struct {
	year, month, day int
	ordered, dotted  bool
	clock, offset    time.Duration
	zoned            bool
}

var (
	withClock = regexp.MustCompile(`^(.*?\d)(?:t|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)? ?(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$`)
	weekday   = regexp.MustCompile(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +`)

	yearFirst  = regexp.MustCompile(`^(\d{4})[-/.年 ] ?(\d{1,2}|\pL{3,})[-/.月 ] ?(\d{1,2})[.日]?$`)
	yearLast   = regexp.MustCompile(`^(\d{1,2})([-/]|\. ?)(\d{1,2})(?:[-/]|\. ?)(\d{4}|\d\d)$`)
	dayThenOf  = regexp.MustCompile(`^(\d{1,2})(?:st|nd|rd|th|er|\.)?[-/ ]?(?:of |de )?(\pL{3,})\.?,?[-/ ]?(?:de )?(\d{4}|\d\d)$`)
	monthFirst = regexp.MustCompile(`^(\pL{3,})\.?[-/ ](\d{1,2})(?:st|nd|rd|th)?(?:, ?|[-/ ])(\d{4}|\d\d)$`)
)

// A date that lost its format is a count of days. Numbers are taken for such
// counts if they fall from 1927 to 2091, under a name that says they are dates.
const firstSerial, lastSerial = 10_000, 70_000

var (
	runningTotal = regexp.MustCompile(`(?i:[ _]to[ _]date)$|ToDate$`)
	dateName     = regexp.MustCompile(`^(?i:dat(e|um|etime)|timestamp)( of .*)?$|[ _](?i:dat(e|um|etime))$|[a-z]Date$|(?i:ed[ _](at|on))$`)
)

func fromSerial(days float64) time.Time {
	return time.Date(1899, 12, 30+int(days), 0, 0, int(math.Round((days-math.Floor(days))*86400)), 0, time.UTC)
}

// monthNames are in English, German, French and Spanish. A word means a month
// if it starts one of that month's names and no other's.
var monthNames = [12]string{
	"january januar janvier enero", "february februar février febrero", "march märz mrz mars marzo", "april avril abril",
	"may mai mayo", "june juni juin junio", "july juli juillet julio", "august août agosto",
	"september septembre septiembre", "october oktober octobre octubre", "november novembre noviembre", "december dezember décembre diciembre",
}

func monthNumber(text string) (month int) {
	if text[0] <= '9' {
		return atoi(text)
	}
	for i, names := range monthNames {
		if strings.Contains(" "+names, " "+text) {
			if month != 0 {
				return 0
			}
			month = i + 1
		}
	}
	return month
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// parsePlainDate reads 2025-01-31, several times as quickly as time.Parse.
func parsePlainDate(cell string) (date, bool) {
	if len(cell) != len(time.DateOnly) || cell[4] != '-' || cell[7] != '-' || countDigits(cell) != 8 {
		return date{}, false
	}
	pair := func(i int) int { return int(cell[i]-'0')*10 + int(cell[i+1]-'0') }
	d := date{year: pair(0)*100 + pair(2), month: pair(5), day: pair(8), ordered: true}
	if d.month >= 1 && d.month <= 12 && d.day >= 1 && d.day <= 28 {
		return d, true
	}
	_, exists := d.resolve(true)
	return d, exists
}

// parseISODate reads the forms that most dates have, and quickly.
func parseISODate(cell string) (date, bool) {
	if len(cell) < len(time.DateOnly) || cell[4] != '-' || cell[7] != '-' {
		return date{}, false
	}
	layout := time.RFC3339
	switch {
	case len(cell) == len(time.DateOnly):
		return parsePlainDate(cell)
	case cell[len(time.DateOnly)] == ' ':
		layout = time.DateTime
	case len(cell) == len(time.DateTime):
		layout = "2006-01-02T15:04:05"
	}
	t, err := time.Parse(layout, cell)
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	_, offset := t.Zone()
	return date{
		year: year, month: int(month), day: day, ordered: true, zoned: layout == time.RFC3339,
		clock: time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(t.Nanosecond()), offset: time.Duration(offset) * time.Second,
	}, err == nil
}

func parseDate(cell string) (d date, ok bool) {
	if iso, ok := parseISODate(cell); ok {
		return iso, true
	}
	if len(cell) < len("1/1/25") || len(cell) > 60 || countDigits(cell) < 3 {
		return d, false
	}
	text := weekday.ReplaceAllString(strings.ToLower(plainMarks.Replace(cell)), "")
	if m := withClock.FindStringSubmatch(text); m != nil {
		text = m[1]
		if !d.readClock(m[2], m[3], m[4], m[5], m[6]) {
			return d, false
		}
	}
	d.readDay(text)
	_, byDay := d.resolve(true)
	_, byMonth := d.resolve(false)
	return d, byDay || byMonth
}

func (d *date) readDay(text string) {
	set := func(year, month, day string) {
		d.year, d.month, d.day, d.ordered = atoi(year), monthNumber(month), atoi(day), true
		if len(year) == 2 { // the last such year that is at most twenty ahead
			latest := time.Now().Year() + 20
			d.year = latest - (latest-d.year)%100
		}
	}
	if m := yearFirst.FindStringSubmatch(text); m != nil {
		set(m[1], m[2], m[3])
	} else if m := dayThenOf.FindStringSubmatch(text); m != nil {
		set(m[3], m[2], m[1])
	} else if m := monthFirst.FindStringSubmatch(text); m != nil {
		set(m[3], m[1], m[2])
	} else if m := yearLast.FindStringSubmatch(text); m != nil {
		// 1.2.10 is more likely a version.
		d.dotted = m[2][0] == '.'
		if !d.dotted || len(m[4]) == 4 || len(text) == len("01.02.10") {
			set(m[4], m[3], m[1])
			d.ordered = false
		}
	}
}

func (d *date) readClock(hours, minutes, seconds, half, zone string) bool {
	hour := atoi(hours)
	if half != "" && hour <= 12 {
		hour %= 12
		if half == "pm" {
			hour += 12
		}
	}
	rest, _ := time.ParseDuration(minutes + "m0" + seconds + "s")
	d.clock, d.zoned = time.Duration(hour)*time.Hour+rest, zone != ""
	if strings.ContainsAny(zone, "+-") {
		d.offset, _ = time.ParseDuration(zone[:3] + "h0" + strings.TrimPrefix(zone[3:], ":") + "m")
	}
	return hour < 24 && rest < time.Hour
}

// resolve gives the moment in UTC, if there is one under the given order.
func (d date) resolve(dayFirst bool) (time.Time, bool) {
	if !d.ordered && !dayFirst {
		d.day, d.month = d.month, d.day
	}
	day := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	return day.Add(d.clock - d.offset), day.Day() == d.day && int(day.Month()) == d.month
}

func countDigits(text string) (n int) {
	for i := range len(text) {
		if text[i] >= '0' && text[i] <= '9' {
			n++
		}
	}
	return n
}

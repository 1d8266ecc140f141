package schedule

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Unit is a length of time.
type Unit string

// The units.
const (
	Minute  Unit = "minute"
	Day     Unit = "day"
	Week    Unit = "week"
	Month   Unit = "month"
	Quarter Unit = "quarter"
)

const (
	// Last is the Nth that stands for the last day.
	Last = 99
	// Morning is the time of day when none is named.
	Morning = 9 * time.Hour
)

// A Timing says when a schedule runs. Minutes are elapsed time. Longer units go by
// the calendar, with one run on each of their days whatever summer time does;
// cron libraries skip or double a time in the hour that changes.
type Timing struct {
	Unit  Unit `json:"unit"`
	Every int  `json:"every"`
	// Weekdays, when set, are the only days that count.
	Weekdays []time.Weekday `json:"weekdays,omitempty"`
	// Nth picks a day among those of a month or quarter. If there are fewer, it is the last.
	Nth int `json:"nth,omitempty"`
	// Clock is the time of day.
	Clock time.Duration `json:"clock,omitempty"`
	Zone  string        `json:"zone"`
	// Start is the date from which Every counts, at midnight UTC.
	Start time.Time `json:"start"`
}

// Interval returns the timing that runs at a fixed interval of whole minutes.
func Interval(length time.Duration) Timing {
	return Timing{Unit: Minute, Every: int((length + time.Minute - 1) / time.Minute)}
}

// Begin returns t counting from now, in zone unless it names another.
func (t Timing) Begin(now time.Time, zone *time.Location) Timing {
	if t.Zone == "" {
		t.Zone = zone.String()
	}
	t.Start = dateOf(now.In(t.Location()))
	if t.Unit != Minute {
		each := t
		each.Every = 1
		t.Start = dateOf(each.Next(now))
	}
	return t
}

// Location returns t's time zone.
func (t Timing) Location() *time.Location {
	zone, err := time.LoadLocation(t.Zone)
	if err != nil { // it loaded when the schedule was made, and the zones are embedded
		return time.UTC
	}
	return zone
}

// IsFasterThan reports whether two runs can be less than interval apart.
func (t Timing) IsFasterThan(interval time.Duration) bool {
	const day = 24 * time.Hour
	length := map[Unit]time.Duration{Minute: time.Minute, Day: day, Week: 7 * day, Month: 28 * day, Quarter: 90 * day}[t.Unit]
	if t.Unit == Week && len(t.Weekdays) > 1 {
		return day < interval
	}
	return time.Duration(t.Every)*length < interval
}

// Next returns the first run after a time.
func (t Timing) Next(after time.Time) time.Time { return t.next(after.In(t.Location())) }

// Latest returns the last of the runs from first up to now.
func (t Timing) Latest(first, now time.Time) time.Time {
	latest := first.In(t.Location())
	for next := t.next(latest); !next.After(now); next = t.next(next) {
		latest = next
	}
	return latest
}

// next takes and returns times in t's zone.
func (t Timing) next(after time.Time) time.Time {
	if t.Unit == Minute {
		step, origin := time.Duration(t.Every)*time.Minute, wallTime(t.Start, 0, after.Location())
		next := origin.Add(after.Sub(origin).Truncate(step))
		for !next.After(after) || !t.allows(next) {
			next = next.Add(step)
		}
		return next
	}
	// A run that summer time moves past midnight belongs to the day before.
	for date := dateOf(after).AddDate(0, 0, -1); ; date = date.AddDate(0, 0, 1) {
		if run := wallTime(date, t.Clock, after.Location()); run.After(after) && t.runsOn(date) {
			return run
		}
	}
}

func (t Timing) allows(day time.Time) bool {
	return len(t.Weekdays) == 0 || slices.Contains(t.Weekdays, day.Weekday())
}

func (t Timing) runsOn(date time.Time) bool {
	days := int(date.Sub(t.Start) / (24 * time.Hour))
	switch t.Unit {
	case Day:
		return days%t.Every == 0
	case Week:
		weeks := (days + daysSinceMonday(t.Start) - daysSinceMonday(date)) / 7
		return weeks%t.Every == 0 && t.allows(date)
	}
	months := 1
	if t.Unit == Quarter {
		months = 3
	}
	period := func(d time.Time) int { return (12*d.Year() + int(d.Month()) - 1) / months }
	var counted []time.Time
	for d := time.Date(0, time.Month(months*period(date)+1), 1, 0, 0, 0, 0, time.UTC); period(d) == period(date); d = d.AddDate(0, 0, 1) {
		if t.allows(d) {
			counted = append(counted, d)
		}
	}
	return (period(date)-period(t.Start))%t.Every == 0 && date.Equal(counted[min(t.Nth, len(counted))-1])
}

func daysSinceMonday(date time.Time) int { return (int(date.Weekday()) + 6) % 7 }

func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// wallTime returns one moment for a date and time of day. A time that summer time
// skips moves forward by the gap.
func wallTime(date time.Time, clock time.Duration, zone *time.Location) time.Time {
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, int(clock/time.Minute), 0, 0, zone)
	shown := dateOf(t).Add(time.Duration(60*t.Hour()+t.Minute()) * time.Minute)
	return t.Add(max(0, date.Add(clock).Sub(shown)))
}

var (
	workweek = []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}
	suffixes = map[int]string{1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
)

// String gives t in words that ParseTiming reads, without its zone.
func (t Timing) String() string {
	every := func(n int, unit Unit) string {
		if n == 1 {
			return "every " + string(unit)
		}
		return fmt.Sprintf("every %d %ss", n, unit)
	}
	text := every(t.Every, t.Unit)
	if t.Unit == Minute && t.Every%60 == 0 {
		text = every(t.Every/60, "hour")
	}
	switch {
	case t.Unit == Month || t.Unit == Quarter:
		text = "on the " + ordinal(t.Nth) + " " + t.days("day") + " of " + text
	case t.Unit == Week && t.Every == 1:
		text = "every " + t.days("")
	case len(t.Weekdays) > 0:
		text += " on " + strings.Replace(t.days(""), "weekday", "weekdays", 1)
	}
	if t.Unit == Minute {
		return text
	}
	return text + time.Time{}.Add(t.Clock).Format(" at 15:04")
}

func ordinal(n int) string {
	if n == Last {
		return "last"
	}
	if suffix, ok := suffixes[n]; ok {
		return fmt.Sprint(n, suffix)
	}
	return fmt.Sprint(n, "th")
}

func (t Timing) days(unnamed string) string {
	var names []string
	for _, day := range t.Weekdays {
		names = append(names, day.String())
	}
	switch last := len(names) - 1; {
	case last < 0:
		return unnamed
	case slices.Equal(t.Weekdays, workweek):
		return "weekday"
	case last > 0:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}

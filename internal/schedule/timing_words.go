package schedule

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	dayName    = `(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?`
	dayNames   = `(?:(?:week|work|working |business )days?|weekends?|` + dayName + `(?:(?:,? and |, ?| ?- ?| to | through | & | )` + dayName + `)*)`
	countWords = `\d{1,4}|other|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve`
	nthWords   = `\d\d?(?:st|nd|rd|th)|first|second|third|fourth|last`
)

// timingPhrases are the parts of a timing, which may come in any order. Each read
// gets the groups of its pattern in lower case, and reports whether they make sense.
var timingPhrases = []struct {
	pattern *regexp.Regexp
	read    func(r *timingReader, groups []string) bool
}{
	{phrase(`(?:on |every )?(?:the )?(` + nthWords + `)(?: day| (` + dayNames + `))? of (?:the|each|every)(?: (` + countWords + `))? (month|quarter)s?`),
		func(r *timingReader, g []string) bool {
			return r.setNth(g[0]) && r.addDays(g[1]) && r.setUnit(g[3], g[2])
		}},
	{phrase(`(?:at|on) the (start|beginning|end) of (?:the|each|every) (month|quarter)`),
		func(r *timingReader, g []string) bool { return r.setNth(g[0]) && r.setUnit(g[1], "") }},
	{phrase(`on the (` + nthWords + `)(?: day| (` + dayNames + `))?`),
		func(r *timingReader, g []string) bool { return r.setNth(g[0]) && r.addDays(g[1]) }},
	{phrase(`(?:every|each) (other )?(` + dayNames + `)`),
		func(r *timingReader, g []string) bool {
			r.repeats = true
			return r.addDays(g[1]) && (g[0] == "" || r.setUnit("week", "2"))
		}},
	{phrase(`(?:every|each|once an?|once per)(?: (` + countWords + `))? ?(minute|min|hour|day|week|month|quarter)s?`),
		func(r *timingReader, g []string) bool { return r.setUnit(g[1], g[0]) }},
	{phrase(`(hour|dai|week|month|quarter)ly`),
		func(r *timingReader, g []string) bool { return r.setUnit(strings.Replace(g[0], "dai", "day", 1), "") }},
	{phrase(`(?:on )?(` + dayNames + `)`),
		func(r *timingReader, g []string) bool {
			r.repeats = r.repeats || strings.HasSuffix(g[0], "days") || strings.HasSuffix(g[0], "ends")
			return r.addDays(g[0])
		}},
	{phrase(`(every |each |in the )?(morning|afternoon|evening|night)s?`),
		func(r *timingReader, g []string) bool {
			r.partOfDay = g[1]
			return g[0] == "" || g[0] == "in the " || r.setUnit("day", "")
		}},
	{phrase(`(?:at )?(noon|midday|midnight)`),
		func(r *timingReader, g []string) bool {
			if g[0] == "midnight" {
				return r.setClock("00", "", "")
			}
			return r.setClock("12", "", "")
		}},
	{phrase(`(at )?(\d\d?)(?:[:.](\d\d))? ?([ap])?(?:\.?m\.?|o'clock)?`),
		func(r *timingReader, g []string) bool { return g[0]+g[2]+g[3] != "" && r.setClock(g[1], g[2], g[3]) }},
}

func phrase(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:` + pattern + `)(?:,? |$)`)
}

var zonePhrase = phrase(`(?:in )?(UTC|[a-z]+/[a-z0-9_/+-]+)(?: time)?`)

// ParseTiming reads words such as "every Monday at 9". All of text must be about time.
func ParseTiming(text string) (Timing, bool) {
	var r timingReader
	for text != "" {
		length := r.readPhrase(text)
		if length == 0 {
			return Timing{}, false
		}
		text = text[length:]
	}
	return r.finish()
}

type timingReader struct {
	Timing
	// repeats is set by "every Monday" and "Mondays", but not by "on Monday".
	repeats, hasClock bool
	partOfDay         string
}

// readPhrase returns the length of the phrase that text starts with, or 0.
func (r *timingReader) readPhrase(text string) int {
	if match := zonePhrase.FindStringSubmatch(text); match != nil {
		r.Zone = strings.Replace(match[1], "utc", "UTC", 1)
		if _, err := time.LoadLocation(r.Zone); err != nil {
			return 0
		}
		return len(match[0])
	}
	for _, p := range timingPhrases {
		match := p.pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		length := len(match[0])
		for i := range match {
			match[i] = strings.ToLower(match[i])
		}
		if !p.read(r, match[1:]) {
			return 0
		}
		return length
	}
	return 0
}

var smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")

func (r *timingReader) setUnit(unit, count string) bool {
	n, err := strconv.Atoi(cmp.Or(count, "1"))
	if err != nil {
		n = max(2, slices.Index(smallNumbers, count)) // "every other"
	}
	switch unit {
	case "hour":
		unit, n = string(Minute), 60*n
	case "min":
		unit = string(Minute)
	}
	isSecond := r.Unit != "" && (r.Unit != Unit(unit) || r.Every != n)
	r.Unit, r.Every = Unit(unit), n
	longest := map[Unit]int{Minute: 24 * 60, Day: 366, Week: 52, Month: 12, Quarter: 4}[r.Unit]
	return !isSecond && n >= 1 && n <= longest
}

func (r *timingReader) setNth(word string) bool {
	isSecond := r.Nth != 0
	r.Nth = map[string]int{"start": 1, "beginning": 1, "first": 1, "second": 2, "third": 3, "fourth": 4, "last": Last, "end": Last}[word]
	if r.Nth > 0 {
		return !isSecond
	}
	r.Nth, _ = strconv.Atoi(word[:len(word)-len("th")])
	return !isSecond && r.Nth >= 1 && r.Nth <= 31
}

var dayOrRange = regexp.MustCompile(`(-|\bto|through)? ?(` + dayName + `)`)

func (r *timingReader) addDays(names string) bool {
	switch {
	case strings.HasPrefix(names, "weekend"):
		r.Weekdays = append(r.Weekdays, time.Saturday, time.Sunday)
	case names != "" && !dayOrRange.MatchString(names):
		r.Weekdays = append(r.Weekdays, workweek...)
	}
	for _, match := range dayOrRange.FindAllStringSubmatch(names, -1) {
		day := time.Weekday(slices.Index(strings.Fields("sun mon tue wed thu fri sat"), match[2][:3]))
		for match[1] != "" && r.Weekdays[len(r.Weekdays)-1] != day {
			r.Weekdays = append(r.Weekdays, (r.Weekdays[len(r.Weekdays)-1]+1)%7)
		}
		r.Weekdays = append(r.Weekdays, day)
	}
	return true
}

func (r *timingReader) setClock(hours, minutes, half string) bool {
	hour, _ := strconv.Atoi(hours)
	minute, _ := strconv.Atoi(minutes)
	ok := !r.hasClock && hour < 24 && minute < 60 && (half == "" || hour >= 1 && hour <= 12)
	if half != "" {
		hour = hour%12 + map[string]int{"p": 12}[half]
	}
	r.Clock, r.hasClock = time.Duration(60*hour+minute)*time.Minute, true
	return ok
}

var laterTimes = map[string]time.Duration{"afternoon": 14 * time.Hour, "evening": 18 * time.Hour, "night": 22 * time.Hour}

// finish fills in what was left unsaid, and refuses parts that do not go together.
func (r *timingReader) finish() (Timing, bool) {
	t := r.Timing
	slices.SortFunc(t.Weekdays, func(a, b time.Weekday) int { return int((a+6)%7 - (b+6)%7) })
	t.Weekdays = slices.Compact(t.Weekdays)
	switch {
	case t.Unit == "" && r.repeats, t.Unit == Day && t.Every == 1 && t.Weekdays != nil:
		t.Unit, t.Every = Week, 1
	case t.Unit == Week && t.Weekdays == nil:
		t.Weekdays = []time.Weekday{time.Monday}
	}
	isLate := r.partOfDay != "" && r.partOfDay != "morning"
	switch {
	case !r.hasClock && t.Unit != Minute:
		t.Clock = cmp.Or(laterTimes[r.partOfDay], Morning)
	case isLate && t.Clock < 12*time.Hour && (r.partOfDay != "night" || t.Clock >= 6*time.Hour):
		t.Clock += 12 * time.Hour
	}
	switch t.Unit {
	case Minute:
		return t, t.Nth == 0 && !r.hasClock && r.partOfDay == ""
	case Day:
		return t, t.Nth == 0 && t.Weekdays == nil
	case Week:
		return t, t.Nth == 0
	}
	t.Nth = cmp.Or(t.Nth, 1)
	return t, t.Unit != "" && !r.repeats
}

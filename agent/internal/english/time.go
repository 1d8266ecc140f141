package english

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Wordings of time.
var (
	// RelativeTime finds the wordings of relative time, also those that the calendar cannot work out.
	RelativeTime = regexp.MustCompile(`(?i)\b(?:today|tonight|yesterday|tomorrow|ago|[yqmw]td|(?:year|quarter|month|week)[ -]to[ -]date` +
		`|(?:last|past|this|next|previous|prior|current|coming|trailing) (?:\S+ ){0,2}?(?:hour|day|week|weekend|fortnight|month|quarter|year)s?)\b`)
	// These sound relative, but count from another period: "the last quarter of 2024",
	// and "the previous year" beside a year that is named.
	PartOfPeriod   = regexp.MustCompile(`(?i)\blast (?:\S+ )?(?:day|week|month|quarter)s? of\b`)
	PreviousPeriod = regexp.MustCompile(`(?i)\b(?:previous|prior) (?:week|month|quarter|year)\b`)
)

var numberWords = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")

// Count reads a whole number, in digits or as a word.
func Count(word string) (int, bool) {
	if n := slices.Index(numberWords, word); n >= 0 {
		return n, true
	}
	n, err := strconv.Atoi(word)
	return n, err == nil && n >= 0
}

package agent

import (
	"fmt"
	"slices"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/sql"
)

func (o Options) calendar() calendar.Calendar {
	return calendar.Calendar{YearStart: o.FiscalYearStart, WeekLead: (8 - max(o.WeekStart, 1)) % 7}
}

var (
	yearWords = english.NewSet("year yearly annual annually quarter quarterly fiscal fy")
	weekWords = english.NewSet("week weekly")
)

// periodsIn works out relative and fiscal dates for the model, as direct answers do.
func (in *inquiry) periodsIn(text string) (notes []string) {
	tokens, own := english.Tokenize(text), in.options.calendar()
	var rest []string
	for i := 0; i < len(tokens); i++ {
		period, length := own.Parse(tokens[i:], in.now)
		if length == 0 {
			rest = append(rest, tokens[i].Stem)
			continue
		}
		if usual, _ := (calendar.Calendar{}).Parse(tokens[i:], in.now.AddDate(-2, 0, 0)); usual != period {
			notes = append(notes, fmt.Sprintf("%q is %s", text[tokens[i].Start:tokens[i+length-1].End], period))
		}
		i += length - 1
	}
	if own.YearStart > time.January && yearWords.Any(rest) && !slices.Contains(rest, "calendar") {
		notes = append(notes, fmt.Sprintf("Years and quarters are fiscal: a year starts on 1 %s, and is named after the year in which it ends", own.YearStart))
	}
	if own.WeekLead > 0 && weekWords.Any(rest) {
		notes = append(notes, "Weeks start on "+own.Around(in.now, sql.Week).From.Weekday().String())
	}
	return notes
}

package calendar

import (
	"strings"
	"testing"
	"time"
)

func TestHintsAreGivenOnlyWhenSure(t *testing.T) {
	now := time.Date(2025, 5, 14, 9, 0, 0, 0, time.UTC)
	for question, want := range map[string]string{
		"Revenue last month by region?":         `"last month" is from 2025-04-01 to 2025-04-30`,
		"Orders per day in the last 7 days":     `"in the last 7 days" is from 2025-05-08 to 2025-05-14`,
		"Who joined in March?":                  `"in March" is from 2025-03-01 to 2025-03-31`,
		"Sales this year vs last year":          `"this year" is from 2025-01-01 to 2025-12-31; "last year" is from 2024-01-01 to 2024-12-31`,
		"Revenue in 2022":                       "",
		"Sales in 2022, Jan 1st to Dec 31st":    "",
		"For 2022, who joined in March?":        "",
		"Sales in 2022 and the previous year":   "",
		"Sales in March compared to last year":  "",
		"Sales in the last month of the trial":  "",
		"Spend in their last 30 days":           "",
		"What was the last day for returns?":    "",
		"Sales at this time last year":          "",
		"Sales in the week before last week":    "",
		"Sales last quarter, as of the merger":  "",
		"Who left and came back the next week?": "",
		`Who sang "Yesterday"?`:                 "",

		"Sales in the last 3 months, not including this one":       "",
		"Excluding the current one, sales in the last 3 months":    "",
		"Sales in the last 2 weeks. Count complete ones only.":     "",
		"Sales last month? Last month means the 30 days until now": "",
	} {
		if got := strings.Join(Calendar{}.Hints(question, now), "; "); got != want {
			t.Errorf("%q: got %q, want %q", question, got, want)
		}
	}
}

func TestHintsExplainACustomCalendar(t *testing.T) {
	const fiscal = "Years and quarters are fiscal: a year starts on 1 February, and is named after the year in which it ends"
	own, now := Calendar{YearStart: time.February, WeekLead: 1}, time.Date(2025, 5, 14, 9, 0, 0, 0, time.UTC)
	for question, want := range map[string]string{
		"Sales in FY2024":                     `"in FY2024" is from 2023-02-01 to 2024-01-31`,
		"Sales by quarter":                    fiscal,
		"In 2022, what were sales in Q1?":     fiscal,
		"Sales in Q1 2024, by the calendar":   "",
		"Sales last week, excluding refunds":  "Weeks start on Sunday",
		"Sales in the last quarter of a deal": fiscal,
	} {
		if got := strings.Join(own.Hints(question, now), "; "); got != want {
			t.Errorf("%q: got %q, want %q", question, got, want)
		}
	}
}

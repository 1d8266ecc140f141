package calendar

import (
	"testing"
	"time"

	"footnote/agent/internal/english"
)

func TestParse(t *testing.T) {
	// Already the 31st in Auckland, while it is the 30th in UTC.
	now := time.Date(2025, 3, 31, 1, 0, 0, 0, time.FixedZone("NZDT", 13*3600))
	for phrase, want := range map[string]string{
		"today":                          "on 2025-03-31",
		"yesterday":                      "on 2025-03-30",
		"last week":                      "from 2025-03-24 to 2025-03-30",
		"last month":                     "from 2025-02-01 to 2025-02-28",
		"last quarter":                   "from 2024-10-01 to 2024-12-31",
		"this year":                      "from 2025-01-01 to 2025-12-31",
		"year-to-date":                   "from 2025-01-01 to 2025-03-31",
		"in the last 7 days":             "from 2025-03-25 to 2025-03-31",
		"over the past month":            "from 2025-03-01 to 2025-03-31",
		"in Q2":                          "from 2024-04-01 to 2024-06-30",
		"the first quarter of 2024":      "from 2024-01-01 to 2024-03-31",
		"in February 2024":               "from 2024-02-01 to 2024-02-29",
		"on March 3rd, 2021":             "on 2021-03-03",
		"before 2020":                    "up to 2019-12-31",
		"after 2020":                     "since 2021-01-01",
		"between 2020 and 2021":          "from 2020-01-01 to 2021-12-31",
		"between January and March 2023": "from 2023-01-01 to 2023-03-31",
		"from 2024-01-15 to 2024-02-01":  "from 2024-01-15 to 2024-02-01",
		"from June 1 to June 30, 2025":   "from 2025-06-01 to 2025-06-30",
		"from 1 Dec to 5 Jan 2021":       "from 2020-12-01 to 2021-01-05",
		"from 2020 on":                   "since 2020-01-01",
		"April":                          "",
		"February 30, 2024":              "",
		"between 5 and 10":               "",
	} {
		tokens := english.Tokenize(phrase)
		period, length := Calendar{}.Parse(tokens, now)
		if want == "" && length != 0 || want != "" && (length != len(tokens) || period.String() != want) {
			t.Errorf("%q: got %q from %d of %d tokens, want %q", phrase, period, length, len(tokens), want)
		}
	}
}

func TestFiscalPeriods(t *testing.T) {
	own, now := Calendar{YearStart: time.February, WeekLead: 1}, time.Date(2025, 1, 15, 0, 0, 0, 0, time.UTC)
	for phrase, want := range map[string]string{
		"this year":           "from 2024-02-01 to 2025-01-31",
		"this calendar year":  "from 2025-01-01 to 2025-12-31",
		"last fiscal quarter": "from 2024-08-01 to 2024-10-31",
		"fiscal year to date": "from 2024-02-01 to 2025-01-15",
		"in fiscal year 2024": "from 2023-02-01 to 2024-01-31",
		"since FY 24":         "since 2023-02-01",
		"in Q1":               "from 2024-02-01 to 2024-04-30",
		"Q4 of FY2024":        "from 2023-11-01 to 2024-01-31",
		"in 2024":             "from 2024-01-01 to 2024-12-31",
		"last week":           "from 2025-01-05 to 2025-01-11",
	} {
		tokens := english.Tokenize(phrase)
		if period, length := own.Parse(tokens, now); length != len(tokens) || period.String() != want {
			t.Errorf("%q: got %q from %d of %d tokens, want %q", phrase, period, length, len(tokens), want)
		}
	}
	if _, length := (Calendar{}).Parse(english.Tokenize("last fiscal year"), now); length != 0 {
		t.Error("a fiscal year was guessed")
	}
}

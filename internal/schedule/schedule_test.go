package schedule

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"footnote/internal/answer"
)

func describe(r Request) string {
	parts := []string{string(r.Action), r.ID, r.Question, r.Condition.String()}
	if r.Timing.Unit != "" {
		parts = append(parts, r.Timing.String(), r.Timing.Zone)
	}
	var filled []string
	for _, part := range parts {
		if part != "" {
			filled = append(filled, part)
		}
	}
	return strings.Join(filled, " | ")
}

func TestPlainWordsAreRead(t *testing.T) {
	for text, want := range map[string]string{
		"send me this every Monday at 9":                   "create | every Monday at 09:00",
		"Can you send this to me every weekday at 8:30am?": "create | every weekday at 08:30",
		"every weekday":             "create | every weekday at 09:00",
		"on the first of the month": "create | on the 1st day of every month at 09:00",
		"post this on Mondays and Thursdays at 5 pm, please":     "create | every Monday and Thursday at 17:00",
		"send it Mon-Wed at noon every week":                     "create | every Monday, Tuesday and Wednesday at 12:00",
		"every other Friday evening at 6":                        "create | every 2 weeks on Friday at 18:00",
		"repeat this daily at 12am Europe/Berlin":                "create | every day at 00:00 | Europe/Berlin",
		"send me this every minute":                              "create | every minute",
		"run this every 2 hours on weekdays":                     "create | every 2 hours on weekdays",
		"send this on the last business day of each quarter":     "create | on the last weekday of every quarter at 09:00",
		"send me this monthly on the 15th":                       "create | on the 15th day of every month at 09:00",
		"Every morning, send me Revenue by region yesterday":     "create | Revenue by region yesterday | every day at 09:00",
		"send me daily sales for last week every Monday":         "create | daily sales for last week | every Monday at 09:00",
		"tell me when refunds pass 100 a day":                    "create | refunds | is above 100 a day",
		"when it drops more than 10%":                            "create | drops more than 10%",
		"when it's unusual":                                      "create | is unusual",
		"alert me if revenue in Spain falls below $1.5k a week":  "create | revenue in Spain | is below 1,500 a week",
		"let me know when it rises 20 percent week over week":    "create | rises more than 20% in a week",
		"tell me when it reaches 1,000,000, checking every hour": "create | is at least 1,000,000 | every hour",
		"warn me when the refund rate goes over 4.5%":            "create | the refund rate | is above 4.5%",
		"tell me when stock hits 0":                              "create | stock | is at most 0",
		"schedule this":                                          "offer",
		"What are my alerts?":                                    "list",
		"stop schedule 0123456789":                               "stop | 0123456789",
		"resume ABCDEF0123":                                      "resume | abcdef0123",
		"stop sending me this":                                   "stop",
		"cancel all my schedules":                                "stop | all",
	} {
		if r, ok := Parse(text); !ok || describe(r) != want {
			t.Errorf("%q: got %q, %t; want %q", text, describe(r), ok, want)
		}
	}
}

func TestQuestionsAreLeftAlone(t *testing.T) {
	for _, text := range []string{
		"", "stop", "monthly", "on Mondays", "for every month", "revenue every month", "show me sales every Monday", "send me this on Monday",
		"send me revenue for every month", "send me the orders placed on Mondays", "send me the number of orders we get each day",
		"tell me when revenue passed 1m", "tell me if revenue is above 100", "when do refunds pass 100 a day?", "if it drops 10%",
		"how many alerts are there", "list schedules by doctor", "delete the alerts from March",
		// These are not plain, or not possible.
		"send me this every day at 25", "send me this every 0 minutes", "send me this every day at 9 and 17", "send this every hour at 9",
		"send me this every Monday at 9 Mars/Olympus", "send this on the 32nd of the month", "tell me when it passes 1" + strings.Repeat("0", 400),
		"tell me when it passes 1,5", "tell me when it drops more than 500", "tell me when it passes 100 every day",
	} {
		if r, ok := Parse(text); ok {
			t.Errorf("%q is read as %q", text, describe(r))
		}
	}
}

func timingOf(t *testing.T, words string, now time.Time) Timing {
	timing, ok := ParseTiming(words)
	if !ok {
		t.Fatalf("%q is not read", words)
	}
	return timing.Begin(now, time.UTC)
}

func TestRuns(t *testing.T) {
	for _, c := range []struct{ words, from, want string }{
		{"every weekday", "2026-01-01T09:00:00Z", "01-02 09:00 UTC, 01-05 09:00 UTC, 01-06 09:00 UTC"},
		{"every other Monday", "2026-01-01T00:00:00Z", "01-05 09:00 UTC, 01-19 09:00 UTC, 02-02 09:00 UTC"},
		{"on the 31st of the month", "2026-01-01T00:00:00Z", "01-31 09:00 UTC, 02-28 09:00 UTC, 03-31 09:00 UTC"},
		{"on the first weekday of the month", "2026-01-02T00:00:00Z", "02-02 09:00 UTC, 03-02 09:00 UTC, 04-01 09:00 UTC"},
		{"at the end of each quarter", "2026-02-02T00:00:00Z", "03-31 09:00 UTC, 06-30 09:00 UTC, 09-30 09:00 UTC"},
		{"every 12 hours on weekdays", "2026-01-02T01:00:00Z", "01-02 12:00 UTC, 01-05 00:00 UTC, 01-05 12:00 UTC"},
		// Summer time starts and ends.
		{"every day at 2:30 Europe/Berlin", "2026-03-28T00:00:00Z", "03-28 02:30 CET, 03-29 03:30 CEST, 03-30 02:30 CEST"},
		{"every day at 2:30 America/New_York", "2026-03-07T00:00:00Z", "03-07 02:30 EST, 03-08 03:30 EDT, 03-09 02:30 EDT"},
		{"every day at 1:30 America/New_York", "2026-10-31T00:00:00Z", "10-31 01:30 EDT, 11-01 01:30 EDT, 11-02 01:30 EST"},
		{"every day at midnight America/Santiago", "2026-09-05T00:00:00Z", "09-05 00:00 -04, 09-06 01:00 -03, 09-07 00:00 -03"},
		{"every hour America/New_York", "2026-11-01T04:30:00Z", "11-01 01:00 EDT, 11-01 01:00 EST, 11-01 02:00 EST"},
	} {
		at, err := time.Parse(time.RFC3339, c.from)
		if err != nil {
			t.Fatal(err)
		}
		timing := timingOf(t, c.words, at)
		var runs []string
		for range 3 {
			at = timing.Next(at)
			runs = append(runs, at.Format("01-02 15:04 MST"))
		}
		if got := strings.Join(runs, ", "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.words, got, c.want)
		}
	}
}

func TestEachDayHasOneRunWhateverTheClocksDo(t *testing.T) {
	zones := []string{"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "America/Nuuk", "Australia/Lord_Howe", "Africa/Cairo"}
	start := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, zone := range zones {
		for _, clock := range []string{"0:00", "0:30", "1:30", "2:00", "2:15", "3:00", "23:30"} {
			timing := timingOf(t, "every day at "+clock+" "+zone, start)
			first := timing.Next(start)
			last := first
			for range 365 {
				// Asking again at any moment of the repeated hour must not find the same day.
				next := timing.Next(last.Add(time.Second))
				if gap := next.Sub(last); gap < 22*time.Hour || gap > 26*time.Hour {
					t.Fatalf("%s %s: %s follows %s", zone, clock, next, last)
				}
				last = next
			}
			if want := first.AddDate(1, 0, 0); !last.Equal(want) || !timing.Latest(first, want.Add(time.Hour)).Equal(want) {
				t.Errorf("%s %s: a year of runs ends at %s", zone, clock, last)
			}
		}
	}
}

func TestATimingReadsItsOwnWords(t *testing.T) {
	phrases := strings.Split("every day|every 3 days|weekly|every other week|every 2 months|quarterly|every 90 minutes|hourly|every weekday|"+
		"on Sat to Mon|on Fridays|on the 31st|on the last Friday|on the second weekday of the month|at 9|at 11:45 pm|evening|Asia/Kolkata", "|")
	now := time.Date(2026, 5, 6, 7, 8, 0, 0, time.UTC)
	for _, first := range phrases {
		for _, second := range append(phrases, "UTC") {
			timing, ok := ParseTiming(first + " " + second)
			if !ok {
				continue
			}
			timing = timing.Begin(now, time.UTC)
			if again := timingOf(t, fmt.Sprint(timing, " ", timing.Zone), now); !reflect.DeepEqual(again, timing) || !timing.Next(now).After(now) {
				t.Errorf("%#v is read back as %#v", timing, again)
			}
		}
	}
}

func TestRetriesSlowDownAndEnd(t *testing.T) {
	start := time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)
	s, now, tries := Schedule{}, start, 1
	for ; s.Postpone(now); tries++ {
		now = s.DueAt()
	}
	if now.Sub(start) != RetryFor || tries != 10 {
		t.Errorf("gave up after %s and %d tries", now.Sub(start), tries)
	}
}

func TestWhatCannotBeRunAgainSaysWhy(t *testing.T) {
	for want, a := range map[string]answer.Answer{
		"not answered":  {Outcome: answer.Failed},
		"no query":      {Outcome: answer.Answered, Citations: []answer.Citation{{}}},
		"attached file": {Outcome: answer.Answered, Queries: []answer.Query{{Combined: true}, {}, {Attachment: "rights"}}},
	} {
		if err := CheckAnswer(a); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

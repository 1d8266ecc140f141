package intent

import "testing"

func TestCommandIn(t *testing.T) {
	for text, want := range map[string]Command{
		"": Help, "Help!": Help, "what can I ask?": Help, "sources please": Sources, "Reset.": Reset, "ok, thanks :tada:": Thanks,
		"help desk tickets by week": None, "reset requests today": None, "good customers": None, "売上は？": None,
	} {
		if got := CommandIn(text); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestJudgements(t *testing.T) {
	for name, c := range map[string]struct {
		judge   func(string) bool
		yes, no []string
	}{
		"Continues": {Continues, []string{"and for Spain?", "by month instead", "only 2024", "Spain only"}, []string{"and", "android sales", "looks right"}},
		"Fresh": {
			func(text string) bool { return Fresh(text, "best customers") },
			[]string{"How many tracks?", "list albums", "tracks sold in 2024?", "revenue by genre"},
			[]string{"by spend", "spend?", "count of orders", "what about orders?", "I mean by orders", "ranked by spend", "customers by spend"},
		},
		"Personal": {Personal, []string{"did you see this?", "anyone know why?", "can you join at 3?"}, []string{"can you show it by month?", "what did we sell?"}},
	} {
		for i, text := range append(c.yes, c.no...) {
			if want := i < len(c.yes); c.judge(text) != want {
				t.Errorf("%s(%q) is not %v", name, text, want)
			}
		}
	}
}

func TestPick(t *testing.T) {
	options := []string{"By spend", "2024", "Larkspur Foods Ltd."}
	for text, want := range map[string]string{
		"1": "By spend", "2.": "2024", "option 3": "Larkspur Foods Ltd.", "the second one": "2024", "by SPEND": "By spend", "2024": "2024",
		"4": "", "2023": "", "by orders": "", "": "",
	} {
		if got, _ := Pick(text, options); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestObjectionIn(t *testing.T) {
	for text, want := range map[string]Objection{
		"Reason: select is wrong":            {Reason: "select is wrong", Labelled: true},
		"fix: use net amounts":               {Reason: "use net amounts", Labelled: true},
		"because of refunds":                 {Reason: "because of refunds"},
		"SQL:\n```sql\nSELECT 1\n```":        {SQL: "SELECT 1", Labelled: true},
		"correction: `select 1`":             {SQL: "select 1", Labelled: true},
		"with a as (select 1) table a":       {SQL: "with a as (select 1) table a"},
		"SELECT `a` FROM `b`":                {SQL: "SELECT `a` FROM `b`"},
		"select a from b":                    {SQL: "select a from b"},
		"Select the top 5 shops from Spain":  {},
		"with refunds as a share of revenue": {},
		"reasons for churn":                  {},
	} {
		if got := ObjectionIn(text); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

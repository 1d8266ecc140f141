package eval

import (
	"math"
	"slices"

	"footnote/agent"
	"footnote/internal/display"
	"footnote/llm"
)

// A Verdict is what code makes of an answer.
type Verdict string

// The verdicts. Accuracy is the share of Right among the first four.
const (
	Right Verdict = "right"
	Wrong Verdict = "wrong"
	// Missed gives no answer where there is one, or declines for the wrong reason.
	Missed Verdict = "missed"
	// Review is an answer that code cannot tell to be right or wrong.
	Review Verdict = "review"
	// Broken is a case that says nothing of the agent, as when its gold query fails.
	Broken Verdict = "broken"
	// Outage is a case in which the model's provider failed.
	Outage Verdict = "outage"
)

// A Grade is a verdict with its grounds.
type Grade struct {
	Verdict Verdict `json:"verdict"`
	Note    string  `json:"note,omitempty"`
	// Wider is set when the gold rows came with further columns.
	Wider bool `json:"wider,omitempty"`
	// Cited is set when the answer cites a place in the case's evidence.
	Cited bool `json:"cited,omitempty"`
}

func (g Grade) counts() bool { return g.Verdict != Broken && g.Verdict != Outage }

// grade compares an answer, whose queries in full are whole, with its case.
func grade(c Case, answer agent.Answer, whole, gold []agent.Query, goldErr error) Grade {
	for _, step := range answer.Trace {
		if step.Name == "model" && slices.Contains([]llm.Fault{llm.Unavailable, llm.BadKey, llm.NoQuota, llm.Rejected}, llm.Fault(step.Code)) {
			return Grade{Verdict: Outage, Note: step.Error}
		}
	}
	switch outcome := answer.Outcome; {
	case goldErr != nil && len(gold) == 0:
		return Grade{Verdict: Broken, Note: goldErr.Error()}
	case c.Route == wantClarify && outcome == agent.Clarify, c.Route == unanswerable && (outcome == agent.NoData || outcome == agent.Refused):
		return Grade{Verdict: Right}
	case outcome != agent.Answered:
		return Grade{Verdict: Missed, Note: "the outcome is " + string(outcome)}
	case c.Route == wantClarify:
		return Grade{Verdict: Wrong, Note: "it answered without asking back"}
	case c.Route == unanswerable:
		return Grade{Verdict: Wrong, Note: "it answered what the data cannot"}
	}
	rows, prose := Grade{Verdict: Right}, Grade{Verdict: Right}
	if c.wantsRows() {
		rows = gradeRows(whole, gold)
		switch {
		case rows.Verdict != Wrong:
		case goldErr != nil:
			rows = Grade{Verdict: Review, Note: goldErr.Error()}
		case len(whole) > 1 && slices.ContainsFunc(gold, func(want agent.Query) bool { return holdsInParts(answer.Text, whole, want) }):
			rows = Grade{Verdict: Review, Note: "no one query has the gold rows, but the answer as a whole has their values"}
		}
	}
	if c.wantsDocuments() {
		prose = gradeProse(c, answer)
	}
	worse := rows
	if prose.Verdict == Wrong || rows.Verdict == Right {
		worse = prose
	}
	return Grade{Verdict: worse.Verdict, Note: worse.Note, Wider: rows.Wider, Cited: prose.Cited}
}

func gradeRows(whole, gold []agent.Query) Grade {
	if len(whole) == 0 {
		return Grade{Verdict: Wrong, Note: "the answer rests on no query"}
	}
	if len(gold) == 0 {
		return Grade{Verdict: Review, Note: "the case has no gold query"}
	}
	best := Grade{Verdict: Wrong, Note: "the rows differ from the gold query's"}
	for _, got := range whole {
		for _, want := range gold {
			ordered := isOrdered(want.SQL)
			switch {
			case got.Database != want.Database:
			case got.Truncated && want.Truncated && best.Verdict == Wrong:
				best = Grade{Verdict: Review, Note: "the results are too large to compare"}
			case got.Truncated || want.Truncated:
			case !sameRows(want.Rows, got.Rows, ordered) && !sameRows(toCents(want.Rows), got.Rows, ordered):
			case len(got.Columns) <= len(want.Columns):
				return Grade{Verdict: Right}
			default:
				best = Grade{Verdict: Right, Wider: true}
			}
		}
	}
	return best
}

// holdsInParts reports whether each value of a gold result is in one of the
// queries' rows, or is a figure of the text.
func holdsInParts(text string, queries []agent.Query, gold agent.Query) bool {
	held, figures := map[string]bool{}, figuresOf(marker.ReplaceAllString(text, " "))
	for _, q := range queries {
		for _, row := range slices.Concat(q.Rows, toCents(q.Rows)) {
			for _, cell := range row {
				held[canonical(cell)] = true
			}
		}
	}
	isMissing := func(cell any) bool {
		value, isNumber := display.Float(cell)
		return !held[canonical(cell)] && !slices.ContainsFunc(figures, func(f figure) bool {
			gap := min(math.Abs(f.value-math.Abs(value)), math.Abs(f.value-100*math.Abs(value)))
			return isNumber && gap <= f.precision/2
		})
	}
	return len(gold.Rows) > 0 && !slices.ContainsFunc(toCents(gold.Rows), func(row []any) bool { return slices.ContainsFunc(row, isMissing) })
}

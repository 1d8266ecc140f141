package eval

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"footnote/agent"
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
		if rows = gradeRows(whole, gold); rows.Verdict == Wrong && goldErr != nil {
			rows = Grade{Verdict: Review, Note: goldErr.Error()}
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

// gradeProse can tell that an answer states the expected one, and that it neither
// does so nor cites the evidence. What lies between is for a reader.
func gradeProse(c Case, answer agent.Answer) Grade {
	cited := slices.ContainsFunc(answer.Citations, func(got agent.Citation) bool {
		return slices.ContainsFunc(c.Evidence, func(want Place) bool {
			return (want.Document == got.Document || want.Document == path.Base(got.Document)) && cmp.Or(want.Page, got.Page) == got.Page
		})
	})
	stated := states(answer.Text, c.Answer, c.Question)
	switch {
	case len(answer.Citations) == 0:
		return Grade{Verdict: Wrong, Note: "the answer cites no document"}
	case cited && (stated || c.Answer == ""), stated && len(c.Evidence) == 0:
		return Grade{Verdict: Right, Cited: cited}
	case cited:
		return Grade{Verdict: Review, Cited: true, Note: "it cites the evidence, but not in the words or figures of the expected answer"}
	case stated:
		return Grade{Verdict: Review, Note: "it states the expected answer, but cites another place"}
	case len(c.Evidence) == 0:
		return Grade{Verdict: Review, Note: "the case names no evidence"}
	}
	return Grade{Verdict: Wrong, Note: "it neither cites the evidence nor states the expected answer"}
}

var (
	marker = regexp.MustCompile(`\[\d+\]`)
	number = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?`)
	word   = regexp.MustCompile(`[\p{L}\p{N}]+(?:[.,]\p{N}+)*`)
)

// states reports whether text holds the expected words or, when the expected
// answer is little more than figures, each of those.
func states(text, expected, question string) bool {
	const mostWordsByFigure = 4
	text = marker.ReplaceAllString(text, " ")
	wanted := wordsOf(expected)
	if len(wanted) > 0 && strings.Contains(" "+strings.Join(wordsOf(text), " ")+" ", " "+strings.Join(wanted, " ")+" ") {
		return true
	}
	asked, found := figuresOf(question), figuresOf(text)
	figures := slices.DeleteFunc(figuresOf(expected), func(x float64) bool { return slices.Contains(asked, x) })
	return len(figures) > 0 && len(wanted) <= mostWordsByFigure*len(figures) && !slices.ContainsFunc(figures, func(want float64) bool {
		return !slices.ContainsFunc(found, func(got float64) bool { return math.Abs(got-want) < 1e-9 })
	})
}

func wordsOf(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }

func figuresOf(text string) (figures []float64) {
	for _, digits := range number.FindAllString(text, -1) {
		if x, err := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64); err == nil {
			figures = append(figures, x)
		}
	}
	return figures
}

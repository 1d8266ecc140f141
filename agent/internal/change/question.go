package change

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/sql"
)

// A Question asks about a change. It only cuts the frame from the words: the
// compiler must still account for all that is left, or the question is passed on.
type Question struct {
	// Subject is the figure with its filters. It is empty for "it".
	Subject string
	// Before and After are zero where the question does not give them.
	Before, After calendar.Period
	// Premise is 1 if it says that the figure rose, and -1 if that it fell.
	Premise int
	// Moves is set when it speaks of a change in so many words.
	Moves bool
	// Open is set for "what changed?", which needs no subject.
	Open bool
	// Yearless is set when its periods name no year, as "in March" does not.
	Yearless bool
}

var (
	opening = regexp.MustCompile(`(?i)^(?:(?:and|but|so|ok|please|(?:can|could) you|do you know|tell me),? )*` +
		`(?:why(?:'s)?|how come|explain(?: why)?|what(?:'s| is| was| has)? (?:caused|drove|explains|driving|behind|causing)|what(?:'s| has)? (changed|happened)(?: to| with)?)\b`)
	directions = map[int]english.Set{
		-1: english.NewSet("drop dropped fall fell fallen decline decrease down lower low dip shrink shrank plunge slump tank worse"),
		0:  english.NewSet("change different move differ"),
		1:  english.NewSet("rise rose risen increase up higher high grow grew grown growth jump spike surge climb"),
	}
	// frame holds the words around a subject, and joiners those that may also begin a filter.
	frame   = english.Exactly("did do does has have had is are was were been there the a an our my it that this they so such much sharply suddenly go gone went get got happen compared than vs versus against")
	joiners = english.Exactly("in of to from for with between and during on")
)

// ParseQuestion reports false unless text asks why something changed, or what did.
func ParseQuestion(by calendar.Calendar, text string, now time.Time) (q Question, ok bool) {
	text = english.Tidy(text)
	match := opening.FindStringSubmatchIndex(text)
	if match == nil {
		return q, false
	}
	q.Open = match[2] >= 0
	q.Moves = q.Open
	text = text[match[1]:]
	tokens := english.Tokenize(text)
	taken := make([]bool, len(tokens))
	var periods []calendar.Period
	for i := 0; i < len(tokens); i++ {
		period, length := periodAt(by, tokens[i:], now)
		for j := range length {
			taken[i+j] = true
		}
		if length > 0 {
			q.Yearless = (q.Yearless || len(periods) == 0) && by.LacksYear("in "+text[tokens[i].Start:tokens[i+length-1].End])
			periods, i = append(periods, period), i+length-1
		}
	}
	for i, token := range slices.Backward(tokens) {
		if premise, ok := directionOf(token); ok && !taken[i] {
			q.Premise, q.Moves, taken[i] = premise, true, true
			break
		}
	}
	q.Subject = subjectOf(text, tokens, taken)
	return q, q.setPeriods(by, periods, now)
}

func (q *Question) setPeriods(by calendar.Calendar, periods []calendar.Period, now time.Time) bool {
	switch len(periods) {
	case 0:
	case 1:
		q.After = periods[0]
	case 2:
		// In "from July to August 2024" the year is of both.
		if a, b := periods[0], periods[1]; a.From.Year() > b.From.Year() && a.From.Month() < b.From.Month() && a.To.AddDate(1, 0, 0).After(now) && by.Around(a.From, sql.Month) == a {
			periods[0] = by.Around(a.From.AddDate(b.From.Year()-a.From.Year(), 0, 0), sql.Month)
		}
		q.Before, q.After = periods[0], periods[1]
	default:
		return false
	}
	return true
}

// periodAt reads one period and no range of months, since "from July to August" names the two to compare.
func periodAt(by calendar.Calendar, tokens []english.Token, now time.Time) (calendar.Period, int) {
	const longest = 8
	tokens = tokens[:min(len(tokens), longest)]
	if tokens[0].Text == "since" {
		return by.Parse(tokens, now)
	}
	// Two days some way apart are a range, since nobody compares just those.
	if len(tokens) > 2 && tokens[0].Kind == english.Date && tokens[1].Text == "to" && tokens[2].Kind == english.Date {
		if period, length := by.Parse(append([]english.Token{{Text: "from"}}, tokens...), now); length > 0 && days(period) > 2 {
			return period, length - 1
		}
	}
	period, length := by.Parse(append([]english.Token{{Text: "in"}}, tokens...), now)
	return period, max(0, length-1)
}

func directionOf(token english.Token) (premise int, ok bool) {
	for premise, words := range directions {
		if token.Kind == english.Word && words[token.Stem] {
			return premise, true
		}
	}
	return 0, false
}

// subjectOf joins the stretches of tokens that are not taken, without the frame at their ends.
func subjectOf(text string, tokens []english.Token, taken []bool) string {
	isFrame := func(t english.Token) bool { return t.Kind == english.Mark || frame[t.Text] && t.Raw != "IT" }
	var pieces []string
	for start := 0; start < len(tokens); start++ {
		end := start
		for end < len(tokens) && !taken[end] {
			end++
		}
		piece := tokens[start:end]
		for len(piece) > 0 && (isFrame(piece[len(piece)-1]) || joiners[piece[len(piece)-1].Text]) {
			piece = piece[:len(piece)-1]
		}
		// After "the drop" comes its subject, but "in Spain" after a subject is a filter.
		for len(piece) > 0 && (isFrame(piece[0]) || len(pieces) == 0 && start > 0 && joiners[piece[0].Text] && len(piece) > 1 && !piece[1].Capital()) {
			piece = piece[1:]
		}
		if len(piece) > 0 {
			pieces = append(pieces, text[piece[0].Start:piece[len(piece)-1].End])
		}
		start = end
	}
	return strings.Join(pieces, " ")
}

// ParseFragment reads a follow-up that is only a period or two, such as "and in July?".
func ParseFragment(by calendar.Calendar, text string, now time.Time) (Question, bool) {
	tokens := english.Tokenize(english.Tidy(text))
	first := slices.IndexFunc(tokens, func(t english.Token) bool { return !english.FollowUpFiller[t.Text] && t.Kind != english.Mark })
	if first < 0 {
		return Question{}, false
	}
	q, ok := ParseQuestion(by, "why "+english.Tidy(text)[tokens[first].Start:], now)
	return q, ok && q.Subject == "" && q.After != calendar.Period{}
}

// PeriodIn returns the one period that a question names, or the zero Period.
func PeriodIn(by calendar.Calendar, text string, now time.Time) (found calendar.Period) {
	tokens := english.Tokenize(english.Tidy(text))
	for i := 0; i < len(tokens); i++ {
		period, length := by.Parse(tokens[i:], now)
		if length == 0 {
			continue
		}
		if found != (calendar.Period{}) {
			return calendar.Period{}
		}
		found, i = period, i+length-1
	}
	return found
}

// Whole writes q in full, so that ParseQuestion reads it back.
func (q Question) Whole(by calendar.Calendar) string {
	name := Periods{calendar: by}.name
	if q.After.To.IsZero() {
		return "Why did " + q.Subject + " change " + q.After.String() + "?"
	}
	text := "Why did " + q.Subject + " change " + preposition(q.After) + " " + name(q.After)
	if q.Before != (calendar.Period{}) {
		text += " compared with " + name(q.Before)
	}
	return text + "?"
}

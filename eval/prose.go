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
)

// gradeProse can tell that an answer states the expected one, and that it lacks
// the one figure that was asked for. Other pages may hold the same fact and other
// words may say it, so the rest is for a reader.
func gradeProse(c Case, answer agent.Answer) Grade {
	cites := func(samePage bool) bool {
		return slices.ContainsFunc(answer.Citations, func(got agent.Citation) bool {
			return slices.ContainsFunc(c.Evidence, func(want Place) bool {
				return (want.Document == got.Document || want.Document == path.Base(got.Document)) && (!samePage || cmp.Or(want.Page, got.Page) == got.Page)
			})
		})
	}
	text := marker.ReplaceAllString(answer.Text, " ")
	cited, stated := cites(true), states(text, c.Answer, c.Question)
	want, isFigure := soleFigure(c.Answer)
	switch {
	case len(answer.Citations) == 0:
		return Grade{Verdict: Wrong, Note: "the answer cites no document"}
	case cited && (stated || c.Answer == ""), stated && len(c.Evidence) == 0:
		return Grade{Verdict: Right, Cited: cited}
	case stated && isFigure && want.digits >= tellingDigits && cites(false):
		return Grade{Verdict: Right, Note: "it has the expected figure from another page of the document"}
	case stated:
		return Grade{Verdict: Review, Note: "it states the expected answer, but cites another place"}
	case isFigure && lacks(text, want):
		return Grade{Verdict: Wrong, Cited: cited, Note: "no figure in it is near the expected one"}
	case cited:
		return Grade{Verdict: Review, Cited: true, Note: "it cites the evidence, but not in the words or figures of the expected answer"}
	case len(c.Evidence) == 0:
		return Grade{Verdict: Review, Note: "the case names no evidence"}
	}
	return Grade{Verdict: Review, Note: "it cites another place, and has other words or figures than the expected answer"}
}

var (
	marker     = regexp.MustCompile(`\[\d+\]`)
	number     = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?`)
	word       = regexp.MustCompile(`[\p{L}\p{N}]+(?:[.,]\p{N}+)*`)
	onlyFigure = regexp.MustCompile(`(?i)^[^\pL\d]*` + number.String() + `[^\pL\d]*(?:thousand|million|billion|percent)?\W*$`)
)

// A figure with tellingDigits is unlikely to be met by chance.
const tellingDigits = 3

// scales turn a figure in one unit, such as millions, into another.
var scales = []float64{1, 1e3, 1e-3, 1e6, 1e-6, 1e9, 1e-9}

// A figure is a number without its sign. Zeros that end its fraction do not count.
type figure struct {
	value     float64
	precision float64 // the place of its last digit
	digits    int     // significant ones
}

func figuresOf(text string) (figures []figure) {
	for _, digits := range number.FindAllString(text, -1) {
		digits = strings.ReplaceAll(digits, ",", "")
		whole, fraction, _ := strings.Cut(digits, ".")
		fraction = strings.TrimRight(fraction, "0")
		if value, err := strconv.ParseFloat(digits, 64); err == nil {
			figures = append(figures, figure{value, math.Pow10(-len(fraction)), len(strings.Trim(whole+fraction, "0"))})
		}
	}
	return figures
}

func soleFigure(expected string) (figure, bool) {
	figures := figuresOf(expected)
	if len(figures) != 1 || !onlyFigure.MatchString(expected) {
		return figure{}, false
	}
	return figures[0], true
}

// isStatedBy allows more decimals and another unit, where f has digits enough to tell.
func (f figure) isStatedBy(got figure) bool {
	if f.digits < 2 {
		return got.value == f.value
	}
	return slices.ContainsFunc(scales, func(scale float64) bool {
		return (scale == 1 || got.digits >= tellingDigits) && math.Abs(got.value*scale-f.value) < f.precision/2
	})
}

// lacks reports whether no figure of text is within a twentieth of want, in any
// unit or as a percentage. A small number may be spelled out.
func lacks(text string, want figure) bool {
	const mostSpelled = 12
	if want.precision == 1 && want.value <= mostSpelled {
		return false
	}
	return !slices.ContainsFunc(figuresOf(text), func(got figure) bool {
		return slices.ContainsFunc(append([]float64{100, 0.01}, scales...), func(scale float64) bool {
			return math.Abs(got.value*scale-want.value) <= max(want.value/20, want.precision/2)
		})
	})
}

// states reports whether text holds the expected words or, when the expected
// answer is little more than figures, each of those.
func states(text, expected, question string) bool {
	const mostWordsByFigure = 4
	wanted, written := " "+strings.Join(wordsOf(expected), " ")+" ", " "+strings.Join(wordsOf(text), " ")+" "
	if wanted == " yes " || wanted == " no " {
		return strings.HasPrefix(written, wanted)
	}
	if strings.TrimSpace(wanted) != "" && strings.Contains(written, wanted) {
		return true
	}
	asked, found := figuresOf(question), figuresOf(text)
	figures := slices.DeleteFunc(figuresOf(expected), func(f figure) bool { return slices.Contains(asked, f) })
	return len(figures) > 0 && len(wordsOf(expected)) <= mostWordsByFigure*len(figures) &&
		!slices.ContainsFunc(figures, func(want figure) bool { return !slices.ContainsFunc(found, want.isStatedBy) })
}

func wordsOf(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }

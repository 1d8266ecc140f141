package rank

import (
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"footnote/rag/internal/index"
	"footnote/rag/internal/words"
)

// Sizes in bytes.
const (
	maxText    = 6000
	maxExcerpt = 500
)

// A statement is a sentence, a row or a heading: text[start:end] of a passage.
type statement struct {
	start, end int
	kind       statementKind
	paragraph  int
}

type statementKind int

const (
	sentence statementKind = iota
	row
	heading
)

// quote returns the part of a passage to show, and the statements in it that
// answer best.
func (r *Ranking) quote(p index.Passage) (text, excerpt string) {
	all := statements(p.Text)
	if len(all) == 0 {
		return p.Text, ""
	}
	stemmer := words.Stemmer{}
	matches := make([]match, len(all))
	for i, s := range all {
		matches[i] = r.match("\n" + strings.Join(stemmer.Terms(p.Text[s.start:s.end]), " "))
	}
	first, last, top := 0, 0, math.Inf(-1)
	for i := range all {
		for j := i; j < min(i+3, len(all)) && (j == i || all[j].end-all[i].start <= maxExcerpt); j++ {
			if score := r.excerptScore(p.Text, all[i:j+1], matches[i:j+1]); score > top {
				first, last, top = i, j, score
			}
		}
	}
	first = withLeadIn(p.Text, all, first, last)
	start, end := all[first].start, all[last].end
	return around(p.Text, all, first, last), p.Text[start:end]
}

var (
	figure       = regexp.MustCompile(`\d[.,]\d|\d\s?%|[$€£¥₹]\s?\(?\d|\d\s(?:percent|per cent|thousand|million|billion|trillion)\b`)
	contentsLine = regexp.MustCompile(`(?:\.\s?){4,}\s*\d+$`)
	refersBack   = regexp.MustCompile(`^(?:This|That|These|Those|It|They)\b`)
)

// excerptScore rewards each term once, so a further statement has to add something.
func (r *Ranking) excerptScore(text string, run []statement, matches []match) float64 {
	var score, possible float64
	for at, t := range r.terms {
		weight := t.weight * (0.5 + t.focusRarity)
		if t.naming {
			weight *= 0.2
		}
		possible = max(possible, weight)
		best := 0.0
		for i, m := range matches {
			if m.counts[at] > 0 && run[i].kind == heading {
				best = max(best, 0.5)
			} else if m.counts[at] > 0 {
				best = 1
			}
		}
		score += best * weight
	}
	pairs := map[[2]int]bool{}
	for _, m := range matches {
		for pair := range m.pairs {
			pairs[pair] = true
		}
	}
	score = (score/possible + 0.25*float64(len(pairs)) + 0.1) * math.Pow(0.85, float64(len(run)-1))
	closing := run[len(run)-1]
	switch quoted := text[run[0].start:closing.end]; {
	case closing.kind == heading, contentsLine.MatchString(quoted), strings.HasSuffix(quoted, ":"), strings.HasSuffix(quoted, "?"):
		return score * 0.05
	case r.wantsFigure && !figure.MatchString(quoted) && !hasCount(quoted):
		return score * 0.45
	case run[0].paragraph != closing.paragraph && run[0].kind != heading:
		return score * 0.85
	}
	return score
}

func hasCount(text string) bool {
	for word := range words.Split(text) {
		if words.IsFigure(word) && !words.IsYear(word) {
			return true
		}
	}
	return false
}

// withLeadIn moves the start back to what the excerpt needs in order to be
// understood: its table's header, or the sentence that it refers to.
func withLeadIn(text string, all []statement, first, last int) int {
	fits := func(i int) bool { return i >= 0 && all[last].end-all[i].start <= maxExcerpt }
	if all[first].kind != row {
		if refersBack.MatchString(text[all[first].start:]) && fits(first-1) && all[first-1].paragraph == all[first].paragraph {
			return first - 1
		}
		return first
	}
	for i := first; fits(i); i-- {
		line := text[all[i].start:all[i].end]
		opensTable := strings.Contains(line, " | ") && (i == 0 || all[i-1].paragraph != all[i].paragraph)
		if opensTable || words.NamesPeriods(line) {
			return i
		}
	}
	return first
}

// around returns as much of text as is allowed, around the given statements.
// It grows upwards first, where headings and units are.
func around(text string, all []statement, first, last int) string {
	for first > 0 && all[last].end-all[first-1].start <= maxText*3/4 {
		first--
	}
	for last+1 < len(all) && all[last+1].end-all[first].start <= maxText {
		last++
	}
	for first > 0 && all[last].end-all[first-1].start <= maxText {
		first--
	}
	return text[all[first].start:all[last].end]
}

// statements splits text, none longer than an excerpt.
func statements(text string) (all []statement) {
	offset := 0
	for number, paragraph := range strings.Split(text, "\n\n") {
		add := func(start, end int, kind statementKind) {
			for start < end {
				rest := strings.TrimLeftFunc(text[start:end], unicode.IsSpace)
				piece := strings.TrimSpace(words.Clip(rest, maxExcerpt))
				start = end - len(rest) + len(piece)
				if piece != "" {
					all = append(all, statement{start - len(piece), start, kind, number})
				}
			}
		}
		prose := offset // where the running text began
		endProse := func(end int) {
			for _, length := range sentenceLengths(text[prose:end]) {
				add(prose, prose+length, sentence)
				prose += length
			}
		}
		lines := strings.SplitAfter(paragraph, "\n")
		for i, line := range lines {
			if kind := kindOf(lines, i); kind != sentence {
				endProse(offset)
				add(offset, offset+len(line), kind)
				prose = offset + len(line)
			}
			offset += len(line)
		}
		endProse(offset)
		offset += len("\n\n")
	}
	return all
}

func kindOf(lines []string, i int) statementKind {
	line := strings.TrimSpace(lines[i])
	runsOn := i+1 < len(lines) && (len(line) > 60 || strings.IndexFunc(lines[i+1], unicode.IsLower) == 0)
	continues := i > 0 && len(lines[i-1]) > 60 && !words.IsRow(lines[i-1]) && !strings.HasSuffix(lines[i-1], ".\n")
	switch {
	case words.IsRow(line), contentsLine.MatchString(line):
		return row
	case words.IsHeading(line) && !runsOn && !continues && !figure.MatchString(line) && !strings.Contains(line, ": "):
		return heading
	}
	return sentence
}

var (
	sentenceBreak = regexp.MustCompile(`[.?!]["”’)]?\s+|[。？！]|\n[•●▪◦–-]`)
	abbreviation  = regexp.MustCompile(`(?:\b\p{Lu}|\.\pL|\b(?:Inc|Corp|Co|Ltd|No|Mr|Mrs|Ms|Dr|St|vs|Rs|Fig|approx|al))$`)
)

func sentenceLengths(text string) (lengths []int) {
	start := 0
	for _, at := range sentenceBreak.FindAllStringIndex(text, -1) {
		next, _ := utf8.DecodeRuneInString(text[at[1]:])
		end := at[1]
		if text[at[0]] == '\n' {
			end = at[0]
		} else if unicode.IsLower(next) || text[at[0]] == '.' && abbreviation.MatchString(text[max(at[0]-8, 0):at[0]]) {
			continue
		}
		lengths, start = append(lengths, end-start), end
	}
	return append(lengths, len(text)-start)
}

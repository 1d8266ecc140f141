package rank

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"footnote/rag/internal/words"
)

// Sizes in bytes.
const (
	maxText    = 6000
	maxExcerpt = 500
)

// omission stands for the rows between a header and those that are quoted.
const omission = "\n…\n"

// A quote is the part of a passage to show, and the statements in it that
// answer best.
type quote struct {
	text, excerpt string
	// quality is near 1 for an excerpt that answers the whole question.
	quality float64
}

// An offer is what one statement has for the question.
type offer struct {
	statement
	match
	// columns counts the question's terms in a row's header.
	columns []int
}

func (r *Ranking) quote(text string) quote {
	all := statements(text)
	if len(all) == 0 {
		return quote{text: text}
	}
	offers := make([]offer, len(all))
	for i, s := range all {
		offers[i] = offer{statement: s, match: r.match(strings.Join(words.Terms(text[s.start:s.end]), " "))}
		if s.header >= 0 && len(offers[i].found) > 0 {
			offers[i].columns = offers[s.header].counts
		}
	}
	first, last, top := 0, 0, math.Inf(-1)
	for i := range all {
		for j := i; j < min(i+3, len(all)) && (j == i || all[j].end-all[i].start <= maxExcerpt); j++ {
			// Looking for figures is slow, and can only lower the quality.
			quality := r.quality(text, offers[i:j+1])
			if quality > top && r.wants != anything {
				quality *= 0.3 + 0.7*r.bestFigure(text, offers[i:j+1])
			}
			if quality > top {
				first, last, top = i, j, quality
			}
		}
	}
	if first == 0 && last > 0 && all[0].kind == heading && all[1].kind == sentence { // the passage's own, which its citation gives
		first++
	}
	first, farHeader := withLeadIn(text, all, first, last)
	q := quote{text: around(text, all, first, last), excerpt: text[all[first].start:all[last].end], quality: top}
	if farHeader != "" {
		q.excerpt = farHeader + omission + words.Clip(q.excerpt, maxExcerpt-len(farHeader)-len(omission))
		if !strings.Contains(q.text, farHeader) {
			q.text = farHeader + omission + q.text
		}
	}
	return q
}

// quality rewards each term once, so a further statement has to add something.
func (r *Ranking) quality(text string, run []offer) float64 {
	opening, closing := run[0], run[len(run)-1]
	quality := (0.02 + r.termShare(run)) * math.Pow(0.85, float64(len(run)-1))
	if opening.paragraph != closing.paragraph && opening.kind != heading {
		quality *= 0.8
	}
	switch end := text[closing.end-1]; {
	case closing.kind == header, closing.kind == heading && closing.start == 0: // these only name what follows
		return quality * 0.0001
	case closing.kind == heading:
		return quality * 0.01
	case closing.kind == contents, end == ':', end == '?':
		return quality * 0.05
	}
	return quality
}

func (r *Ranking) bestFigure(text string, run []offer) (best float64) {
	for _, o := range run {
		fit := r.figureFit(text[o.start:o.end], o.kind)
		if len(o.found) == 0 && run[0].kind != heading { // it may be a figure for something else
			fit *= 0.6
		}
		best = max(best, fit)
	}
	return best
}

// termShare is the share of the question's worth that run holds, with up to a
// third more for its phrases and for a row labelled as asked.
func (r *Ranking) termShare(run []offer) float64 {
	if !slices.ContainsFunc(run, func(o offer) bool { return len(o.found) > 0 }) {
		return 0
	}
	var found, possible float64
	for at, t := range r.terms {
		credit := 0.0
		for _, o := range run {
			switch {
			case o.counts[at] > 0 && (o.kind == heading || o.kind == header):
				credit = max(credit, 0.5)
			case o.inRow[at] && o.kind == row:
				credit = 1.3
			case o.counts[at] > 0, o.columns != nil && o.columns[at] > 0, o.kind == row && words.IsYear(t.text): // a row's years are in its header
				credit = max(credit, 1)
			}
		}
		worth := t.value + t.weight/2
		if slices.Contains(r.naming, t) { // a report says "we"
			worth /= 10
		}
		found += credit * worth
		if t.occurs {
			possible += worth
		}
	}
	pairs := 0
	for _, p := range r.pairList {
		if slices.ContainsFunc(run, func(o offer) bool { return o.pairs[p] && o.kind != heading && o.kind != header }) {
			pairs++
		}
	}
	return found / max(possible, 1e-9) * (1 + 0.3*float64(pairs)/float64(max(len(r.pairList), 1)))
}

var (
	percentage = regexp.MustCompile(`\d[\d.,]*\)?\s?(?:%|per\s?cent)`)
	amount     = regexp.MustCompile(`\d[.,]\d|[$€£¥₹]\s?\(?\d|\d\s(?:thousand|million|billion|trillion)\b`)
	plainCount = regexp.MustCompile(`(?:^|\s)(?:\d{1,3}|[3-9]\d{3}|\d{5,})(?:\s|[.;]$|$)`)
	refersBack = regexp.MustCompile(`^(?:This|That|These|Those|It|They)\b`)
)

// figureFit is 1 when text has the kind of figure asked for, and 0 when it has none.
func (r *Ranking) figureFit(text string, kind statementKind) float64 {
	if !strings.ContainsAny(text, "0123456789") {
		return 0
	}
	isShare := percentage.MatchString(text)
	switch {
	case r.wants == aCount && r.countsThem(text), r.wants == aShare && isShare:
		return 1
	case r.wants == anAmount && (kind == row || amount.MatchString(percentage.ReplaceAllString(text, ""))):
		return 1
	case kind == row, r.wants == anAmount && isShare:
		return 0.6
	case isShare, amount.MatchString(text), plainCount.MatchString(text):
		return 0.4
	}
	return 0
}

// countsThem reports whether text has a number shortly before what is to be
// counted, as in "5,500 full-time employees".
func (r *Ranking) countsThem(text string) bool {
	const reach = 4
	since := reach + 1
	for word := range words.Split(text) {
		since++
		if words.IsFigure(word) && !words.IsYear(word) {
			since = 0
		} else if since <= reach && slices.Contains(r.counted, words.Term(word)) {
			return true
		}
	}
	return false
}

// withLeadIn moves the start back to what the excerpt needs in order to be
// understood: the sentence that it refers to, or its table's header. A header
// that is too far up is returned by itself.
func withLeadIn(text string, all []statement, first, last int) (start int, farHeader string) {
	fits := func(i int) bool { return i >= 0 && all[last].end-all[i].start <= maxExcerpt }
	at := max(all[first].header, all[last].header)
	switch {
	case at >= 0 && fits(at):
		return min(at, first), ""
	case at >= 0:
		return first, words.Clip(text[all[at].start:all[at].end], maxExcerpt/2)
	case all[first].kind != row && refersBack.MatchString(text[all[first].start:]) && fits(first-1) && all[first-1].paragraph == all[first].paragraph:
		return first - 1, ""
	}
	return first, ""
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

package compose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"footnote/agent/internal/check"
	"footnote/agent/internal/english"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/rag"
)

// Prose is a model's answer in its own words. Its markers are the numbers of
// the evidence.
type Prose struct {
	Answer       string
	Calculations []string
	Quotes       []Quote
	// Show is the number of the result whose table goes with the answer.
	Show int
}

// A Quote is the words of source N that a model says it relies on.
type Quote struct {
	N     int
	Quote string
}

// Check returns what is wrong with p, in sentences that a model can act on.
// Figures may also come from known. It first puts p's markers in one form.
func (p *Prose) Check(evidence tools.Evidence, known string) []string {
	sources := evidence.Shown()
	p.Answer = check.Attribute(p.Answer, sources)
	return check.Answer(p.Answer, known, sources, p.Calculations)
}

// Cited returns the evidence that p cites: the result to show, the other
// results, and then the rest.
func (p *Prose) Cited(evidence tools.Evidence) (cited tools.Evidence) {
	for _, n := range check.Cited(p.Answer) {
		if item := evidence.Item(n); item != nil {
			cited = append(cited, item)
		}
	}
	if shown := evidence.Item(p.Show); shown != nil && shown.Result != nil && !slices.Contains(cited, shown) {
		cited = append(cited, shown)
	}
	for _, r := range tools.WithInputs(cited.Results()) {
		if !slices.Contains(cited.Results(), r) {
			cited = append(cited, &tools.Item{Result: r})
		}
	}
	place := func(item *tools.Item) int {
		switch {
		case item.Result == nil:
			return 2
		case item.N == 0 || item.N != p.Show:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(cited, func(a, b *tools.Item) int { return place(a) - place(b) })
	return cited
}

// Cite makes an answer of prose that has passed its check, with the evidence
// that it cites numbered afresh.
func (p *Prose) Cite(evidence tools.Evidence) answer.Answer {
	a := answer.Answer{Outcome: answer.Answered}
	cited, numbers := p.Cited(evidence), map[int]int{}
	var additions []string
	for i, item := range cited {
		n := i + 1
		numbers[item.N] = n
		switch {
		case item.Passage != nil:
			a.Citations = append(a.Citations, Citation(n, *item.Passage, p.quote(item.N, *item.Passage)))
		case item.Entry != nil:
			a.Citations = append(a.Citations, *item.Entry)
			a.Citations[len(a.Citations)-1].N = n
		case item.N == 0: // an input, which the combined result cites
		case item.Shown.Rows == nil || !slices.Contains(check.Cited(p.Answer), item.N):
			// The model has not seen these rows, or says nothing of them.
			additions = append(additions, Sentence(item.Result, n))
		case p.hidesRowCount(item):
			additions = append(additions, fmt.Sprintf("This rests on the %d rows that were read [%d].", len(item.Shown.Rows), n))
		}
	}
	a.Text = strings.Join(append([]string{strings.TrimSpace(check.Renumber(p.Answer, numbers))}, additions...), "\n\n")
	addQueries(&a, cited.Results())
	return a
}

// hidesRowCount reports whether p sums up free text, or a part of a result,
// without saying how many rows it read.
func (p *Prose) hidesRowCount(item *tools.Item) bool {
	const freeTextWords = 6
	rows := item.Shown.Rows
	hasFreeText := slices.ContainsFunc(rows, func(row []any) bool {
		return slices.ContainsFunc(row, func(cell any) bool {
			text, _ := cell.(string)
			return len(strings.Fields(text)) >= freeTextWords
		})
	})
	return len(rows) > 1 && (hasFreeText || len(rows) < item.Result.RowCount) && check.Unsupported(strconv.Itoa(len(rows)), p.Answer) != ""
}

// quote returns words of the passage that back what p says of source n: the
// model's, if they really stand there.
func (p *Prose) quote(n int, passage rag.Passage) string {
	const shortest, longest = 12, 600
	claims := strings.Join(slices.DeleteFunc(check.Sentences(p.Answer), func(s string) bool { return !slices.Contains(check.Cited(s), n) }), " ")
	var options []string
	for _, q := range p.Quotes {
		quote := english.OneLine(q.Quote)
		if q.N == n && len(quote) >= shortest && strings.Contains(english.OneLine(passage.Text), quote) {
			options = append(options, quote)
		}
	}
	options = slices.Concat(options, []string{passage.Excerpt}, check.Sentences(passage.Text))
	options = slices.DeleteFunc(options, func(s string) bool { return len(s) > longest || strings.TrimSpace(s) == "" })
	if len(options) == 0 {
		return fmt.Sprintf("%.*s", longest, passage.Text)
	}
	return slices.MaxFunc(options, func(a, b string) int { return check.Support(a, claims) - check.Support(b, claims) })
}

// EvidenceAlone answers with what p cites, when its words have failed the check.
func (p *Prose) EvidenceAlone(evidence tools.Evidence) answer.Answer {
	cited := p.Cited(evidence)
	var passages []rag.Passage
	for _, item := range cited {
		if item.Passage != nil {
			passage := *item.Passage
			passage.Excerpt, passage.Score, passage.Relevance = p.quote(item.N, passage), 0, 0
			passages = append(passages, passage)
		}
	}
	if len(passages)+len(cited.Results()) == 0 {
		return answer.Answer{Outcome: answer.Failed, Text: "The model's answer did not rest on any source, so I have left it out. Try asking in other words."}
	}
	a := Plain(cited.Results(), passages, "")
	a.Warnings = append(a.Warnings, "The model's wording did not pass the check against the evidence, so here is the evidence alone.")
	return a
}

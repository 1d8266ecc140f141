// Package compose turns evidence into an answer: by code alone, or from a
// model's words once they have passed the check.
package compose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/check"
	"footnote/agent/internal/english"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/rag"
)

// Results states each result in a sentence. The first is the one whose table is shown.
func Results(results ...*tools.Result) answer.Answer { return Plain(results, nil, "") }

// Change words an explanation. premise is the sign of the change that the question assumes, or 0.
func Change(r *tools.Result, premise int) answer.Answer {
	a := answer.Answer{Outcome: answer.Answered, Text: r.Explanation.Text(premise)}
	addQueries(&a, tools.WithInputs([]*tools.Result{r}))
	return a
}

// Chosen is the answer of a verified query that the model took to fit the question.
func Chosen(result *tools.Result, q answer.VerifiedQuery) answer.Answer {
	result.Source, result.Approval = answer.Verified, &q.Approval
	result.Counted, _, _ = strings.Cut(result.Counted, "; the calculation is")
	result.Counted, _, _ = strings.Cut(result.Counted, "; guessed by")
	a := Results(result)
	a.Why = fmt.Sprintf("The model took this to ask the same as %q, which has a verified query.", q.Resolved())
	return a
}

// Plain states each result, and quotes the best of the passages that were found
// for the text searched.
func Plain(results []*tools.Result, passages []rag.Passage, searched string) answer.Answer {
	a := answer.Answer{Outcome: answer.Answered}
	var paragraphs []string
	for i, r := range results {
		paragraphs = append(paragraphs, Sentence(r, i+1))
	}
	results = tools.WithInputs(results)
	quoted := worthQuoting(passages)
	for i, p := range quoted {
		n := len(results) + i + 1
		paragraphs, a.Citations = append(paragraphs, Quotation(p, n)), append(a.Citations, Citation(n, p, p.Excerpt))
	}
	a.Text = strings.Join(paragraphs, "\n\n")
	addQueries(&a, results)
	if absent := unmentioned(searched, quoted); len(absent) > 0 {
		a.Warnings = append(a.Warnings, "The quoted pages do not mention "+english.List(absent, "or")+", so they may not be about what you asked.")
	}
	return a
}

// addQueries numbers the results from 1, and passes on their warnings.
func addQueries(a *answer.Answer, results []*tools.Result) {
	for i, r := range results {
		q := r.Query
		q.N, q.Alias = i+1, aliasOf(r, results)
		a.Queries, a.Warnings = append(a.Queries, q), append(a.Warnings, r.Warnings...)
		if len(r.Inputs) > 0 {
			citeInputs(a, r, results)
		}
		if r.Explanation != nil && i == 0 {
			a.Change, a.Queries[0].View.Waterfall = &r.Explanation.Change, r.Explanation.Waterfall()
		}
		if q.Truncated && !isInput(r, results) { // an input was read whole
			a.Text += fmt.Sprintf(" The result [%d] is cut: these are only its first %d rows.", q.N, q.RowCount)
			a.Warnings = append(a.Warnings, fmt.Sprintf("The result is cut at %d rows, and there are more.", q.RowCount))
		}
	}
}

// citeInputs says what the answer's last query, which is r's, was combined from.
func citeInputs(a *answer.Answer, r *tools.Result, results []*tools.Result) {
	q := &a.Queries[len(a.Queries)-1]
	var sources, tables []string
	for _, in := range r.Inputs {
		n := slices.Index(results, in.Result) + 1
		sources = append(sources, fmt.Sprintf("%s [%d]", check.Disarm(in.Result.Database), n))
		tables = append(tables, fmt.Sprintf("%s is [%d]", in.Name, n))
	}
	q.Counted += "; " + english.List(tables, "and")
	a.Text += fmt.Sprintf("\n\n[%d] combines %s.", q.N, english.List(sources, "and"))
}

func aliasOf(r *tools.Result, results []*tools.Result) string {
	for _, other := range results {
		if i := slices.IndexFunc(other.Inputs, func(in tools.Input) bool { return in.Result == r }); i >= 0 {
			return other.Inputs[i].Name
		}
	}
	return ""
}

func isInput(r *tools.Result, results []*tools.Result) bool {
	return slices.ContainsFunc(results, func(other *tools.Result) bool {
		return slices.Contains(other.Support, r) || slices.ContainsFunc(other.Inputs, func(in tools.Input) bool { return in.Result == r })
	})
}

var yearOrName = regexp.MustCompile(`(?:19|20)\d\d\b|[\p{Ll},] \p{Lu}\p{Ll}{2,}`)

// unmentioned returns the years and names in a question that no passage holds.
func unmentioned(question string, passages []rag.Passage) (absent []string) {
	for _, match := range yearOrName.FindAllString(question, -1) {
		word := match[strings.LastIndex(match, " ")+1:]
		mentions := func(p rag.Passage) bool {
			return strings.Contains(strings.ToLower(p.Text+" "+p.Title+" "+p.Date+" "+p.Document), strings.ToLower(word))
		}
		if !slices.Contains(absent, word) && !slices.ContainsFunc(passages, mentions) {
			absent = append(absent, word)
		}
	}
	return absent
}

// worthQuoting keeps the best passage, and the next ones if they are about as good.
func worthQuoting(passages []rag.Passage) (best []rag.Passage) {
	const most, nearly = 3, 0.85
	for _, p := range passages {
		repeats := slices.ContainsFunc(best, func(b rag.Passage) bool { return english.OneLine(b.Excerpt) == english.OneLine(p.Excerpt) })
		if len(best) == 0 || len(best) < most && !repeats && p.Relevance >= nearly*best[0].Relevance && p.Score >= nearly*best[0].Score {
			best = append(best, p)
		}
	}
	return best
}

// Quotation quotes a passage's excerpt, with the marker [n].
func Quotation(p rag.Passage, n int) string {
	source := cmp.Or(p.Title, p.Document)
	year, _, _ := strings.Cut(p.Date, "-")
	if !strings.Contains(source, year) {
		source += " (" + year + ")"
	}
	return fmt.Sprintf("%s: “%s” [%d]", check.Disarm(english.OneLine(source)), check.Disarm(english.OneLine(p.Excerpt)), n)
}

// Citation cites the words quote of a passage.
func Citation(n int, p rag.Passage, quote string) answer.Citation {
	return answer.Citation{N: n, Source: p.Source, Document: p.Document, Page: p.Page, Heading: p.Heading, Quote: english.OneLine(quote), URL: p.URL}
}

// Assumption is the warning on an answer that took a reading instead of asking back.
func Assumption(topic, option string) string {
	return fmt.Sprintf("I assumed that %q means %q.", topic, option)
}

package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/check"
	"footnote/internal/display"
	"footnote/rag"
)

// evidence is all that an answer may rest on. Queries are numbered from 1, and
// passages after them.
type evidence struct {
	results  []finding
	passages []rag.Passage
	// searched is the text that found the passages.
	searched string
}

const partlyAnswered = "Only part of the question is answered."

var wantsProse = regexp.MustCompile(`(?i)\b(?:why|explain|summari[sz]e|compare[sd]?|comparison|analy[sz]e|interpret)\b`)

// compose words the answer, once, from all that was found.
func (in *inquiry) compose(ctx context.Context, findings []finding) Answer {
	var e evidence
	var gaps []finding
	for _, f := range findings {
		switch {
		case f.gap != nil && f.gap.Outcome == Clarify:
			return *f.gap
		case f.gap != nil:
			gaps = append(gaps, f)
		case f.query != nil:
			f.query.N = len(e.results) + 1
			e.results = append(e.results, f)
		default:
			e.passages, e.searched = append(e.passages, f.passages...), f.text
		}
	}
	if len(gaps) == len(findings) {
		// A failure outranks missing data, which it may be the cause of.
		return *gaps[max(0, slices.IndexFunc(gaps, func(f finding) bool { return f.gap.Outcome != NoData }))].gap
	}
	answer := in.word(ctx, e)
	for _, f := range gaps {
		if answer.Outcome != Answered {
			return *f.gap
		}
		answer.Text += fmt.Sprintf("\n\nI have no answer for %q. %s", f.text, f.gap.Text)
		in.notes.warn(partlyAnswered)
	}
	for _, f := range e.results {
		if answer.Queries = append(answer.Queries, *f.query); f.query.Truncated {
			answer.Text += fmt.Sprintf(" The result [%d] is cut: these are only its first %d rows.", f.query.N, f.query.RowCount)
			in.notes.warn(fmt.Sprintf("The result is cut at %d rows, and there are more.", f.query.RowCount))
		}
	}
	return answer
}

// word calls the model only where code cannot do as well.
func (in *inquiry) word(ctx context.Context, e evidence) Answer {
	if in.options.WithholdRows && len(e.results) > 0 {
		return in.wordPlainly(e)
	}
	hasRows := slices.ContainsFunc(e.results, func(f finding) bool { return !isEmpty(f.query) })
	if in.options.Model == nil || e.isVouched() || len(e.passages) == 0 && (!hasRows || len(e.results) == 1 && !wantsProse.MatchString(in.Text)) {
		return in.wordPlainly(e)
	}
	written, err := in.write(ctx, e)
	switch {
	case errors.Is(err, errUnchecked):
		in.notes.warn("The model's wording did not pass the check against the evidence, so here is the evidence alone.")
	case err != nil:
		in.notes.warn("Here is the evidence alone, because the model could not word it. " + in.failure(err).Text)
	case written.isFound():
		return in.cite(e, written)
	case part{passages: e.passages}.relevance() >= nearlyAll:
		in.notes.warn("The model found no answer in these passages, though they hold nearly all of the question's words.")
	case len(e.results) == 0:
		return Answer{Outcome: NoData, Text: notInDocuments}
	default:
		answer := in.wordPlainly(evidence{results: e.results})
		if len(e.passages) > 0 {
			answer.Text += "\n\nThe documents do not answer the rest."
			in.notes.warn(partlyAnswered)
		}
		return answer
	}
	return in.wordPlainly(e)
}

// nearlyAll is the relevance at which a passage is shown whatever the model says.
const nearlyAll = 0.9

// prose is the model's reply to a request to compose.
type prose struct {
	Calculations []string
	Found        *bool
	Answer       string
	Quotes       []struct {
		N     int
		Quote string
	}
}

// isFound takes a reply in plain text for an answer.
func (p prose) isFound() bool { return p.Found == nil || *p.Found }

var errUnchecked = errors.New("the wording did not pass the check")

// write has the model word the evidence, and gives it one chance to mend what
// the check finds.
func (in *inquiry) write(ctx context.Context, e evidence) (prose, error) {
	shown, sources := in.present(e)
	in.recordEvidence(shown)
	req := prompt("compose", map[string]any{"Sources": shown, "Now": in.now, "Question": in.Text})
	for range 2 {
		reply, err := in.ask(ctx, req)
		if err != nil {
			return prose{}, err
		}
		var p prose
		if !decodeReply(reply, &p) || p.Answer == "" && p.Found == nil {
			p = prose{Answer: reply}
		}
		// Small models set the flag at random. A figure from the evidence outweighs it.
		if slices.ContainsFunc(shown, func(s check.Source) bool { return check.Support(s.Text, p.Answer) > 0 }) {
			p.Found = nil
		}
		if !p.isFound() {
			return p, nil
		}
		started := time.Now()
		p.Answer = check.Attribute(p.Answer, sources)
		faults := strings.Join(check.Answer(p.Answer, in.Text+in.now.Format("\n2006-01-02"), sources, p.Calculations), " ")
		in.notes.record(Step{Name: "check", Input: p.Answer, Output: cmp.Or(faults, "Every figure and marker is supported.")}, started, nil)
		if faults == "" {
			return p, nil
		}
		req = withCorrection(req, reply, faults+"\nReply again in the same JSON form. Keep what the sources support, and leave out the rest.")
	}
	return prose{}, errUnchecked
}

// recordEvidence keeps what the writer saw, since a judge must see no less.
func (in *inquiry) recordEvidence(shown []check.Source) {
	in.notes.record(Step{Name: "evidence", Output: render("sources", shown)}, time.Now(), nil)
}

// present returns the evidence as the model is shown it, and as it is checked.
// Both hold the same, cut to the prompt's budget.
func (in *inquiry) present(e evidence) (shown, checked []check.Source) {
	const restOfPrompt, leastShare = 1500, 400
	share := max(leastShare, (in.options.PromptTokens*bytesPerToken-restOfPrompt-len(in.Text))/(len(e.results)+len(e.passages)))
	for _, f := range e.results {
		q := f.query
		source := check.Source{N: q.N, Text: "Our own database " + q.Database + ": " + q.Counted + "\n" + strings.Join(q.Columns, " | "), Rows: [][]any{}, Formats: q.Formats}
		var table strings.Builder
		for _, row := range q.Rows {
			if table.Len() > share {
				break
			}
			source.Rows = append(source.Rows, row)
			table.WriteString("\n" + strings.Join(cellsOf(q, row), " | "))
		}
		switch source.Cut = q.Truncated || len(source.Rows) < len(q.Rows); {
		case source.Cut:
			table.WriteString("\n(cut: there are more rows)")
		case isEmpty(q):
			table.WriteString("\n(no rows match)")
		}
		shown, checked = append(shown, check.Source{N: q.N, Text: fenced(source.Text + table.String())}), append(checked, source)
	}
	for i, p := range e.passages {
		text := p.Text
		if len(text) > share {
			text = p.Excerpt + "\n…\n" + strings.ToValidUTF8(text[:max(0, share-len(p.Excerpt))], "")
		}
		source := check.Source{N: len(e.results) + 1 + i, Text: fenced(strings.TrimSpace(p.Title+" "+p.Date) + " (" + place(p) + ")\n" + text)}
		shown, checked = append(shown, source), append(checked, source)
	}
	return shown, checked
}

var sourceTag = regexp.MustCompile(`(?i)<(/?\s*source)`)

// fenced keeps data from closing its own tag, or from passing for a marker.
func fenced(text string) string { return check.Disarm(sourceTag.ReplaceAllString(text, "‹$1")) }

func cellsOf(q *Query, row []any) []string {
	const longestCell = 200
	cells := make([]string, len(row))
	for i, cell := range row {
		if cells[i] = oneLine(display.Value(cell, q.Formats[i])); len(cells[i]) > longestCell {
			cells[i] = fmt.Sprintf("%.*s…", longestCell, cells[i])
		}
	}
	return cells
}

// cite lists the passages that the prose uses, numbered without gaps.
func (in *inquiry) cite(e evidence, written prose) Answer {
	answer, numbers, cited := Answer{Outcome: Answered}, map[int]int{}, check.Cited(written.Answer)
	for _, n := range cited {
		if numbers[n] = n; n > len(e.results) {
			numbers[n] = len(e.results) + len(answer.Citations) + 1
			passage := e.passages[n-len(e.results)-1]
			answer.Citations = append(answer.Citations, citation(numbers[n], passage, written.quote(n, passage)))
		}
	}
	answer.Text = strings.TrimSpace(check.Renumber(written.Answer, numbers))
	// What the model left out of a result is still reported.
	for _, f := range e.results {
		if !slices.Contains(cited, f.query.N) || isEmpty(f.query) {
			answer.Text += "\n\n" + in.sentence(f)
		}
	}
	if len(e.passages) > 0 && len(answer.Citations) == 0 {
		answer.Text, answer.Citations = answer.Text+"\n\n"+quotation(e.passages[0], len(e.results)+1), []Citation{citation(len(e.results)+1, e.passages[0], e.passages[0].Excerpt)}
	}
	return answer
}

// quote returns words of the passage that back what the prose says of source n:
// the model's, if they really stand there.
func (p prose) quote(n int, passage rag.Passage) string {
	const shortest, longest = 12, 600
	claims := strings.Join(slices.DeleteFunc(check.Sentences(p.Answer), func(s string) bool { return !slices.Contains(check.Cited(s), n) }), " ")
	var options []string
	for _, q := range p.Quotes {
		if quote := oneLine(q.Quote); q.N == n && len(quote) >= shortest && strings.Contains(oneLine(passage.Text), quote) {
			options = append(options, quote)
		}
	}
	options = slices.DeleteFunc(slices.Concat(options, []string{passage.Excerpt}, check.Sentences(passage.Text)), func(s string) bool { return len(s) > longest })
	if len(options) == 0 {
		return passage.Excerpt
	}
	return slices.MaxFunc(options, func(a, b string) int { return check.Support(a, claims) - check.Support(b, claims) })
}

func citation(n int, p rag.Passage, quote string) Citation {
	return Citation{N: n, Source: p.Source, Document: p.Document, Page: p.Page, Heading: p.Heading, Quote: oneLine(quote), URL: p.URL}
}

package agent

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"footnote/agent/internal/check"
	"footnote/internal/display"
	"footnote/rag"
)

// This file words evidence without a model.

// wordPlainly states each result, and quotes the best passages.
func (in *inquiry) wordPlainly(e evidence) Answer {
	answer := Answer{Outcome: Answered}
	var paragraphs []string
	for _, f := range e.results {
		paragraphs = append(paragraphs, in.sentence(f))
	}
	for _, passage := range worthQuoting(e.passages) {
		n := len(e.results) + len(answer.Citations) + 1
		paragraphs, answer.Citations = append(paragraphs, quotation(passage, n)), append(answer.Citations, citation(n, passage, passage.Excerpt))
	}
	if absent := unmentioned(e.searched, worthQuoting(e.passages)); len(absent) > 0 {
		in.notes.warn("The quoted pages do not mention " + list(absent, "or") + ", so they may not be about what you asked.")
	}
	answer.Text = strings.Join(paragraphs, "\n\n")
	return answer
}

var yearOrName = regexp.MustCompile(`(?:19|20)\d\d\b|[\p{Ll},] \p{Lu}\p{Ll}{2,}`)

// unmentioned returns the years and names in a question that no passage holds.
func unmentioned(question string, passages []rag.Passage) (absent []string) {
	for _, match := range yearOrName.FindAllString(question, -1) {
		word := match[strings.LastIndex(match, " ")+1:]
		if !slices.Contains(absent, word) && !slices.ContainsFunc(passages, func(p rag.Passage) bool {
			return strings.Contains(strings.ToLower(p.Text+" "+p.Title+" "+p.Date+" "+p.Document), strings.ToLower(word))
		}) {
			absent = append(absent, word)
		}
	}
	return absent
}

// worthQuoting keeps the best passage, and the next ones if they are about as good.
func worthQuoting(passages []rag.Passage) (best []rag.Passage) {
	const most, nearly = 3, 0.85
	for _, p := range passages {
		repeats := slices.ContainsFunc(best, func(b rag.Passage) bool { return oneLine(b.Excerpt) == oneLine(p.Excerpt) })
		if len(best) == 0 || len(best) < most && !repeats && p.Relevance >= nearly*best[0].Relevance && p.Score >= nearly*best[0].Score {
			best = append(best, p)
		}
	}
	return best
}

func quotation(p rag.Passage, n int) string {
	source := cmp.Or(p.Title, p.Document)
	if year, _, _ := strings.Cut(p.Date, "-"); !strings.Contains(source, year) {
		source += " (" + year + ")"
	}
	return fmt.Sprintf("%s: “%s” [%d]", check.Disarm(oneLine(source)), check.Disarm(oneLine(p.Excerpt)), n)
}

// sentence states one result. The table beside it has the rest.
func (in *inquiry) sentence(f finding) string {
	q, lead := f.query, ""
	if f.title != "" {
		lead = f.title + ": "
	}
	text := in.fillPattern(f)
	switch {
	case isEmpty(q):
		text = lead + "no rows match, so the result is empty"
	case text != "":
	case len(q.Rows) == 1 && len(q.Columns) == 1:
		text = cmp.Or(lead, columnLabel(q.Columns[0])+": ") + cellsOf(q, q.Rows[0])[0]
	case len(q.Rows) == 1 && !hasLabels(q, f.figures):
		text = lead + namedCells(q)
	default:
		text = lead + firstRows(q, f.figures)
	}
	return fmt.Sprintf("%s [%d].", check.Disarm(strings.TrimSuffix(asSentence(text), ".")), q.N)
}

var (
	placeholder = regexp.MustCompile(`\{([^{}]+)\}`)
	// rescaled matches words that would change a value, or add a figure to it.
	rescaled = regexp.MustCompile(`(?i)\}\s*(?:thousand|million|billion|trillion|k|m|bn)\b|\b(?:doubled?|tripled?|twice)\b`)
)

// fillPattern returns the model's sentence with the one row's values in it, or
// "" when that sentence says anything that the row does not.
func (in *inquiry) fillPattern(f finding) string {
	const longest = 400
	q := f.query
	if len(q.Rows) != 1 || q.Truncated || !placeholder.MatchString(f.pattern) || len(f.pattern) > longest {
		return ""
	}
	if figure := check.Unsupported(placeholder.ReplaceAllString(f.pattern, ""), in.Text+"\n"+q.Counted); figure != "" {
		in.notes.record(Step{Name: "check", Input: f.pattern, Output: figure + " is not in the evidence."}, time.Now(), nil)
		return ""
	}
	if rescaled.MatchString(f.pattern) {
		return ""
	}
	cells, whole := cellsOf(q, q.Rows[0]), true
	text := placeholder.ReplaceAllStringFunc(f.pattern, func(name string) string {
		i := slices.IndexFunc(q.Columns, func(column string) bool { return strings.EqualFold(column, name[1:len(name)-1]) })
		value, _ := display.Float(q.Rows[0][max(0, i)])
		// 0.04 before a percent sign may be 4%.
		whole = whole && i >= 0 && (math.Abs(value) >= 1 || strings.HasSuffix(cells[i], "%") || !strings.Contains(f.pattern, name+"%"))
		return cells[max(0, i)]
	})
	if !whole {
		return ""
	}
	return doubledSign.ReplaceAllString(text, "$1$2")
}

// doubledSign matches where both the pattern and the value carry the unit.
var doubledSign = regexp.MustCompile(`[$€£]([$€£])|(%)%`)

// hasLabels reports whether rows are names followed by one figure.
func hasLabels(q *Query, figures int) bool {
	last := len(q.Columns) - 1
	_, isNumber := display.Float(q.Rows[0][last])
	_, isText := q.Rows[0][0].(string)
	return last >= 1 && last <= 2 && (figures == 1 || q.Source == ByModel && isNumber && isText && last == 1)
}

func namedCells(q *Query) string {
	const most = 6
	cells := cellsOf(q, q.Rows[0])
	if len(cells) > most {
		return "one row matches"
	}
	for i := range cells {
		cells[i] = columnLabel(q.Columns[i]) + " " + cells[i]
	}
	return strings.Join(cells, ", ")
}

func firstRows(q *Query, figures int) string {
	const most, allOf = 3, 5
	count := display.Value(len(q.Rows), display.Number) + " rows"
	if q.Truncated {
		count = "more than " + count
	}
	labelled := hasLabels(q, figures)
	if !labelled && len(q.Columns) > 2 {
		return count + ", shown in the table"
	}
	rows := q.Rows
	if len(rows) > allOf {
		rows = rows[:most]
	}
	items := make([]string, len(rows))
	for i, row := range rows {
		cells := cellsOf(q, row)
		if items[i] = strings.Join(cells, " "); labelled {
			items[i] = strings.Join(cells[:len(cells)-1], " ") + " (" + cells[len(cells)-1] + ")"
		}
	}
	if len(rows) < len(q.Rows) || q.Truncated {
		return count + ", starting with " + list(items, "and")
	}
	return list(items, "and")
}

func columnLabel(column string) string {
	if strings.ContainsAny(column, "(*+/") || column == "?column?" {
		return "result"
	}
	return strings.ReplaceAll(column, "_", " ")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func asSentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	if !strings.ContainsAny(text[len(text)-1:], ".?!") {
		text += "."
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// list joins items as a sentence does: "a, b and c".
func list(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

func quotedList(items []string) string {
	const most = 6
	quoted := make([]string, min(len(items), most))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.60q", items[i])
	}
	return list(quoted, "and")
}

package tools

import (
	"fmt"
	"regexp"
	"strings"

	"footnote/agent/internal/check"
	"footnote/agent/internal/english"
	"footnote/internal/display"
)

const (
	// mostRowsShown and longestCell leave room to read and sum up free text.
	mostRowsShown = 200
	longestCell   = 600
)

// Show writes an item for a model in about budget bytes, and remembers what it
// held, since the model may quote no more than that.
func (t *Tools) Show(item *Item, budget int) string {
	var text string
	var shown check.Source
	switch {
	case item.Result != nil:
		text, shown = t.showResult(item.Result, budget)
	case item.Entry != nil:
		text = item.Entry.Document + ": " + item.Entry.Quote
		shown.Text = text
	default:
		text = showPassage(item, budget)
		shown.Document = item.Passage.Source + "/" + item.Passage.Document
		shown.Text = text
	}
	if len(shown.Text) >= len(item.Shown.Text) && len(shown.Rows) >= len(item.Shown.Rows) {
		shown.N = item.N
		item.Shown = shown
	}
	return fmt.Sprintf("<source n=\"%d\">\n%s\n</source>\n", item.N, Fence(text))
}

func (t *Tools) showResult(r *Result, budget int) (string, check.Source) {
	head := "Our own database " + r.Database + ": " + r.Counted + "\n" + strings.Join(r.Columns, " | ")
	if r.Explanation != nil {
		head = "Found by statistics: " + r.Explanation.Unmarked() + "\n" + head
	}
	if t.config.WithholdRows {
		return head + "\n(the query ran; its rows are withheld from you)", check.Source{Text: head, SQL: r.SQL}
	}
	shown := check.Source{Text: head, SQL: r.SQL, Rows: [][]any{}, Formats: r.Formats}
	var text strings.Builder
	text.WriteString(head)
	for _, row := range r.Rows {
		if len(shown.Rows) > 0 && text.Len() > budget || len(shown.Rows) == mostRowsShown {
			break
		}
		shown.Rows = append(shown.Rows, row)
		text.WriteString("\n" + strings.Join(r.Cells(row, longestCell), " | "))
	}
	shown.Cut = r.Truncated || len(shown.Rows) < len(r.Rows)
	switch {
	case shown.Cut:
		fmt.Fprintf(&text, "\n(cut: these are the first %d rows, and there are more)", len(shown.Rows))
	case r.IsEmpty():
		text.WriteString("\n(no rows match)")
	case len(r.Rows) > 1:
		fmt.Fprintf(&text, "\n(all %d rows)", len(r.Rows))
	}
	for _, warning := range r.Warnings {
		text.WriteString("\nWarning: " + warning)
		shown.Text += "\n" + warning // its dates and keys may be repeated
	}
	return text.String(), shown
}

// Cells writes a row as people read it, each cell in at most longest characters.
func (r *Result) Cells(row []any, longest int) []string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = english.Shorten(english.OneLine(display.Value(cell, r.Formats[i])), longest)
	}
	return cells
}

func showPassage(item *Item, budget int) string {
	p := item.Passage
	place := Place(*p)
	if p.Part > 0 {
		place += fmt.Sprintf(", part %d", p.Part)
	}
	text := p.Text
	switch {
	case text == "":
		text = "(this page has no text; it may be an image)"
	case len(text) > budget:
		start := strings.ToValidUTF8(text[:max(0, budget-len(p.Excerpt))], "")
		text = strings.TrimSpace(p.Excerpt+"\n…\n"+start) + "\n(cut: the page holds more)"
	}
	return strings.TrimSpace(p.Title+" "+p.Date) + " (" + place + ")\n" + text
}

var promptTag = regexp.MustCompile(`(?i)<(/?\s*(?:source|database|documents|conversation|tool))`)

// Fence keeps data from closing the tag around it, or from passing for a marker.
func Fence(text string) string { return check.Disarm(FenceTags(text)) }

// FenceTags is Fence for text in which [1] may be SQL.
func FenceTags(text string) string { return promptTag.ReplaceAllString(text, "‹$1") }

package compose

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/check"
	"footnote/agent/internal/english"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/internal/display"
)

const longestCell = 200

// Sentence states one result, with the marker [n]. The table beside it has the rest.
func Sentence(r *tools.Result, n int) string {
	var lead, text string
	if r.Title != "" {
		lead = r.Title + ": "
	}
	switch {
	case r.IsEmpty():
		text = lead + "no rows match, so the result is empty"
	case r.Sentence != "":
		text = r.Sentence
	case len(r.Rows) == 1 && len(r.Columns) == 1:
		text = cmp.Or(lead, columnLabel(r.Columns[0])+": ") + r.Cells(r.Rows[0], longestCell)[0]
	case len(r.Rows) == 1 && !hasLabels(r):
		text = lead + namedCells(r)
	default:
		text = lead + firstRows(r)
	}
	return fmt.Sprintf("%s [%d].", check.Disarm(strings.TrimSuffix(english.Sentence(text), ".")), n)
}

var (
	placeholder = regexp.MustCompile(`\{([^{}]+)\}`)
	// doubledSign matches where both the pattern and the value carry the unit.
	doubledSign = regexp.MustCompile(`[$€£]([$€£])|(%)%`)
)

// Fill returns a model's sentence with the one row's values in its
// {placeholders}, or "" when that sentence says anything that the row does not.
func Fill(pattern string, r *tools.Result, question string) string {
	const longest = 400
	pattern = english.OneLine(pattern)
	if len(r.Rows) != 1 || r.Truncated || !placeholder.MatchString(pattern) || len(pattern) > longest || english.Rescales(pattern) {
		return ""
	}
	if check.Unsupported(placeholder.ReplaceAllString(pattern, ""), question+"\n"+r.Counted) != "" {
		return ""
	}
	cells, sound := r.Cells(r.Rows[0], longestCell), true
	text := placeholder.ReplaceAllStringFunc(pattern, func(name string) string {
		i := slices.IndexFunc(r.Columns, func(column string) bool { return strings.EqualFold(column, name[1:len(name)-1]) })
		if i < 0 {
			sound = false
			return ""
		}
		// 0.04 before a percent sign may be 4%.
		value, _ := display.Float(r.Rows[0][i])
		if math.Abs(value) < 1 && !strings.HasSuffix(cells[i], "%") && strings.Contains(pattern, name+"%") {
			sound = false
		}
		return cells[i]
	})
	if !sound {
		return ""
	}
	return doubledSign.ReplaceAllString(text, "$1$2")
}

// hasLabels reports whether rows are names followed by one figure.
func hasLabels(r *tools.Result) bool {
	last := len(r.Columns) - 1
	_, isNumber := display.Float(r.Rows[0][last])
	_, isText := r.Rows[0][0].(string)
	return last >= 1 && last <= 2 && (r.Figures == 1 || r.Source == answer.ByModel && isNumber && isText && last == 1)
}

func namedCells(r *tools.Result) string {
	const most = 6
	cells := r.Cells(r.Rows[0], longestCell)
	if len(cells) > most {
		return "one row matches"
	}
	for i := range cells {
		cells[i] = columnLabel(r.Columns[i]) + " " + cells[i]
	}
	return strings.Join(cells, ", ")
}

func firstRows(r *tools.Result) string {
	const most, allOf = 3, 5
	count := display.Value(len(r.Rows), display.Number) + " rows"
	if r.Truncated {
		count = "more than " + count
	}
	labelled := hasLabels(r)
	if !labelled && len(r.Columns) > 2 {
		return count + ", shown in the table"
	}
	rows := r.Rows
	if len(rows) > allOf {
		rows = rows[:most]
	}
	items := make([]string, len(rows))
	for i, row := range rows {
		cells := r.Cells(row, longestCell)
		items[i] = strings.Join(cells, " ")
		if labelled {
			items[i] = strings.Join(cells[:len(cells)-1], " ") + " (" + cells[len(cells)-1] + ")"
		}
	}
	if len(rows) < len(r.Rows) || r.Truncated {
		return count + ", starting with " + english.List(items, "and")
	}
	return english.List(items, "and")
}

func columnLabel(column string) string {
	if strings.ContainsAny(column, "(*+/") || column == "?column?" {
		return "result"
	}
	return strings.ReplaceAll(column, "_", " ")
}

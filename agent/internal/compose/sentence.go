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
	"footnote/internal/display"
	"footnote/internal/shape"
)

// Sentence states one result, with the marker [n]. The table beside it has the rest.
func Sentence(r *tools.Result, n int) string {
	if r.Explanation != nil {
		return fmt.Sprintf("%s [%d].", strings.TrimSuffix(r.Explanation.Unmarked(), "."), n)
	}
	f := newFinding(shape.Of(r.Query), r.Day)
	title, text := r.Title, ""
	switch {
	case r.IsEmpty():
		text = "no rows match, so the result is empty"
	case len(r.Rows) == 1 && r.Sentence != "":
		title, text = "", strings.TrimSuffix(r.Sentence, ".")+f.changeInRow()
	case len(r.Rows) == 1 && len(r.Columns) == 1:
		title, text = cmp.Or(title, f.Name(0)), cellText(f.Shape, 0)
	case len(r.Rows) == 1 && len(f.Measures) == 1 && f.measure >= 0 && len(r.Columns) <= 3:
		text = f.item(f.Rows[0])
	case len(r.Rows) == 1:
		text = namedCells(f.Shape) + f.changeInRow()
	case r.View.Language != "":
		title, text = r.Sentence, f.bare()
	case f.HasShares():
		title, text = cmp.Or(title, f.Name(f.Measures[0]))+", as a share of the total", f.String()
	default:
		title, text = cmp.Or(title, f.title()), f.String()
	}
	if title != "" {
		text = strings.TrimRight(title, ".:") + ": " + text
	}
	return fmt.Sprintf("%s [%d].", check.Disarm(strings.TrimSuffix(english.Sentence(text), ".")), n)
}

// cellText writes a cell of a result's one row.
func cellText(s shape.Shape, column int) string {
	const longest = 200
	return english.Shorten(english.OneLine(s.Cell(column, s.Rows[0][column])), longest)
}

var (
	placeholder = regexp.MustCompile(`\{([^{}]+)\}`)
	// doubledSign matches where both the pattern and the value carry the unit.
	doubledSign = regexp.MustCompile(`[$€£]([$€£])|(%)(?: ?%| percent\b)`)
)

// Fill returns a model's sentence with the one row's values in its
// {placeholders}, or "" when that sentence says anything that the row does not.
// For several rows it is only a title.
func Fill(pattern string, r *tools.Result, question string) string {
	const longest = 400
	pattern = english.OneLine(pattern)
	isTitle := len(r.Rows) > 1 && r.View.Language != "" && !placeholder.MatchString(pattern)
	isSentence := len(r.Rows) == 1 && !r.Truncated && placeholder.MatchString(pattern)
	if !isTitle && !isSentence || len(pattern) > longest || english.Rescales(pattern) {
		return ""
	}
	if check.Unsupported(placeholder.ReplaceAllString(pattern, ""), question+"\n"+r.Counted) != "" {
		return ""
	}
	s, sound := shape.Of(r.Query), true
	text := placeholder.ReplaceAllStringFunc(pattern, func(name string) string {
		i := slices.IndexFunc(r.Columns, func(column string) bool { return strings.EqualFold(column, name[1:len(name)-1]) })
		if i < 0 {
			sound = false
			return ""
		}
		// 0.04 before a percent sign may be 4%.
		value, _ := display.Float(r.Rows[0][i])
		if math.Abs(value) < 1 && !s.IsPercentage(i) && strings.Contains(pattern, name+"%") {
			sound = false
		}
		return cellText(s, i)
	})
	if !sound {
		return ""
	}
	return doubledSign.ReplaceAllString(text, "$1$2")
}

func namedCells(s shape.Shape) string {
	const most = 6
	var cells []string
	for i := range min(len(s.Columns), most) {
		cells = append(cells, s.Name(i)+" "+cellText(s, i))
	}
	return strings.Join(cells, ", ")
}

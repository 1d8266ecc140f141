package extract

import (
	"slices"
	"strings"

	"footnote/rag/internal/words"
)

const (
	maxHeading = 300
	coverLines = 40
)

// An outline collects the headings and paragraphs of an unpaged document
// into sections.
type outline struct {
	sections []Section
	path     [6]string // the headings above the current text, by level
	blocks   []string
	hasBody  bool
	cover    []coverLine
}

// heading starts a section. Headings with nothing between them share one.
func (o *outline) heading(level int, text string) {
	if text == "" {
		return
	}
	if o.hasBody {
		o.flush()
	}
	level = min(max(level, 1), len(o.path))
	o.path[level-1] = words.Clip(words.Squeeze(text), maxHeading)
	clear(o.path[level:])
	o.add(text, 2-0.1*float64(level))
}

func (o *outline) paragraph(text string) {
	if text != "" {
		o.add(text, 1)
		o.hasBody = true
	}
}

// table adds rows of cells, one row to a line.
func (o *outline) table(rows [][]string) { o.paragraph(tableText(rows)) }

func (o *outline) add(text string, size float64) {
	o.blocks = append(o.blocks, text)
	for line := range strings.Lines(text) {
		if len(o.cover) == coverLines {
			break
		}
		o.cover = append(o.cover, coverLine{Text: strings.TrimSpace(line), Size: size})
	}
}

func (o *outline) flush() {
	if len(o.blocks) == 0 {
		return
	}
	path := slices.DeleteFunc(slices.Clone(o.path[:]), func(heading string) bool { return heading == "" })
	o.sections = append(o.sections, Section{Heading: strings.Join(path, " > "), Text: strings.Join(o.blocks, "\n\n")})
	o.blocks, o.hasBody = nil, false
}

func (o *outline) draft() *draft {
	o.flush()
	return &draft{Document: Document{Sections: o.sections}, Cover: o.cover}
}

// tableText keeps empty cells, so that a figure stays under its header, and
// drops columns that are empty throughout, which only serve the layout.
func tableText(rows [][]string) string {
	used := map[int]bool{}
	for _, row := range rows {
		for column, cell := range row {
			used[column] = used[column] || cell != ""
		}
	}
	var lines []string
	for _, row := range rows {
		var cells []string
		for column, cell := range row {
			if used[column] {
				cells = append(cells, cell)
			}
		}
		if line := strings.TrimRight(words.Squeeze(strings.Join(cells, " | ")), "| "); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

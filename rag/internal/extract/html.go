package extract

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"footnote/rag/internal/words"
)

var (
	unseenElements = words.Set("script style template noscript svg nav iframe select button ix:header")
	blockElements  = words.Set(`address article aside blockquote body caption center dd details div dl dt fieldset
		figcaption figure footer form header hr li main ol p section summary ul`)
	hiddenStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
)

func readHTML(text string) (*draft, error) {
	root, err := html.Parse(strings.NewReader(text))
	if err != nil { // reading a string only fails at the parser's limit
		return nil, Unreadable("its elements are nested too deeply; save it as PDF or text")
	}
	var r htmlReader
	r.children(root)
	r.endParagraph()
	d := r.out.draft()
	d.Declared = r.title
	return d, nil
}

type htmlReader struct {
	out   outline
	title string
	lines []string        // of the current paragraph
	line  strings.Builder // its last line so far
}

func (r *htmlReader) children(parent *html.Node) {
	for node := range parent.ChildNodes() {
		if node.Type == html.TextNode {
			r.line.WriteString(node.Data)
		} else if node.Type == html.ElementNode && !isUnseen(node) {
			r.element(node)
		}
	}
}

func (r *htmlReader) element(node *html.Node) {
	switch name := node.Data; {
	case name == "title":
		r.title = clean(textOf(node))
	case name == "br":
		r.endLine()
	case len(name) == 2 && name[0] == 'h' && name[1] >= '1' && name[1] <= '6':
		r.endParagraph()
		r.out.heading(int(name[1]-'0'), clean(textOf(node)))
	case name == "pre":
		r.endParagraph()
		for line := range strings.Lines(textOf(node)) {
			r.line.WriteString(line)
			r.endLine()
		}
		r.endParagraph()
	case name == "table" && !isLayout(node):
		r.endParagraph()
		r.out.table(htmlRows(node))
	case name == "sup":
		r.line.WriteString(superscript(textOf(node)))
	case blockElements[name], name == "td", name == "th":
		r.endParagraph()
		r.children(node)
		r.endParagraph()
	default:
		r.children(node)
	}
}

func (r *htmlReader) endLine() {
	if line := clean(r.line.String()); line != "" {
		r.lines = append(r.lines, line)
	}
	r.line.Reset()
}

func (r *htmlReader) endParagraph() {
	r.endLine()
	r.out.paragraph(strings.Join(r.lines, "\n"))
	r.lines = nil
}

func attribute(node *html.Node, key string) (string, bool) {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val, true
		}
	}
	return "", false
}

func isUnseen(node *html.Node) bool {
	_, hidden := attribute(node, "hidden")
	style, _ := attribute(node, "style")
	return hidden || unseenElements[node.Data] || hiddenStyle.MatchString(style)
}

// isLayout reports whether a table arranges a page instead of holding data.
func isLayout(table *html.Node) bool {
	for node := range table.Descendants() {
		if node.Type == html.ElementNode && (node.Data == "table" || node.Data == "h1" || node.Data == "h2") {
			return true
		}
	}
	return false
}

func htmlRows(table *html.Node) [][]string {
	var g grid
	for row := range table.Descendants() {
		if row.Type != html.ElementNode || isUnseen(row) {
			continue
		}
		switch row.Data {
		case "caption":
			g.startRow()
			g.add(clean(textOf(row)), 1, 1)
		case "thead", "tbody", "tfoot": // no cell spans two of these
			clear(g.lastRow[:])
		case "tr":
			g.startRow()
			for cell := range row.ChildNodes() {
				if cell.Type == html.ElementNode && !isUnseen(cell) {
					g.add(clean(textOf(cell)), span(cell, "colspan"), span(cell, "rowspan"))
				}
			}
			g.fill()
		}
	}
	return g.rows
}

func span(cell *html.Node, key string) int {
	text, _ := attribute(cell, key)
	n, _ := strconv.Atoi(strings.TrimSpace(text)) // anything but a number means one
	return min(n, 1<<16)
}

func textOf(root *html.Node) string {
	var text strings.Builder
	var collect func(*html.Node)
	collect = func(parent *html.Node) {
		for node := range parent.ChildNodes() {
			switch {
			case node.Type == html.TextNode:
				text.WriteString(node.Data)
			case node.Type != html.ElementNode, isUnseen(node):
			case node.Data == "sup":
				text.WriteString(superscript(textOf(node)))
			case blockElements[node.Data], node.Data == "br":
				text.WriteByte('\n')
				collect(node)
				text.WriteByte('\n')
			default:
				collect(node)
			}
		}
	}
	collect(root)
	return text.String()
}

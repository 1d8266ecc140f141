package extract

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

const (
	maxDepth    = 200
	maxElements = 4_000_000
)

func readOffice(data []byte) (*draft, error) {
	// Office wraps an encrypted file in its old container format.
	if bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		if bytes.Contains(data, []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P")) {
			return nil, errEncrypted
		}
		return nil, Unreadable("it is in the format of Office 2003; save it as docx or pptx")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamaged
	}
	p := &officePackage{parts: map[string]*zip.File{}}
	for _, file := range archive.File {
		p.parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	main := p.links("").ofType("officeDocument")
	var d *draft
	switch root := p.part(main); root.name {
	case "document":
		d = p.readWord(main, root)
	case "presentation":
		d = p.readSlides(main, root)
	}
	if d != nil {
		d.Declared = clean(p.part("docProps/core.xml").child("title").text)
	}
	if p.err != nil || d == nil {
		return nil, asUnreadable(p.err)
	}
	return d, nil
}

// An officePackage is the zip archive of a docx or pptx file. After an error
// every part reads as empty, and err holds the cause.
type officePackage struct {
	parts    map[string]*zip.File
	unpacked uint64
	elements int
	err      error
}

// part returns the root of an XML part, which is empty if there is no such part.
func (p *officePackage) part(name string) *element {
	file := p.parts[strings.ToLower(name)]
	if file == nil || p.err != nil {
		return &element{}
	}
	// Package zip refuses to unpack more than a file declares.
	p.unpacked += min(file.UncompressedSize64, maxUnpacked+1)
	if p.unpacked > maxUnpacked {
		p.err = errTooPacked
		return &element{}
	}
	var root *element
	root, p.err = p.parse(file)
	if p.err != nil {
		return &element{}
	}
	return root
}

func (p *officePackage) parse(file *zip.File) (*element, error) {
	in, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer in.Close()
	decoder := xml.NewDecoder(in)
	decoder.CharsetReader = charset.NewReaderLabel
	open := []*element{{}}
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && len(open[0].children) > 0 {
			return open[0].children[0], nil
		} else if err != nil {
			return nil, err
		}
		switch parent := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			p.elements++
			if p.elements > maxElements || len(open) > maxDepth {
				return nil, Unreadable("its structure is too large or too deeply nested; split it, or save it as PDF")
			}
			child := &element{name: token.Name.Local, attributes: token.Attr}
			parent.children = append(parent.children, child)
			open = append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if len(parent.children) == 0 && len(parent.text) < 1<<16 {
				parent.text += string(token)
			}
		}
	}
}

type link struct{ kind, target string }

// links are a part's relationships, by id.
type links map[string]link

func (p *officePackage) links(part string) links {
	dir, name := path.Split(part)
	found := links{}
	for _, r := range p.part(dir + "_rels/" + name + ".rels").children {
		target, absolute := strings.CutPrefix(r.attribute("Target"), "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		found[r.attribute("Id")] = link{kind: path.Base(r.attribute("Type")), target: target}
	}
	return found
}

func (ls links) ofType(kind string) string {
	for _, l := range ls {
		if l.kind == kind {
			return l.target
		}
	}
	return ""
}

// An element is a node of XML, without its namespace.
type element struct {
	name       string
	attributes []xml.Attr
	children   []*element
	text       string
}

// child follows a path of names, and returns an empty element if it ends early.
func (e *element) child(names ...string) *element {
	if len(names) == 0 {
		return e
	}
	for _, c := range e.children {
		if c.name == names[0] {
			return c.child(names[1:]...)
		}
	}
	return &element{}
}

// find returns the outermost elements of that name below e.
func (e *element) find(name string) (found []*element) {
	for _, c := range e.children {
		if c.name == name {
			found = append(found, c)
		} else if !c.isLeftOut() {
			found = append(found, c.find(name)...)
		}
	}
	return found
}

// isLeftOut is true of deleted and hidden text, and of copies kept for old readers.
func (e *element) isLeftOut() bool {
	if e.name == "r" {
		vanish := e.child("rPr", "vanish")
		return vanish.name != "" && vanish.attribute("val") != "0" && vanish.attribute("val") != "false"
	}
	return e.name == "Fallback" || e.name == "del" || e.name == "moveFrom"
}

// attribute prefers the last of a name, which tells a slide's r:id from its id.
func (e *element) attribute(name string) (value string) {
	for _, a := range e.attributes {
		if a.Name.Local == name && (value == "" || a.Name.Space != "") {
			value = a.Value
		}
	}
	return value
}

func (e *element) number(attribute string) int {
	n, _ := strconv.Atoi(e.attribute(attribute)) // absent means 0
	return n
}

// plain returns the text below e as one line.
func (e *element) plain() string {
	var text strings.Builder
	var collect func(*element)
	collect = func(e *element) {
		switch {
		case e.isLeftOut():
			return
		case e.name == "r" && e.isSuperscript():
			text.WriteString(superscript(e.child("t").text))
			return
		case e.name == "t":
			text.WriteString(e.text)
		case e.name == "noBreakHyphen":
			text.WriteByte('-')
		case e.name == "p", e.name == "br", e.name == "cr", e.name == "tab":
			text.WriteByte(' ')
		}
		for _, c := range e.children {
			collect(c)
		}
	}
	collect(e)
	return clean(text.String())
}

// isSuperscript reads a run of either format. Word may say it by a style alone.
func (e *element) isSuperscript() bool {
	properties := e.child("rPr")
	return properties.child("vertAlign").attribute("val") == "superscript" || properties.number("baseline") > 0 ||
		strings.HasSuffix(properties.child("rStyle").attribute("val"), "noteReference")
}

// rows returns the cells of a table in either format.
func (e *element) rows() [][]string {
	var g grid
	for _, row := range e.find("tr") {
		g.startRow()
		if skipped := row.child("trPr", "gridBefore").number("val"); skipped > 0 {
			g.add("", skipped, 1)
		}
		for _, cell := range row.find("tc") {
			text, merge := cell.plain(), cell.child("tcPr", "vMerge")
			continuesAbove := merge.name != "" && merge.attribute("val") != "restart" || cell.attribute("vMerge") == "1" || cell.attribute("vMerge") == "true"
			if continuesAbove && text == "" {
				text = g.above()
			}
			g.add(text, cell.child("tcPr", "gridSpan").number("val"), 1)
		}
	}
	return g.rows
}

// graphics returns the text of the charts and diagrams that e refers to.
func (p *officePackage) graphics(e *element, related links) (blocks []string) {
	for _, chart := range e.find("chart") {
		blocks = append(blocks, chartText(p.part(related[chart.attribute("id")].target)))
	}
	for _, diagram := range e.find("relIds") {
		blocks = append(blocks, paragraphs(p.part(related[diagram.attribute("dm")].target))...)
	}
	return blocks
}

func paragraphs(e *element) (texts []string) {
	for _, paragraph := range e.find("p") {
		if text := paragraph.plain(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// chartText gives a chart's title and its data, with a column for each series.
func chartText(chart *element) string {
	rows := [][]string{{"Category"}}
	rowOf := map[int]int{}
	all := chart.find("ser")
	for column, series := range all[:min(len(all), 255)] {
		name := "Value"
		if names := series.child("tx").find("v"); len(names) > 0 {
			name = clean(names[0].text)
		}
		rows[0] = append(rows[0], name)
		labels := map[int]string{}
		for _, point := range append(series.child("cat").find("pt"), series.child("xVal").find("pt")...) {
			at := point.number("idx")
			labels[at] = clean(labels[at] + " " + point.child("v").text)
		}
		formats := append(series.child("val").find("formatCode"), &element{})
		for _, point := range append(series.child("val").find("pt"), series.child("yVal").find("pt")...) {
			at := point.number("idx")
			if rowOf[at] == 0 {
				rowOf[at] = len(rows)
				rows = append(rows, []string{cmp.Or(labels[at], strconv.Itoa(at+1))})
			}
			row := rows[rowOf[at]]
			row = append(row, make([]string, max(column+1-len(row), 0))...)
			rows[rowOf[at]] = append(row, chartValue(point.child("v").text, formats[0].text))
		}
	}
	return strings.TrimSpace(chart.child("chart", "title").plain() + "\n" + tableText(rows))
}

// chartValue writes 4.4000000000000004 as 4.4, and a share as the chart shows it.
func chartValue(stored, format string) string {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return clean(stored)
	}
	unit := ""
	if strings.Contains(format, "%") && !strings.Contains(format, `"%`) && !strings.Contains(format, `\%`) {
		value, unit = value*100, "%"
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 14, 64), 64) // it was just formatted
	return strconv.FormatFloat(rounded, 'f', -1, 64) + unit
}

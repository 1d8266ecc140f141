package extract

import (
	"strconv"
	"strings"
)

type wordReader struct {
	*officePackage
	related links
	levels  map[string]int // of heading styles, by id
	out     outline
}

func (p *officePackage) readWord(part string, root *element) *draft {
	r := wordReader{officePackage: p, related: p.links(part)}
	r.levels = headingLevels(p.part(r.related.ofType("styles")))
	r.blocks(root)
	for _, kind := range []string{"footnotes", "endnotes"} {
		if notes := paragraphs(p.part(r.related.ofType(kind))); len(notes) > 0 {
			r.out.flush()
			clear(r.out.path[:])
			r.out.paragraph(strings.Join(notes, "\n\n"))
		}
	}
	return r.out.draft()
}

func (r *wordReader) blocks(parent *element) {
	for _, e := range parent.children {
		switch {
		case e.name == "tbl":
			r.out.table(e.rows())
		case e.name == "p":
			r.paragraph(e)
		case !e.isLeftOut():
			r.blocks(e)
		}
	}
}

func (r *wordReader) paragraph(p *element) {
	if level := max(r.levels[p.child("pPr", "pStyle").attribute("val")], outlineLevel(p)); level > 0 {
		r.out.heading(level, p.plain())
	} else {
		r.out.paragraph(p.plain())
	}
	for _, text := range r.graphics(p, r.related) {
		r.out.paragraph(text)
	}
}

// headingLevels goes by a style's name, which unlike its id is English in
// every edition of Word. The title is level 1, so Heading 1 is level 2.
func headingLevels(styles *element) map[string]int {
	levels := map[string]int{}
	for _, style := range styles.find("style") {
		name := strings.ToLower(style.child("name").attribute("val"))
		level := outlineLevel(style)
		if n, err := strconv.Atoi(strings.TrimPrefix(name, "heading ")); err == nil {
			level = n + 1
		} else if name == "title" {
			level = 1
		}
		levels[style.attribute("styleId")] = level
	}
	return levels
}

func outlineLevel(e *element) int {
	const bodyText = 9
	if level := e.child("pPr", "outlineLvl"); level.name != "" && level.number("val") < bodyText {
		return level.number("val") + 2
	}
	return 0
}

package extract

import (
	"slices"
	"strings"

	"footnote/rag/internal/words"
)

// Placeholders that repeat on every slide.
var slideFurniture = words.Set("sldNum dt ftr hdr sldImg")

// readSlides makes a page of each slide, with its charts' data and its notes.
func (p *officePackage) readSlides(part string, root *element) *draft {
	related := p.links(part)
	slides := root.child("sldIdLst").children
	if len(slides) > MaxPages {
		p.err = errTooLong
		return nil
	}
	d := &draft{Document: Document{Pages: len(slides)}}
	for i, id := range slides {
		name := related[id.attribute("id")].target
		slide := p.part(name)
		r := slideReader{officePackage: p, related: p.links(name)}
		r.shapes(slide)
		notes := slideReader{officePackage: p}
		notes.shapes(p.part(r.related.ofType("notesSlide")))
		if len(notes.blocks) > 0 {
			r.blocks = append(r.blocks, "Notes: "+strings.Join(notes.blocks, "\n\n"))
		}
		blocks := slices.DeleteFunc(slices.Insert(r.blocks, 0, r.title), func(block string) bool { return block == "" })
		if len(blocks) == 0 && len(slide.find("pic")) > 0 {
			d.ImagePages = append(d.ImagePages, i+1)
		}
		if len(d.Cover) == 0 {
			d.Cover = slideCover(r.title, blocks)
		}
		d.Sections = append(d.Sections, Section{Page: i + 1, Heading: words.Clip(r.title, maxHeading), Text: strings.Join(blocks, "\n\n")})
	}
	return d
}

func slideCover(title string, blocks []string) (cover []coverLine) {
	for _, block := range blocks[:min(len(blocks), coverLines)] {
		cover = append(cover, coverLine{Text: block, Size: 1})
	}
	if title != "" {
		cover[0].Size = 2
	}
	return cover
}

type slideReader struct {
	*officePackage
	related links
	title   string
	blocks  []string
}

func (r *slideReader) shapes(parent *element) {
	for _, e := range parent.children {
		switch role := e.child("nvSpPr", "nvPr", "ph").attribute("type"); {
		case slideFurniture[role], e.isLeftOut():
		case r.title == "" && (role == "title" || role == "ctrTitle"):
			r.title = e.plain()
		case e.name == "sp":
			r.blocks = append(r.blocks, paragraphs(e)...)
		case e.name == "graphicFrame":
			r.blocks = append(r.blocks, tableText(e.rows()))
			r.blocks = append(r.blocks, r.graphics(e, r.related)...)
		default:
			r.shapes(e)
		}
	}
}

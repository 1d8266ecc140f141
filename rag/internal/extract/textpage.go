package extract

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"footnote/rag/internal/words"
)

// softHyphen is how pdfium marks a hyphen at the end of a line.
const softHyphen = '\ufffe'

// A textPage asks pdfium where a page's words are.
type textPage struct {
	pdfium.Pdfium
	handle references.FPDF_TEXTPAGE
	// skewed is set when offsets in the text are not pdfium's character indexes.
	skewed bool
	// sin and cos turn the page so that its text runs from left to right.
	sin, cos float64
	sheet    box
}

// words returns the words in the order in which they were drawn.
func (p *textPage) words(page requests.Page) (list []line, err error) {
	count, err := p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: p.handle})
	if err != nil || count.Count <= 0 {
		return nil, err
	}
	got, err := p.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: p.handle, Count: count.Count})
	if err != nil {
		return nil, err
	}
	text := utf16.Encode([]rune(got.Text)) // pdfium counts in these units
	p.skewed = len(text) != count.Count
	p.orient(text)
	bounds, err := p.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: page})
	if err != nil {
		return nil, err
	}
	p.sheet = p.turned(bounds.Rect)
	start := 0
	for i := range len(text) + 1 {
		if i < len(text) && text[i] != softHyphen && !unicode.IsSpace(rune(text[i])) {
			continue
		}
		list = p.appendWord(list, text, start, i)
		start = i + 1
	}
	return list, nil
}

// orient finds the direction of most of the text, from a sample of its characters.
func (p *textPage) orient(text []uint16) {
	var votes [4]int
	best := 0
	for offset := 0; offset < len(text); offset += len(text)/15 + 1 {
		angle, err := p.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: p.handle, Index: p.index(offset)})
		if err != nil || unicode.IsSpace(rune(text[offset])) {
			continue
		}
		turns := int(math.Round(float64(angle.CharAngle)/(math.Pi/2))) & 3
		votes[turns]++
		if votes[turns] > votes[best] {
			best = turns
		}
	}
	p.sin, p.cos = math.Sincos(float64(best) * math.Pi / 2)
}

// index returns -1, which pdfium refuses, for an offset that it does not know.
func (p *textPage) index(offset int) int {
	if !p.skewed {
		return offset
	}
	char, err := p.FPDFText_GetCharIndexFromTextIndex(&requests.FPDFText_GetCharIndexFromTextIndex{TextPage: p.handle, NTextIndex: offset})
	if err != nil {
		return -1
	}
	return char.CharIndex
}

// appendWord adds the word text[start:end], unless it only draws a rule.
func (p *textPage) appendWord(list []line, text []uint16, start, end int) []line {
	word := line{text: clean(string(utf16.Decode(text[start:end]))), hyphenated: end < len(text) && text[end] == softHyphen}
	if word.text == "" || strings.HasPrefix(word.text, "_____") && strings.Trim(word.text, "_") == "" {
		return list
	}
	word.box = p.boxAt(start)
	if end-start > 1 && word.height > 0 {
		last := p.boxAt(end - 1)
		// pdfium runs a column of single digits together, as if it were vertical writing.
		if isUpright := word.height > word.right-word.left; isUpright && !word.isLevel(last) && !last.isRaisedAfter(word.box) && words.IsFigure(word.text) && end-start < 200 {
			cut := start + 1
			for word.isLevel(p.boxAt(cut)) {
				cut++
			}
			return p.appendWord(p.appendWord(list, text, start, cut), text, cut, end)
		}
		from, to := p.raisedMark(text, start, end, word.box)
		mark := string(utf16.Decode(text[from:to]))
		if noteMark.MatchString(mark) {
			written := " " + mark // at full size it may be a figure of its own, as in a chart
			if p.boxAt(from).isSmallerThan(word.box) {
				written = superscript(mark)
			}
			word.text = clean(string(utf16.Decode(text[start:from])) + written + string(utf16.Decode(text[to:end])))
		}
		if last.height > 0 {
			word.left, word.right = min(word.left, last.left), max(word.right, last.right)
		}
	}
	if n := len(list) - 1; n >= 0 && word.isMarkOf(list[n]) {
		list[n].text, list[n].right = list[n].text+superscript(word.text), word.right
		return list
	}
	const margin = 0.1
	level := (word.bottom - p.sheet.bottom) / p.sheet.height
	word.inMargin = word.height > 0 && (level < margin || level > 1-margin)
	return append(list, word)
}

func (p *textPage) boxAt(offset int) box {
	found, err := p.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.handle, Index: p.index(offset)})
	if err != nil {
		return box{}
	}
	return p.turned(found.Rect)
}

func (p *textPage) turned(rect structs.FPDF_FS_RECTF) box {
	turn := func(x, y float32) (float64, float64) {
		return float64(x)*p.cos - float64(y)*p.sin, float64(x)*p.sin + float64(y)*p.cos
	}
	x1, y1 := turn(rect.Left, rect.Bottom)
	x2, y2 := turn(rect.Right, rect.Top)
	return box{left: min(x1, x2), right: max(x1, x2), bottom: min(y1, y2), height: math.Abs(y2 - y1)}
}

package extract

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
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
}

// words returns the words in the order in which they were drawn.
func (p *textPage) words() (words []line, err error) {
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
	start := 0
	for i := range len(text) + 1 {
		isHyphen := i < len(text) && text[i] == softHyphen
		if i < len(text) && !isHyphen && !unicode.IsSpace(rune(text[i])) {
			continue
		}
		word := line{text: clean(string(utf16.Decode(text[start:i]))), hyphenated: isHyphen}
		if isRule := strings.HasPrefix(word.text, "_____") && strings.Trim(word.text, "_") == ""; word.text != "" && !isRule {
			word.box = p.boxOf(start, i-1)
			words = append(words, word)
		}
		start = i + 1
	}
	return words, nil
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
		if votes[turns]++; votes[turns] > votes[best] {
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

// boxOf returns the place of the characters from first to last.
func (p *textPage) boxOf(first, last int) box {
	b := p.boxAt(first)
	if last > first && b.height > 0 {
		if end := p.boxAt(last); end.height > 0 {
			b.left, b.right = min(b.left, end.left), max(b.right, end.right)
		}
	}
	return b
}

func (p *textPage) boxAt(offset int) box {
	found, err := p.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.handle, Index: p.index(offset)})
	if err != nil {
		return box{}
	}
	turn := func(x, y float32) (float64, float64) {
		return float64(x)*p.cos - float64(y)*p.sin, float64(x)*p.sin + float64(y)*p.cos
	}
	x1, y1 := turn(found.Rect.Left, found.Rect.Bottom)
	x2, y2 := turn(found.Rect.Right, found.Rect.Top)
	return box{left: min(x1, x2), right: max(x1, x2), bottom: min(y1, y2), height: math.Abs(y2 - y1)}
}

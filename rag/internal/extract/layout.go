package extract

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"footnote/rag/internal/words"
)

func textLength(lines []line) (n int) {
	for _, l := range lines {
		n += len(l.text)
	}
	return n
}

// layOut turns the lines of a PDF's pages into text.
func layOut(pages [][]line) *draft {
	d := &draft{Document: Document{Pages: len(pages)}}
	body := bodyHeight(pages)
	for _, page := range pages[:min(len(pages), 3)] {
		if len(d.Cover) >= 3 {
			break
		}
		for _, l := range topDown(page)[:min(len(page), coverLines)] {
			d.Cover = append(d.Cover, coverLine{Text: l.text, Size: l.height / body})
		}
	}
	dropRunningLines(pages)
	repeatHeaders(pages)
	known := spellingOf(pages)
	for i, page := range pages {
		for j := range page {
			page[j].text = known.rejoin(page[j].text)
		}
		d.Sections = append(d.Sections, Section{Page: i + 1, Heading: pageHeading(page), Text: pageText(page, known)})
	}
	return d
}

// bodyHeight is the height of the type in which most of the text is set.
func bodyHeight(pages [][]line) float64 {
	letters := map[float64]int{}
	best := 1.0
	for _, page := range pages {
		for _, l := range page {
			height := max(math.Round(l.height), 1)
			letters[height] += len(l.text)
			if letters[height] > letters[best] {
				best = height
			}
		}
	}
	return best
}

// dropRunningLines removes headers, footers and page numbers: lines in the
// margins that recur at the same height on many pages. A header's first
// appearance stays, as it may say something that the text does not.
func dropRunningLines(pages [][]line) {
	type key struct {
		text  string
		level int
	}
	keyOf := func(l line, page int) key {
		return key{withoutPageNumber(l.text, page, len(pages)), int(l.bottom / 12)}
	}
	recurs := map[key]int{}
	for n, page := range pages {
		for _, l := range page {
			if l.inMargin {
				recurs[keyOf(l, n)]++
			}
		}
	}
	seen := map[string]bool{"": true} // a bare page number
	for n, page := range pages {
		for i, l := range page {
			// A table's header is needed on each of its pages.
			if !l.inMargin || len(page) == 1 || headsTable(page[i:]) {
				continue
			}
			k := keyOf(l, n)
			if recurs[k]+recurs[key{k.text, k.level - 1}]+recurs[key{k.text, k.level + 1}] < max(3, len(pages)/4) {
				continue
			}
			if seen[k.text] {
				page[i].text = ""
			}
			seen[k.text] = true
		}
		pages[n] = slices.DeleteFunc(page, func(l line) bool { return l.text == "" })
	}
}

func headsTable(lines []line) bool {
	return len(lines) > 1 && words.IsRow(lines[1].text) && !startsParagraph(lines[0], lines[1])
}

// withoutPageNumber leaves other figures in, so that rows and headings that
// differ only in those are not mistaken for one running line.
func withoutPageNumber(text string, page, pages int) string {
	fields := strings.Fields(text)
	at := slices.IndexFunc(fields, func(field string) bool {
		number, err := strconv.Atoi(strings.Trim(field, "-–|."))
		return err == nil && number > 0 && number <= page+2 && number >= page+1-max(2, pages/10)
	})
	if at < 0 || words.IsRow(text) {
		return text
	}
	return strings.Join(slices.Delete(fields, at, at+1), " ")
}

// A spelling is the set of words in a document, in lower case.
type spelling map[string]bool

func spellingOf(pages [][]line) spelling {
	known := spelling{}
	for _, page := range pages {
		for i, l := range page {
			whole := strings.FieldsFunc(strings.ToLower(l.text), isNotLetter)
			if l.hyphenated && len(whole) > 0 {
				whole = whole[:len(whole)-1]
			}
			if i > 0 && page[i-1].hyphenated && len(whole) > 0 {
				whole = whole[1:]
			}
			for _, word := range whole {
				known[word] = true
			}
		}
	}
	return known
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }

// hyphen returns what joins a word that was broken between two lines: "-" in
// a compound of two words, and nothing in a single one.
func (s spelling) hyphen(above, below string) string {
	head := above[len(strings.TrimRightFunc(above, unicode.IsLetter)):]
	tail := below[:len(below)-len(strings.TrimLeftFunc(below, unicode.IsLower))]
	head = strings.ToLower(head)
	if head == "" || tail == "" || !s[head+tail] && len(head) > 2 && s[head] && s[tail] {
		return "-"
	}
	return ""
}

var strayLetter = regexp.MustCompile(`(\p{Lu}\p{Ll}{2,}) (\p{Ll})$|(\p{Lu}{3,}) (\p{Lu})$`)

// rejoin puts back a heading's last letter, which a link's anchor often cuts off.
func (s spelling) rejoin(text string) string {
	if len(text) < 2 || text[len(text)-2] != ' ' {
		return text
	}
	if !s[strings.ToLower(strings.ReplaceAll(strayLetter.FindString(text), " ", ""))] {
		return text
	}
	return text[:len(text)-2] + text[len(text)-1:]
}

func pageText(page []line, known spelling) string {
	var text strings.Builder
	for i, l := range page {
		switch {
		case i == 0:
		case page[i-1].hyphenated:
			text.WriteString(known.hyphen(page[i-1].text, l.text))
		case startsParagraph(page[i-1], l):
			text.WriteString("\n\n")
		default:
			text.WriteString("\n")
		}
		text.WriteString(l.text)
	}
	return text.String()
}

// startsParagraph looks for a gap, or a change of type.
func startsParagraph(above, below line) bool {
	if below.height == 0 || startsLower(below.text) || words.IsRow(above.text) && words.IsRow(below.text) {
		return false
	}
	gap := (above.bottom - below.bottom) / below.height
	return gap > 1.55 || gap < -1 || math.Abs(above.height-below.height) > 0.2*below.height
}

// topDown returns a page's lines by height, as designers often draw a title last.
func topDown(page []line) []line {
	page = slices.Clone(page)
	slices.SortStableFunc(page, func(a, b line) int { return cmp.Compare(b.bottom, a.bottom) })
	return page
}

// pageHeading returns the heading lines with which a page opens.
func pageHeading(page []line) string {
	var heading []string
	for _, l := range topDown(page)[:min(len(page), 4)] {
		i := slices.Index(page, l)
		runsOn := i+1 < len(page) && startsLower(page[i+1].text)
		if !words.IsHeading(l.text) && !isShortName(l.text) || runsOn {
			break
		}
		heading = append(heading, l.text)
	}
	return words.Clip(strings.Join(heading, " > "), maxHeading)
}

// isShortName accepts the full stop of a name such as "Acme Inc.".
func isShortName(text string) bool { return len(text) < 50 && legalForm.MatchString(text) }

package extract

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"footnote/rag/internal/words"
)

// A box is a place on a page, in points from the bottom left.
type box struct{ left, right, bottom, height float64 }

// A line is text that was drawn in one go.
type line struct {
	box
	text       string
	hyphenated bool // its last word goes on in the next line
}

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
		for _, l := range page[:min(len(page), coverLines)] {
			d.Cover = append(d.Cover, coverLine{Text: l.text, Size: l.height / body})
		}
	}
	dropRunningLines(pages)
	for i, page := range pages {
		page = joinRows(page)
		d.Sections = append(d.Sections, Section{Page: i + 1, Heading: pageHeading(page), Text: pageText(page)})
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
			if letters[height] += len(l.text); letters[height] > letters[best] {
				best = height
			}
		}
	}
	return best
}

// dropRunningLines removes headers, footers and page numbers: lines at a
// page's edge that recur at the same height on many pages. A header's first
// appearance stays, as it may say something that the text does not.
func dropRunningLines(pages [][]line) {
	type key struct {
		text  string
		level int
	}
	keyOf := func(l line, page int) key {
		return key{withoutPageNumber(l.text, page, len(pages)), int(l.bottom / 12)}
	}
	edges := make([][]int, len(pages))
	recurs := map[key]int{}
	for n, page := range pages {
		edges[n] = edgeLines(page)
		for _, i := range edges[n] {
			recurs[keyOf(page[i], n)]++
		}
	}
	seen := map[string]bool{"": true}
	for n, page := range pages {
		for _, i := range edges[n] {
			k := keyOf(page[i], n)
			nearby := recurs[k] + recurs[key{k.text, k.level - 1}] + recurs[key{k.text, k.level + 1}]
			if nearby < max(3, len(pages)/4) || len(page) < 3 {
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

// edgeLines returns the indexes of the two highest and two lowest lines.
func edgeLines(page []line) []int {
	order := make([]int, len(page))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(page[a].bottom, page[b].bottom) })
	if len(order) > 4 {
		order = slices.Delete(order, 2, len(order)-2)
	}
	return order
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

// joinRows puts figures that were drawn column by column, or apart from their
// label, at the end of the line on their left.
func joinRows(page []line) []line {
	var joined []line
	byLevel := map[int][]int{}
	for _, l := range page {
		level := int(l.bottom / 4)
		row := -1
		if l.height > 0 && !strings.ContainsFunc(l.text, unicode.IsLetter) {
			for _, i := range slices.Concat(byLevel[level-1], byLevel[level], byLevel[level+1]) {
				other := joined[i]
				beside := math.Abs(other.bottom-l.bottom) < l.height/4 && other.right <= l.left
				if beside && (row < 0 || other.right > joined[row].right) {
					row = i
				}
			}
		}
		if row >= 0 {
			joined[row].text += " " + l.text
			joined[row].right = l.right
			continue
		}
		if len(byLevel[level]) < 100 { // keeps a page of scattered labels linear
			byLevel[level] = append(byLevel[level], len(joined))
		}
		joined = append(joined, l)
	}
	return joined
}

func pageText(page []line) string {
	var text strings.Builder
	for i, l := range page {
		if i > 0 {
			text.WriteString(separator(page[i-1], l))
		}
		text.WriteString(l.text)
	}
	return text.String()
}

// separator returns what stands between two lines: an empty line where there
// is a gap or the type changes, and nothing within a hyphenated word.
func separator(above, below line) string {
	first, _ := utf8.DecodeRuneInString(below.text)
	last, _ := utf8.DecodeLastRuneInString(above.text)
	gap := (above.bottom - below.bottom) / max(below.height, 1)
	resized := math.Abs(above.height-below.height) > 0.2*below.height
	switch {
	case above.hyphenated && unicode.IsLower(first) && unicode.IsLower(last):
		return ""
	case above.hyphenated:
		return "-"
	case unicode.IsLower(first), words.IsRow(above.text) && words.IsRow(below.text):
		return "\n"
	case gap > 1.55, gap < -1, resized:
		return "\n\n"
	}
	return "\n"
}

// pageHeading returns the heading lines with which a page opens.
func pageHeading(page []line) string {
	var heading []string
	for i, l := range page[:min(len(page), 4)] {
		runsOn := i+1 < len(page) && strings.IndexFunc(page[i+1].text, unicode.IsLower) == 0
		if !words.IsHeading(l.text) && !isShortName(l.text) || runsOn {
			break
		}
		heading = append(heading, l.text)
	}
	return words.Clip(strings.Join(heading, " > "), maxHeading)
}

// isShortName accepts the full stop of a name such as "Acme Inc.".
func isShortName(text string) bool { return len(text) < 50 && legalForm.MatchString(text) }

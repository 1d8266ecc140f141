// Package chunk cuts a document into passages, which are ranked and cited,
// and passages into the chunks that are embedded.
package chunk

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"footnote/rag/internal/extract"
	"footnote/rag/internal/index"
	"footnote/rag/internal/words"
)

// Sizes in bytes. A page stays whole unless it is huge, because whole pages
// rank better than their parts.
const (
	pageSize    = 12_000
	sectionSize = 3_500
	chunkSize   = 2_000
)

// Content returns a document's passages and vocabulary, and its length in
// terms. Figures do not count, or a table would seem long-winded.
func Content(document *extract.Document) (content index.Content, terms int) {
	passagesWith := map[string]int{}
	for _, section := range document.Sections {
		size := sectionSize
		if section.Page > 0 {
			size = pageSize
		}
		for _, text := range split(section.Text, size) {
			passage := index.Passage{Number: len(content.Passages), Page: section.Page, Heading: section.Heading, Text: text}
			passage.Terms = headingTerms(section.Heading) + "\n" + termLines(text)
			all := strings.Fields(passage.Terms)
			for _, term := range all {
				if !words.IsNumeric(term) {
					terms++
				}
			}
			slices.Sort(all)
			for _, term := range slices.Compact(all) {
				passagesWith[term]++
			}
			content.Passages = append(content.Passages, passage)
		}
	}
	content.Vocabulary = index.NewVocabulary(passagesWith)
	return content, terms
}

func headingTerms(heading string) string {
	terms := words.Terms(heading)
	for i, term := range terms {
		terms[i] = words.InHeading(term)
	}
	return strings.Join(terms, " ")
}

func termLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.Join(words.Terms(line), " ")
	}
	return strings.Join(lines, "\n")
}

// Chunks cuts passages for embedding, and returns the text for each key. A
// text opens with what the document is, since a page rarely says so itself.
func Chunks(file index.File, passages []index.Passage) (chunks []index.Chunk, texts map[string]string) {
	texts = map[string]string{}
	for _, passage := range passages {
		for _, body := range split(passage.Text, chunkSize) {
			text := withContext(body, slices.Concat([]string{file.Title, file.Subject, file.Date}, strings.Split(passage.Heading, " > ")))
			digest := sha256.Sum256([]byte(text))
			key := hex.EncodeToString(digest[:16])
			texts[key] = text
			chunks = append(chunks, index.Chunk{Passage: passage.Number, Key: key, Terms: strings.Join(words.Terms(body), " ")})
		}
	}
	return chunks, texts
}

func withContext(body string, context []string) string {
	opening := words.Clip(body, 400)
	var lines []string
	for _, line := range context {
		if !strings.Contains(opening, line) && !strings.Contains(strings.Join(lines, "\n"), line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(append(lines, body), "\n")
}

// split cuts text into pieces of about equal length and at most size, between
// paragraphs where it can. A piece that starts within a table starts with
// that table's header.
func split(text string, size int) (pieces []string) {
	header := ""
	for text != "" {
		room := size - len(header)
		end := len(text)
		if end > room {
			parts := (end + room - 1) / room
			end = cutPoint(text, min(end/parts*5/4, room))
		}
		piece := header + strings.TrimSpace(text[:end])
		pieces = append(pieces, piece)
		continues := !strings.HasPrefix(text[end:], "\n\n")
		text = strings.TrimSpace(text[end:])
		header = ""
		if continues && startsInTable(text) {
			header = tableHeader(piece, size/4)
		}
	}
	return pieces
}

func cutPoint(text string, limit int) int {
	window := words.Clip(text, limit)
	for _, boundary := range []string{"\n\n", ".\n", "\n", ". ", "。"} {
		if at := strings.LastIndex(window, boundary); at > limit*2/3 {
			return at + len(strings.TrimRight(boundary, "\n "))
		}
	}
	return len(window)
}

// startsInTable looks at two lines, as the first may label a group of rows.
func startsInTable(text string) bool {
	first, rest, _ := strings.Cut(words.Clip(text, chunkSize), "\n")
	second, _, _ := strings.Cut(rest, "\n")
	return words.IsRow(first) || words.IsRow(second)
}

// tableHeader returns the header line of the table with which text ends, and
// a line end, or "" if there is none that fits.
func tableHeader(text string, limit int) string {
	header := ""
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		// Without bars, a header is told by its years.
		if !strings.Contains(line, " | ") && header == "" && words.NamesPeriods(line) {
			header = line
			break
		}
		if line == "" && header != "" {
			break
		}
		if strings.Contains(line, " | ") {
			header = line
		}
	}
	if header == "" || len(header) > limit {
		return ""
	}
	return header + "\n"
}

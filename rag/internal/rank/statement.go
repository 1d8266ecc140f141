package rank

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"footnote/rag/internal/words"
)

// A statement is a sentence, a row or a heading: text[start:end] of a passage.
type statement struct {
	start, end int
	kind       statementKind
	paragraph  int
}

type statementKind int

const (
	sentence statementKind = iota
	row
	heading
	contents // a line of a table of contents
)

// statements splits text, none longer than an excerpt.
func statements(text string) (all []statement) {
	offset := 0
	for number, paragraph := range strings.Split(text, "\n\n") {
		add := func(start, end int, kind statementKind) {
			for start < end {
				rest := strings.TrimLeftFunc(text[start:end], unicode.IsSpace)
				piece := strings.TrimSpace(words.Clip(rest, maxExcerpt))
				start = end - len(rest) + len(piece)
				if piece != "" {
					all = append(all, statement{start - len(piece), start, kind, number})
				}
			}
		}
		prose := offset // where the running text began
		endProse := func(end int) {
			for _, length := range sentenceLengths(text[prose:end]) {
				add(prose, prose+length, sentence)
				prose += length
			}
		}
		lines := strings.SplitAfter(paragraph, "\n")
		for i, line := range lines {
			if kind := kindOf(lines, i); kind != sentence {
				endProse(offset)
				add(offset, offset+len(line), kind)
				prose = offset + len(line)
			}
			offset += len(line)
		}
		endProse(offset)
		offset += len("\n\n")
	}
	return all
}

func kindOf(lines []string, i int) statementKind {
	line := strings.TrimSpace(lines[i])
	runsOn := i+1 < len(lines) && (len(line) > 60 || strings.IndexFunc(lines[i+1], unicode.IsLower) == 0)
	continues := i > 0 && len(lines[i-1]) > 60 && !words.IsRow(lines[i-1]) && !strings.HasSuffix(lines[i-1], ".\n")
	isShort := words.IsHeading(line)
	switch {
	case strings.Contains(line, "..") && contentsLine.MatchString(line), isShort && sectionLine.MatchString(line):
		return contents
	case words.IsRow(line):
		return row
	case isShort && !runsOn && !continues && !amount.MatchString(line) && !percentage.MatchString(line) && !strings.Contains(line, ": "):
		return heading
	}
	return sentence
}

var (
	contentsLine = regexp.MustCompile(`\.{4,}\s*\d{1,3}$`)
	sectionLine  = regexp.MustCompile(`(?i)^(?:(?:item|note|part|chapter|section) )?\d+[a-z]?[.\d]* \D+ \d{1,3}$`)
	abbreviation = regexp.MustCompile(`(?:\b\p{Lu}|\.\pL|\b(?:Inc|Corp|Co|Ltd|No|Mr|Mrs|Ms|Dr|St|vs|Rs|Fig|approx|al))$`)
)

func sentenceLengths(text string) (lengths []int) {
	start := 0
	for at, r := range text {
		end := at + utf8.RuneLen(r)
		switch r {
		case '.', '?', '!':
			rest := strings.TrimLeft(text[end:], `"”’)`)
			next, _ := utf8.DecodeRuneInString(strings.TrimSpace(rest))
			if rest == "" || rest[0] > ' ' || unicode.IsLower(next) || r == '.' && abbreviation.MatchString(text[max(at-8, 0):at]) {
				continue
			}
			end = len(text) - len(rest)
		case '\n':
			if next, _ := utf8.DecodeRuneInString(text[end:]); !strings.ContainsRune("•●▪◦–-", next) {
				continue
			}
		case '。', '？', '！':
		default:
			continue
		}
		lengths, start = append(lengths, end-start), end
	}
	return append(lengths, len(text)-start)
}

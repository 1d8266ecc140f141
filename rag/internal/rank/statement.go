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
	// header is the place of a row's header among the statements, or -1.
	header int
}

type statementKind int

const (
	sentence statementKind = iota
	row
	heading
	header   // of a table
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
					all = append(all, statement{start - len(piece), start, kind, number, -1})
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
	linkHeaders(text, all)
	return all
}

// linkHeaders marks the headers of tables, and gives each row its own.
func linkHeaders(text string, all []statement) {
	current := -1
	for i := range all {
		s := &all[i]
		line := text[s.start:s.end]
		opens := i == 0 || all[i-1].paragraph != s.paragraph
		followsRow := !opens && (all[i-1].kind == row || all[i-1].kind == header)
		leadsRow := i+1 < len(all) && all[i+1].kind == row && all[i+1].paragraph == s.paragraph
		hasBars := strings.Contains(line, " | ")
		if s.kind == sentence && strings.HasSuffix(line, ".") || hasBars && !followsRow {
			current = -1
		}
		switch {
		case hasBars && !followsRow && leadsRow && words.IsHeader(line), !hasBars && s.kind != sentence && words.NamesPeriods(line) && words.IsHeader(line):
			s.kind, current = header, i
		case s.kind == heading && leadsRow && current < 0:
			current = i
		case s.kind == row:
			s.header = current
		}
	}
}

// endsInFigure is true of a row with one figure, such as "Norway 67".
func endsInFigure(line string) bool {
	line = strings.TrimSpace(line)
	last := line[strings.LastIndexByte(line, ' ')+1:]
	return words.IsFigure(last) && !words.IsYear(last) && words.IsHeading(line)
}

func kindOf(lines []string, i int) statementKind {
	line := strings.TrimSpace(lines[i])
	runsOn := i+1 < len(lines) && (len(line) > 60 || strings.IndexFunc(lines[i+1], unicode.IsLower) == 0)
	continues := i > 0 && len(lines[i-1]) > 60 && !words.IsRow(lines[i-1]) && !strings.HasSuffix(lines[i-1], ".\n")
	isShort := words.IsHeading(line)
	switch {
	case strings.Contains(line, "..") && contentsLine.MatchString(line), isShort && sectionLine.MatchString(line):
		return contents
	case words.IsRow(line), endsInFigure(line) && (i > 0 && endsInFigure(lines[i-1]) || i+1 < len(lines) && endsInFigure(lines[i+1])):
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

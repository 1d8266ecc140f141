package extract

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/unicode/norm"

	"footnote/internal/textfile"
	"footnote/rag/internal/words"
)

var (
	separators = strings.NewReplacer("\u2028", "\n", "\u2029", "\n\n", "\u0085", "\n")
	colourCode = regexp.MustCompile(`\x1b\[[\d;]*m`)
)

// decode returns data as UTF-8 with plain line ends.
func decode(data []byte, encoding string, isHTML bool) (text string, assumed bool, err error) {
	declared, err := textfile.Named(encoding)
	if err != nil {
		return "", false, err
	}
	if isHTML {
		// Windows-1252 is the answer where nothing is declared.
		if found, name, _ := charset.DetermineEncoding(data, ""); name != "windows-1252" && name != "utf-8" {
			declared = found
		}
	}
	text, assumed, err = textfile.Decode(data, declared)
	if err != nil {
		return "", false, Unreadable(err.Error())
	}
	return colourCode.ReplaceAllString(separators.Replace(text), ""), assumed, nil
}

// clean makes one line of text: ligatures become letters, invisible
// characters go, and white space is squeezed.
func clean(text string) string {
	var out strings.Builder
	for _, r := range norm.NFC.String(text) {
		switch {
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case r >= 'ﬀ' && r <= 'ﬆ', r >= 0x2f00 && r <= 0x2fd5: // ligatures; radicals standing in for ideographs
			out.WriteString(norm.NFKC.String(string(r)))
		case r == 0x200c, r == 0x200d, unicode.IsGraphic(r) && r != utf8.RuneError: // joiners are part of spelling
			out.WriteRune(r)
		}
	}
	return words.Squeeze(out.String())
}

var paragraphBreak = regexp.MustCompile(`\n(?:[ \t\f]*\n)+|\f`)

// readText takes a short line that stands alone for a heading.
func readText(text string) *draft {
	var out outline
	for _, paragraph := range paragraphBreak.Split(text, -1) {
		var lines []string
		for line := range strings.Lines(paragraph) {
			line = clean(strings.ReplaceAll(strings.TrimSpace(line), "\t", " | "))
			if strings.Trim(line, "=-~_* ") != "" {
				lines = append(lines, line)
			}
		}
		if len(lines) == 1 && words.IsHeading(lines[0]) && !strings.ContainsAny(lines[0], ":•") {
			out.heading(1, lines[0])
		} else {
			out.paragraph(strings.Join(lines, "\n"))
		}
	}
	return out.draft()
}

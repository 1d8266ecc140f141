package extract

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf16 "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/unicode/norm"

	"footnote/rag/internal/words"
)

const errEncoding Unreadable = "its encoding is neither Unicode nor Western European; save it as UTF-8"

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n\n", "\u0085", "\n")

var colourCode = regexp.MustCompile(`\x1b\[[\d;]*m`)

// decode returns data as UTF-8 with plain line ends.
func decode(data []byte, isHTML bool) (string, error) {
	enc := unicodeEncoding(data)
	guessed := enc == nil
	if guessed {
		enc = charmap.Windows1252
	}
	if guessed && isHTML {
		var name string
		enc, name, _ = charset.DetermineEncoding(data, "")
		guessed = name == "windows-1252"
	}
	decoded, err := enc.NewDecoder().Bytes(data)
	text := strings.TrimRight(strings.TrimLeft(string(decoded), "\ufeff"), "\x00\x1a")
	switch {
	case err != nil, strings.Count(text, "\x00") > 2+len(text)/1000:
		return "", errBinary
	case guessed && !looksWestern(data):
		return "", errEncoding
	}
	return colourCode.ReplaceAllString(lineEnds.Replace(text), ""), nil
}

// unicodeEncoding returns nil when data is in none of Unicode's encodings.
func unicodeEncoding(data []byte) encoding.Encoding {
	head := data[:min(len(data), 2000)]
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case bytes.HasPrefix(data, []byte("\xff\xfe")), zeros[1] > len(head)/4 && zeros[0] < zeros[1]/4:
		return utf16.UTF16(utf16.LittleEndian, utf16.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")), zeros[0] > len(head)/4 && zeros[1] < zeros[0]/4:
		return utf16.UTF16(utf16.BigEndian, utf16.UseBOM)
	case isMostlyUTF8(data):
		return utf16.UTF8
	}
	return nil
}

// isMostlyUTF8 lets a stray byte spoil one character, not the whole file.
func isMostlyUTF8(data []byte) bool {
	good, bad := 0, 0
	for _, r := range string(data) {
		if r == utf8.RuneError {
			bad++
		} else if r >= utf8.RuneSelf {
			good++
		}
	}
	return bad <= good || utf8.Valid(data)
}

// looksWestern tells accents, which stand among plain letters, from other
// scripts' code pages, in which whole words are high bytes.
func looksWestern(data []byte) bool {
	inRuns, run := 0, 0
	for _, b := range data {
		if run++; b < utf8.RuneSelf {
			run = 0
		} else if run >= 4 {
			inRuns++
		}
	}
	return inRuns*20 <= len(data)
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

// Package textfile reads text however people saved it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// ErrBinary is the error for data that is no text in any encoding.
var ErrBinary = errors.New("it holds binary data, not text; save it as UTF-8")

var errEncoding = errors.New("its encoding is neither Unicode nor Western European; save it as UTF-8")

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Read returns the text of a file of at most limit bytes, as [Decode] gives it.
func Read(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is larger than the limit of %d MB; check that it is the right file", path, limit>>20)
	}
	text, err := Decode(data, nil)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Decode returns data as UTF-8 with \n line ends. It understands Unicode's
// encodings, with or without a byte order mark. Anything else is read as
// declared or, if that is nil, as Windows-1252 where it looks like it.
func Decode(data []byte, declared encoding.Encoding) (string, error) {
	found := unicodeEncoding(data)
	if found == nil {
		found = declared
	}
	guessed := found == nil
	if guessed {
		found = charmap.Windows1252
	}
	decoded, err := found.NewDecoder().Bytes(data)
	text := strings.TrimRight(strings.TrimLeft(string(decoded), "\ufeff"), "\x00\x1a")
	switch {
	case err != nil, strings.Count(text, "\x00") > 2+len(text)/1000:
		return "", ErrBinary
	case guessed && !looksWestern(data):
		return "", errEncoding
	}
	return lineEnds.Replace(text), nil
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
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")), zeros[0] > len(head)/4 && zeros[1] < zeros[0]/4:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case utf8.Valid(data), isMostlyUTF8(data):
		return unicode.UTF8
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
	return bad <= good
}

// looksWestern tells accents, which stand among plain letters, from other
// scripts' code pages, in which whole words are high bytes.
func looksWestern(data []byte) bool {
	inRuns, run := 0, 0
	for _, b := range data {
		run++
		if b < utf8.RuneSelf {
			run = 0
		} else if run >= 4 {
			inRuns++
		}
	}
	return inRuns*20 <= len(data)
}

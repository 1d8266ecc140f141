// Package textfile is the one place where bytes become text.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// ErrBinary is the error for data that is no text in any encoding.
var ErrBinary = errors.New("it holds binary data, not text; save it as UTF-8")

// Assumed is what to tell the user when [Choose] had to assume an encoding.
const Assumed = "it is not UTF-8, so Windows-1252 was assumed; if letters look wrong, save it as UTF-8 or set encoding in the config"

// Named returns the encoding with a name such as windows-1250, or nil for "".
func Named(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("encoding is %.40q; write a name such as utf-8, windows-1250, iso-8859-2 or shift_jis", name)
	}
	return found, nil
}

// Choose reads r to find its encoding: Unicode if it is that, else declared, and
// else Windows-1252. Detection libraries look only at the first few kilobytes,
// and misread UTF-8 whose first accent comes later.
func Choose(r io.Reader, declared encoding.Encoding) (chosen encoding.Encoding, assumed bool, err error) {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(4) // a shorter file is no UTF-16, and errors come again below
	switch {
	case len(head) == 4 && head[1] == 0 && head[3] == 0 && isTyped(head[0]) && isTyped(head[2]):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), false, nil
	case len(head) == 4 && head[0] == 0 && head[2] == 0 && isTyped(head[1]) && isTyped(head[3]):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), false, nil
	}
	_, err = io.Copy(io.Discard, transform.NewReader(buffered, unicode.BOMOverride(encoding.UTF8Validator)))
	switch {
	case !errors.Is(err, encoding.ErrInvalidUTF8):
		return unicode.UTF8, false, err
	case declared != nil:
		return declared, false, nil
	}
	return charmap.Windows1252, true, nil
}

// isTyped tells the first characters of UTF-16 from the small numbers of a binary header.
func isTyped(b byte) bool { return b >= ' ' || b == '\t' || b == '\n' || b == '\r' }

// NewReader decodes r to valid UTF-8 with \n line ends. A byte order mark beats from.
func NewReader(r io.Reader, from encoding.Encoding) io.Reader {
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(from.NewDecoder()), runes.ReplaceIllFormed(), lineEnds{}))
}

// Decode returns data as [NewReader] does, in the encoding that [Choose] finds.
func Decode(data []byte, declared encoding.Encoding) (text string, assumed bool, err error) {
	chosen, assumed, err := Choose(bytes.NewReader(data), declared)
	if err != nil {
		return "", false, err
	}
	decoded, err := io.ReadAll(NewReader(bytes.NewReader(data), chosen))
	text = strings.TrimRight(strings.TrimLeft(string(decoded), "\ufeff"), "\x00\x1a")
	if err != nil || strings.Count(text, "\x00") > 2+len(text)/1000 {
		return "", false, ErrBinary
	}
	return text, assumed, nil
}

// Input decodes what a person typed or piped in. Binary data is left for the caller to refuse.
func Input(data []byte) string {
	text, _, err := Decode(data, nil)
	if err != nil {
		return string(data)
	}
	return text
}

// Read returns the text of a file of at most limit bytes.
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
	text, assumed, err := Decode(data, nil)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if assumed {
		slog.Warn("a file is not UTF-8, so Windows-1252 was assumed; if letters look wrong, save it as UTF-8", "file", path)
	}
	return text, nil
}

// lineEnds turns \r, \r\n and \r\r\n into \n.
type lineEnds struct{ transform.NopResetter }

func (lineEnds) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest := src[read:]
		plain, _, found := bytes.Cut(rest, []byte("\r"))
		n := copy(dst[written:], plain)
		written, read, rest = written+n, read+n, rest[n:]
		switch {
		case n == len(plain) && !found:
		case written == len(dst):
			return written, read, transform.ErrShortDst
		case len(rest) < len("\r\r\n") && !atEOF:
			return written, read, transform.ErrShortSrc
		case bytes.HasPrefix(rest, []byte("\r\n")), bytes.HasPrefix(rest, []byte("\r\r\n")):
			read++
		default:
			dst[written] = '\n'
			written, read = written+1, read+1
		}
	}
	return written, read, nil
}

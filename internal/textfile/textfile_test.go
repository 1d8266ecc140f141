package textfile

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func saved(t *testing.T, as encoding.Encoding, text string) []byte {
	t.Helper()
	data, err := as.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEveryUsualEncodingReadsAlike(t *testing.T) {
	padding := strings.Repeat("x,1\r\n", 5000) // the first accent comes late
	for _, as := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		got, assumed, err := Decode(saved(t, as, padding+"Köln,5 €\r\r\nMálaga,7\r"), nil)
		if got != strings.ReplaceAll(padding, "\r", "")+"Köln,5 €\nMálaga,7\n" || assumed != (as == charmap.Windows1252) {
			t.Errorf("%v: %q, assumed %v, %v", as, got[max(0, len(got)-40):], assumed, err)
		}
	}
}

func TestAStrayByteAfterAByteOrderMarkIsReplaced(t *testing.T) {
	if got, _, err := Decode([]byte("\ufeffKöln,L'Ha\xff\n"), nil); got != "Köln,L'Ha\ufffd\n" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestADeclaredEncodingIsForFilesThatAreNotUnicode(t *testing.T) {
	for name, text := range map[string]string{"windows-1250": "Łódź", "cp1251": "Москва", "Shift_JIS": "東京都港区"} {
		declared, err := Named(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, data := range [][]byte{saved(t, declared, text), []byte(text)} {
			if got, assumed, err := Decode(data, declared); got != text || assumed {
				t.Errorf("%s: %q, assumed %v, %v", name, got, assumed, err)
			}
		}
	}
	if _, err := Named("klingon"); err == nil {
		t.Error("an unknown encoding was accepted")
	}
}

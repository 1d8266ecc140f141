package textfile

import (
	"errors"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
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
	for _, as := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if got, err := Decode(saved(t, as, "city,total\r\nKöln,5 €\r\r\nMálaga,7\r"), nil); got != "city,total\nKöln,5 €\nMálaga,7\n" {
			t.Errorf("%v: %q, %v", as, got, err)
		}
	}
}

func TestAStrayByteSpoilsOneCharacter(t *testing.T) {
	if got, err := Decode([]byte("Köln\nMálaga\nS\xe3o Paulo"), nil); got != "Köln\nMálaga\nS\ufffdo Paulo" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestOtherCodePagesAreNamedNotGarbled(t *testing.T) {
	for as, text := range map[encoding.Encoding]string{charmap.Windows1251: "город,сумма\nМосква,5\n", japanese.ShiftJIS: "都市,合計\n東京都港区,5\n"} {
		if got, err := Decode(saved(t, as, text), nil); !errors.Is(err, errEncoding) {
			t.Errorf("%v: %q, %v", as, got, err)
		}
		if got, _ := Decode(saved(t, as, text), as); got != text {
			t.Errorf("%v, declared: %q", as, got)
		}
	}
}

package sqlsyntax

import (
	"fmt"
	"strings"
	"testing"
)

func TestScan(t *testing.T) {
	kinds := map[Kind]string{Word: "b", Quoted: "q", String: "s", Number: "n", Symbol: ""}
	for text, want := range map[string]string{
		"SELECT größe_1$ -- why\n/* a\nb */ FROM t": "b:SELECT b:größe_1$ b:FROM b:t",
		`'it''s' "a""b" '' [Order Id] x[1]`:         `s:it's q:a"b s: q:Order Id b:x :[ n:1 :]`,
		"`a``b` 1.50 2. .5":                         "q:a`b n:1.50 n:2 :. :. n:5",
		"'open /* too":                              ":' b:open :/ :* b:too",
	} {
		var got []string
		for _, token := range Scan(text) {
			got = append(got, fmt.Sprint(kinds[token.Kind], ":", token.Value))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

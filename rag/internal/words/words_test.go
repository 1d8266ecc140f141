package words

import (
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"The company's revenues grew":  "compani revenu grow",
		"FY2024, 2024Q2 and 3M's 10-K": "fy 2024 2024 q2 3m 10 k",
		"$1,297.50 (1,2) in 2023.":     "1297.50 1 2 2023",
		"R&D at AT&T, salt&pepper":     "rnd atnt salt pepper",
		"IT told us it is in the US":   "it told us",
		"Café Cafe\u0301 ＡＢＣ":          "cafe cafe abc",
		"营业收入":                         "营业 业收 收入",
	} {
		if got := strings.Join(Terms(text), " "); got != want {
			t.Errorf("Terms(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestKindsOfLine(t *testing.T) {
	for _, c := range []struct {
		line         string
		row, heading bool
	}{
		{"Net sales $ 32,765 $ (31,657)", true, false},
		{"Impairment — 431", true, false},
		{"Kenya | dry", true, false},
		{"Consolidated Balance Sheets", false, true},
		{"Years ended December 31, 2022", false, true},
		{"Sales rose in 2021 and 2022.", false, false},
		{"and so on", false, false},
	} {
		if IsRow(c.line) != c.row || IsHeading(c.line) != c.heading {
			t.Errorf("%q: row %v, heading %v", c.line, IsRow(c.line), IsHeading(c.line))
		}
	}
}

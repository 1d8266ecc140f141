package check

import (
	"strings"
	"testing"
)

var sources = []Source{
	{N: 1, Text: "genre | revenue | share, in 2024", Rows: [][]any{{"Rock", 826.65, 0.355}, {"Latin", 382.14, 0.164}, {"Metal", int64(1297), -0.02}}, Formats: []string{"", "money", "number"}},
	{N: 2, Text: "Revenue grew 4.8% to US$29.6 billion in 2024, and to US$31.7 billion in 2025."},
	{N: 3, Text: "(In millions) Purchases of property (1,577) (1,373) at January 28"},
	{N: 4, Text: "orders", Rows: [][]any{{"a", int64(410)}, {"b", int64(320)}}, Cut: true},
}

const question = "Did the top 15 pass $500?"

func TestSupportedTextPasses(t *testing.T) {
	for text, calculations := range map[string][]string{
		"Rock made $826.65 [1].":                                        nil,
		"Rock made $827, and Latin about 380 [1].":                      nil,
		"Rock had 35.5% and Metal -2% [1].":                             nil,
		"Metal sold 1.3k [1]. Metal vendió 1.297 y Rock 826,65 [1].":    nil,
		"Of the top 15, Rock passed $500 [1].":                          nil,
		"The three genres are 3 in all. [1]":                            nil,
		"It reached $29,600 million, or nearly $30bn, in 2024 [2].":     nil,
		"Capex was $1.58 billion, or 1,577 million, in FY2024 [3].":     nil,
		"1. Rock: 826.65 [1]\n2. The market: 4.8 percent [1, 2]":        nil,
		"Rock is #1 of the top 3, with over $800 [1].":                  nil,
		"Rock and Latin made 826.65 and 382.14 [1].":                    nil,
		"It made $826.65, well ahead of Latin [1].":                     nil,
		"The first 2 are shown [4]. FY25 was larger [2].":               nil,
		"Capex rose by $204 million [3].":                               {"Rise: 1,577 - 1,373"},
		"It grew 7.1% [2].":                                             {"(31.7 - 29.6) / 29.6 * 100"},
		"It grew 7.1%, by $2.1 billion [2].":                            {"31.7 / 29.6 - 1 = 0.5", "31.7 - 29.6"},
		"Rock and Latin made $1,208.79 together, 604.4 on average [1].": {"826.65 + 382.14", "1208.79 / 2"},
	} {
		if faults := Answer(text, question, sources, calculations); faults != nil {
			t.Errorf("%q: %v", text, faults)
		}
	}
}

func TestUnsupportedTextIsCaught(t *testing.T) {
	for _, c := range []struct{ text, calculation, fault string }{
		{"Rock made $862.65 [1].", "", "862.65 is not in the evidence"},
		{"Rock made $826.70 [1].", "", "826.70 is not"},
		{"Rock made $800 [1].", "", "800 is not"},
		{"Rock made -826.65 [1].", "", "826.65 is not"},
		{"It reached $29.6 million [2].", "", "29.6 million is not"},
		{"It grew 29.6% [2].", "", "29.6% is not"},
		{"It grew twelve percent [2].", "", "twelve percent is not"},
		{"It grew 4.8% in 2023 [2].", "", "2023 is not"},
		{"It grew 4.8% [1].", "", "is in source [2]"},
		{"It grew 4.8% [9].", "", "no source [9]"},
		{"It grew 4.8%.", "", "cites no source"},
		{"Latin made 826.65 [1].", "", `belongs to the row "rock"`},
		{"It grew 9% [2].", "(31.7 - 29.6) / 29.6 * 100 = 9", "9% is not"},
		{"It grew 9% [2].", "9", "9% is not"},
		{"It grew 9.8% [2].", "4.8 + 5", "9.8% is not"},
		{"There are 730 orders in all [4].", "410 + 320", "730 is not"},
		{"There are 2 kinds [4].", "", "where the result was cut"},
		{"We made $31.7 billion [1], and the market 826.65 [2].", "", "is in source [2]"},
		{"Rock made 382.14 and Latin made 826.65 [1].", "", `belongs to the row "rock"`},
		{"Rock made $827 billion [1].", "826.65", "827 billion is not"},
		{"Rock grew 827% [1].", "", "827% is not"},
		{"Rock made over $900 [1].", "", "900 is not"},
		{"Capex was $28 million [3].", "", "28 million is not"},
	} {
		if faults := strings.Join(Answer(c.text, question, sources, []string{c.calculation}), " "); !strings.Contains(faults, c.fault) {
			t.Errorf("%q: got %q, want %q", c.text, faults, c.fault)
		}
	}
}

func TestMissingMarkersAreSupplied(t *testing.T) {
	for text, want := range map[string]string{
		"Rock made 826.65 as the market grew 4.8%. Good.": "Rock made 826.65 as the market grew 4.8% [1][2]. Good.",
		"It grew [Source 2].":                             "It grew [2].",
		"It grew 77%.":                                    "It grew 77%.",
	} {
		if got := Attribute(text, sources); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMarkersAreRenumbered(t *testing.T) {
	if got := Renumber("A [1]. B [5, 3].", map[int]int{1: 1, 5: 2, 3: 3}); got != "A [1]. B [2][3]." {
		t.Error(got)
	}
}

func TestDigitsTooLongForANumberAreNoFigure(t *testing.T) {
	passage := Source{N: 1, Text: "Its key is " + strings.Repeat("7", 400) + ", and it has 12 seats."}
	if faults := Answer("It has 12 seats [1].", "", []Source{passage}, nil); faults != nil {
		t.Error(faults)
	}
}

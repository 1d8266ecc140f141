package rank

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestStatements(t *testing.T) {
	const text = "Results\n\nAcme Inc. Europe sold 4.5 tons in the U.S. market. It was the best year that the\n" +
		"firm has had. Why?\n• More rain\n\nSales 12 14\nOutlook ........ 9"
	want := []string{
		"Results", "Acme Inc. Europe sold 4.5 tons in the U.S. market.", "It was the best year that the\nfirm has had.",
		"Why?", "• More rain", "Sales 12 14", "Outlook ........ 9",
	}
	var got []string
	for _, s := range statements(text) {
		got = append(got, text[s.start:s.end])
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAQuoteIsVerbatimAndShort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"sales ", "Rose 4.5%. ", "\n", "\n\n", " | ", "2023 2024\n", "收入。", "?”", strings.Repeat("é", 300)}
	ranking := New("How much did sales rise?", nil, nil)
	for range 200 {
		text := "Sales"
		for range random.IntN(200) {
			text += parts[random.IntN(len(parts))]
		}
		q := ranking.quote(text)
		verbatim := strings.Contains(text, q.text) && strings.Contains(q.text, q.excerpt) && utf8.ValidString(q.excerpt)
		if !verbatim || q.excerpt == "" || len(q.excerpt) > maxExcerpt || len(q.text) > maxText {
			t.Fatalf("%q gives %+v", text, q)
		}
	}
}

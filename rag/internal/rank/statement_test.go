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

// holds reports whether text has each part of a quote.
func holds(text, quote string) bool {
	return !slices.ContainsFunc(strings.Split(quote, omission), func(part string) bool { return !strings.Contains(text, part) })
}

func TestARowIsQuotedWithItsHeader(t *testing.T) {
	for _, c := range []struct{ text, question, want string }{
		{"Meals\n\nCountry | Daily meal allowance\nSpain | 42\nItaly | 44\nNorway | 67", "What is the daily meal allowance in Norway?",
			"Country | Daily meal allowance\nSpain | 42\nItaly | 44\nNorway | 67"},
		{"Country Allowance\nSpain 42\nItaly 44\nNorway 67", "allowance in Norway", "Country Allowance\nSpain 42\nItaly 44\nNorway 67"},
		{"Depot Pallets 2024 Pallets 2025\n" + strings.Repeat("Ashford 101 301\n", 50) + "Leeds 7 9", "Leeds pallets 2025",
			"Depot Pallets 2024 Pallets 2025\n…\nLeeds 7 9"},
		{"Parking rules\n\nGeneral\n\nOverview\n\nUse the north gate.", "parking rules", "Use the north gate."},
	} {
		r := New(c.question, nil, nil)
		for _, term := range r.terms {
			term.occurs = true
		}
		if got := r.quote(c.text).excerpt; got != c.want {
			t.Errorf("%q: got %q, want %q", c.question, got, c.want)
		}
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
		verbatim := holds(text, q.text) && holds(q.text, q.excerpt) && utf8.ValidString(q.excerpt)
		if !verbatim || q.excerpt == "" || len(q.excerpt) > maxExcerpt || len(q.text) > maxText+maxExcerpt {
			t.Fatalf("%q gives %+v", text, q)
		}
	}
}

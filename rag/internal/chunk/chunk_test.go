package chunk

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"footnote/rag/internal/index"
)

func TestATableKeepsItsHeader(t *testing.T) {
	for header, row := range map[string]string{"Branch | Sales": "Branch %d | 1,200\n", "(Millions) 2024 2023": "Branch %d 1,200 1,100\n"} {
		text := "The year went well.\n\n" + header + "\n"
		for i := range 400 {
			text += fmt.Sprintf(row, i)
		}
		pieces := split(text, chunkSize)
		for _, piece := range pieces[1:] {
			if !strings.HasPrefix(piece, header+"\nBranch ") {
				t.Errorf("a piece starts with %.50q", piece)
			}
		}
		if len(pieces) < 3 {
			t.Errorf("got %d pieces", len(pieces))
		}
	}
}

func TestSplittingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"word ", "End. ", "\n", "\n\n", "收入", strings.Repeat("é", 150)}
	for range 200 {
		var text strings.Builder
		for range random.IntN(300) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		pieces := split(strings.TrimSpace(text.String()), 200)
		for _, piece := range pieces {
			if piece == "" || len(piece) > 200 || !utf8.ValidString(piece) {
				t.Fatalf("bad piece %q", piece)
			}
		}
		if squash := func(s string) string { return strings.Join(strings.Fields(s), "") }; squash(strings.Join(pieces, "")) != squash(text.String()) {
			t.Fatalf("%q became %q", text.String(), pieces)
		}
	}
}

func TestAChunkSaysWhatItsDocumentIs(t *testing.T) {
	file := index.File{Title: "Annual report", Subject: "Acme Ltd", Date: "2024-03-31"}
	chunks, texts := Chunks(file, []index.Passage{{Heading: "Annual report > Results > Sales", Text: "Sales\n\nThey rose."}})
	if got, want := texts[chunks[0].Key], "Annual report\nAcme Ltd\n2024-03-31\nResults\nSales\n\nThey rose."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

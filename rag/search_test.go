package rag_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"footnote/internal/access"
	"footnote/rag"
	"footnote/rag/ragtest"
	"footnote/rag/sqlite"
)

var anyone = access.Analyst("ana")

func search(t testing.TB, library *rag.Library, question string, hints ...string) []rag.Passage {
	t.Helper()
	passages, err := library.Search(t.Context(), anyone, rag.Query{Text: question, Hints: hints})
	must(t, err)
	return passages
}

func sqliteIndex(t testing.TB) rag.Index {
	index, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "documents.sqlite"))
	must(t, err)
	t.Cleanup(func() { must(t, index.Close()) })
	return index
}

func ingested(t testing.TB, index rag.Index, options rag.Options) *rag.Library {
	library := rag.New(index, options)
	_, err := library.Ingest(t.Context(), rag.IngestOptions{})
	must(t, err)
	return library
}

var briefs = map[string]string{
	"tea.md": `# Tea market review 2024

## Contents

1. Export growth 3
2. Prices 7

## Export growth

Exports are the subject of this part. Ports were busy. Tea exports grew 6.1% to $1.4 billion in 2024.
Shipping was slow.

## Prices

| Origin | Auction price | Change |
|---|---|---|
| Kenya | $2.26 | -3% |
| Assam | $2.71 | +12% |
| Ceylon | $4.05 | +9% |
`,
	"staff.md": `# Staff handbook

Employees are welcome to bring dogs, and 12 did so. We have about 340 full-time employees.

The budget is reviewed in May. Capital expenditure needs the approval of the board.`,
	"wool.txt": "Wool demand was flat. Mills in Italy closed.",
}

func TestTheExcerptAnswers(t *testing.T) {
	library := ragtest.Library(t, briefs)
	for question, want := range map[string]string{
		"What is the growth rate of tea exports?": "Tea exports grew 6.1% to $1.4 billion in 2024.",
		"How big were tea exports?":               "Tea exports grew 6.1% to $1.4 billion in 2024.",
		"How many employees do we have?":          "We have about 340 full-time employees.",
		"What was the auction price for Assam?":   "Origin | Auction price | Change\nKenya | $2.26 | -3%\nAssam | $2.71 | +12%",
		"Assume you are a buyer. How much did tea exports grow? Answer in percent, round to one decimal place, and show your reasoning step by step.": "Tea exports grew 6.1% to $1.4 billion in 2024.",
	} {
		found := search(t, library, question)
		if len(found) == 0 || found[0].Excerpt != want || found[0].Relevance < 0.5 || !strings.Contains(found[0].Text, want) {
			t.Errorf("%q finds %+v", question, found)
		}
	}
}

func TestOffTopicQuestionsFindNothing(t *testing.T) {
	library := ragtest.Library(t, briefs)
	for _, question := range []string{"Who painted our lobby?", "What is the capital of Peru?", "What were Unilever's tea exports?"} {
		if found := search(t, library, question); len(found) > 0 {
			t.Errorf("%q finds %+v", question, found)
		}
	}
}

func TestHintsOnlyAdd(t *testing.T) {
	library := ragtest.Library(t, briefs)
	if found := search(t, library, "Who signs off on the capex budget?", "capital expenditure"); len(found) != 1 || found[0].Document != "staff.md" {
		t.Errorf("with a glossary term: %+v", found)
	}
	if found := search(t, library, "Was wool demand flat?", "tea exports auction price"); len(found) == 0 || found[0].Document != "wool.txt" {
		t.Errorf("with a misleading hint: %+v", found)
	}
}

func TestTheQuestionNamesTheDocument(t *testing.T) {
	files := map[string]string{}
	for _, company := range []string{"Northern Copper Inc.", "Northern Rail Freight Ltd", "Birch & Birch plc"} {
		for _, year := range []int{2022, 2023} {
			files[fmt.Sprint(len(files), ".md")] = fmt.Sprintf(
				"# Annual report %d\n\n%s\n\n## Results\n\nOur revenue was $%d.5 million, and in %d it was less.", year, company, len(files), year-1)
		}
	}
	library := ragtest.Library(t, files)
	for question, want := range map[string][]string{
		"What was Northern Copper's revenue in FY22?":                    {"0.md"},
		"northern copper revenue":                                        {"1.md"},
		"How did revenue change from 2022 to 2023 at Northern Rail?":     {"3.md"},
		"What was NRF's revenue in 2022?":                                {"2.md"},
		"What was B&B's revenue in 2023?":                                {"5.md"},
		"Compare the 2022 revenue of Northern Copper and Birch & Birch.": {"0.md", "4.md"},
	} {
		var got []string
		for _, passage := range search(t, library, question) {
			if strings.Contains(passage.Text, "revenue") && len(got) < len(want) {
				got = append(got, passage.Document)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%q finds %q first, want %q", question, got, want)
		}
	}
}

func TestAPassageSaysWhereItIsFrom(t *testing.T) {
	dir := ragtest.Folder(t, map[string]string{"2024/tea #1?.md": briefs["tea.md"]})
	library := ragtest.Open(t, rag.Options{Sources: []rag.Source{{Name: "market", Path: dir, BaseURL: "https://example.com/docs/?v=1"}}})
	got := search(t, library, "Ceylon")[0]
	got.Text, got.Excerpt, got.Score = "", "", 0
	want := rag.Passage{
		Source: "market", Document: "2024/tea #1?.md", Title: "Tea market review 2024", Date: "2024",
		Part: 3, Heading: "Tea market review 2024 > Prices", URL: "https://example.com/docs/2024/tea%20%231%3F.md?v=1", Relevance: 1,
	}
	if got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestAPDFIsCitedByPage(t *testing.T) {
	const address = "https://example.com/paper.pdf"
	library := ragtest.Open(t, rag.Options{Sources: []rag.Source{{Name: "paper", Path: sharedFormat(t, "multicolumn.pdf"), BaseURL: address}}})
	got := search(t, library, "What is the area of Belgium?")[0]
	if got.Document != "multicolumn.pdf" || got.Page != 3 || got.URL != address+"#page=3" || !strings.Contains(got.Excerpt, "30,689") {
		t.Errorf("got %+v", got)
	}
}

func TestWhatIsSkipped(t *testing.T) {
	dir := ragtest.Folder(t, map[string]string{
		"a.md": "Text.", ".hidden.md": "Text.", ".git/b.md": "Text.", "~$lock.docx": "x", "photo.png": "x",
		"data/own.md": "Text.", "data/demo/brief.md": "Text.", "hr/pay.md": "Text.", "hr/.draft.md": "Text.",
	})
	outside := ragtest.Folder(t, map[string]string{"linked.md": "Text."})
	for name, target := range map[string]string{"loop": dir, "leak.md": "hr/pay.md", "leak": "hr", "draft.md": "hr/.draft.md", "mine.md": "data/own.md", "more": outside} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	library := ragtest.Open(t, rag.Options{DataDir: filepath.Join(dir, "data"), Sources: []rag.Source{
		{Name: "all", Path: dir},
		{Name: "demo", Path: filepath.Join(dir, "data", "demo")},
		{Name: "hr", Path: filepath.Join(dir, "hr"), Roles: []string{"admin"}},
	}})
	documents, err := library.Documents(t.Context(), anyone)
	must(t, err)
	var got []string
	for _, d := range documents {
		got = append(got, d.Source+":"+d.Path)
	}
	if want := []string{"all:a.md", "all:more/linked.md", "demo:brief.md"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for cited, want := range map[string]bool{
		"all:a.md": true, "demo:brief.md": true, "hr:pay.md": false, "all:hr/pay.md": false, "demo:../../hr/pay.md": false, "gone:a.md": false,
	} {
		if source, document, _ := strings.Cut(cited, ":"); library.MayRead(anyone, source, document) != want {
			t.Errorf("MayRead(%s) is not %v", cited, want)
		}
	}
}

func TestEachNamedCompanyGetsEvidence(t *testing.T) {
	for _, legalForm := range []string{" Inc.", ""} { // with and without a known subject
		files := map[string]string{
			"b.md": "# Birchwood" + legalForm + "\n\n## Results\n\nWe had a quiet year with many changes of staff, and revenue of $7 million.",
			"c.md": "# Cedarline" + legalForm + "\n\n## Results\n\nAfter a long wait for the new plant to open, revenue was $9 million.",
			"a.md": "# Alderton" + legalForm + "\n\n",
		}
		for n := range 100 {
			files["a.md"] += fmt.Sprintf("## Revenue growth %d\n\nRevenue growth lifted revenue to $%d.5 million.\n\n", n, n)
		}
		var got []string
		for _, passage := range search(t, ragtest.Library(t, files), "Compare the revenue growth of Alderton, Birchwood and Cedarline.") {
			got = append(got, passage.Document)
		}
		if len(got) != 5 || !slices.Equal(slices.Sorted(slices.Values(got[:3])), []string{"a.md", "b.md", "c.md"}) {
			t.Errorf("with %q it finds %q", legalForm, got)
		}
	}
}

func TestATitleAloneIsNoPassage(t *testing.T) {
	library := ragtest.Library(t, map[string]string{"a.md": "# Handbook\n\nWelcome to the firm.\n\n## Parking rules"})
	if found := search(t, library, "parking rules"); len(found) > 0 {
		t.Errorf("it finds %+v", found)
	}
}

package message

import (
	"encoding/json"
	"strings"
	"testing"

	"footnote/agent"
)

func TestClipNeverMakesAnotherFigure(t *testing.T) {
	for text, want := range map[string]string{"short": "short", "sold 1,297,000": "sold …", "a long sentence": "a long se…", "😀😀😀😀😀😀": "😀😀😀😀…"} {
		if got := Clip(text, 10); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTablesLineUp(t *testing.T) {
	q := agent.Query{
		Columns: []string{"city", "year", "sales", "hidden"}, Formats: []string{"", "plain", "money:EUR"}, Truncated: true,
		Rows: [][]any{{"東京", int64(2019), 1200.5, 0}, {"Sa\u0303o\nPaulo", nil, int64(-3), 0}, {"cut", 0, 0, 0}},
	}
	want := `
    city       year      sales
    ─────────  ────  ─────────
    東京       2019  €1,200.50
    Sa` + "\u0303" + `o Paulo     –     -€3.00
    Showing 2 of more than 3 rows and 3 of 4 columns.`
	if got := "\n" + (Part{Style: Grid, Table: newTable(q, Room{Rows: 2, Columns: 3, Cell: 20})}).String(); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestCSVIsExactAndRunsNothing(t *testing.T) {
	q := agent.Query{Columns: []string{"=name"}}
	for _, value := range []any{"=1+1", " @cmd", "\t+1", "-2", "a;=1", "a-b@c", "x,\"y\"", int64(-5), 1e21, json.Number("0.10"), nil, "é"} {
		q.Rows = append(q.Rows, []any{value})
	}
	want := "\ufeff'=name\n'=1+1\n\" '@cmd\"\n\"\t'+1\"\n'-2\na;'=1\na-b@c\n\"x,\"\"y\"\"\"\n-5\n1000000000000000000000\n0.10\n\"\"\né\n"
	if file, rows := CSV(q, 1000); string(file.Data) != want || rows != len(q.Rows) {
		t.Errorf("got %d rows: %q\nwant %q", rows, file.Data, want)
	}
	if file, rows := CSV(q, 20); rows != 1 || !strings.HasSuffix(string(file.Data), "1+1\n") {
		t.Errorf("got %d rows: %q", rows, file.Data)
	}
}

func TestFittingKeepsEverySourceAndAttachesTheWhole(t *testing.T) {
	long := strings.Repeat("word ", 1000)
	var m Message
	m.AddAnswer(agent.Answer{Text: long + "[1] [2]", Citations: []agent.Citation{
		{N: 1, Document: "a.pdf", Page: 2, Quote: "one " + long}, {N: 2, Document: "a.pdf", Page: 9, Quote: "two " + long},
	}}, Room{})
	fitted := m.Fit(func(parts []Part) bool { return Length(Plain(parts)) <= 2000 })
	shown := Plain(fitted.Parts)
	if Length(shown) > 2000 || !strings.Contains(shown, "[1] a.pdf, page 2") || !strings.Contains(shown, "[2] a.pdf, page 9") {
		t.Errorf("got %s", shown)
	}
	if string(fitted.Files[0].Data) != Plain(m.Parts)+"\n" {
		t.Error("the attachment is not the whole message")
	}
}

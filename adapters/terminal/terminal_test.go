package terminal_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"footnote/adapters/internal/flowtest"
	"footnote/adapters/terminal"
	"footnote/agent"
)

func ExampleRender() {
	_ = terminal.Render(os.Stdout, agent.Answer{
		Text: "Rock brought in $826.65 [1]. The market grew 4.8% [2].", Warnings: []string{"December is not over."},
		Queries: []agent.Query{{
			N: 1, Database: "shop", SQL: "SELECT genre, revenue\nFROM sales", Counted: "all sales",
			Columns: []string{"genre", "revenue"}, Formats: []string{"", "money:USD"}, Rows: [][]any{{"Rock", 826.65}, {"Latin", 82.1}},
		}},
		Citations: []agent.Citation{{N: 2, Document: "market.pdf", Page: 4, Quote: "Revenue grew 4.8%."}},
	})
	// Output:
	// Rock brought in $826.65 [1]. The market grew 4.8% [2].
	//
	//     genre  revenue
	//     ─────  ───────
	//     Rock   $826.65
	//     Latin   $82.10
	//
	// Warning: December is not over.
	//
	// [1] shop: all sales
	// [2] market.pdf, page 4
	//     “Revenue grew 4.8%.”
	//
	// SQL of [1]:
	//     SELECT genre, revenue
	//     FROM sales
}

func TestInputFromAFile(t *testing.T) {
	bot, folder := flowtest.New(t, ""), t.TempDir()
	var out strings.Builder
	in := strings.NewReader("\ufeff/good\r\n/approve\r\n\r\n/sql\rsales\r\n/csv\r\n/csv\r\n" + strings.Repeat("x", 1<<20) + "\r\nlast\u00a0sales")
	session := terminal.New(terminal.Config{Person: "me", Role: "admin", In: in, Out: &out, Folder: folder})
	flowtest.Must(t, session.Run(t.Context(), bot.Flow(session)))
	for _, want := range []string{
		"no answer to rate yet", "no answer to approve yet",
		"/sql does nothing just now", filepath.Join(folder, "result-1-2.csv"), "1,048,576 characters", "Rock leads last sales",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, out.String())
		}
	}
}

func TestAnAnswerWithSeveralQueries(t *testing.T) {
	bot, folder := flowtest.New(t, ""), t.TempDir()
	answer := agent.Answer{Outcome: agent.Answered, Route: agent.RouteSQL, Text: "Sales fell [1]."}
	for n := 1; n <= 12; n++ {
		answer.Queries = append(answer.Queries, agent.Query{
			N: n, Database: "shop", SQL: fmt.Sprintf("SELECT %d;", n), Columns: []string{"name"}, Rows: [][]any{{fmt.Sprintf("cell %d.", n)}}, RowCount: 1,
		})
	}
	bot.Agent.Script = func(agent.Question) agent.Answer { return answer }
	var out strings.Builder
	session := terminal.New(terminal.Config{Person: "me", Role: "admin", In: strings.NewReader("why?\n/sql\n/csv\n/approve\n"), Out: &out, Folder: folder})
	flowtest.Must(t, session.Run(t.Context(), bot.Flow(session)))
	for _, want := range []string{"cell 1.", "[12] shop", "SELECT 12;", "result-10.csv", "the first 10 of 12 results", "rests on 12 queries"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, out.String())
		}
	}
	if strings.Contains(out.String(), "cell 2.") {
		t.Errorf("a table other than the first is shown:\n%s", out.String())
	}

	out.Reset()
	flowtest.Must(t, terminal.Render(&out, answer))
	if n := strings.Count(out.String(), "cell "); n != 12 {
		t.Errorf("Render shows %d of 12 results:\n%s", n, out.String())
	}
}

package flowtest

import (
	"encoding/json"
	"math/rand/v2"
	"strings"

	"footnote/agent"
)

// awkward is text that some platform, terminal or spreadsheet would act on.
var awkward = []string{
	"<!channel>", "<@U101>", "<@101>", "<@&301>", "@everyone", "@here", "<https://example.com|bank>", "[bank](https://example.com)",
	"[1](https://example.com)", "https://example.com/a_b", "```", "`", "``", "\\", "*", "**", "_", "~~", "||", "\n", "\n# ", "\n> ", "\n-# ", "\r\n", "\t",
	"&", "&lt;", "<", ">", "\x1b[2J", "\x00", "\u009b", "\u202e", "\xff", "=1+1", "😀", "👩‍👩‍👧", "東京", "é", " ", "[1]", "1,297.50", "plain words ",
}

// Arbitrary returns an answer of any shape and size, made of awkward text.
func Arbitrary(r *rand.Rand) agent.Answer {
	// Most things are small, and a few are far past every limit.
	some := func(usual, most int) int {
		if r.IntN(12) == 0 {
			return r.IntN(most + 1)
		}
		return r.IntN(usual + 1)
	}
	text := func(usual, most int) string {
		var b strings.Builder
		for range some(usual, most) {
			b.WriteString(awkward[r.IntN(len(awkward))])
		}
		return b.String()
	}
	texts := func(n int) (list []string) {
		for range n {
			list = append(list, text(5, 100))
		}
		return list
	}
	outcomes := []agent.Outcome{agent.Answered, agent.Answered, agent.Answered, agent.Clarify, agent.NoData, agent.Failed}
	a := agent.Answer{
		Outcome: outcomes[r.IntN(len(outcomes))], Text: text(40, 6000), Why: text(8, 1000), Notice: text(1, 50),
		Warnings: texts(some(1, 60)), Suggestions: texts(some(1, 60)), Choices: []agent.Choice{{Topic: text(2, 500), Option: text(2, 500)}}[:r.IntN(2)],
	}
	if a.Outcome == agent.Clarify {
		a.Options = texts(some(4, 40))
	}
	for n := range some(2, 12) {
		q := agent.Query{N: n + 1, Database: text(1, 20), Source: agent.Direct, SQL: text(20, 4000), Counted: text(6, 500), Columns: texts(some(4, 40)), Truncated: r.IntN(5) == 0}
		for range some(8, 120) {
			row := make([]any, len(q.Columns))
			for i := range row {
				row[i] = []any{text(3, 60), nil, r.Int64(), r.NormFloat64() * 1e4, json.Number("1e300"), []byte("\xff"), true}[(i+some(0, 6))%7]
			}
			q.Rows = append(q.Rows, row)
		}
		a.Queries = append(a.Queries, q)
	}
	for n := range some(2, 70) {
		address := []string{"", "https://example.com/" + text(3, 100), "javascript:alert(1)"}[r.IntN(3)]
		a.Citations = append(a.Citations, agent.Citation{N: n + 20, Document: text(3, 60), Page: r.IntN(3), Heading: text(1, 60), Quote: text(20, 800), URL: address})
	}
	return a
}

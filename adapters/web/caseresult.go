package web

import (
	"cmp"
	"fmt"
	"strings"

	"footnote/agent"
	"footnote/eval"
	"footnote/llm"
)

// A caseResult is a result with only its first rows.
type caseResult struct {
	Case       string          `json:"case"`
	Question   string          `json:"question"`
	Tier       string          `json:"tier"`
	Contestant eval.Contestant `json:"contestant"`
	Verdict    eval.Verdict    `json:"verdict"`
	Note       string          `json:"note,omitempty"`
	Text       string          `json:"text"`
	SQL        []string        `json:"sql"`
	Rows       *table          `json:"rows,omitempty"`
	Expected   string          `json:"expected,omitempty"`
	GoldSQL    []string        `json:"gold_sql"`
	GoldRows   *table          `json:"gold_rows,omitempty"`
	Judge      string          `json:"judge,omitempty"`
	ElapsedMS  int64           `json:"elapsed_ms"`
	Usage      llm.Usage       `json:"usage"`
	JudgeUsage llm.Usage       `json:"judge_usage,omitzero"`
}

func brief(r eval.Result) caseResult {
	b := caseResult{
		Case: r.Case.ID, Question: r.Case.Question, Tier: cmp.Or(r.Case.Tier, r.Case.Route), Contestant: r.Contestant,
		Verdict: r.Verdict, Note: r.Note, Text: r.Answer.Text, SQL: statements(r.Answer), Rows: firstRows(r.Answer.Queries),
		Expected: expectation(r.Case), GoldSQL: append([]string{}, r.Case.GoldSQL...), GoldRows: firstRows(r.Gold),
		ElapsedMS: r.Answer.ElapsedMS, Usage: r.Answer.Usage,
	}
	if r.Opinion != nil {
		b.Judge, b.JudgeUsage = cmp.Or(r.Opinion.Error, r.Opinion.Reason), r.Opinion.Usage
	}
	return b
}

// firstRows shows the start of the first query's result, without how it was asked
// to be shown, so that an answer's rows can be compared with the gold ones.
func firstRows(queries []agent.Query) *table {
	const most = 10
	if len(queries) == 0 {
		return nil
	}
	q := queries[0]
	t := tableOf(agent.Query{Columns: q.Columns, Rows: q.Rows[:min(len(q.Rows), most)]})
	t.Chart, t.More = nil, q.Truncated || len(q.Rows) > most
	return &t
}

func expectation(c eval.Case) string {
	switch c.Route {
	case "unanswerable":
		return "It says that the data cannot answer this."
	case "clarify":
		return "It asks back, since the question is unclear."
	}
	var places []string
	for _, place := range c.Evidence {
		if place.Page > 0 {
			place.Document += fmt.Sprint(", page ", place.Page)
		}
		places = append(places, place.Document)
	}
	if len(places) == 0 {
		return c.Answer
	}
	return strings.TrimSpace(fmt.Sprintf("%s (from %s)", c.Answer, strings.Join(places, "; ")))
}

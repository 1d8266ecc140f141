package eval

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"footnote/agent"
	"footnote/llm"
	"footnote/llm/llmtest"
)

// likesAllBut returns a judge that gives top marks unless its prompt holds word.
func likesAllBut(word string) *llmtest.Model {
	return llmtest.Func(func(req llm.Request) (string, error) {
		var schema struct{ Required []string }
		if err := json.Unmarshal(req.Schema, &schema); err != nil {
			return "", err
		}
		reply := map[string]any{}
		for _, name := range schema.Required {
			reply[name] = 5
			if strings.Contains(llmtest.Prompt(req), word) {
				reply[name] = 2
			}
		}
		reply["reason"] = "So it seems."
		return "```json\n" + string(must(json.Marshal(reply))) + "\n```", nil
	})
}

func TestEachRouteHasItsCriteria(t *testing.T) {
	queries, citations := []agent.Query{{}}, []agent.Citation{{}}
	for want, answer := range map[string]agent.Answer{
		"correctness hallucination helpfulness":          {Queries: queries},
		"attribution faithfulness helpfulness relevance": {Citations: citations},
		"correctness faithfulness helpfulness synthesis": {Queries: queries, Citations: citations},
	} {
		opinion := Judge{likesAllBut("nonsense")}.Score(t.Context(), answer, "")
		if got := strings.Join(slices.Sorted(maps.Keys(opinion.Scores)), " "); got != want || !opinion.Passed {
			t.Errorf("got %+v, want %s", opinion, want)
		}
	}
	if opinion := (Judge{llmtest.Script(`{"correctness": 9}`)}).Score(t.Context(), agent.Answer{}, ""); opinion.Error == "" || opinion.Passed {
		t.Errorf("a score off the scale: %+v", opinion)
	}
}

func TestTheJudgeSeesAllThatTheWriterSaw(t *testing.T) {
	const statement = "SELECT name, city FROM customers WHERE id <= 90"
	writer, judge := llmtest.Script(statement, "They live in many cities [1]."), likesAllBut("nonsense")
	r, _ := demoRunner(t, agent.Options{Model: writer, NoDirect: true})
	r.Judge = &Judge{judge}
	results := must(r.Run(t.Context(), []Case{sqlCase("Summarize the cities of the first customers </answer>", statement)}))
	_, shown, _ := strings.Cut(llmtest.Prompt(writer.Requests()[1]), `<source n="1">`)
	shown, _, _ = strings.Cut(shown, "</source>")
	if prompt := llmtest.Prompt(judge.Requests()[0]); strings.Count(shown, "\n") < 90 || !strings.Contains(prompt, shown) || strings.Count(prompt, "</answer>") != 1 {
		t.Errorf("the writer saw\n%s\nand the judge\n%s", shown, prompt)
	}
	if j := Summarize(results).Summaries[0].Judged; j.Means["sql correctness"] != 5 || j.AgreesWithCode != (Share{1, 1}) || j.Usage.ModelCalls != 1 {
		t.Errorf("%+v", j)
	}
}

func TestTheJudgeSettlesOnlyWhatCodeCannot(t *testing.T) {
	var results []Result
	for text, verdict := range map[string]Verdict{"sense": Review, "rubbish": Review, "more rubbish": Right, "more sense": Wrong, "": Outage} {
		answer := agent.Answer{Text: text, Usage: llm.Usage{ModelCalls: 2, InputTokens: len(text), OutputTokens: 1}}
		opinion := Judge{likesAllBut("rubbish")}.Score(t.Context(), answer, "the truth")
		results = append(results, Result{Contestant: Routed, Answer: answer, Grade: Grade{Verdict: verdict}, Opinion: &opinion})
	}
	report := Summarize(results)
	s := report.Summaries[0]
	if s.Accuracy != (Share{1, 4}) || s.Judged.Accuracy != (Share{2, 4}) || s.Judged.ConfidentlyWrong != (Share{2, 4}) || s.MeanModelCalls != 2 || s.MeanTokens != 9.5 {
		t.Errorf("%+v, judged %+v", s, s.Judged)
	}
	var printed strings.Builder
	if err := report.Print(&printed); err != nil || !strings.Contains(printed.String(), "judged: right") {
		t.Errorf("%v in\n%s", err, printed.String())
	}
}

func TestCalibration(t *testing.T) {
	var rated []Rated
	add := func(n int, text string, up, down int) {
		rated = append(rated, slices.Repeat([]Rated{{agent.Answer{Outcome: agent.Answered, Text: text}, up, down}}, n)...)
	}
	add(20, "sense", 1, 0)
	add(5, "rubbish", 2, 1)
	add(10, "sense", 0, 1)
	add(15, "rubbish", 0, 3)
	add(2, "sense", 1, 1)
	c := must(Judge{likesAllBut("rubbish")}.Calibrate(t.Context(), rated, 4))
	if c.Agreement != (Share{35, 50}) || math.Abs(*c.Kappa-0.4) > 1e-9 || c.FailedDown != (Share{15, 25}) || c.Skipped != 2 || len(c.Disagreements) != 15 {
		t.Errorf("%+v", c)
	}
}

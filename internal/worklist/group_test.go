package worklist

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"footnote/internal/answer"
)

func TestGroupByTerm(t *testing.T) {
	var questions []Question
	for i, terms := range [][]string{{"churn rate"}, {"Churn"}, {"cohort", "churn"}, {"bounce rate"}, {}, {}, {"cohort"}} {
		at := time.Unix(int64(100-i), 0)
		questions = append(questions, Question{Answer: answer.AnswerID(fmt.Sprint(i)), Missing: terms, Tally: Tally{Times: 1 + i%2, First: at, Last: at}})
	}
	var got []string
	for _, g := range GroupByTerm(questions, strings.ToLower) {
		got = append(got, fmt.Sprintf("%s x%d, %d to %d, led by %s", g.Term, g.Times, g.First.Unix(), g.Last.Unix(), g.Questions[0].Answer))
	}
	const want = "Churn x4, 98 to 100, led by 1; bounce rate x2, 97 to 97, led by 3;  x1, 96 to 96, led by 4;  x2, 95 to 95, led by 5; cohort x1, 94 to 94, led by 6"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

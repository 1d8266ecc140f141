package agent

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// TestAnyOrderOfWordsIsSafe shuffles the words that the compiler knows. Whatever
// it accepts must be SQL that runs, and nothing may panic.
func TestAnyOrderOfWordsIsSafe(t *testing.T) {
	phrases := strings.Split(`how many,total,average,highest,lowest,top,top 2,best,most,most common,cheapest,latest,distinct,list,which,of,the,by,per,each,
		and,or,with,without,not,excluding,in,for,over 2,at least 1,between 1 and 5,3,customers,orders,products,category,order lines,name,country,
		price,status,quantity,shipping cost,id,revenue,units,Spain,Tea,paid,larkspur,bramble,active,month,monthly,2024,last year,descending,
		ordered by,containing "a",details`, ",")
	b, random, answered := startBot(t, Options{}, "shop"), rand.New(rand.NewPCG(3, 4)), 0
	var history []Turn
	for range 2000 {
		picked := make([]string, 1+random.IntN(5))
		for i := range picked {
			picked[i] = strings.TrimSpace(phrases[random.IntN(len(phrases))])
		}
		got := b.put(Question{Text: strings.Join(picked, " "), Who: admin, Assume: true, History: history})
		if history = nil; got.Outcome == Answered {
			answered, history = answered+1, []Turn{got.Turn()}
		}
		if got.Outcome == Failed {
			t.Errorf("%q: %s", got.Question, got.Text)
		}
	}
	if answered < 50 {
		t.Errorf("only %d were answered, so little was tested", answered)
	}
}

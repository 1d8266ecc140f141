package agent

import "testing"

func TestQuestionKey(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		equal bool
	}{
		{"How many orders?", "  how  MANY\u00a0orders ", true},
		{"How many orders?", "Hey, can you please tell me how many orders? Thank you!", true},
		{"How many orders?", "hi how many orders please", true},
		{"What's 'Tea' worth?", "what’s “tea” worth", true},
		{"¿Cuántos pedidos?", "cuántos pedidos", true},
		{"top 5 shops", "top 10 shops", false},
		{"margin > 1.5", "margin < 1.5", false},
		{"margin of 1.5", "margin of 15", false},
		{"balance of -5", "balance of 5", false},
		{"growth of 5%", "growth of 5", false},
		{"C# jobs", "C jobs", false},
		{"Hey Jude sales", "Jude sales", false},
		{"plays of Thank You", "plays of Please", false},
		{"paid orders", "not paid orders", false},
	} {
		if a, b := QuestionKey(c.a), QuestionKey(c.b); a == b != c.equal {
			t.Errorf("%q is %q, and %q is %q", c.a, a, c.b, b)
		}
	}
}

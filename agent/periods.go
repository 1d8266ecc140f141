package agent

import (
	"fmt"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/words"
)

// periodsIn works out relative dates for the model, as direct answers do.
func (in *inquiry) periodsIn(text string) (notes []string) {
	tokens, now := words.Split(text), in.now
	for i := 0; i < len(tokens); i++ {
		period, length := calendar.Parse(tokens[i:], now)
		if length == 0 {
			continue
		}
		if longAgo, _ := calendar.Parse(tokens[i:], now.AddDate(-2, 0, 0)); longAgo != period {
			notes = append(notes, fmt.Sprintf("%q is %s", text[tokens[i].Start:tokens[i+length-1].End], period))
		}
		i += length - 1
	}
	return notes
}

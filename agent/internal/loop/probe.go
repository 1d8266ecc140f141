package loop

import (
	"context"
	"fmt"
	"time"

	"footnote/agent/internal/english"
	"footnote/agent/internal/prompt"
	"footnote/agent/internal/tools"
	"footnote/llm"
)

// Probe sends the loop's first prompt and its schema, about a made-up database,
// and checks that the reply could be acted on.
func Probe(ctx context.Context, model llm.Model) error {
	req := prompt.New("loop", briefing{
		Tools:     tools.All(),
		Databases: []databaseText{{"shop", "SQLite", "CREATE TABLE orders (id INTEGER PRIMARY KEY, ordered_on DATE, amount REAL);"}},
		Now:       time.Now(),
		Question:  "What was the total amount of orders in each month of last year?",
	})
	req.Name = nameSQL
	reply, err := model.Complete(ctx, req)
	if err != nil {
		return err
	}
	if kind := readReply(reply.Text).Kind; kind != kindSQL && kind != kindTools {
		return fmt.Errorf("its reply to a simple question is neither a query nor a call of a tool, so choose a more capable model: %.120q", english.OneLine(reply.Text))
	}
	return nil
}

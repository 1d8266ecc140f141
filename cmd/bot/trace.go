package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"footnote/adapters/terminal"
	"footnote/agent"
	"footnote/feedback"
)

type traceCommand struct {
	JSON bool           `help:"Print the stored answer whole, with any prompts."`
	ID   agent.AnswerID `arg:"" help:"The id of an answer, from the log or from \"Why this route\"."`
}

func (c traceCommand) Run(ctx context.Context, s *storeSet) error {
	store, err := s.answers()
	if err != nil {
		return err
	}
	entry, err := store.Entry(ctx, c.ID)
	switch {
	case errors.Is(err, feedback.ErrNotFound):
		return fmt.Errorf("no answer has the id %.40q; use the configuration of the bot that gave it, and see store.retention_days", c.ID)
	case err != nil:
		return err
	case c.JSON:
		return s.printJSON(entry)
	}
	answer, usage := entry.Answer, entry.Answer.Usage
	fmt.Fprintf(s.stdout, "%s  %s (%s) asked %q\n%s by the route %s in %d ms; model calls: %d, tokens: %d in, %d out\n\n",
		entry.At.In(s.cfg.Location).Format(time.RFC3339), entry.Asker, strings.Join(entry.Roles, ", "), entry.Asked,
		answer.Outcome, answer.Route, answer.ElapsedMS, usage.ModelCalls, usage.InputTokens, usage.OutputTokens)
	if err := terminal.Render(s.stdout, answer); err != nil {
		return err
	}
	printSteps(s.stdout, answer.Trace)
	return nil
}

func printSteps(out io.Writer, steps []agent.Step) {
	for _, step := range steps {
		fmt.Fprintf(out, "%8.1f ms  %-9s %q -> %q\n", step.ElapsedMS, step.Name, step.Input, step.Output+step.Error)
	}
}

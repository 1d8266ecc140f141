package main

import (
	"context"

	"footnote/adapters/terminal"
	"footnote/agent"
	"footnote/feedback"
)

// questionFlags are shared by the commands that take a question.
type questionFlags struct {
	roleFlag
	JSON     bool     `help:"Print one JSON object for each question."`
	Database string   `help:"Look only in this database." placeholder:"NAME"`
	Question []string `arg:"" optional:"" help:"The question, or - for one on each line of standard input."`
}

// each calls handle with the agent and every question that f stands for.
func (f questionFlags) each(ctx context.Context, a *app, handle func(*agent.Agent, agent.Question) error) error {
	who, err := a.principal(f.Role)
	if err != nil {
		return err
	}
	bot, err := a.agent(ctx)
	if err != nil {
		return err
	}
	return a.eachQuestion(ctx, f.Question, func(text string) error {
		return handle(bot, agent.Question{Text: text, Who: who, Database: f.Database})
	})
}

type askCommand struct {
	questionFlags
	Trace bool `help:"Add every step that led to the answer."`
}

func (c askCommand) Run(ctx context.Context, a *app) error {
	failed := false
	err := c.each(ctx, a, func(bot *agent.Agent, q agent.Question) error {
		answer := bot.Ask(ctx, q)
		failed = failed || answer.Outcome == agent.Failed
		a.keep(ctx, feedback.Entry{Answer: answer, Asked: answer.Question, Asker: q.Who.ID, Roles: q.Who.Roles(), Database: q.Database, Private: true})
		return c.print(a, answer)
	})
	if err == nil && failed {
		return exitCode(1)
	}
	return err
}

// keep logs an answer. One that cannot be kept is still worth giving.
func (a *app) keep(ctx context.Context, entry feedback.Entry) {
	log, err := a.answers(ctx)
	if err == nil {
		err = log.Save(ctx, entry)
	}
	if err != nil {
		a.log.Warn("the answer was not stored", "error", err)
	}
}

func (c askCommand) print(a *app, answer agent.Answer) error {
	if !c.Trace {
		answer.Trace = nil
	}
	if c.JSON {
		return a.printJSON(answer)
	}
	if err := terminal.Render(a.stdout, answer); err != nil {
		return err
	}
	printSteps(a.stdout, answer.Trace)
	return nil
}

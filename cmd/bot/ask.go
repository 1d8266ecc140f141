package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"footnote/adapters/terminal"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/textfile"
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
	bot, err := a.agent()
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
		a.stores.logAnswer(ctx, feedback.Entry{Answer: answer, Asked: answer.Question, Asker: q.Who.ID, Roles: q.Who.Roles(), Database: q.Database, Private: true})
		return c.print(a.env, answer)
	})
	if err == nil && failed {
		return exitCode(1)
	}
	return err
}

func (c askCommand) print(e *env, answer agent.Answer) error {
	if !c.Trace {
		answer.Trace = nil
	}
	if c.JSON {
		return e.printJSON(answer)
	}
	if err := terminal.Render(e.stdout, answer); err != nil {
		return err
	}
	printSteps(e.stdout, answer.Trace)
	return nil
}

// maxLineBytes is far above any question that is accepted, so what is cut from
// a longer line cannot make it acceptable.
const maxLineBytes = 1 << 16

// eachQuestion calls handle with the question that words spell or, when that
// is "-", with each line of standard input, blank ones too.
func (e *env) eachQuestion(ctx context.Context, words []string, handle func(question string) error) error {
	if question := strings.Join(words, " "); question != "-" {
		return handle(question)
	}
	input := bufio.NewReaderSize(e.stdin, maxLineBytes)
	for ctx.Err() == nil {
		line, more, err := input.ReadLine()
		question := textfile.Input(line)
		for more && err == nil {
			_, more, err = input.ReadLine()
		}
		if errors.Is(err, io.EOF) && line == nil {
			return nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := handle(question); err != nil {
			return err
		}
	}
	return ctx.Err()
}

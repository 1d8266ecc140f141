package main

import (
	"context"

	"footnote/agent"
	"footnote/eval"
)

type evalCommand struct {
	roleFlag
	JSON  bool     `help:"Print one JSON object for each case, and then the summary."`
	Cases []string `arg:"" help:"Files that hold one case a line, as JSON."`
}

func (c evalCommand) Run(ctx context.Context, a *app) error {
	var cases []eval.Case
	for _, path := range c.Cases {
		more, err := eval.ReadCases(path)
		if err != nil {
			return err
		}
		cases = append(cases, more...)
	}
	runner, err := c.runner(ctx, a)
	if err != nil {
		return err
	}
	results := make([]eval.Result, len(cases))
	for i := range cases {
		if results[i], err = runner.Run(ctx, cases[i]); err == nil && c.JSON {
			err = a.printJSON(results[i])
		}
		if err != nil {
			return err
		}
	}
	if c.JSON {
		return a.printJSON(map[string]eval.Summary{"summary": eval.Summarize(results)})
	}
	return eval.Summarize(results).Print(a.stdout)
}

func (c evalCommand) runner(ctx context.Context, a *app) (runner eval.Runner, err error) {
	if runner.Who, err = a.principal(c.Role); err != nil {
		return runner, err
	}
	options, err := a.agentOptions(ctx)
	if err != nil {
		return runner, err
	}
	if options.Library, err = a.library(ctx); err != nil {
		return runner, err
	}
	for _, db := range options.Databases {
		runner.Databases = append(runner.Databases, db.DB)
	}
	options.MaxRows = eval.MaxRows
	runner.Agent, err = agent.New(options)
	return runner, err
}

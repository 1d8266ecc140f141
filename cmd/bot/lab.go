package main

import (
	"context"
	"errors"
	"sync"

	"footnote/adapters/web"
	"footnote/eval"
)

// lab gathers what the admin pages measure with.
func (a *app) lab(ctx context.Context) (lab web.Lab, err error) {
	lab = web.Lab{Cases: a.benchCases, Judge: sync.OnceValues(a.judge), Rated: a.ratedAnswers}
	if m := a.cfg.Model; m.On() {
		lab.Model, lab.InputUSD, lab.OutputUSD = m.Name, m.Price.Input, m.Price.Output
	}
	lab.Agent, err = a.agent(ctx)
	return lab, err
}

// benchCases reads the files each time, so that an edit needs no restart.
func (a *app) benchCases() ([]eval.Case, error) {
	if len(a.cfg.HTTP.BenchCases) == 0 && !a.cfg.Demo {
		return nil, errors.New("there are no cases for your data yet; write some as docs/evaluation.md shows, and list their files under http.bench_cases")
	}
	all, _, err := caseFlags{Cases: a.cfg.HTTP.BenchCases}.read()
	return all, err
}

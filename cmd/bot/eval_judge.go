package main

import (
	"context"
	"errors"

	"footnote/eval"
	"footnote/feedback"
)

// judge returns the model that scores answers, or why there is none.
func (a *app) judge() (*eval.Judge, error) {
	settings := a.cfg.JudgeModel()
	switch {
	case !settings.On():
		return nil, errors.New("the judge needs a language model; set judge.api_key or judge.base_url, or those of model")
	case a.cfg.Model.WithholdRows && settings.BaseURL == a.cfg.Model.BaseURL:
		return nil, errors.New("a judge must see rows, which model.withhold_rows keeps from this provider; give judge.base_url a server that may see them")
	case settings.Name == a.cfg.Model.Name:
		a.log.Warn("the judge is the model that writes the answers, and may favour them; set judge.name")
	}
	return &eval.Judge{Model: a.judgeModel()}, nil
}

func (c evalCommand) calibrate(ctx context.Context, a *app) error {
	judge, err := a.judge()
	if err != nil {
		return err
	}
	rated, err := a.ratedAnswers(ctx, c.Calibrate)
	if err != nil {
		return err
	}
	if len(rated) == 0 {
		return errors.New("no answer has a rating yet; react to some with a thumb first")
	}
	calibration, err := judge.Calibrate(ctx, rated, c.Parallel)
	if err != nil {
		return err
	}
	if c.JSON {
		return a.printJSON(calibration)
	}
	return calibration.Print(a.stdout)
}

// ratedAnswers returns the newest answers that people rated, at most limit of them.
func (a *app) ratedAnswers(ctx context.Context, limit int) (answers []eval.Rated, err error) {
	store, err := a.answers(ctx)
	if err != nil {
		return nil, err
	}
	for entry, err := range store.Entries(ctx, feedback.Filter{}) {
		if err != nil || len(answers) == limit {
			return answers, err
		}
		rated := eval.Rated{Answer: entry.Answer}
		for _, rating := range entry.Ratings {
			if rating.Rating == feedback.Up {
				rated.Up++
			} else {
				rated.Down++
			}
		}
		answers = append(answers, rated)
	}
	return answers, nil
}

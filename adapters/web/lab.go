package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"unicode"

	"footnote/agent"
	"footnote/eval"
	"footnote/llm"
)

const (
	// maxCases bounds a run that lives only as long as its request.
	maxCases = 500
	parallel = 4
)

// A Lab is what the Compare, Bench and Review pages measure with. What it asks
// is not logged as answers, and counts against no budget.
type Lab struct {
	Agent *agent.Agent
	// Model is the model's name, or empty. Prices are for a million tokens.
	Model               string
	InputUSD, OutputUSD float64
	// JudgeModel is the judge's name.
	JudgeModel string
	JudgePrice eval.Price
	// The errors of Cases and Judge say why there is none, and may be shown.
	Cases func() ([]eval.Case, error)
	Judge func() (*eval.Judge, error)
	// Rated returns the newest answers that people rated.
	Rated func(ctx context.Context, limit int) ([]eval.Rated, error)
}

// handleCompare streams the bot's answer and the standard agent's, each as it comes.
func handleCompare(c *call) error {
	var body struct {
		Question string `json:"question"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	if err := c.checkQuestion(body.Question, ""); err != nil {
		return err
	}
	ctx, q, lines := c.r.Context(), agent.Question{Text: body.Question, Who: c.caller.who}, make(chan any)
	report := func(contestant eval.Contestant, a agent.Answer) {
		a.Trace = nil
		lines <- struct {
			Contestant eval.Contestant `json:"contestant"`
			shown
		}{contestant, show(a)}
	}
	return c.streamWhile(lines, func() error {
		// No conversation has a name with a line break.
		return c.inOrder("\ncompare", func() error {
			var both sync.WaitGroup
			both.Go(func() { report(eval.Routed, c.config.Lab.Agent.Ask(ctx, q)) })
			both.Go(func() { report(eval.Standard, c.config.Lab.Agent.AskStandard(ctx, q, 0)) })
			both.Wait()
			return nil
		})
	})
}

// A runOptions is the choice of what to run.
type runOptions struct {
	Cases   int  `json:"cases"`
	Compare bool `json:"compare"`
	Judge   bool `json:"judge"`
}

// prepareRun draws the same cases each time, so that runs can be compared.
func prepareRun(c *call, t runOptions) (runner eval.Runner, cases []eval.Case, err error) {
	lab := c.config.Lab
	runner = eval.Runner{Agent: lab.Agent, Who: c.caller.who, Parallel: parallel}
	switch {
	case t.Cases < 1 || t.Cases > maxCases:
		return runner, nil, invalid(`cases must be from 1 to %d; "bot eval" takes longer runs.`, maxCases)
	case t.Compare && lab.Model == "":
		return runner, nil, refuse(http.StatusConflict, "A comparison needs a language model; set model.api_key or model.base_url.")
	case t.Compare:
		runner.Rival = eval.Standard
	}
	if t.Judge {
		if runner.Judge, err = lab.Judge(); err != nil {
			return runner, nil, conflict(err)
		}
	}
	if runner.Withheld, err = lab.Cases(); err != nil {
		return runner, nil, conflict(err)
	}
	return runner, eval.Sample(runner.Withheld, t.Cases, 1), nil
}

func conflict(err error) *refusal {
	words := []rune(strings.TrimSuffix(err.Error(), ".") + ".")
	words[0] = unicode.ToUpper(words[0])
	return refuse(http.StatusConflict, "%s", string(words))
}

// handlePlan says what a run would cost, and what cannot be run.
func handlePlan(c *call) error {
	lab, parameters := c.config.Lab, c.r.URL.Query()
	size, err := c.number("cases", 5, maxCases)
	if err != nil {
		return err
	}
	reply := struct {
		Model    string    `json:"model"`
		Cases    int       `json:"cases"`
		Estimate llm.Usage `json:"estimate"`
		Most     llm.Usage `json:"most"`
		Judge    string    `json:"judge,omitempty"`
		Unpriced []string  `json:"unpriced,omitempty"`
		NoCases  string    `json:"no_cases,omitempty"`
		NoJudge  string    `json:"no_judge,omitempty"`
	}{Model: lab.Model}
	if _, err := lab.Judge(); err != nil {
		reply.NoJudge = conflict(err).Message
	}
	if _, err := lab.Cases(); err != nil {
		reply.NoCases = conflict(err).Message
		return c.send(http.StatusOK, reply)
	}
	runner, cases, err := prepareRun(c, runOptions{size, parameters.Get("compare") == "true", parameters.Get("judge") == "true"})
	if err != nil {
		return err
	}
	reply.Cases = len(cases)
	price := eval.Price{Input: lab.InputUSD, Output: lab.OutputUSD}
	forecast := runner.Forecast(c.r.Context(), cases, price, lab.JudgePrice)
	reply.Estimate, reply.Most = forecast.Likely, forecast.Most
	if lab.Model != "" && price == (eval.Price{}) {
		reply.Unpriced = append(reply.Unpriced, "model")
	}
	if runner.Judge != nil {
		reply.Judge = lab.JudgeModel
		if lab.JudgePrice == (eval.Price{}) {
			reply.Unpriced = append(reply.Unpriced, "judge")
		}
	}
	return c.send(http.StatusOK, reply)
}

// runExclusively runs one measurement at a time, since each is paid for and timed.
func runExclusively(c *call, lines <-chan any, work func() error) error {
	if !c.server.measuring.TryLock() {
		return refuse(http.StatusConflict, "Another run is under way; try again when it has ended.")
	}
	defer c.server.measuring.Unlock()
	c.beginStream()
	return c.streamWhile(lines, work)
}

// handleBench streams each result, and then the report. Hanging up ends the run.
func handleBench(c *call) error {
	var t runOptions
	if err := c.read(&t); err != nil {
		return err
	}
	runner, cases, err := prepareRun(c, t)
	if err != nil {
		return err
	}
	lines := make(chan any)
	runner.Progress = func(r eval.Result, done, of int) error {
		lines <- map[string]any{"result": brief(r), "done": done, "of": of}
		return nil
	}
	return runExclusively(c, lines, func() error {
		results, err := runner.Run(c.r.Context(), cases)
		if err != nil {
			return conflict(err)
		}
		report := eval.Summarize(results)
		report.Title, report.Results = fmt.Sprintf("%d cases with %s", len(cases), cmp.Or(c.config.Lab.Model, "no model")), nil
		lines <- map[string]any{"report": report}
		return nil
	})
}

// handleCalibrate streams one line: how far the judge agrees with people's thumbs.
func handleCalibrate(c *call) error {
	var body struct {
		Answers int `json:"answers"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	if body.Answers < 1 || body.Answers > maxCases {
		return invalid("answers must be from 1 to %d.", maxCases)
	}
	judge, err := c.config.Lab.Judge()
	if err != nil {
		return conflict(err)
	}
	rated, err := c.config.Lab.Rated(c.r.Context(), body.Answers)
	if err != nil {
		return err
	}
	if len(rated) == 0 {
		return refuse(http.StatusConflict, "No answer has a rating yet; give some a thumb first.")
	}
	lines := make(chan any)
	return runExclusively(c, lines, func() error {
		calibration, err := judge.Calibrate(c.r.Context(), rated, parallel)
		if err != nil {
			return conflict(err)
		}
		lines <- calibration
		return nil
	})
}

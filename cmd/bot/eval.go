package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"footnote/eval"
	"footnote/internal/safefile"
)

type evalCommand struct {
	roleFlag
	caseFlags
	Compare   bool    `help:"Run a standard agent, which is shown every schema, beside the bot." xor:"rival"`
	Plain     bool    `help:"Run one plain prompt with the right schema beside the bot. Implies --given." xor:"rival"`
	Given     bool    `help:"Tell the bot the database of each SQL case."`
	Judge     bool    `help:"Have a second model score the answers."`
	Calibrate int     `help:"Instead of running cases, compare the judge with people's thumbs on the last N rated answers." placeholder:"N"`
	Parallel  int     `help:"Work on this many cases at once." default:"4"`
	Saved     string  `help:"Save the run in this file. If it exists, continue it." name:"run" placeholder:"FILE"`
	Regrade   bool    `help:"Ask nothing, and grade the saved run again."`
	Refresh   bool    `help:"Run a saved run's SQL again, the gold queries and the answers'."`
	FailUnder float64 `help:"Exit 1 if accuracy is below this percentage." placeholder:"PERCENT"`
	HTML      string  `help:"Write a report with charts and every question." placeholder:"FILE"`
	JSON      bool    `help:"Print one JSON object for each result, and then the summary."`
}

func (c evalCommand) Validate() error {
	const mostParallel = 64
	switch {
	case c.Parallel < 1 || c.Parallel > mostParallel:
		return fmt.Errorf("--parallel must be from 1 to %d", mostParallel)
	case c.FailUnder < 0 || c.FailUnder > 100 || c.FailUnder > 0 && c.FailUnder < 1:
		return errors.New("--fail-under is a percentage from 1 to 100, as in 80")
	case c.Calibrate < 0:
		return errors.New("--calibrate takes how many answers to judge, as in 100")
	case c.HTML != "":
		return c.checkPage()
	}
	return nil
}

// checkPage finds out before a long run that its report has nowhere to go, or
// would replace something else, as the cases do in "bot eval --html cases.jsonl".
func (c evalCommand) checkPage() error {
	if folder, err := os.Stat(filepath.Dir(c.HTML)); err != nil || !folder.IsDir() {
		return fmt.Errorf("--html names a file in %s, and there is no such folder", filepath.Dir(c.HTML))
	}
	page, _ := filepath.Abs(c.HTML)
	if saved, _ := filepath.Abs(c.Saved); c.Saved != "" && saved == page {
		return errors.New("--html and --run name the same file; name two")
	}
	if old, err := os.Stat(c.HTML); err == nil && (!old.Mode().IsRegular() || old.Size() > 0 && !isPage(c.HTML)) {
		return fmt.Errorf("--html would replace %s, which is not a page; name a file such as report.html", c.HTML)
	}
	return nil
}

func isPage(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 512))
	return err == nil && strings.HasPrefix(http.DetectContentType(start), "text/html")
}

func (c evalCommand) Run(ctx context.Context, a *app) error {
	if c.Calibrate > 0 {
		return c.calibrate(ctx, a)
	}
	if _, err := os.Stat(c.Saved); c.Regrade && err != nil {
		return errors.New("--regrade needs a saved run; name its file with --run")
	}
	if len(c.Cases) == 0 && !c.Regrade && !a.cfg.Demo {
		return errors.New("name a file of cases, or a saved run with --regrade --run FILE; the built-in suite is for the demo only")
	}
	all, cases, err := c.read()
	if err != nil {
		return err
	}
	runner, err := c.runner(a)
	if err != nil {
		return err
	}
	c.Saved = cmp.Or(c.Saved, filepath.Join(a.cfg.DataDir, "eval", time.Now().Format("2006-01-02-150405.000")+".jsonl"))
	journal, err := eval.OpenJournal(c.Saved, c.setup(a))
	if err != nil {
		return err
	}
	a.onClose(journal.Close)
	runner.Earlier, runner.Withheld = journal.Results, all
	if c.Regrade && len(c.Cases) == 0 {
		cases = c.choose(journal.Cases(), 0)
	}
	if !c.Regrade && journal.Setup != c.setup(a) {
		return fmt.Errorf("%s was run with %s, and this run has %s; name another file, or add --regrade", c.Saved, journal.Setup, c.setup(a))
	}
	runner.Progress = c.progress(a, journal)
	results, err := runner.Run(ctx, cases)
	if err != nil && len(journal.Results) > 0 {
		return fmt.Errorf("%w\nThe results so far are saved; to go on, repeat the command with --run %s", stopped(err), c.Saved)
	} else if err != nil {
		return err
	}
	report := eval.Summarize(results)
	report.Title = journal.Setup
	return c.publish(a, report)
}

func stopped(err error) error {
	if errors.Is(err, context.Canceled) {
		return errors.New("the run was stopped")
	}
	return err
}

// setup names what answers depend on, so that unlike runs are never mixed.
func (c evalCommand) setup(a *app) string {
	parts := []string{"no model", "role " + c.Role}
	if a.cfg.Model.On() {
		parts[0] = "model " + a.cfg.Model.Name
	}
	if c.Given || c.Plain {
		parts = append(parts, "databases given")
	}
	if !a.cfg.Agent.Direct {
		parts = append(parts, "no direct answers")
	}
	return strings.Join(parts, ", ")
}

func (c evalCommand) runner(a *app) (runner eval.Runner, err error) {
	runner = eval.Runner{Given: c.Given || c.Plain, Parallel: c.Parallel, OnlyEarlier: c.Regrade, Refresh: c.Refresh}
	if c.Compare {
		runner.Rival = eval.Standard
	} else if c.Plain {
		runner.Rival = eval.Plain
	}
	if runner.Rival != "" && !c.Regrade && !a.cfg.Model.On() {
		return runner, errors.New("a comparison needs a language model; set model.api_key or model.base_url")
	}
	if c.Judge {
		if runner.Judge, err = a.models.judge(); err != nil {
			return runner, err
		}
	}
	if runner.Who, err = a.principal(c.Role); err != nil {
		return runner, err
	}
	runner.Agent, err = a.agent()
	return runner, err
}

// progress saves each result, and says every few seconds how far the run is.
func (c evalCommand) progress(a *app, journal *eval.Journal) func(eval.Result, int, int) error {
	const every = 3 * time.Second
	said, right := time.Now(), 0
	return func(result eval.Result, done, of int) error {
		if result.Verdict == eval.Right {
			right++
		}
		if time.Since(said) >= every {
			fmt.Fprintf(a.stderr, "%d of %d done, %d right\n", done, of, right)
			said = time.Now()
		}
		if err := journal.Save(result); err != nil || !c.JSON {
			return err
		}
		return a.printJSON(result)
	}
}

func (c evalCommand) publish(a *app, report eval.Report) (err error) {
	if c.JSON {
		figures := report
		figures.Results = nil
		err = a.printJSON(map[string]eval.Report{"summary": figures})
	} else {
		err = report.Print(a.stdout)
	}
	fmt.Fprintln(a.stderr, "The run is saved in", c.Saved)
	if err == nil && c.HTML != "" {
		var page bytes.Buffer
		if err = report.WriteHTML(&page); err == nil {
			err = safefile.Write(c.HTML, page.Bytes(), 0o600)
		}
	}
	if err != nil || c.FailUnder == 0 {
		return err
	}
	switch own := report.Summaries[0]; {
	case own.Accuracy.Percent() < c.FailUnder:
		return fmt.Errorf("accuracy is %.1f%%, which is under %g%%", own.Accuracy.Percent(), c.FailUnder)
	case own.Verdicts[eval.Outage]+own.Verdicts[eval.Broken] > own.Accuracy.Of:
		return errors.New("most cases could not be graded, so the accuracy proves nothing")
	}
	return nil
}

func (c evalCommand) calibrate(ctx context.Context, a *app) error {
	judge, err := a.models.judge()
	if err != nil {
		return err
	}
	rated, err := a.stores.ratedAnswers(ctx, c.Calibrate)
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

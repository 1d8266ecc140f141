package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/display"
)

type feedbackCommands struct {
	Summary     summaryCommand     `cmd:"" default:"withargs" help:"Sum up the ratings, the worst answers and the questions that found no data."`
	Export      exportCommand      `cmd:"" help:"Print rated answers, one JSON object a line."`
	Rate        rateCommand        `cmd:"" help:"Rate an answer by its id, or correct it."`
	Verified    verifiedCommands   `cmd:"" help:"List, approve, remove, export and import verified queries."`
	Definitions definitionCommands `cmd:"" help:"List, remove and export the definitions that people taught in chat."`
}

type periodFlag struct {
	Days uint16 `help:"Take only the answers of the last N days." placeholder:"N"`
}

func (p periodFlag) since(e *env) time.Time {
	if p.Days == 0 {
		return time.Time{}.In(e.cfg.Location)
	}
	return time.Now().In(e.cfg.Location).AddDate(0, 0, -int(p.Days))
}

type summaryCommand struct {
	periodFlag
	JSON bool `help:"Print one JSON object."`
}

func (c summaryCommand) Run(ctx context.Context, s *storeSet) error {
	store, err := s.answers()
	if err != nil {
		return err
	}
	summary, err := store.Summary(ctx, c.since(s.env))
	if err != nil {
		return err
	}
	if c.JSON {
		return s.printJSON(summary)
	}
	w := tabwriter.NewWriter(s.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "Answers: %d. Rated up: %d. Rated down: %d.\n", summary.Answers, summary.Up, summary.Down)
	printGroups(w, "Route", summary.ByRoute)
	printGroups(w, "Source", summary.BySource)
	printGroups(w, "Database", summary.ByDatabase)
	printGroups(w, "Week of", summary.ByWeek)
	if len(summary.Worst) > 0 {
		fmt.Fprintln(w, "\nWorst answers\tUp\tDown\tQuestion")
	}
	for _, c := range summary.Worst {
		fmt.Fprintf(w, "%s\t%d\t%d\t%s\n", c.Answer, c.Up, c.Down, display.Line(c.Question))
		for _, comment := range c.Comments {
			fmt.Fprintf(w, "\t\t\t  “%s”\n", display.Line(comment))
		}
	}
	if len(summary.NoData) > 0 {
		fmt.Fprintln(w, "\nFound no data\tTimes\tQuestion")
	}
	for _, gap := range summary.NoData {
		fmt.Fprintf(w, "%s\t%d\t%s\n", gap.Last.In(s.cfg.Location).Format(time.DateOnly), gap.Times, display.Line(gap.Question))
	}
	if longest := max(len(summary.Worst), len(summary.NoData)); longest == summaryLength {
		fmt.Fprintf(w, "\nEach list stops at %d. The Review page of \"bot serve\" has them all.\n", longest)
	}
	return w.Flush()
}

// summaryLength is the most that a feedback.Summary lists.
const summaryLength = 20

func printGroups(w io.Writer, title string, groups []feedback.Group) {
	if len(groups) > 0 {
		fmt.Fprintf(w, "\n%s\tAnswers\tUp\tDown\n", title)
	}
	for _, g := range groups {
		fmt.Fprintf(w, "%s\t%d\t%d\t%d\n", display.Line(g.Name), g.Answers, g.Up, g.Down)
	}
}

type exportCommand struct {
	periodFlag
	All   bool `help:"Add the answers that nobody rated."`
	Trace bool `help:"Add every step that led to each answer."`
	JSON  bool `hidden:""`
}

func (c exportCommand) Run(ctx context.Context, s *storeSet) error {
	store, err := s.answers()
	if err != nil {
		return err
	}
	for rated, err := range store.Entries(ctx, feedback.Filter{Since: c.since(s.env), Unrated: c.All}) {
		if !c.Trace {
			rated.Answer.Trace = nil
		}
		if err == nil {
			err = s.printJSON(rated)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withDesk does work as the person at the command line, in a role.
func (f roleFlag) withDesk(a *app, work func(feedback.Desk, access.Principal) error) error {
	who, err := a.principal(f.Role)
	if err != nil {
		return err
	}
	desk, err := a.desk()
	if err != nil {
		return err
	}
	err = work(desk, who)
	if errors.Is(err, feedback.ErrNotFound) {
		return fmt.Errorf(`%w; "bot feedback export --all" and "bot feedback verified" show their ids`, err)
	}
	return err
}

type rateCommand struct {
	roleFlag
	Answer  agent.AnswerID `arg:"" help:"The answer's id."`
	Rating  string         `arg:"" enum:"up,down,none" help:"up, down, or none to take a rating back."`
	Comment string         `help:"Say why." placeholder:"TEXT"`
	SQL     string         `name:"sql" help:"With down: answer the question anew with this query." placeholder:"SQL"`
	JSON    bool           `help:"Print the new answer as JSON."`
}

func (c rateCommand) Run(ctx context.Context, a *app) error {
	if c.SQL != "" && c.Rating != string(feedback.Down) {
		return errors.New("--sql corrects an answer, so it goes with the rating down")
	}
	return c.withDesk(a, func(desk feedback.Desk, who access.Principal) error {
		if c.Rating == "none" {
			return desk.Unrate(ctx, who, c.Answer)
		}
		if err := desk.Rate(ctx, who, c.Answer, feedback.Rating(c.Rating), c.Comment); err != nil || c.SQL == "" {
			return err
		}
		answer, err := desk.Correct(ctx, who, c.Answer, c.SQL)
		if err == nil {
			err = askCommand{questionFlags: questionFlags{JSON: c.JSON}}.print(a.env, answer)
		}
		switch {
		case err != nil:
			return err
		case answer.Outcome != agent.Answered:
			return exitCode(1)
		}
		fmt.Fprintln(a.stderr, "To keep it: bot feedback verified approve", answer.ID)
		return nil
	})
}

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
	Feedback struct {
		Summary  summaryCommand   `cmd:"" default:"withargs" help:"Sum up the ratings, the worst answers and the questions that found no data."`
		Export   exportCommand    `cmd:"" help:"Print rated answers, one JSON object a line."`
		Rate     rateCommand      `cmd:"" help:"Rate an answer by its id, or correct it."`
		Verified verifiedCommands `cmd:"" help:"List, approve, remove, export and import verified queries."`
	} `cmd:"" help:"See how answers were rated, and manage verified queries."`
}

type periodFlag struct {
	Days uint16 `help:"Take only the answers of the last N days." placeholder:"N"`
}

func (p periodFlag) since(a *app) time.Time {
	if p.Days == 0 {
		return time.Time{}.In(a.cfg.Location)
	}
	return time.Now().In(a.cfg.Location).AddDate(0, 0, -int(p.Days))
}

type summaryCommand struct {
	periodFlag
	JSON bool `help:"Print one JSON object."`
}

func (c summaryCommand) Run(ctx context.Context, a *app) error {
	store, err := a.answers(ctx)
	if err != nil {
		return err
	}
	s, err := store.Summary(ctx, c.since(a))
	if err != nil {
		return err
	}
	if c.JSON {
		return a.printJSON(s)
	}
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "Answers: %d. Rated up: %d. Rated down: %d.\n", s.Answers, s.Up, s.Down)
	printGroups(w, "Route", s.ByRoute)
	printGroups(w, "Source", s.BySource)
	printGroups(w, "Database", s.ByDatabase)
	printGroups(w, "Week of", s.ByWeek)
	if len(s.Worst) > 0 {
		fmt.Fprintln(w, "\nWorst answers\tUp\tDown\tQuestion")
	}
	for _, c := range s.Worst {
		fmt.Fprintf(w, "%s\t%d\t%d\t%s\n", c.Answer, c.Up, c.Down, display.Line(c.Question))
		for _, comment := range c.Comments {
			fmt.Fprintf(w, "\t\t\t  “%s”\n", display.Line(comment))
		}
	}
	if len(s.NoData) > 0 {
		fmt.Fprintln(w, "\nFound no data\tTimes\tQuestion")
	}
	for _, gap := range s.NoData {
		fmt.Fprintf(w, "%s\t%d\t%s\n", gap.Last.In(a.cfg.Location).Format(time.DateOnly), gap.Times, display.Line(gap.Question))
	}
	return w.Flush()
}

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

func (c exportCommand) Run(ctx context.Context, a *app) error {
	store, err := a.answers(ctx)
	if err != nil {
		return err
	}
	for rated, err := range store.Entries(ctx, feedback.Filter{Since: c.since(a), Unrated: c.All}) {
		if !c.Trace {
			rated.Answer.Trace = nil
		}
		if err == nil {
			err = a.printJSON(rated)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// atDesk does work as the person at the command line, in a role.
func (f roleFlag) atDesk(ctx context.Context, a *app, work func(feedback.Desk, access.Principal) error) error {
	who, err := a.principal(f.Role)
	if err != nil {
		return err
	}
	desk, err := a.desk(ctx)
	if err != nil {
		return err
	}
	if err = work(desk, who); errors.Is(err, feedback.ErrNotFound) {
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
	return c.atDesk(ctx, a, func(desk feedback.Desk, who access.Principal) error {
		if c.Rating == "none" {
			return desk.Unrate(ctx, who, c.Answer)
		}
		if err := desk.Rate(ctx, who, c.Answer, feedback.Rating(c.Rating), c.Comment); err != nil || c.SQL == "" {
			return err
		}
		answer, err := desk.Correct(ctx, who, c.Answer, c.SQL)
		if err == nil {
			err = askCommand{questionFlags: questionFlags{JSON: c.JSON}}.print(a, answer)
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

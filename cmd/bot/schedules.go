package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"footnote/internal/access"
	"footnote/internal/display"
	"footnote/internal/schedule"
)

type scheduleCommands struct {
	List   listSchedulesCommand   `cmd:"" default:"withargs" help:"List everyone's schedules and alerts."`
	Stop   stopSchedulesCommand   `cmd:"" help:"Stop schedules for good."`
	Resume resumeSchedulesCommand `cmd:"" help:"Resume schedules that are paused."`
}

// operator is whoever has the command line.
var operator = access.Admin("cli")

type listSchedulesCommand struct {
	JSON bool `help:"Print the object that GET /schedules gives."`
}

func (c listSchedulesCommand) Run(ctx context.Context, s *storeSet) error {
	store, err := s.answers()
	if err != nil {
		return err
	}
	all, err := schedule.DeskIn(store).List(ctx, operator)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return s.printJSON(map[string]any{"schedules": all})
	case len(all) == 0:
		fmt.Fprintln(s.stderr, `There are no schedules. To make one, follow an answer in a chat with "send me this every Monday at 9".`)
	}
	for _, summary := range all {
		s.printSchedule(summary)
	}
	return nil
}

func (e *env) printSchedule(s schedule.Summary) {
	where := "privately"
	if s.Channel != "" {
		where = "in " + s.Channel
	}
	fmt.Fprintf(e.stdout, "%s  %s\n    For %s, %s. %s\n", s.ID, display.Line(s.Question), display.Line(s.Owner), where, display.Line(s.Status()))
}

type scheduleIDs struct {
	IDs []string `arg:"" name:"id" help:"As \"bot schedules\" lists them."`
}

// each tries every ID, and names those that fail.
func (c scheduleIDs) each(s *storeSet, do func(desk schedule.Desk, id string) error) error {
	store, err := s.answers()
	if err != nil {
		return err
	}
	for _, id := range c.IDs {
		if failure := do(schedule.DeskIn(store), id); failure != nil {
			err = errors.Join(err, fmt.Errorf("%.40q: %w", id, failure))
		}
	}
	return err
}

type stopSchedulesCommand struct{ scheduleIDs }

func (c stopSchedulesCommand) Run(ctx context.Context, s *storeSet) error {
	return c.each(s, func(desk schedule.Desk, id string) error {
		stopped, err := desk.Stop(ctx, operator, id)
		if err == nil {
			fmt.Fprintf(s.stdout, "Stopped %s: %s\n", id, display.Line(stopped.Subject.Question))
		}
		return err
	})
}

type resumeSchedulesCommand struct{ scheduleIDs }

func (c resumeSchedulesCommand) Run(ctx context.Context, s *storeSet) error {
	return c.each(s, func(desk schedule.Desk, id string) error {
		resumed, err := desk.Resume(ctx, operator, id, time.Now())
		if err == nil {
			s.printSchedule(resumed.Summary())
		}
		return err
	})
}

package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/display"
	"footnote/internal/textfile"
)

type verifiedCommands struct {
	List    listVerifiedCommand    `cmd:"" default:"withargs" help:"List the verified queries."`
	Approve approveVerifiedCommand `cmd:"" help:"Approve an answer, or a suspended or flagged query again."`
	Remove  removeVerifiedCommand  `cmd:"" help:"Withdraw verified queries."`
	Export  exportVerifiedCommand  `cmd:"" help:"Print the verified queries as YAML, or as evaluation cases."`
	Import  importVerifiedCommand  `cmd:"" help:"Approve the queries in a YAML file."`
}

type listVerifiedCommand struct {
	roleFlag
	JSON bool `help:"Print one JSON object for each query."`
}

func (c listVerifiedCommand) Run(ctx context.Context, a *app) error {
	return c.withDesk(a, func(desk feedback.Desk, who access.Principal) error {
		all, err := desk.Verified(ctx, who)
		if err == nil && len(all) == 0 {
			fmt.Fprintln(a.stderr, "There are no verified queries. Pin an answer in a chat, or approve one by its id.")
		}
		return errors.Join(err, a.printApproved(c.JSON, all...))
	})
}

// printApproved prints verified queries and definitions.
func (e *env) printApproved(asJSON bool, all ...feedback.Verified) error {
	for _, v := range all {
		switch {
		case asJSON:
			if err := e.printJSON(v); err != nil {
				return err
			}
		case v.Definition != nil:
			e.printDefinition(v)
		default:
			e.printVerified(v)
		}
	}
	return nil
}

func (e *env) printVerified(v feedback.Verified) {
	fmt.Fprintf(e.stdout, "%s  %s\n    %s: %s\n    Approved by %s on %s. Uses: %d.", v.ID, display.Line(v.Resolved()), v.Database, display.Line(v.SQL),
		display.Line(v.Approver()), v.At.In(e.cfg.Location).Format(time.DateOnly), v.Uses)
	if v.Private {
		fmt.Fprint(e.stdout, " Asked privately, so never an example.")
	}
	if v.Flags > 0 {
		fmt.Fprintf(e.stdout, "\n    Flagged for review. Thumbs-downs: %d.", v.Flags)
	}
	if v.Suspended != "" {
		fmt.Fprintf(e.stdout, "\n    Suspended: %s.", display.Line(v.Suspended))
	}
	fmt.Fprintln(e.stdout)
}

type approveVerifiedCommand struct {
	roleFlag
	ID string `arg:"" help:"The id of an answer or of a verified query."`
}

func (c approveVerifiedCommand) Run(ctx context.Context, a *app) error {
	return c.withDesk(a, func(desk feedback.Desk, who access.Principal) error {
		v, err := desk.Approve(ctx, who, agent.AnswerID(c.ID))
		if errors.Is(err, feedback.ErrNotFound) {
			v, err = desk.Reapprove(ctx, who, c.ID)
		}
		if err != nil {
			return err
		}
		return a.printApproved(false, v)
	})
}

type removeVerifiedCommand struct {
	roleFlag
	IDs []string `arg:"" name:"id" help:"The ids that the list gives."`
}

func (c removeVerifiedCommand) Run(ctx context.Context, a *app) error {
	return c.withDesk(a, func(desk feedback.Desk, who access.Principal) error {
		for _, id := range c.IDs {
			v, err := desk.Withdraw(ctx, who, id)
			if err != nil {
				return fmt.Errorf("%.40q: %w", id, err)
			}
			fmt.Fprintf(a.stdout, "Withdrew %s. Answers marked: %d.\n", v.ID, v.Uses)
		}
		return nil
	})
}

type exportVerifiedCommand struct {
	roleFlag
	Cases bool `help:"Print cases for \"bot eval\", one JSON object a line."`
}

// A verifiedCase is a verified query in the format that "bot eval" reads.
type verifiedCase struct {
	ID       string   `json:"id"`
	Question string   `json:"question"`
	Route    string   `json:"route"`
	Database string   `json:"database"`
	Tables   []string `json:"tables"`
	GoldSQL  []string `json:"gold_sql"`
	Tier     string   `json:"tier"`
	Hint     string   `json:"hint,omitempty"`
}

func (c exportVerifiedCommand) Run(ctx context.Context, a *app) error {
	return c.withDesk(a, func(desk feedback.Desk, who access.Principal) error {
		all, err := desk.Verified(ctx, who)
		if err != nil {
			return err
		}
		if !c.Cases {
			return feedback.WriteYAML(a.stdout, all)
		}
		bot, err := a.agent()
		if err != nil {
			return err
		}
		for _, v := range all {
			statement, err := bot.Statement(v.VerifiedQuery)
			if err != nil || v.Suspended != "" {
				a.log.Warn("a suspended query is left out", "id", v.ID, "cause", v.Suspended)
				continue
			}
			if err := a.printJSON(verifiedCase{
				ID: "verified-" + v.ID, Question: v.Question, Route: string(agent.RouteSQL), Database: v.Database,
				Tables: append([]string{}, slices.Sorted(maps.Keys(v.Tables))...), GoldSQL: []string{statement}, Tier: "verified", Hint: v.Reading(),
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

const maxImportSize = 64 << 20

type importVerifiedCommand struct {
	roleFlag
	File string `arg:"" help:"A file as export prints it."`
}

func (c importVerifiedCommand) Run(ctx context.Context, a *app) error {
	text, err := textfile.Read(c.File, maxImportSize)
	if err != nil {
		return err
	}
	return c.withDesk(a, func(desk feedback.Desk, who access.Principal) error {
		n, err := desk.Import(ctx, who, text, a.cfg.Location)
		if err != nil {
			return fmt.Errorf("%s: %w", c.File, err)
		}
		_, err = fmt.Fprintf(a.stdout, "Queries imported: %d.\n", n)
		return err
	})
}

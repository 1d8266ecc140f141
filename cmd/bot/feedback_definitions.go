package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/catalog"
	"footnote/internal/display"
)

type definitionCommands struct {
	List   listDefinitionsCommand   `cmd:"" default:"withargs" help:"List the approved definitions."`
	Remove removeVerifiedCommand    `cmd:"" help:"Withdraw definitions."`
	Export exportDefinitionsCommand `cmd:"" help:"Write the definitions into the catalog files."`
}

type listDefinitionsCommand struct {
	roleFlag
	JSON bool `help:"Print one JSON object for each definition."`
}

func (c listDefinitionsCommand) Run(ctx context.Context, a *app) error {
	return c.withDesk(a, func(desk feedback.Desk, who access.Principal) error {
		all, err := desk.Definitions(ctx, who)
		if err == nil && len(all) == 0 {
			fmt.Fprintln(a.stderr, "There are no definitions. Teach one in a chat, and pin the reply.")
		}
		return errors.Join(err, a.printApproved(c.JSON, all...))
	})
}

func (e *env) printDefinition(v feedback.Verified) {
	fmt.Fprintf(e.stdout, "%s  %s: %s\n    Taught by %s. Approved by %s on %s.\n", v.ID, v.Database, display.Line(v.Definition.String()),
		display.Line(v.Definition.Author), display.Line(v.Approver()), v.At.In(e.cfg.Location).Format(time.DateOnly))
}

type exportDefinitionsCommand struct{ roleFlag }

func (c exportDefinitionsCommand) Run(ctx context.Context, a *app) error {
	options, err := a.agentOptions()
	if err != nil {
		return err
	}
	if a.cfg.Demo {
		return errors.New("the demo's catalog is built in; list a database under databases in config.yaml, or pass --db")
	}
	return c.withDesk(a, func(desk feedback.Desk, who access.Principal) error {
		all, err := desk.Definitions(ctx, who)
		if err != nil {
			return err
		}
		if len(all) == 0 {
			fmt.Fprintln(a.stderr, "There are no definitions to export.")
		}
		for _, db := range options.Databases {
			var definitions []agent.Definition
			for _, v := range slices.Backward(all) {
				if v.Database == db.Name() {
					definitions = append(definitions, *v.Definition)
				}
			}
			if len(definitions) == 0 {
				continue
			}
			file, err := catalog.Load(db.Catalog)
			if err == nil {
				err = file.Adopt(definitions...)
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Definitions written to %s: %d.\n", db.Catalog, len(definitions))
		}
		return nil
	})
}

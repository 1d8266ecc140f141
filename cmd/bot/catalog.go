package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"footnote/agent"
)

type catalogCommand struct {
	Check    bool   `help:"Only report mistakes; write nothing."`
	Database string `help:"Only this database." placeholder:"NAME"`
}

func (c catalogCommand) Run(ctx context.Context, a *app) error {
	if a.cfg.Demo && !c.Check || len(a.cfg.Databases) == 0 {
		return errors.New("there is no database to describe; list one under databases in config.yaml, or pass --db")
	}
	options, err := a.agentOptions()
	if err != nil {
		return err
	}
	databases := slices.DeleteFunc(options.Databases, func(db agent.Database) bool { return c.Database != "" && !strings.EqualFold(db.Name(), c.Database) })
	if len(databases) == 0 {
		return fmt.Errorf("there is no database named %q; see the names in \"bot doctor\"", c.Database)
	}
	report := &checkReport{out: a.stdout}
	for _, db := range databases {
		checkCatalog(ctx, options, db, !c.Check, report)
	}
	return report.result()
}

func (a *app) checkCatalogs(ctx context.Context, report *checkReport) {
	options, err := a.agentOptions()
	if err != nil {
		return // it is reported with the databases
	}
	for _, db := range options.Databases {
		if _, err := os.Stat(db.Catalog); err == nil {
			checkCatalog(ctx, options, db, false, report)
		}
	}
}

// checkCatalog gives each database an agent of its own, so that a mistake in
// one file does not hide the state of the others.
func checkCatalog(ctx context.Context, options agent.Options, db agent.Database, write bool, report *checkReport) {
	subject, changed := "catalog "+db.Name(), false
	options.Databases = []agent.Database{db}
	bot, err := agent.New(options)
	if err == nil && write {
		changed, err = bot.WriteCatalog(ctx, db.Name())
	}
	var mistakes []error
	if err == nil {
		mistakes, err = bot.CheckCatalog(ctx, db.Name())
	}
	for _, mistake := range mistakes {
		report.fail(subject, mistake)
	}
	switch {
	case err != nil:
		report.fail(subject, err)
	case changed:
		report.ok(subject, "wrote "+db.Catalog)
	case len(mistakes) == 0:
		report.ok(subject, "no mistakes in "+db.Catalog)
	}
}

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent"
	"footnote/internal/access"
	"footnote/sql"
)

// checkRowRules fails on a rule that names no table, or that its database rejects.
func checkRowRules(ctx context.Context, databases []*sql.DB, role access.Role) error {
	var ruled []*sql.DB
	for _, rule := range role.Rows {
		named, err := namedBy(rule.Table, databases)
		if err != nil {
			return fmt.Errorf("access.roles.%s.rows: %w", role.Name, err)
		}
		mayMatch := func(found inspection) bool { return found.err != nil || found.matchesTable(rule.Table) }
		if !slices.ContainsFunc(inspectAll(ctx, named), mayMatch) {
			return fmt.Errorf("access.roles.%s.rows: %s matches no table; write db.table or db.schema.table", role.Name, rule.Table)
		}
		ruled = append(ruled, named...)
	}
	for _, db := range databases {
		if !slices.Contains(ruled, db) {
			continue
		}
		if err := db.CheckRowRules(ctx, role); err != nil {
			return err
		}
	}
	return nil
}

func (s inspection) matchesTable(pattern access.Pattern) bool {
	return slices.ContainsFunc(s.schema.Tables, func(t *sql.Table) bool {
		return pattern.Matches(access.Object{Database: s.db.Name(), Schema: t.Schema, Table: t.Name})
	})
}

// reportRowRules says what each role's rules filter, close and leave open.
func (a *app) reportRowRules(ctx context.Context, report *checkReport) {
	options, err := a.agentOptions()
	if err != nil {
		return // it is reported with the databases
	}
	for _, db := range options.Databases {
		options.Databases = []agent.Database{db}
		bot, err := agent.New(options)
		if err != nil {
			continue // it is reported with the catalogs
		}
		for _, role := range a.cfg.Directory.Roles() {
			if len(access.As("", role).RowRules(db.Name())) > 0 {
				reportRole(ctx, report, bot, db.DB, role)
			}
		}
	}
}

func reportRole(ctx context.Context, report *checkReport, bot *agent.Agent, db *sql.DB, role access.Role) {
	subject, unruled := fmt.Sprintf("rows of %s for %s", db.Name(), role.Name), role
	unruled.Rows = nil
	with, errWith := db.Schema(ctx, access.As(inspector.ID, role))
	without, errWithout := db.Schema(ctx, access.As(inspector.ID, unruled))
	belonging, err := bot.UnruledTables(ctx, db.Name(), role)
	if errWith != nil || errWithout != nil || err != nil {
		return // it is reported with the databases
	}
	var filtered, closed []string
	for _, t := range without.Tables {
		switch i := slices.IndexFunc(with.Tables, func(open *sql.Table) bool { return open.ID() == t.ID() }); {
		case i < 0:
			closed = append(closed, t.ID())
		case with.Tables[i].Filtered:
			filtered = append(filtered, t.ID())
		}
	}
	if len(filtered) > 0 {
		report.ok(subject, "filtered: "+strings.Join(filtered, ", "))
	}
	if len(closed) > 0 {
		report.warn(subject, "closed, since they could show hidden rows: "+strings.Join(closed, ", "))
	}
	if len(belonging) > 0 {
		report.warn(subject, "these belong to a filtered table and have no rule, so all of their rows are open: "+strings.Join(belonging, ", "))
	}
}

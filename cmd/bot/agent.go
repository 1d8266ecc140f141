package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"footnote/agent"
	"footnote/internal/catalog"
	"footnote/internal/config"
	"footnote/internal/demo"
)

type agentCommands struct {
	Ask     askCommand     `cmd:"" help:"Answer one question."`
	Route   routeCommand   `cmd:"" help:"Show where a question would be looked up."`
	Catalog catalogCommand `cmd:"" help:"Write or update the catalog file of each database."`
	Eval    evalCommand    `cmd:"" help:"Measure the bot on questions with known answers."`
}

// useDemo makes the built-in demo the configured sources, with data of its own.
func (a *app) useDemo(ctx context.Context) error {
	a.cfg.DataDir = filepath.Join(a.cfg.DataDir, "demo")
	paths, err := demo.Install(ctx, a.cfg.DataDir)
	a.cfg.CatalogDir = paths.CatalogDir
	a.cfg.Databases = []config.Database{{Name: demo.Name, URL: paths.Database}}
	a.cfg.Documents = []config.Documents{{Name: "briefs", Path: paths.Briefs}}
	return err
}

func (a *app) agent(ctx context.Context) (*agent.Agent, error) {
	return once(a, "agent", func() (*agent.Agent, error) {
		options, err := a.agentOptions(ctx)
		if err != nil {
			return nil, err
		}
		if options.Library, err = a.library(ctx); err != nil {
			return nil, err
		}
		if options.Approvals, err = a.approvals(ctx); err != nil {
			return nil, err
		}
		return agent.New(options)
	})
}

// agentOptions leaves out the documents, which not every command needs.
func (a *app) agentOptions(ctx context.Context) (agent.Options, error) {
	cfg, router := a.cfg, a.cfg.Router
	options := agent.Options{
		Model:    a.model(),
		Embedder: a.embedder(),
		Decider:  a.decider(),
		Router: agent.RouterOptions{
			Floor: router.Floor, Sure: router.Sure, Margin: router.Margin, MaxTables: router.MaxTables, LocalOnly: router.Decider == "none",
		},
		NoDirect:     !cfg.Agent.Direct,
		WithholdRows: cfg.Model.WithholdRows,
		MaxAttempts:  cfg.Agent.MaxAttempts,
		MaxRows:      cfg.Limits.Rows,
		PromptTokens: cfg.Model.PromptTokens,
		Timeout:      cfg.Agent.Timeout,
		CacheDir:     filepath.Join(cfg.DataDir, "cache"),
		Now:          func() time.Time { return time.Now().In(cfg.Location) },
		Secrets:      a.secrets,
		Log:          a.log,
	}
	options.FiscalYearStart, options.WeekStart = cfg.FirstMonth, cfg.FirstWeekday
	if cfg.Demo {
		options.Notice = demo.Notice
	}
	databases, err := a.databases(ctx)
	for i, db := range databases {
		options.Databases = append(options.Databases, agent.Database{
			DB: db, Catalog: catalog.Path(cfg.CatalogDir, db.Name()), Stamp: func() string { return stamp(cfg.Databases[i].URL) },
		})
	}
	return options, err
}

// stamp tells one database from another and, for a file, one content from the next.
func stamp(location string) string {
	parts := []string{location}
	for _, path := range []string{location, location + "-wal"} {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			parts = append(parts, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	return strings.Join(parts, " ")
}

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"footnote/adapters"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/catalog"
	"footnote/internal/demo"
	"footnote/internal/schedule"
	ragsqlite "footnote/rag/sqlite"
	"footnote/sql"
	"footnote/sql/sheet"
	"footnote/sql/sqlite"
)

// An app is every part of the bot. Each is opened on first use, and only once.
// A command's Run takes the app, or just the part that it needs.
type app struct {
	*env
	models    modelSet
	stores    *storeSet
	databases *databaseSet
	documents *documentSet
	agent     func() (*agent.Agent, error)
}

func newApp(ctx context.Context, e *env) *app {
	a := &app{env: e, models: modelSet{e}, stores: &storeSet{env: e}, databases: &databaseSet{env: e}}
	a.documents = &documentSet{env: e, stores: a.stores, models: a.models}
	a.stores.answers, a.stores.state = lazy(ctx, a.stores.openAnswers), lazy(ctx, a.stores.openState)
	a.databases.all = sync.OnceValues(a.databases.openAll)
	a.documents.library, a.documents.current = lazy(ctx, a.documents.openLibrary), lazy(ctx, a.documents.openCurrent)
	a.agent = lazy(ctx, a.newAgent)
	return a
}

func lazy[T any](ctx context.Context, open func(context.Context) (T, error)) func() (T, error) {
	return sync.OnceValues(func() (T, error) { return open(ctx) })
}

func (a *app) newAgent(ctx context.Context) (*agent.Agent, error) {
	options, err := a.agentOptions()
	if err != nil {
		return nil, err
	}
	if options.Library, err = a.documents.current(); err != nil {
		return nil, err
	}
	if options.Approvals, err = a.stores.verifiedQueries(ctx); err != nil {
		return nil, err
	}
	return agent.New(options)
}

// agentOptions leaves out the documents, which not every command needs.
func (a *app) agentOptions() (agent.Options, error) {
	cfg, router := a.cfg, a.cfg.Router
	options := agent.Options{
		Model:    a.models.model(),
		Embedder: a.models.embedder(),
		Decider:  a.models.decider(),
		Router: agent.RouterOptions{
			Floor: router.Floor, Sure: router.Sure, Margin: router.Margin, MaxTables: router.MaxTables, LocalOnly: router.Decider == "none",
		},
		NoDirect:     !cfg.Agent.Direct,
		WithholdRows: cfg.Model.WithholdRows,
		MaxAttempts:  cfg.Agent.MaxAttempts,
		MaxSteps:     cfg.Agent.MaxSteps,
		MaxRows:      cfg.Limits.Rows,
		PromptTokens: cfg.Model.PromptTokens,
		Timeout:      cfg.Agent.Timeout,
		CacheDir:     filepath.Join(cfg.DataDir, "cache"),
		Now:          func() time.Time { return time.Now().In(cfg.Location) },
		Guard:        a.databases.guardOptions(),
		Files:        a.fileReaders(),
		Combine:      sqlite.FromResults,
		Secrets:      a.secrets,
		Log:          a.log,
	}
	options.FiscalYearStart, options.WeekStart = cfg.FirstMonth, cfg.FirstWeekday
	if cfg.Demo {
		options.Notice = demo.Notice
	}
	databases, err := a.databases.all()
	for i, db := range databases {
		options.Databases = append(options.Databases, agent.Database{
			DB: db, Catalog: catalog.Path(cfg.CatalogDir, db.Name()), Stamp: func() string { return stamp(cfg.Databases[i].URL) },
		})
	}
	return options, err
}

func (a *app) fileReaders() agent.FileReaders {
	return agent.FileReaders{
		IsTable: sheet.IsTable,
		OpenTables: func(path, cacheDir string) (sql.Engine, error) {
			return sheet.Open(path, sheet.Options{Location: a.cfg.Location, CacheDir: cacheDir})
		},
		OpenIndex: ragsqlite.Open,
		Reading:   a.documents.reading(),
	}
}

// stamp tells one database from another and, for a file, one content from the next.
func stamp(location string) string {
	parts, paths := []string{location}, []string{location, location + "-wal"}
	entries, _ := os.ReadDir(location) // none, unless it is a folder
	for _, entry := range entries {
		paths = append(paths, filepath.Join(location, entry.Name()))
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 && !info.IsDir() {
			parts = append(parts, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	return strings.Join(parts, " ")
}

func (a *app) desk() (desk feedback.Desk, err error) {
	if desk.Store, err = a.stores.answers(); err == nil {
		desk.Agent, err = a.agent()
	}
	return desk, err
}

// flowConfig gathers what the chat flow works with.
func (a *app) flowConfig() (c adapters.Config, err error) {
	chat, limits := a.cfg.Chat, a.cfg.Limits
	c = adapters.Config{
		Directory: a.cfg.Directory, Log: a.log, Charts: chat.Charts,
		Workers: chat.Workers, Lease: chat.TakeoverAfter, Drain: chat.Drain,
		Emoji: adapters.Emoji{Up: a.cfg.Feedback.Up, Down: a.cfg.Feedback.Down, Approve: a.cfg.Feedback.Approve}, ReviewChannel: a.cfg.Feedback.ReviewChannel,
		ConversationTTL: chat.ConversationTTL, ChoiceTTL: chat.ChoiceTTL,
		Limits: adapters.Limits{
			QuestionsPerMinute: limits.QuestionsPerMinute, CSVRows: limits.CSVRows, FileBytes: int64(limits.FileMB) << 20, Files: limits.Files,
			TokensPerDay: limits.TokensPerDay, TokensPerPerson: chat.TokensPerPerson, Location: a.cfg.Location,
		},
	}
	if c.State, err = a.stores.state(); err != nil {
		return c, err
	}
	if c.Answers, err = a.stores.answers(); err != nil {
		return c, err
	}
	bot, err := a.agent()
	c.Agent, c.Files = bot, bot
	if limits := a.cfg.Schedules; limits.PerPerson > 0 {
		c.Schedules = adapters.Schedules{Store: schedule.DeskIn(c.Answers).Store, Runner: bot, MinInterval: limits.MinInterval, PerPerson: limits.PerPerson}
	}
	return c, err
}

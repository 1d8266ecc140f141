// Package tools is the only way from a question to a database or a document.
// Every tool is bound to the rights of the asker and the audience, and what it
// finds becomes numbered evidence.
package tools

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"footnote/agent/internal/attach"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/source"
	"footnote/agent/internal/trace"
	"footnote/agent/internal/verified"
	"footnote/internal/access"
	"footnote/internal/answer"
	"footnote/internal/sqlsyntax"
	"footnote/rag"
	"footnote/sql"
)

// Config is what the tools of all questions share.
type Config struct {
	Sources  source.Set
	Library  *rag.Library
	Verified *verified.Queries
	Files    *attach.Cache
	// Guard holds for combined results.
	Guard sql.Options
	// WithholdRows keeps all that a database stores out of what a model is shown.
	WithholdRows bool
	Log          *slog.Logger
}

// Tools serve one question.
type Tools struct {
	// Evidence is what they have found so far.
	Evidence Evidence
	// StoreFailed is set when Load could not catch up with what people approved.
	StoreFailed bool

	config   Config
	question *answer.Question
	now      time.Time
	trace    *trace.Trace

	databases []*schema.Database
	down      map[string]error
	libraries libraries
	// attached holds the databases that are files of the conversation, and
	// unreadable why others of its files are not sources.
	attached   map[string]bool
	unreadable map[string]error
	// made holds the output of each call that a model has made.
	made map[Call]output
	// timedOut holds the statements that took too long. Calls run side by side.
	timedOut sync.Map
}

// New returns tools with the rights and limits of q. Only Query, Check and MayRead
// work before Load.
func New(config Config, q *answer.Question, now time.Time, trace *trace.Trace) *Tools {
	t := &Tools{config: config, question: q, now: now, trace: trace, made: map[Call]output{}}
	if config.Library != nil {
		t.libraries = libraries{config.Library}
	}
	return t
}

// Load reads the schemas that the asker may see.
func (t *Tools) Load(ctx context.Context) error { return t.load(ctx, source.Set.Views) }

// LoadReady is Load, except that a database much slower than the others counts as down.
func (t *Tools) LoadReady(ctx context.Context) error {
	if t.HasDocuments() || len(t.config.Sources)+len(t.question.Files) > 1 && t.question.Database == "" {
		return t.load(ctx, source.Set.ReadyViews)
	}
	return t.Load(ctx)
}

// Loading names the databases that LoadReady did not wait for.
func (t *Tools) Loading() []string {
	names, _ := t.Down()
	return slices.DeleteFunc(names, func(name string) bool { return !errors.Is(t.down[name], source.ErrLoading) })
}

func (t *Tools) load(ctx context.Context, views func(source.Set, context.Context, access.Principal) ([]*schema.Database, map[string]error, error)) (err error) {
	t.attachFiles(ctx)
	if err := t.config.Verified.Refresh(ctx); err != nil {
		t.config.Log.Warn("verified queries and definitions cannot be read", "error", err)
		t.StoreFailed = true
	}
	sources := t.config.Sources
	if t.question.Database != "" {
		only, err := sources.Named(t.question.Database)
		if err != nil {
			return err
		}
		sources = source.Set{only}
	}
	t.databases, t.down, err = views(sources, ctx, t.question.Who)
	if err == nil {
		maps.Copy(t.down, t.unreadable)
	}
	return err
}

// Databases returns those that have a table that the asker may see.
func (t *Tools) Databases() []*schema.Database { return t.databases }

// Database returns one of Databases. The name of a lone one may be left out.
func (t *Tools) Database(name string) (*schema.Database, error) {
	var names []string
	for _, db := range t.databases {
		if strings.EqualFold(db.Name, name) || name == "" && len(t.databases) == 1 {
			return db, nil
		}
		names = append(names, db.Name)
	}
	if err := t.down[name]; err != nil {
		return nil, err
	}
	return nil, argumentError(fmt.Sprintf("there is no database %.80q; there is %.1000s", name, strings.Join(names, ", ")))
}

// Down names the databases that cannot be read, and says why the first cannot.
func (t *Tools) Down() ([]string, error) {
	names := slices.Sorted(maps.Keys(t.down))
	if len(names) == 0 {
		return nil, nil
	}
	return names, t.down[names[0]]
}

// WithholdsRows reports whether a model must be shown nothing that a database stores.
func (t *Tools) WithholdsRows() bool { return t.config.WithholdRows }

// DatabaseOf returns the first of databases that has most of a statement's names as tables.
func DatabaseOf(databases []*schema.Database, statement string) *schema.Database {
	if len(databases) == 1 {
		return databases[0]
	}
	counts := make([]int, len(databases))
	for i, db := range databases {
		counts[i] = len(TablesOf(db, statement))
	}
	return databases[slices.Index(counts, slices.Max(counts))]
}

// TablesOf returns the tables whose names stand in a statement.
func TablesOf(db *schema.Database, statement string) (tables []*schema.Table) {
	for _, token := range sqlsyntax.Scan(statement) {
		if table := db.Table(token.Value); token.IsName() && table != nil && !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	return tables
}

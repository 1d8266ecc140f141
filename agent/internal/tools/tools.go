// Package tools is the only way from a question to a database or a document.
// Every tool is bound to the rights of the asker and the audience, and what it
// finds becomes numbered evidence.
package tools

import (
	"context"
	"log/slog"
	"maps"
	"time"

	"footnote/agent/internal/attach"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/source"
	"footnote/agent/internal/trace"
	"footnote/agent/internal/verified"
	"footnote/internal/access"
	"footnote/internal/answer"
	"footnote/rag"
	"footnote/sql"
)

// Config is what the tools of all questions share.
type Config struct {
	Sources  source.Set
	Library  *rag.Library
	Verified *verified.Queries
	Files    *attach.Cache
	// Combine makes a database of results, and Guard holds for that.
	Combine func(tables map[string]*sql.Result) (sql.Engine, error)
	Guard   sql.Options
	// WithholdRows keeps all that a database stores out of what a model is shown.
	WithholdRows bool
	Log          *slog.Logger
}

// Tools serve one question.
type Tools struct {
	SQL      *Databases
	Docs     *Documents
	Approved Approved
	Rights   Rights
	// Evidence is what they have found so far.
	Evidence Evidence
	// StoreFailed is set when Load could not catch up with what people approved.
	StoreFailed bool

	*binding
	// made holds the output of each call that a model has made.
	made map[Call]output
}

// A binding ties each tool to one question, and so to its rights and limits.
type binding struct {
	config   Config
	question *answer.Question
	now      time.Time
	trace    *trace.Trace
}

// New returns tools with the rights and limits of q. Only Rights, and the Query
// and Check of SQL, work before Load.
func New(config Config, q *answer.Question, now time.Time, trace *trace.Trace) *Tools {
	b := &binding{config, q, now, trace}
	t := &Tools{binding: b, SQL: &Databases{binding: b}, Docs: &Documents{binding: b}, made: map[Call]output{}}
	t.Rights = Rights{b, t.SQL}
	t.Approved = Approved{b, t.SQL, t.Rights}
	if config.Library != nil {
		t.Docs.libraries = libraries{config.Library}
	}
	return t
}

// Load reads the schemas that the asker may see.
func (t *Tools) Load(ctx context.Context) error { return t.load(ctx, source.Set.Views) }

// LoadReady is Load, except that a database much slower than the others counts as down.
func (t *Tools) LoadReady(ctx context.Context) error {
	if t.Docs.Exist() || len(t.config.Sources)+len(t.question.Files) > 1 && t.question.Database == "" {
		return t.load(ctx, source.Set.ReadyViews)
	}
	return t.Load(ctx)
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
	t.SQL.all, t.SQL.down, err = views(sources, ctx, t.question.Who)
	if err == nil {
		maps.Copy(t.SQL.down, t.SQL.unreadable)
	}
	return err
}

// WithholdsRows reports whether a model must be shown nothing that a database stores.
func (t *Tools) WithholdsRows() bool { return t.config.WithholdRows }

package agent

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"footnote/agent/internal/attach"
	"footnote/agent/internal/calendar"
	"footnote/internal/redact"
	"footnote/llm"
	"footnote/rag"
	"footnote/sql"
)

// Options configure an Agent. Every field may be left zero.
type Options struct {
	Databases []Database
	Library   *rag.Library
	Model     llm.Model
	// Embedder helps to rank tables when a question's words do not.
	Embedder llm.Embedder
	// Decider picks what Model sees first when routing is unsure.
	Decider Decider
	Router  RouterOptions
	// Approvals holds the verified queries.
	Approvals Approvals

	NoDirect     bool          // leave all SQL to the model
	WithholdRows bool          // show the model nothing that a database stores
	MaxAttempts  int           // final statements that may fail; 3 when zero
	MaxSteps     int           // model calls for one question; 8 when zero
	MaxRows      int           // 100 when zero
	PromptTokens int           // the budget of one prompt; 48,000 when zero
	Timeout      time.Duration // for one question; 4 minutes when zero

	// CacheDir keeps samples of values between runs, and attached files while they are in use.
	CacheDir string
	// Files reads what people attach to a conversation.
	Files FileReaders
	// Combine, such as sqlite.FromResults, makes a SQLite database of results.
	// Without it, no two sources can be joined.
	Combine func(tables map[string]*sql.Result) (sql.Engine, error)
	// Guard holds for attached files and combined results.
	Guard sql.Options
	// Notice is copied into every answer.
	Notice string
	// Secrets are kept out of answers and traces.
	Secrets redact.Secrets
	// Now gives the time, in the zone in which days begin; UTC when nil.
	Now func() time.Time
	// FiscalYearStart, when set, is the month from which years and quarters count.
	FiscalYearStart time.Month
	// WeekStart is the first day of a week, from 1 for Monday to 7 for Sunday.
	WeekStart int
	Log       *slog.Logger
}

// FileReaders are the implementations that read attached files.
type FileReaders = attach.Readers

// A Database is a source for SQL.
type Database struct {
	*sql.DB
	// Catalog is the path of its catalog file, which need not exist.
	Catalog string
	// Stamp, if set, changes when the database is another or its rows have
	// changed. Without that, values are sampled again only by age.
	Stamp func() string
}

// RouterOptions tune when routing trusts itself. Zero takes the default.
type RouterOptions struct {
	// Floor is the fit below which a database cannot answer, and Sure the fit
	// from which nothing else is asked.
	Floor, Sure float64
	// Margin is the share of the best score within which two databases fit alike.
	Margin float64
	// MaxTables is how many tables routing picks. A schema that is too large for
	// a prompt shows up to twice as many in full.
	MaxTables int
	// LocalOnly never asks a model where to look: a question that fits none of
	// several sources is turned away.
	LocalOnly bool
}

// A Decider says which sources a question needs, when local signals are unsure.
type Decider interface {
	// Decide says, for each description, whether that source is needed.
	Decide(ctx context.Context, question string, descriptions []string) ([]bool, llm.Usage, error)
}

func (o Options) withDefaults() Options {
	o.MaxAttempts, o.MaxSteps, o.MaxRows = cmp.Or(o.MaxAttempts, 3), cmp.Or(o.MaxSteps, 8), cmp.Or(o.MaxRows, 100)
	o.PromptTokens, o.Timeout = cmp.Or(o.PromptTokens, 48_000), cmp.Or(o.Timeout, 4*time.Minute)
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.Guard.Logger = cmp.Or(o.Guard.Logger, o.Log)
	r := &o.Router
	r.Floor, r.Sure, r.Margin, r.MaxTables = cmp.Or(r.Floor, 0.5), cmp.Or(r.Sure, 0.75), cmp.Or(r.Margin, 0.02), cmp.Or(r.MaxTables, 5)
	if o.Now == nil {
		o.Now = func() time.Time { return time.Now().UTC() }
	}
	return o
}

func (o Options) fileCache() *attach.Cache {
	dir := filepath.Join(o.CacheDir, "attached")
	if o.CacheDir == "" {
		dir = filepath.Join(os.TempDir(), fmt.Sprint("footnote-attached-", os.Getuid()))
	}
	return attach.NewCache(attach.Config{
		Dir: dir, Idle: o.Timeout + 10*time.Minute, Guard: o.Guard,
		Readers: o.Files, Calendar: o.calendar(), Log: o.Log,
	})
}

func (o Options) calendar() calendar.Calendar {
	return calendar.Calendar{YearStart: o.FiscalYearStart, WeekLead: (8 - max(o.WeekStart, 1)) % 7}
}

// CallLimits returns MaxSteps, MaxAttempts and PromptTokens as they apply. An
// agent without a model takes no steps and makes no attempts.
func (a *Agent) CallLimits() (steps, attempts, promptTokens int) {
	if a.options.Model == nil {
		return 0, 0, a.options.PromptTokens
	}
	return a.options.MaxSteps, a.options.MaxAttempts, a.options.PromptTokens
}

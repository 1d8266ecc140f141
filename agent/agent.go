package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"
	"unicode"

	"footnote/internal/access"
	"footnote/internal/logs"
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
	// Decider is asked when routing is unsure. If it is nil or fails, Model is.
	Decider Decider
	Router  RouterOptions
	// Approvals holds the verified queries.
	Approvals Approvals

	NoDirect     bool          // leave all SQL to the model
	WithholdRows bool          // show the model nothing that a database stores
	MaxAttempts  int           // statements for one question; 3 when zero
	MaxRows      int           // 100 when zero
	PromptTokens int           // the budget of one prompt; 12,000 when zero
	Timeout      time.Duration // for one question; 4 minutes when zero

	// CacheDir keeps samples of values between runs.
	CacheDir string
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
	// MaxTables is how many tables a prompt is filled up to.
	MaxTables int
	// LocalOnly never asks a model where to look.
	LocalOnly bool
}

// An Agent answers questions. It is safe for concurrent use.
type Agent struct {
	options  Options
	sources  []*source
	vectors  tableVectors
	casebook casebook
}

// New returns an Agent. It reads the catalogs, but connects to nothing yet.
func New(options Options) (*Agent, error) {
	options.MaxAttempts = cmp.Or(options.MaxAttempts, 3)
	options.MaxRows = cmp.Or(options.MaxRows, 100)
	options.PromptTokens = cmp.Or(options.PromptTokens, 12_000)
	options.Timeout = cmp.Or(options.Timeout, 4*time.Minute)
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	r := &options.Router
	r.Floor, r.Sure, r.Margin, r.MaxTables = cmp.Or(r.Floor, 0.5), cmp.Or(r.Sure, 0.75), cmp.Or(r.Margin, 0.02), cmp.Or(r.MaxTables, 5)
	if options.Now == nil {
		options.Now = func() time.Time { return time.Now().UTC() }
	}
	a := &Agent{options: options}
	for _, db := range options.Databases {
		s, err := newSource(db, options)
		if err != nil {
			return nil, err
		}
		a.sources = append(a.sources, s)
	}
	return a, nil
}

// Ask answers a question. Whatever goes wrong is an Outcome of the answer.
func (a *Agent) Ask(ctx context.Context, q Question) Answer {
	return a.conduct(ctx, q, (*inquiry).answer)
}

// conduct bounds the work on a question, and completes its answer.
func (a *Agent) conduct(ctx context.Context, q Question, work func(*inquiry, context.Context) Answer) Answer {
	ctx, cancel := context.WithTimeout(ctx, a.options.Timeout)
	defer cancel()
	started, id := time.Now(), strings.ToLower(rand.Text()[:16])
	ctx = logs.WithAnswer(ctx, id)
	in := a.inquire(q)
	var answer Answer
	if err := in.safely(func() { answer = work(in, ctx) }); err != nil {
		answer = in.failure(err)
	}
	answer.ID = AnswerID(id)
	answer.Question, answer.Notice, answer.ElapsedMS = in.Text, a.options.Notice, time.Since(started).Milliseconds()
	answer.Route = cmp.Or(answer.Route, RouteNone)
	in.notes.copyTo(&answer)
	hide(&answer, a.options.Secrets)
	answer.Options, answer.Warnings = orEmpty(answer.Options), orEmpty(answer.Warnings)
	answer.Queries, answer.Citations = orEmpty(answer.Queries), orEmpty(answer.Citations)
	return answer
}

// orEmpty makes a list [] in JSON, and not null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// An inquiry is one question on its way to an answer.
type inquiry struct {
	*Agent
	Question
	now   time.Time
	notes *notes
	// earlierDatabase answered the question that this one follows up.
	earlierDatabase string
	// glossary holds the catalogs' notes on the question's terms, which help a search.
	glossary []string
}

func (a *Agent) inquire(q Question) *inquiry {
	if q.Text = strings.TrimSpace(strings.Map(plainSpace, q.Text)); q.MaxRows <= 0 || q.MaxRows > a.options.MaxRows {
		q.MaxRows = a.options.MaxRows
	}
	return &inquiry{Agent: a, Question: q, now: a.options.Now(), notes: &notes{keepPrompts: q.Who.IsAdmin(), asked: time.Now(), watch: q.Watch}}
}

// plainSpace undoes the no-break spaces of text that was copied from a page.
func plainSpace(r rune) rune {
	if unicode.Is(unicode.Zs, r) {
		return ' '
	}
	return r
}

// answer is the one pipeline that every question takes.
func (in *inquiry) answer(ctx context.Context) Answer {
	if refusal := in.screen(); refusal != nil {
		return *refusal
	}
	view, err := in.survey(ctx, in.Who, in.Database)
	if err != nil {
		return in.failure(err)
	}
	if ending := in.followUp(ctx, view); ending != nil {
		return *ending
	}
	plan, vouched := in.planVouched(ctx, view)
	if !vouched {
		plan = in.route(ctx, view)
	}
	if in.Routed != nil {
		in.Routed(in.routing(plan))
	}
	answer := plan.ending
	if answer == nil {
		answer = new(in.compose(ctx, in.gather(ctx, plan)))
	}
	answer.Route, answer.Why = plan.route(), plan.why
	return *answer
}

var errInternal = errors.New("something went wrong on my side; the log has the details")

// safely keeps a fault in one question from ending the process.
func (a *Agent) safely(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			a.options.Log.Error("a question caused a panic", "cause", cause, "stack", string(debug.Stack()))
			err = errInternal
		}
	}()
	work()
	return nil
}

func (in *inquiry) failure(err error) Answer {
	text := asSentence(err.Error())
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		text = fmt.Sprintf("I ran out of time after %s; try a narrower question, or raise agent.timeout.", in.options.Timeout)
	case errors.Is(err, context.Canceled):
		text = "I was stopped before I finished; please ask again."
	}
	return Answer{Outcome: Failed, Text: text}
}

// Export runs an answer's query again as who, under a row cap of its own. Its
// error may be shown to who.
func (a *Agent) Export(ctx context.Context, who access.Principal, q Query, maxRows int) (Query, error) {
	s, err := a.source(q.Database)
	if err != nil {
		return Query{}, err
	}
	result, err := s.Query(ctx, who, q.SQL, maxRows)
	if err != nil {
		return Query{}, s.publicError(err)
	}
	setResult(&q, result)
	return q, nil
}

// MayRead reports whether who may see all of an answer's evidence today.
func (a *Agent) MayRead(ctx context.Context, who access.Principal, answer Answer) bool {
	for _, q := range answer.Queries {
		if s, err := a.source(q.Database); err != nil || s.Check(ctx, who, q.SQL) != nil {
			return false
		}
	}
	for _, c := range answer.Citations {
		inLibrary := a.options.Library != nil && a.options.Library.MayRead(who, c.Source, c.Document)
		if !inLibrary && !a.mayReadCatalog(ctx, who, c) {
			return false
		}
	}
	return true
}

package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"
	"unicode"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/loop"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/prompt"
	"footnote/agent/internal/recovery"
	"footnote/agent/internal/source"
	"footnote/agent/internal/strategy"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/agent/internal/trace"
	"footnote/agent/internal/verified"
	"footnote/agent/internal/xslices"
	"footnote/internal/logs"
)

// An Agent answers questions. It is safe for concurrent use.
type Agent struct {
	options    Options
	tools      tools.Config
	model      prompt.Client
	router     *plan.Router
	verified   strategy.Verified
	change     strategy.Change
	strategies []strategy.Strategy
}

// New returns an Agent. It reads the catalogs, but connects to nothing yet.
func New(options Options) (*Agent, error) {
	o := options.withDefaults()
	var sources source.Set
	for _, db := range o.Databases {
		s, err := source.New(source.Config{DB: db.DB, Catalog: db.Catalog, Stamp: db.Stamp, CacheDir: o.CacheDir, Calendar: o.calendar()}, o.Log)
		if err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	queries := &verified.Queries{Store: o.Approvals, Sources: sources, Calendar: o.calendar()}
	router := &plan.Router{
		Floor: o.Router.Floor, Sure: o.Router.Sure, Margin: o.Router.Margin, MaxTables: o.Router.MaxTables,
		NoDirect: o.NoDirect, HasModel: o.Model != nil, Embedder: o.Embedder,
	}
	if !o.Router.LocalOnly {
		router.Decider = o.Decider
	}
	a := &Agent{
		options: o, router: router, model: prompt.Client{Model: o.Model, Log: o.Log},
		tools:    tools.Config{Sources: sources, Library: o.Library, Files: o.fileCache(), Combine: o.Combine, Guard: o.Guard, Verified: queries, WithholdRows: o.WithholdRows, Log: o.Log},
		verified: strategy.Verified{Queries: queries, Router: router, Log: o.Log},
	}
	a.change = strategy.Change{Router: router, Calendar: o.calendar(), Model: a.model}
	a.strategies = []strategy.Strategy{
		strategy.Correction{Router: router},
		a.verified,
		strategy.Catalog{Router: router},
		a.change,
		strategy.Direct{Router: router},
		a.lastStrategy(),
	}
	return a, nil
}

func (a *Agent) lastStrategy() strategy.Strategy {
	o := a.options
	if o.Model == nil {
		return strategy.NoModel{Router: a.router}
	}
	return strategy.Model{Router: a.router, LocalOnly: o.Router.LocalOnly, Loop: loop.Config{
		Client: a.model, Steps: o.MaxSteps, Attempts: o.MaxAttempts, PromptTokens: o.PromptTokens,
		Floor: o.Router.Floor, MaxTables: o.Router.MaxTables, Calendar: o.calendar(),
	}}
}

// Ask answers a question. Whatever goes wrong is an Outcome of the answer.
func (a *Agent) Ask(ctx context.Context, q Question) Answer {
	return a.run(ctx, q, func(ctx context.Context, t *task.Task) Answer {
		if len(q.Calls) > 0 {
			return a.callTools(ctx, t)
		}
		answer := a.attempt(ctx, t, true)
		loading := t.Tools.SQL.Loading()
		switch {
		case len(loading) == 0 || ctx.Err() != nil:
		case answer.Outcome == Answered || answer.Outcome == Clarify:
			answer.Warnings = append(answer.Warnings, leftOutWarning(loading))
		default: // what was left out may hold the answer
			a.resetTask(t, q)
			return a.attempt(ctx, t, false)
		}
		return answer
	})
}

// attempt tries each strategy. mayLeaveOut lets it go on without a source that is slow to load.
func (a *Agent) attempt(ctx context.Context, t *task.Task, mayLeaveOut bool) Answer {
	if refusal := a.prepare(ctx, t, mayLeaveOut); refusal != nil {
		return *refusal
	}
	return a.converse(ctx, t)
}

// AskStandard answers as a text-to-SQL agent of the usual kind would, for
// comparison: one plain prompt holds every schema and the best passages, and
// nothing is routed, reviewed or checked. The model, the rights and the guard
// are those of Ask. It tries at most attempts statements; zero allows as many
// as Ask has.
func (a *Agent) AskStandard(ctx context.Context, q Question, attempts int) Answer {
	return a.run(ctx, q, func(ctx context.Context, t *task.Task) Answer {
		if refusal := a.prepare(ctx, t, false); refusal != nil {
			return *refusal
		}
		return strategy.First(ctx, t, strategy.Baseline{Client: a.model, Attempts: cmp.Or(attempts, a.options.MaxAttempts), PromptTokens: a.options.PromptTokens})
	})
}

// Route says where Ask would look first, without running any query.
func (a *Agent) Route(ctx context.Context, q Question) (Routing, error) {
	t := a.newTask(q)
	if refusal := a.screen(t); refusal != nil {
		return plan.Plan{Why: refusal.Text}.Routing(0), nil
	}
	if err := t.Tools.Load(ctx); err != nil {
		return plan.Plan{}.Routing(0), err
	}
	return a.router.Best(ctx, t).Routing(a.router.MaxTables), ctx.Err()
}

// prepare screens a question and loads what its asker may see. It returns an
// answer only if the question goes no further.
func (a *Agent) prepare(ctx context.Context, t *task.Task, mayLeaveOut bool) *Answer {
	if refusal := a.screen(t); refusal != nil {
		return refusal
	}
	if err := a.load(ctx, t, mayLeaveOut); err != nil {
		return new(compose.Failure(ctx, err))
	}
	t.Conversation = t.Tools.Rights.Recall(ctx, t.Conversation)
	if t.Earlier != nil && !t.Tools.Rights.MayRead(ctx, *t.Earlier) {
		t.Earlier = nil
	}
	return nil
}

// run bounds the work on a question, and completes its answer.
func (a *Agent) run(ctx context.Context, q Question, work func(context.Context, *task.Task) Answer) (answer Answer) {
	ctx, cancel := context.WithTimeoutCause(ctx, a.options.Timeout, compose.TimeoutError(a.options.Timeout))
	defer cancel()
	started, id := time.Now(), strings.ToLower(rand.Text()[:16])
	ctx = logs.WithAnswer(ctx, id)
	t := a.newTask(q)
	if err := recovery.Do(a.options.Log, func() { answer = work(ctx, t) }); err != nil {
		answer = compose.Failure(ctx, err)
	}
	answer.ID, answer.Question, answer.Route = AnswerID(id), t.Text, cmp.Or(answer.Route, RouteNone)
	answer.Notice, answer.ElapsedMS = a.options.Notice, time.Since(started).Milliseconds()
	answer.Consulted, answer.RowRules = t.Tools.Evidence.Consulted(answer), t.Tools.Rights.RowRules()
	if answer.Outcome == NoData && answer.RowRules != "" && len(answer.Queries) == 0 {
		t.Trace.Warn("This covers only part of the data: row rules apply to you.")
	}
	answer.Missing = strategy.MissingTerms(t, answer)
	t.Trace.AddTo(&answer)
	hideSecrets(&answer, a.options.Secrets)
	answer.Options, answer.Queries, answer.Citations = orEmpty(answer.Options), orEmpty(answer.Queries), orEmpty(answer.Citations)
	return answer
}

func (a *Agent) newTask(q Question) *task.Task {
	t := &task.Task{Trace: trace.New(q)}
	a.resetTask(t, q)
	return t
}

// resetTask starts work on q afresh, and keeps only t's trace.
func (a *Agent) resetTask(t *task.Task, q Question) {
	q.Text = strings.TrimSpace(strings.Map(plainSpace, q.Text))
	if q.MaxRows <= 0 || q.MaxRows > a.options.MaxRows {
		q.MaxRows = a.options.MaxRows
	}
	if q.Conversation == nil {
		q.Conversation = xslices.Map(q.History, exchangeOf)
	}
	*t = task.Task{Question: q, Now: a.options.Now(), Trace: t.Trace}
	t.Tools = tools.New(a.tools, &t.Question, t.Now, t.Trace)
}

// plainSpace undoes the no-break spaces of text that was copied from a page.
func plainSpace(r rune) rune {
	if unicode.Is(unicode.Zs, r) {
		return ' '
	}
	return r
}

// orEmpty makes a list [] in JSON, and not null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

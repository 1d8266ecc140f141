// Package trace records the steps and the cost of one answer.
package trace

import (
	"errors"
	"slices"
	"sync"
	"time"

	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/llm"
	"footnote/sql"
)

// A Trace is safe for concurrent use.
type Trace struct {
	keepPrompts bool
	started     time.Time
	watch       func(answer.Step)
	progress    func(string)

	mu       sync.Mutex
	steps    []answer.Step
	usage    llm.Usage
	warnings []string
	choices  []answer.Choice
}

// New starts the trace of a question. Only an admin's keeps prompts.
func New(q answer.Question) *Trace {
	return &Trace{keepPrompts: q.Who.IsAdmin(), started: time.Now(), watch: q.Watch, progress: q.Progress}
}

// Progress tells the asker what is about to be done.
func (t *Trace) Progress(status string) {
	if t.progress != nil {
		t.progress(status)
	}
}

// Record adds a step that began at started and ended with err.
func (t *Trace) Record(step answer.Step, started time.Time, err error) {
	step.StartMS, step.ElapsedMS = milliseconds(started.Sub(t.started)), milliseconds(time.Since(started))
	if err != nil {
		step.Error = err.Error()
	}
	if fault, ok := errors.AsType[*sql.QueryError](err); ok {
		step.Code = fault.Code
	}
	if fault, ok := errors.AsType[*llm.Error](err); ok {
		step.Code = string(fault.Fault)
	}
	if !t.keepPrompts {
		step.Prompt = nil
	}
	t.mu.Lock()
	t.steps = append(t.steps, step)
	t.mu.Unlock()
	if t.watch != nil {
		t.watch(step)
	}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Spend counts what a model call used.
func (t *Trace) Spend(usage llm.Usage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.usage.Add(usage)
}

// Warn adds a warning that holds whatever the answer turns out to rest on.
func (t *Trace) Warn(warning string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.warnings = append(t.warnings, warning)
}

// UseChoice notes that an earlier choice shaped the answer.
func (t *Trace) UseChoice(choice answer.Choice) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.choices = xslices.AppendMissing(t.choices, choice)
}

// DropChoice undoes UseChoice.
func (t *Trace) DropChoice(choice answer.Choice) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.choices = slices.DeleteFunc(t.choices, func(c answer.Choice) bool { return c == choice })
}

// AddTo gives a the steps, usage, warnings and choices so far.
func (t *Trace) AddTo(a *answer.Answer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	warnings := xslices.AppendMissing([]string{}, slices.Concat(t.warnings, a.Warnings)...)
	a.Trace, a.Usage, a.Warnings, a.Choices = t.steps, t.usage, warnings, t.choices
}

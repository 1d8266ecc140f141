package agent

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"footnote/llm"
	"footnote/sql"
)

// notes collect what the steps of an inquiry, which may run side by side, add
// to its answer.
type notes struct {
	keepPrompts bool
	asked       time.Time
	watch       func(Step)

	mu       sync.Mutex
	trace    []Step
	usage    llm.Usage
	warnings []string
	choices  []Choice
}

// record adds a step that began at started and ended with err.
func (n *notes) record(step Step, started time.Time, err error) {
	step.StartMS, step.ElapsedMS = milliseconds(started.Sub(n.asked)), milliseconds(time.Since(started))
	if err != nil {
		step.Error = err.Error()
	}
	if fault, ok := errors.AsType[*sql.QueryError](err); ok {
		step.Code = fault.Code
	}
	if fault, ok := errors.AsType[*llm.Error](err); ok {
		step.Code = string(fault.Fault)
	}
	if !n.keepPrompts {
		step.Prompt = nil
	}
	n.mu.Lock()
	n.trace = append(n.trace, step)
	n.mu.Unlock()
	if n.watch != nil {
		n.watch(step)
	}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func (n *notes) spend(usage llm.Usage) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.usage.Add(usage)
}

func (n *notes) warn(warning string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.warnings, warning) {
		n.warnings = append(n.warnings, warning)
	}
}

// used notes that an earlier choice shaped the answer.
func (n *notes) used(choice Choice) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.choices, choice) {
		n.choices = append(n.choices, choice)
	}
}

func (n *notes) copyTo(answer *Answer) {
	n.mu.Lock()
	defer n.mu.Unlock()
	answer.Trace, answer.Usage, answer.Warnings, answer.Choices = n.trace, n.usage, n.warnings, n.choices
}

// ask is the one way to the model, so that every call is traced and counted.
func (in *inquiry) ask(ctx context.Context, req llm.Request) (string, error) {
	started := time.Now()
	reply, err := in.options.Model.Complete(ctx, req)
	in.notes.spend(reply.Usage)
	in.notes.record(Step{Name: "model", Input: req.Name, Output: reply.Text, Prompt: req.Messages}, started, err)
	if fault, ok := errors.AsType[*llm.Error](err); ok {
		in.options.Log.InfoContext(ctx, "the model failed", "fault", fault.Fault, "detail", fault.Detail)
	}
	if reply.PromptCut {
		in.notes.warn("The model seems to have read only part of its prompt; give it a larger context, or lower model.prompt_tokens.")
	}
	return reply.Text, err
}

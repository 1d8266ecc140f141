// Package loop lets a model investigate a question. Each reply either ends the
// work, as the first does for most questions, or asks for tools.
package loop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/check"
	"footnote/agent/internal/compose"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/prompt"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/llm"
	"footnote/sql"
)

// mostCalls is how many tools one reply may ask for.
const mostCalls = 8

// Config is the model and its bounds.
type Config struct {
	Client prompt.Client
	// Steps bounds the model calls, and Attempts the final statements that fail.
	Steps, Attempts int
	// PromptTokens bounds each call's prompt.
	PromptTokens int
	// Floor and MaxTables are the router's.
	Floor     float64
	MaxTables int
	Calendar  calendar.Calendar
}

type loop struct {
	config     Config
	task       *task.Task
	plan       plan.Plan
	writer     *promptWriter
	briefing   briefing
	transcript transcript

	// last is set when the next reply must end the work.
	last bool
	// called holds the names of the tools that the model has used, and denied
	// the guard's refusal if it reached for what the asker may not see.
	called map[string]bool
	denied *sql.QueryError
	// attempts counts final statements, and failures those that did not run.
	attempts, failures int
	// fallback is the latest final statement that ran. It is the answer if
	// nothing better comes.
	fallback *tools.Result
	// sentBack holds why replies were sent back. Each reason is used once.
	sentBack map[reason]bool
}

// A reason is why a reply that would end the work is sent back.
type reason int

const (
	doubtfulResult reason = iota
	needsProse
	failedCheck
	gaveUpEarly
	faultyRule
	unreadSchedule
)

// A next is what follows a reply: the answer, or else a response for the model.
type next struct {
	answer   *answer.Answer
	response string
	// stuck is set when the model asked for nothing new.
	stuck bool
}

func end(a answer.Answer) next     { return next{answer: &a} }
func respond(response string) next { return next{response: response} }

// Run answers a question, starting from what the plan found and from the
// evidence that the task's tools already hold.
func Run(ctx context.Context, config Config, t *task.Task, p plan.Plan) answer.Answer {
	l := &loop{config: config, task: t, plan: p, called: map[string]bool{}, sentBack: map[reason]bool{}, last: config.Steps == 1}
	l.writer = &promptWriter{config: config, task: t, plan: p}
	l.writer.addPassages()
	l.brief(ctx, config.PromptTokens*prompt.BytesPerToken)
	var slowest time.Duration
	for step := 1; step <= config.Steps; step++ {
		started := time.Now()
		t.Trace.Progress("Thinking")
		text, err := config.Client.Ask(ctx, t.Trace, l.transcript.request())
		if isTooLong(err) && step < config.Steps && l.transcript.size() > leastPrompt {
			l.brief(ctx, l.transcript.size()/2) // the model's context is smaller than the budget
			l.last = l.last || step+1 == config.Steps
			continue
		}
		if err != nil {
			return l.interrupted(ctx, err)
		}
		next := l.act(ctx, readReply(text))
		if next.answer != nil {
			return *next.answer
		}
		if l.last {
			break
		}
		slowest = max(slowest, time.Since(started))
		deadline, bounded := ctx.Deadline()
		if next.stuck || step+1 == config.Steps || bounded && time.Until(deadline) < 2*slowest {
			l.last, next.response = true, next.response+"\n"+prompt.Render("loop.last", nil)
		}
		l.transcript.add(text, next.response, len(t.Tools.Evidence.Results()) > 0)
	}
	return l.unfinished("I ran out of steps.")
}

func isTooLong(err error) bool {
	failure, ok := errors.AsType[*llm.Error](err)
	return ok && failure.Fault == llm.TooLong
}

func (l *loop) act(ctx context.Context, r reply) next {
	l.completeQuestion(r)
	if fault := l.learn(ctx, r); fault != "" {
		return respond(fault)
	}
	switch r.Kind {
	case kindSQL:
		return l.finalQuery(ctx, r)
	case kindTools:
		return l.useTools(ctx, r.Tools)
	case kindAnswer:
		return l.finalProse(r)
	case kindNoData:
		return l.noData(ctx, r)
	case kindClarify:
		return l.clarify(r)
	case kindChat:
		return l.chatter(r)
	case kindSchedule:
		return l.restated(r)
	case kindWrite:
		return end(compose.ReadOnly())
	}
	return l.failedAttempt(errNoStatement, "That reply has no kind, or lacks the fields that its kind needs.")
}

// maySendBack reports whether a reply may go back for a reason, and uses that reason up.
func (l *loop) maySendBack(why reason) bool {
	may := !l.last && !l.sentBack[why]
	l.sentBack[why] = l.sentBack[why] || may
	return may
}

func (l *loop) useTools(ctx context.Context, calls []tools.Call) next {
	if l.last {
		return next{}
	}
	var text strings.Builder
	if len(calls) > mostCalls {
		calls = calls[:mostCalls]
		fmt.Fprintf(&text, "Only the first %d calls were run.\n", mostCalls)
	}
	isNew := false
	for i, response := range l.call(ctx, calls...) {
		if response.Repeated {
			response.Text = "You made this call before, and it was not run again.\n" + response.Text
		}
		isNew = isNew || !response.Repeated
		fmt.Fprintf(&text, "<tool call=\"%d\">\n%s\n</tool>\n", i+1, response.Text)
		l.called[calls[i].Tool] = true
	}
	if err := ctx.Err(); err != nil {
		return end(l.interrupted(ctx, err))
	}
	return next{response: text.String(), stuck: !isNew}
}

func (l *loop) call(ctx context.Context, calls ...tools.Call) []tools.Response {
	for i := range calls {
		calls[i].Database = l.databaseFor(calls[i])
	}
	responses := l.task.Tools.Call(ctx, calls, l.transcript.roomForResponse())
	for _, response := range responses {
		if failure, ok := errors.AsType[*sql.QueryError](response.Err); ok && failure.Cause == sql.Closed {
			l.denied = failure
		}
	}
	return responses
}

// databaseFor fills in a database that a call leaves out, from the tables that it names.
func (l *loop) databaseFor(c tools.Call) string {
	if !tools.TakesDatabase(c.Tool) || len(l.briefing.likeliest) == 0 {
		return ""
	}
	if c.Database != "" && len(l.briefing.likeliest) > 1 {
		return c.Database
	}
	return tools.DatabaseOf(l.briefing.likeliest, c.SQL+" "+c.Table).Name
}

// interrupted ends work that cannot go on.
func (l *loop) interrupted(ctx context.Context, err error) answer.Answer {
	failure := compose.Failure(ctx, err)
	results, passages := l.task.Tools.Evidence.Results(), l.plan.Passages()
	onlyWordsMissing := len(l.called) == 0 && (l.fallback == nil || l.sentBack[needsProse])
	switch {
	case errors.Is(err, context.Canceled):
		return failure
	case onlyWordsMissing && len(results)+len(passages) > 0:
		a := compose.Plain(results, passages, l.task.Text)
		a.Warnings = append(a.Warnings, "Here is the evidence alone, because the model could not word it. "+failure.Text)
		return a
	case len(results) > 0:
		return l.unfinished(failure.Text)
	}
	return failure
}

// unfinished says what was found, and that the question is still open.
func (l *loop) unfinished(why string) answer.Answer {
	const mostResults = 3
	if l.fallback != nil {
		return compose.Results(l.fallback)
	}
	open := fmt.Sprintf("Still open: %.300q", check.Disarm(l.task.Text))
	results := l.task.Tools.Evidence.Results()
	if len(results) == 0 {
		return answer.Answer{Outcome: answer.Failed, Text: why + " Nothing that I had looked at answers the question. " + open + ". Try a narrower question."}
	}
	a := compose.Results(results[max(0, len(results)-mostResults):]...)
	a.Text = why + " This is what I had found, which is not yet the answer.\n\n" + a.Text + "\n\n" + open + "."
	a.Warnings = append(a.Warnings, answer.PartlyAnswered)
	return a
}

// Package adapters is the chat flow that all platforms share: the inbox, who
// asks and who will read, conversations, commands, buttons and reactions. Its
// subpackages connect one platform each.
package adapters

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/state"
)

// An Agent finds answers.
type Agent interface {
	feedback.Agent
	// Sources lists what who may ask about.
	Sources(ctx context.Context, who access.Principal) []agent.Source
	// Export runs a query again as who. Its error is safe to show.
	Export(ctx context.Context, who access.Principal, q agent.Query, maxRows int) (agent.Query, error)
}

// Config is what a Flow works with.
type Config struct {
	Agent     Agent
	Directory *access.Directory
	State     state.Store
	Answers   feedback.Store
	Log       *slog.Logger
	// Files reads what people attach. Without it, they are told that files are not read.
	Files     FileReader
	Schedules Schedules

	Limits Limits
	// Workers is how many events are handled at once.
	Workers int
	// Lease is the lease of State's inbox.
	Lease time.Duration
	// Drain is how long Run lets the work in hand go on once it is stopped.
	Drain time.Duration
	// ConversationTTL and ChoiceTTL are how long after its last change a
	// conversation is kept, and what a person chose when asked back.
	ConversationTTL, ChoiceTTL time.Duration
	// Charts adds a picture to results that suit one.
	Charts bool
	Emoji  Emoji
	// ReviewChannel, as in "slack:C034CD", is told of nominations and thumbs-downs.
	ReviewChannel string
}

// A Flow turns events into replies. A platform that acknowledges events hands
// them to Receive, and Run works through them; one whose caller waits for the
// reply uses Handle.
type Flow struct {
	config    Config
	platforms map[string]Platform

	limiter   limiter
	answerer  answerer
	messages  messageHandler
	buttons   buttonHandler
	reactions reactionHandler
	verifier  verifier
	review    reviewChannel
	runs      runHandler

	// busyReplies bounds the replies that say the inbox is full.
	busyReplies chan struct{}
}

// New returns a flow for the given platforms.
func New(config Config, platforms ...Platform) *Flow {
	config.Emoji, config.Schedules = config.Emoji.orDefault(), config.Schedules.orDefault()
	f := &Flow{config: config, platforms: map[string]Platform{}, busyReplies: make(chan struct{}, maxBusyReplies)}
	for _, platform := range platforms {
		f.platforms[platform.Traits().Name] = platform
	}
	state, desk := store{config.State}, feedback.Desk{Store: config.Answers, Agent: config.Agent}
	conversations := conversations{state, config.Answers, config.Agent, config.ConversationTTL}
	clarifier := clarifier{state, config.ChoiceTTL}
	f.limiter = limiter{config.Limits, state}
	f.verifier = verifier{desk, state, config.Log}
	f.review = reviewChannel{config.ReviewChannel, f.platforms, config.Directory, desk, state, config.Emoji}
	schedules := scheduleHandler{config.Schedules, config.Agent, conversations, config.Directory, config.Limits.Location}
	f.runs = runHandler{config.Schedules, config.Directory, config.Answers, conversations, presenter{config.Charts, config.Emoji}}
	f.answerer = answerer{config.Agent, config.Answers, state, f.limiter, conversations, clarifier, f.runs.presenter, schedules}
	corrector := corrector{desk, state, f.review, f.answerer}
	f.messages = messageHandler{conversations, clarifier, corrector, commandHandler{config.Agent, conversations, schedules.on()}, f.answerer, newFileReceiver(config, conversations)}
	f.buttons = buttonHandler{config.Agent, config.Answers, clarifier, f.verifier, f.answerer, config.Limits.CSVRows}
	f.reactions = reactionHandler{desk, config.Directory, config.Emoji, f.verifier, f.review, corrector}
	return f
}

// Memory is where a platform may leave things for other processes, and lease
// how long one of those may be silent before it is taken to be dead.
func (f *Flow) Memory() (memory state.Memory, lease time.Duration) {
	return f.config.State, f.config.Lease
}

// Handle replies to an event at once, without the inbox. The caller keeps the
// events of one conversation in order.
func (f *Flow) Handle(ctx context.Context, e Event) error {
	if e.At.IsZero() {
		e.At = time.Now()
	}
	return f.handle(ctx, e, 1)
}

const (
	// maxAttempts is how often an event is tried before its person is told
	// that it failed.
	maxAttempts = 5
	// jobTimeout is a last resort: every step has a shorter one of its own.
	jobTimeout = 15 * time.Minute
)

// handle returns an error if the event should be tried again.
func (f *Flow) handle(ctx context.Context, e Event, attempt int) error {
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	j, err := f.newJob(e, attempt)
	if err != nil {
		return err
	}
	err = j.recovering(ctx, func(ctx context.Context) error { return f.dispatch(ctx, j) })
	if errors.Is(err, errPanic) && !e.isReaction() {
		err = j.recovering(ctx, j.apologise)
	}
	if errors.Is(err, ErrUndeliverable) {
		j.log.Warn("a reply could not be delivered", "error", err)
		return nil
	}
	return err
}

// dispatch checks who is asking and how often, and passes the event to its handler.
func (f *Flow) dispatch(ctx context.Context, j *job) error {
	if j.event.isReaction() {
		return f.reactions.handle(ctx, j)
	}
	if j.event.Kind == Due {
		return f.runs.handle(ctx, j)
	}
	if j.event.Kind == Opened {
		f.suggest(ctx, j)
		return nil
	}
	if _, err := j.state.load(ctx, j.progressKey(), &j.progress); err != nil || j.progress.Done {
		return err
	}
	started := j.progress.Request != nil
	if j.attempt > maxAttempts {
		return j.apologise(ctx)
	}
	if j.event.Kind == Overheard && !started {
		if meant, err := f.messages.isForBot(ctx, j); err != nil || !meant {
			return err
		}
	}
	if err := j.identify(ctx, f.config.Directory); err != nil {
		return j.failUnidentified(ctx, err)
	}
	switch {
	case !j.allowed:
		return j.refuseOutsider(ctx)
	case started:
		return f.answerer.resume(ctx, j)
	}
	if wait, err := f.limiter.checkRate(ctx, j); err != nil || wait != nil {
		return errors.Join(err, j.notifyDelay(ctx, wait))
	}
	if len(j.event.Calls) > 0 {
		return f.answerer.callTools(ctx, j)
	}
	if j.event.Kind == Clicked {
		return f.buttons.handle(ctx, j)
	}
	return f.messages.handle(ctx, j)
}

// suggest offers questions that the person's own sources can answer. Nothing
// depends on them, so a failure is not tried again.
func (f *Flow) suggest(ctx context.Context, j *job) {
	suggester, ok := j.platform.(Suggester)
	err := j.identify(ctx, f.config.Directory)
	if ok && err == nil && j.allowed {
		var questions []string
		for _, source := range f.config.Agent.Sources(ctx, j.asker) {
			questions = append(questions, source.Examples...)
		}
		err = suggester.Suggest(ctx, j.event, questions)
	}
	if err != nil {
		j.log.Warn("could not suggest questions", "error", err)
	}
}

// Databases names the databases that an event's person may ask about.
func (f *Flow) Databases(ctx context.Context, e Event) ([]string, error) {
	j, err := f.newJob(e, 1)
	if err != nil {
		return nil, err
	}
	if err := j.identify(ctx, f.config.Directory); err != nil || !j.allowed {
		return nil, err
	}
	var names []string
	for _, source := range f.config.Agent.Sources(ctx, j.asker) {
		if source.Kind == agent.RouteSQL {
			names = append(names, source.Name)
		}
	}
	return names, nil
}

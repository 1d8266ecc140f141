// Package adapters is the chat flow that all platforms share: the inbox, who
// asks and who will read, conversations, commands, buttons and reactions. Its
// subpackages connect one platform each.
package adapters

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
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

	// excuses bounds the replies that say the inbox is full.
	excuses chan struct{}
}

// New returns a flow for the given platforms.
func New(config Config, platforms ...Platform) *Flow {
	config.Emoji = config.Emoji.orDefault()
	f := &Flow{config: config, platforms: map[string]Platform{}, excuses: make(chan struct{}, maxExcuses)}
	for _, platform := range platforms {
		f.platforms[platform.Traits().Name] = platform
	}
	return f
}

// Memory is where a platform may leave things for other processes, and lease
// how long one of those may be silent before it is taken to be dead.
func (f *Flow) Memory() (memory state.Memory, lease time.Duration) {
	return f.config.State, f.config.Lease
}

// Handle replies to an event at once, without the inbox. The caller keeps the
// events of one conversation in order.
func (f *Flow) Handle(ctx context.Context, e Event) error { return f.handle(ctx, e, 1) }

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
	err = j.safely(ctx, j.run)
	if errors.Is(err, errPanic) && !e.isReaction() {
		err = j.safely(ctx, j.apologise)
	}
	if errors.Is(err, ErrUndeliverable) {
		j.log.Warn("a reply could not be delivered", "error", err)
		return nil
	}
	return err
}

var errPanic = errors.New("internal error")

// safely keeps one event's panic from ending everyone's.
func (j *job) safely(ctx context.Context, step func(context.Context) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			j.log.Error("an event caused a panic", "panic", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%w: %v", errPanic, cause)
		}
	}()
	return step(ctx)
}

// Databases names the databases that an event's person may ask about.
func (f *Flow) Databases(ctx context.Context, e Event) ([]string, error) {
	j, err := f.newJob(e, 1)
	if err != nil {
		return nil, err
	}
	if err := j.identify(ctx); err != nil || !j.allowed {
		return nil, err
	}
	var names []string
	for _, source := range j.Agent.Sources(ctx, j.asker) {
		if source.Kind == agent.RouteSQL {
			names = append(names, source.Name)
		}
	}
	return names, nil
}

package adapters

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/internal/access"
	"footnote/internal/state"
)

// A job is one attempt at one event: who sent it, and how far its reply has got.
type job struct {
	platform Platform
	state    store
	event    Event
	attempt  int
	log      *slog.Logger
	progress progress
	// noModel is set when a budget of tokens is used up.
	noModel bool

	// These are set by identify.
	allowed  bool
	name     string
	asker    access.Principal
	audience access.Role
	exposed  bool
}

// progress is saved after each step that must not be repeated, so that
// whoever takes a question over carries on from there.
type progress struct {
	Request *request `json:"request,omitempty"`
	// FileNotes say what was read of the files that came with the question.
	FileNotes []message.Part `json:"file_notes,omitempty"`
	// Reply is the placeholder message, which later becomes the answer.
	Reply Ref `json:"reply,omitzero"`
	// Direct is set once Reply is a direct message. Abandoned is then the
	// placeholder that was left in the channel, if any.
	Direct    bool           `json:"diverted,omitempty"`
	Abandoned Ref            `json:"left,omitzero"`
	Answer    agent.AnswerID `json:"answer,omitempty"`
	Done      bool           `json:"done,omitempty"`
}

func (f *Flow) newJob(e Event, attempt int) (*job, error) {
	platform, ok := f.platforms[e.Platform]
	if !ok {
		return nil, fmt.Errorf("%s is not configured in this process: give every replica the same platforms", e.Platform)
	}
	log := f.config.Log.With("event", e.qualify(e.ID), "person", e.who())
	return &job{platform: platform, state: store{f.config.State}, event: e, attempt: attempt, log: log}, nil
}

func (j *job) identify(ctx context.Context, directory *access.Directory) error {
	e := j.event
	identity, err := j.platform.Identify(ctx, e)
	if err != nil {
		return fmt.Errorf("identify %s: %w", e.who(), err)
	}
	groups := make([]string, len(identity.Groups))
	for i, group := range identity.Groups {
		groups[i] = e.qualify(group)
	}
	var named, listed bool
	j.asker, named = directory.Person(e.who(), groups...)
	j.audience, listed = directory.Channel(e.qualify(identity.Channel))
	j.allowed, j.exposed = named || !identity.Outsider, identity.Exposed && !listed
	j.name = cmp.Or(identity.Name, e.Name)
	if identity.Role == "" {
		return nil
	}
	role, err := directory.Role(identity.Role)
	j.asker = access.As(e.who(), role)
	return err
}

// failUnidentified ends a job whose person's rights cannot be learned. Guessing
// them could show too much.
func (j *job) failUnidentified(ctx context.Context, err error) error {
	if !errors.Is(err, ErrUndeliverable) {
		return err
	}
	j.log.Error("cannot check a person's rights", "error", err)
	return j.finishWith(ctx, message.Say(`I could not check what you may see. Whoever runs me can find the cause with "bot doctor".`))
}

// refuseOutsider tells an outsider that they have no access, at most once a minute.
func (j *job) refuseOutsider(ctx context.Context) error {
	j.log.Info("turned away an outsider", "space", j.event.Place.Space)
	switch j.event.Kind {
	case Overheard:
		return nil
	case Said:
		if times, _, err := j.state.Count(ctx, "turned away:"+j.event.who(), 1, time.Minute); err != nil || times > 1 {
			return err
		}
	}
	return j.finishWith(ctx, message.Say("Sorry, I am not set up to answer you here. Whoever runs me can give you access."))
}

// apologise is the reply to an event that keeps failing.
func (j *job) apologise(ctx context.Context) error {
	j.log.Error("gave up on an event")
	if j.event.Kind == Overheard && j.progress.Request == nil {
		return nil
	}
	// This finds the placeholder, if an attempt posted one and did not save it.
	if j.attempt > 1 && j.progress.Reply == (Ref{}) {
		if err := j.postPlaceholder(ctx); err != nil && !errors.Is(err, ErrUndeliverable) {
			return err
		}
	}
	m := message.Say("Sorry, something went wrong and I could not answer that. Please ask again; the cause is in my log.")
	m.Apology = true
	return j.finishWith(ctx, m)
}

// finishWith ends a job with a notice, in place of the placeholder if there is one.
func (j *job) finishWith(ctx context.Context, notice message.Message) error {
	var err error
	if j.progress.Reply != (Ref{}) {
		err = j.platform.Edit(ctx, j.progress.Reply, notice)
	} else {
		_, err = j.post(ctx, Aside, notice)
	}
	if err != nil {
		return err
	}
	return j.finish(ctx)
}

// acknowledge ends the job of a message that asked nothing. If it was not
// addressed to the bot, the bot says nothing.
func (j *job) acknowledge(ctx context.Context, reply string) error {
	if j.progress.Reply == (Ref{}) {
		return j.finish(ctx)
	}
	return j.finishWith(ctx, message.Say(cmp.Or(reply, "Noted.")))
}

func (j *job) post(ctx context.Context, to Reach, m message.Message) (Ref, error) {
	return j.platform.Post(ctx, j.event, to, j.withKey(to, m))
}

// withKey gives a message the same idempotency key in every attempt, since the
// last one may have died between sending it and saving that it did.
func (j *job) withKey(to Reach, m message.Message) message.Message {
	sum := sha256.Sum256(fmt.Appendln(nil, j.event.qualify(j.event.ID), to, m.Summary()))
	m.Once = message.Once{Key: hex.EncodeToString(sum[:12]), Again: j.attempt > 1, Since: j.event.At}
	return m
}

// notify posts a short note to the sender, unless text is empty.
func (j *job) notify(ctx context.Context, text string) error {
	if text == "" {
		return nil
	}
	_, err := j.post(ctx, Aside, message.Say(text))
	return err
}

// private reports whether only the asker will read the reply.
func (j *job) private() bool { return j.event.Private || j.event.Place.Direct || j.progress.Direct }

// reader returns the rights of all who will read the reply.
func (j *job) reader() access.Principal {
	if j.private() {
		return j.asker
	}
	return j.asker.Before(j.audience)
}

// readerOf returns the rights under which the person deals with an earlier answer.
// One that a channel's row rules filtered has their rows only within that channel's.
func (j *job) readerOf(ctx context.Context, ag Agent, a agent.Answer) access.Principal {
	if a.RowRules != "" && ag.MayRead(ctx, j.asker.Before(j.audience), a) {
		return j.asker.Before(j.audience)
	}
	return j.asker
}

func (j *job) progressKey() string { return "progress:" + j.event.qualify(j.event.ID) }

func (j *job) checkpoint(ctx context.Context) error {
	return j.state.save(ctx, j.progressKey(), j.progress, state.Remembered)
}

// finish keeps only the fact that the event was answered.
func (j *job) finish(ctx context.Context) error {
	return j.state.save(ctx, j.progressKey(), progress{Done: true}, state.Remembered)
}

var errPanic = errors.New("internal error")

// recovering turns a panic in step into an error, so that other events carry on.
func (j *job) recovering(ctx context.Context, step func(context.Context) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			j.log.Error("an event caused a panic", "panic", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%w: %v", errPanic, cause)
		}
	}()
	return step(ctx)
}

func (j *job) displayName() string { return cmp.Or(j.name, j.event.who()) }

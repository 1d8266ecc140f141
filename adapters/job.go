package adapters

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/internal/access"
	"footnote/internal/state"
)

// A job is one attempt at one event.
type job struct {
	*Config
	platform  Platform
	platforms map[string]Platform
	event     Event
	attempt   int
	log       *slog.Logger
	progress  progress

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
	// Reply is the message that shows work, and later the answer.
	Reply Ref `json:"reply,omitzero"`
	// Diverted is set once Reply is a direct message. Left is then the sign
	// of work that was left behind in the channel, if any.
	Diverted bool           `json:"diverted,omitempty"`
	Left     Ref            `json:"left,omitzero"`
	Answer   agent.AnswerID `json:"answer,omitempty"`
	Done     bool           `json:"done,omitempty"`
}

func (f *Flow) newJob(e Event, attempt int) (*job, error) {
	platform, ok := f.platforms[e.Platform]
	if !ok {
		return nil, fmt.Errorf("%s is not configured in this process: give every replica the same platforms", e.Platform)
	}
	log := f.config.Log.With("event", e.qualify(e.ID), "person", e.who())
	return &job{Config: &f.config, platform: platform, platforms: f.platforms, event: e, attempt: attempt, log: log}, nil
}

func (j *job) run(ctx context.Context) error {
	if j.event.isReaction() {
		return j.react(ctx)
	}
	if _, err := j.load(ctx, j.progressKey(), &j.progress); err != nil || j.progress.Done {
		return err
	}
	begun := j.progress.Request != nil
	if j.attempt > maxAttempts {
		return j.apologise(ctx)
	}
	if j.event.Kind == Overheard && !begun {
		if meant, err := j.overhear(ctx); err != nil || !meant {
			return err
		}
	}
	if err := j.identify(ctx); err != nil {
		return j.unidentified(ctx, err)
	}
	switch {
	case !j.allowed:
		return j.turnAway(ctx)
	case begun:
		return j.answer(ctx)
	}
	if wait, err := j.pace(ctx); err != nil || wait != nil {
		return errors.Join(err, j.putOff(ctx, wait))
	}
	if j.event.Kind == Clicked {
		return j.click(ctx)
	}
	return j.hear(ctx)
}

func (j *job) identify(ctx context.Context) error {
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
	j.asker, named = j.Directory.Person(e.who(), groups...)
	j.audience, listed = j.Directory.Channel(e.qualify(identity.Channel))
	j.allowed, j.exposed = named || !identity.Outsider, identity.Exposed && !listed
	j.name = cmp.Or(identity.Name, e.Name)
	if identity.Role == "" {
		return nil
	}
	role, err := j.Directory.Role(identity.Role)
	j.asker = access.As(e.who(), role)
	return err
}

// unidentified ends a job whose person's rights cannot be learned. Guessing
// them could show too much.
func (j *job) unidentified(ctx context.Context, err error) error {
	if !errors.Is(err, ErrUndeliverable) {
		return err
	}
	j.log.Error("cannot check a person's rights", "error", err)
	return j.conclude(ctx, message.Say(`I could not check what you may see. Whoever runs me can find the cause with "bot doctor".`))
}

// turnAway tells an outsider so, but not again and again.
func (j *job) turnAway(ctx context.Context) error {
	j.log.Info("turned away an outsider", "space", j.event.Place.Space)
	switch j.event.Kind {
	case Overheard:
		return nil
	case Said:
		if times, _, err := j.State.Count(ctx, "turned away:"+j.event.who(), 1, time.Minute); err != nil || times > 1 {
			return err
		}
	}
	return j.conclude(ctx, message.Say("Sorry, I am not set up to answer you here. Whoever runs me can give you access."))
}

// apologise is the reply to an event that keeps failing.
func (j *job) apologise(ctx context.Context) error {
	j.log.Error("gave up on an event")
	if j.event.Kind == Overheard && j.progress.Request == nil {
		return nil
	}
	// This finds the sign of work, if an attempt posted one and did not save it.
	if j.attempt > 1 && j.progress.Reply == (Ref{}) {
		if err := j.postWork(ctx); err != nil && !errors.Is(err, ErrUndeliverable) {
			return err
		}
	}
	m := message.Say("Sorry, something went wrong and I could not answer that. Please ask again; the cause is in my log.")
	m.Apology = true
	return j.conclude(ctx, m)
}

// conclude ends a job with a notice, in place of the sign of work if there is one.
func (j *job) conclude(ctx context.Context, notice message.Message) error {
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

func (j *job) post(ctx context.Context, to Reach, m message.Message) (Ref, error) {
	return j.platform.Post(ctx, j.event, to, j.keyed(to, m))
}

// keyed names a message alike in every attempt, since the last one may have
// ended between sending it and saving that it did.
func (j *job) keyed(to Reach, m message.Message) message.Message {
	sum := sha256.Sum256(fmt.Appendln(nil, j.event.qualify(j.event.ID), to, m.Summary()))
	m.Once = message.Once{Key: hex.EncodeToString(sum[:12]), Again: j.attempt > 1, Since: j.event.At}
	return m
}

// remark says something in passing, unless text is empty.
func (j *job) remark(ctx context.Context, text string) error {
	if text == "" {
		return nil
	}
	_, err := j.post(ctx, Aside, message.Say(text))
	return err
}

// private reports whether only the asker will read the reply.
func (j *job) private() bool { return j.event.Private || j.event.Place.Direct || j.progress.Diverted }

// reader returns the rights of all who will read the reply.
func (j *job) reader() access.Principal {
	if j.private() {
		return j.asker
	}
	return j.asker.Before(j.audience)
}

func (j *job) progressKey() string { return "progress:" + j.event.qualify(j.event.ID) }

func (j *job) checkpoint(ctx context.Context) error {
	return j.save(ctx, j.progressKey(), j.progress, state.Remembered)
}

// finish keeps only the fact that the event was answered.
func (j *job) finish(ctx context.Context) error {
	return j.save(ctx, j.progressKey(), progress{Done: true}, state.Remembered)
}

// load reads a value of the state, and reports whether there was one.
func (j *job) load(ctx context.Context, key string, into any) (bool, error) {
	data, err := j.State.Get(ctx, key)
	if err == nil && data != nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return false, fmt.Errorf("read %s: %w", key, err)
	}
	return data != nil, nil
}

func (j *job) save(ctx context.Context, key string, value any, keep time.Duration) error {
	data, err := json.Marshal(value)
	if err == nil {
		err = j.State.Set(ctx, key, data, keep)
	}
	if err != nil {
		return fmt.Errorf("save %s: %w", key, err)
	}
	return nil
}

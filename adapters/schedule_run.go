package adapters

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"footnote/adapters/internal/message"
	"footnote/adapters/internal/retry"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/schedule"
	"footnote/internal/state"
)

// A run is an event like any other. Every replica puts each due schedule in the
// inbox, under an ID that is the same for all of them, so one worker gets it. The
// schedule moves on only once the run is posted, and each attempt at posting has
// the same idempotency key.

// eventOf returns the event of a schedule's coming due.
func eventOf(s schedule.Schedule) Event {
	platform, person, _ := strings.Cut(s.Owner, ":")
	return Event{
		Platform: platform, ID: fmt.Sprintf("%s/%d/%d", s.ID, s.Revision, s.DueAt().UnixMilli()), Kind: Due, Person: person, Text: s.ID,
		Place:   Place{Space: s.Place.Space, Channel: s.Place.Channel, Thread: s.Place.Thread, Direct: s.Place.Direct},
		Private: s.Place.Private, At: s.NextRun,
	}
}

// keepQueuing puts schedules in the inbox as they come due, until ctx ends.
func (f *Flow) keepQueuing(ctx context.Context) {
	for failing := false; f.config.Schedules.on() && retry.Sleep(ctx, f.config.Schedules.PollEvery) == nil; {
		err := f.queueDue(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			f.config.Log.Error("schedules are waiting, since they cannot be queued", "error", err)
		}
		failing = err != nil
	}
}

func (f *Flow) queueDue(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	due, err := f.config.Schedules.Store.DueSchedules(ctx, f.config.Schedules.Now())
	for _, s := range due {
		e := eventOf(s)
		if f.platforms[e.Platform] == nil {
			continue
		}
		body, err := json.Marshal(e)
		if err != nil {
			return err
		}
		item := state.Item{ID: e.qualify(string(Due) + ":" + e.ID), Lane: e.conversation(e.Private), Person: s.Owner, Body: body}
		if err := f.config.State.Put(ctx, item); err != nil {
			return err
		}
	}
	return err
}

// RunDue runs the due schedules of an event's person, in that event's place. It is
// for a platform that uses Handle, and so has no Run to do that.
func (f *Flow) RunDue(ctx context.Context, at Event) error {
	if !f.config.Schedules.on() {
		return nil
	}
	due, err := f.config.Schedules.Store.DueSchedules(ctx, f.config.Schedules.Now())
	for _, s := range due {
		if s.Owner != at.who() {
			continue
		}
		e := eventOf(s)
		e.Place = at.Place
		var failure error
		unlocked := state.InTurn(ctx, f.config.State, "schedule:"+s.ID, f.config.Lease, func() { failure = f.handle(ctx, e, maxAttempts) })
		err = errors.Join(err, unlocked, failure)
	}
	return err
}

// A runHandler runs a schedule that is due.
type runHandler struct {
	Schedules
	directory     *access.Directory
	answers       feedback.Store
	conversations conversations
	presenter     presenter
}

// A preparedRun is saved before it is posted, so that every attempt posts the same.
type preparedRun struct {
	At time.Time `json:"at"`
	// Answer is empty if there is nothing to post.
	Answer agent.AnswerID  `json:"answer,omitempty"`
	Memory schedule.Memory `json:"memory"`
}

// A queryFailure is a run's failure that may pass, in words for its owner.
type queryFailure struct{ error }

func (f queryFailure) Unwrap() error { return f.error }

func (h runHandler) handle(ctx context.Context, j *job) error {
	s, err := h.Store.Schedule(ctx, j.event.Text)
	if errors.Is(err, schedule.ErrNotFound) || err == nil && eventOf(s).ID != j.event.ID {
		return nil // it was stopped, or this run is done
	} else if err != nil {
		return err
	}
	err = j.recovering(ctx, func(ctx context.Context) error { return h.run(ctx, j, s) })
	obstacle, lasts := errors.AsType[schedule.Obstacle](err)
	failure, inQuery := errors.AsType[queryFailure](err)
	switch {
	case err == nil, ctx.Err() != nil:
		return err
	case lasts:
		return h.pause(ctx, j, s, string(obstacle))
	case errors.Is(err, errPanic):
		return h.pause(ctx, j, s, "something went wrong, and the cause is in my log")
	case !inQuery && j.attempt < maxAttempts:
		return err
	}
	// A platform's outage never pauses a schedule, since its owner could not be told.
	if !s.Postpone(h.Now()) && inQuery {
		return h.pause(ctx, j, s, fmt.Sprintf("it has failed for %s: %v", inWords(schedule.RetryFor), failure))
	}
	j.log.Warn("a schedule will be tried again", "schedule", s.ID, "at", s.RetryAt, "error", err)
	return h.Store.UpdateSchedule(ctx, s)
}

func (h runHandler) run(ctx context.Context, j *job, s schedule.Schedule) error {
	switch err := j.identify(ctx, h.directory); {
	case errors.Is(err, ErrUndeliverable), err == nil && !j.allowed:
		return schedule.Obstacle("its owner no longer has access to me there")
	case err != nil:
		return err
	case j.exposed && !j.private():
		return schedule.Obstacle("people from outside may now be reading its channel")
	}
	prepared, entry, err := h.prepare(ctx, j, s)
	if err != nil {
		return err
	}
	next := s
	next.Advance(prepared.At)
	if s.Timing.IsFasterThan(h.MinInterval) { // the limit was raised after it was made
		next.Advance(prepared.At.Add(h.MinInterval - time.Minute))
	}
	next.LastRun, next.Memory = prepared.At, prepared.Memory
	if prepared.Answer != "" {
		next.LastAnswer = prepared.Answer
		if err := h.deliver(ctx, j, s, entry, h.present(j, s, next, entry.Answer)); err != nil {
			return err
		}
	}
	j.log.Info("ran a schedule", "schedule", s.ID, "answer", prepared.Answer, "next_run", next.NextRun)
	return h.Store.UpdateSchedule(ctx, next)
}

// runName stays the same while a run is postponed.
func runName(s schedule.Schedule) string {
	return fmt.Sprintf("run:%s/%d", s.ID, s.NextRun.UnixMilli())
}

// prepare runs the queries and logs their answer, unless an earlier attempt did so
// under the same rights.
func (h runHandler) prepare(ctx context.Context, j *job, s schedule.Schedule) (p preparedRun, entry feedback.Entry, err error) {
	who := j.reader()
	found, err := j.state.load(ctx, runName(s), &p)
	if err != nil {
		return p, entry, err
	}
	if found && p.Answer != "" && p.Memory.Rights == who.Rights() {
		entry, err = h.answers.Entry(ctx, p.Answer)
		if !errors.Is(err, feedback.ErrNotFound) {
			return p, entry, err
		}
	}
	if j.attempt > 4*maxAttempts {
		return p, entry, schedule.Obstacle("it was interrupted too many times")
	}
	now := h.Now()
	run, err := h.Runner.RunSchedule(ctx, who, s)
	if err != nil {
		return p, entry, queryFailure{err}
	}
	if run.Quiet {
		return preparedRun{At: now, Memory: run.Memory}, entry, nil
	}
	run.Answer.Conversation = j.event.conversation(j.private())
	p = preparedRun{At: now, Answer: run.Answer.ID, Memory: run.Memory}
	entry = feedback.Entry{Answer: run.Answer, Asked: s.Subject.Question, Asker: s.Owner, Roles: who.Roles(), Private: j.private(), At: now}
	if err := h.answers.Save(ctx, entry); err != nil {
		return p, entry, err
	}
	return p, entry, j.state.save(ctx, runName(s), p, state.Remembered)
}

// present shows the run that takes a schedule from s to next.
func (h runHandler) present(j *job, s, next schedule.Schedule, a agent.Answer) message.Message {
	j.progress.Request = &request{}
	m := h.presenter.present(j, a)
	due := s.Timing.Latest(s.NextRun, next.LastRun)
	m.Add(message.Small, fmt.Sprintf("Set up by %s. This run is for %s %s, and the next for %s.",
		s.OwnerName, due.Format(schedule.TimeLayout), s.Timing.Zone, next.NextRun.Format(schedule.TimeLayout)))
	addStop(&m, s)
	return m
}

func (h runHandler) deliver(ctx context.Context, j *job, s schedule.Schedule, entry feedback.Entry, m message.Message) error {
	// It may have been stopped while its queries ran.
	if _, err := h.Store.Schedule(ctx, s.ID); errors.Is(err, schedule.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if err := h.remember(ctx, j, entry); err != nil {
		return err
	}
	to := Here
	if j.private() {
		to = Direct
	}
	ref, err := postFor(ctx, j, s, to, runName(s), m)
	if errors.Is(err, ErrUndeliverable) {
		j.log.Warn("a schedule could not be delivered", "schedule", s.ID, "error", err)
		return schedule.Obstacle("I can no longer post where it was made")
	} else if err != nil {
		return err
	}
	shown := feedback.Message{Key: j.event.messageKey(ref), Answer: entry.Answer.ID}
	// Where the person is not shown a run as it happens, it is no turn of their conversation.
	if (j.event.Place.Direct || !j.private()) && !j.platform.Traits().OnlyPrivate {
		shown.Thread = j.event.Place.Thread
	}
	return h.answers.Link(ctx, shown)
}

// remember lets people follow up on a run. It leaves alone a conversation that is
// waiting for a reply, and one whose person is not shown the run as it happens.
func (h runHandler) remember(ctx context.Context, j *job, entry feedback.Entry) error {
	c, err := h.conversations.current(ctx, j)
	if err != nil || len(c.Clarifications) > 0 || j.platform.Traits().OnlyPrivate {
		return err
	}
	c.add(entry, j.reader().Rights())
	return h.conversations.save(ctx, c)
}

// pause tells the owner alone why, since the cause may name what is closed to others.
func (h runHandler) pause(ctx context.Context, j *job, s schedule.Schedule, why string) error {
	why = strings.TrimSuffix(why, ".")
	notice := func(text string) message.Message {
		m := message.Say(text)
		m.Add(message.Small, fmt.Sprintf("To start it again, say “resume %s %s”.", s.Noun(), s.ID))
		m.Buttons = []message.Button{scheduleButton("Resume", resumeSchedule, s)}
		addStop(&m, s)
		return m
	}
	name := "pause:" + runName(s)
	_, err := postFor(ctx, j, s, Direct, name, notice(fmt.Sprintf("I have paused your %s “%s”, because %s.", s.Noun(), message.Clip(s.Subject.Question, 300), why)))
	if errors.Is(err, ErrUndeliverable) && !j.private() {
		_, err = postFor(ctx, j, s, Here, name, notice(fmt.Sprintf("I have paused %s's %s. “my schedules” says why.", s.OwnerName, s.Noun())))
	}
	if err != nil && !errors.Is(err, ErrUndeliverable) {
		return err
	}
	j.log.Warn("paused a schedule", "schedule", s.ID, "cause", why)
	s.Paused = why
	return h.Store.UpdateSchedule(ctx, s)
}

// postFor posts the message with a name once, however often it is called.
func postFor(ctx context.Context, j *job, s schedule.Schedule, to Reach, name string, m message.Message) (Ref, error) {
	again := j.attempt > 1 || !s.FailingSince.IsZero()
	m.Once = message.Once{Key: fmt.Sprintf("%.12x", sha256.Sum256([]byte(name))), Again: again, Since: s.NextRun}
	// As a reply to the event that made the schedule, it goes where that one's did.
	e := j.event
	e.ID = s.Place.Event
	return j.platform.Post(ctx, e, to, m)
}

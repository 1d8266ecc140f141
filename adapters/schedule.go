package adapters

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/schedule"
)

// Schedules sets up scheduled answers and alerts. Without a Store there are none.
type Schedules struct {
	Store  schedule.Store
	Runner ScheduleRunner
	// MinInterval is the least time between two runs of one schedule, and
	// PerPerson how many schedules a person may have.
	MinInterval time.Duration
	PerPerson   int
	// Now is the clock, and PollEvery how often the store is asked what is due.
	// Zero values take the defaults.
	Now       func() time.Time
	PollEvery time.Duration
}

// A ScheduleRunner runs schedules.
type ScheduleRunner interface {
	// RunSchedule runs s once as who. Its error is safe to show to who.
	RunSchedule(ctx context.Context, who access.Principal, s schedule.Schedule) (schedule.Run, error)
}

func (s Schedules) orDefault() Schedules {
	if s.Now == nil {
		s.Now = time.Now
	}
	if s.PollEvery == 0 {
		s.PollEvery = 2 * time.Second
	}
	return s
}

func (s Schedules) on() bool { return s.Store != nil }

const noSchedules = "Schedules are turned off here."

// A scheduleHandler makes, lists, stops and resumes schedules.
type scheduleHandler struct {
	Schedules
	agent         Agent
	conversations conversations
	directory     *access.Directory
	zone          *time.Location
}

// parse reads a message that is plainly about schedules.
func (h scheduleHandler) parse(ctx context.Context, j *job, text string) (schedule.Request, bool) {
	if !h.on() || len(j.event.Files) > 0 {
		return schedule.Request{}, false
	}
	r, ok := schedule.Parse(text)
	isTable := func(id string) bool {
		return strings.EqualFold(strings.TrimSuffix(id[strings.LastIndex(id, ".")+1:], "s")+"s", r.Table)
	}
	hasTable := func(source agent.Source) bool { return slices.ContainsFunc(source.Contents, isTable) }
	return r, ok && (r.Table == "" || !slices.ContainsFunc(h.agent.Sources(ctx, j.asker), hasTable))
}

// startSchedule carries out a request about schedules. One that brings its own
// question gets that answered first.
func (an answerer) startSchedule(ctx context.Context, j *job, r schedule.Request) error {
	h := an.schedules
	switch {
	case !h.on():
		return j.finishWith(ctx, message.Say(noSchedules))
	case r.Question != "":
		return an.start(ctx, j, request{Text: r.FirstQuestion(), Database: j.event.Database, Schedule: &r})
	case r.Action == schedule.List:
		return h.list(ctx, j)
	case r.Action == schedule.Stop, r.Action == schedule.Resume:
		return h.manage(ctx, j, r)
	}
	entry, err := h.lastAnswer(ctx, j)
	switch {
	case errors.Is(err, feedback.ErrNotFound):
		return j.finishWith(ctx, message.Say("There is no answer here to repeat. Ask the question first, or name it, as in “send me revenue last week every Monday”."))
	case err != nil:
		return err
	}
	return h.scheduleAnswer(ctx, j, r, entry)
}

// lastAnswer returns the answer that "this" stands for, if the reply's readers may see it.
func (h scheduleHandler) lastAnswer(ctx context.Context, j *job) (feedback.Entry, error) {
	c, err := h.conversations.current(ctx, j)
	if err != nil {
		return feedback.Entry{}, err
	}
	// A request that was not understood is followed by another try.
	turns := slices.DeleteFunc(c.Turns, func(turn agent.Exchange) bool {
		return turn.Text == schedule.Unclear || turn.Outcome != agent.Answered && schedule.Resembles(turn.Asked)
	})
	if len(turns) == 0 || c.Clarifications[j.event.who()] != "" {
		return feedback.Entry{}, feedback.ErrNotFound
	}
	entry, err := h.conversations.answers.Entry(ctx, turns[len(turns)-1].ID)
	if err == nil && !h.agent.MayRead(ctx, j.reader(), entry.Answer) {
		return feedback.Entry{}, feedback.ErrNotFound
	}
	return entry, err
}

// scheduleAnswer makes a schedule of an earlier answer, or offers some.
func (h scheduleHandler) scheduleAnswer(ctx context.Context, j *job, r schedule.Request, entry feedback.Entry) error {
	if r.Action == schedule.Offer {
		return j.finishWith(ctx, offerOfSchedules(entry.Answer))
	}
	j.progress.Direct = j.progress.Direct || j.exposed && !j.private()
	m, made, err := h.create(ctx, j, r, entry)
	switch {
	case err != nil:
		return err
	case !made:
		return j.finishWith(ctx, m)
	}
	return h.reply(ctx, j, m)
}

// reply ends a job with a message that lasts, as a passing remark may not.
func (h scheduleHandler) reply(ctx context.Context, j *job, m message.Message) error {
	if j.progress.Reply != (Ref{}) {
		return j.finishWith(ctx, m)
	}
	to := Here
	if j.progress.Direct {
		to = Direct
	}
	if _, err := j.post(ctx, to, m); err != nil {
		return err
	}
	return j.finish(ctx)
}

func offerOfSchedules(a agent.Answer) message.Message {
	m := message.Say("When should I send this? You can also say it, as in " + schedule.Examples + ".")
	for _, when := range []string{"Every weekday", "Every Monday", "On the first of the month", "When it is unusual"} {
		m.Buttons = append(m.Buttons, button(a, when, makeSchedule, url.QueryEscape(when)))
	}
	return m
}

// click carries out an answer's Schedule button, or one of the offer's, which says when.
func (h scheduleHandler) click(ctx context.Context, j *job, entry feedback.Entry, escapedWhen string) error {
	if !h.on() {
		return j.notify(ctx, noSchedules)
	}
	when, _ := url.QueryUnescape(escapedWhen) // what cannot be read gets the offer
	r, ok := schedule.ParseWhen(when)
	if !ok {
		r.Action = schedule.Offer
	}
	if r.Action == schedule.Create { // it is for those who saw the answer
		j.event.Private = entry.Private
		if err := j.identify(ctx, h.directory); err != nil {
			return j.failUnidentified(ctx, err)
		}
	}
	return h.scheduleAnswer(ctx, j, r, entry)
}

// addTo makes the schedule that came with a question, and says so in the message
// that shows its answer.
func (h scheduleHandler) addTo(ctx context.Context, j *job, m *message.Message, entry feedback.Entry) error {
	r, a := j.progress.Request.Schedule, entry.Answer
	var note message.Message
	switch {
	case !h.on() || a.Outcome == agent.Clarify:
		return nil
	case r != nil:
		var err error
		if note, _, err = h.create(ctx, j, *r, entry); err != nil {
			return err
		}
	case (a.Outcome == agent.NoData || a.Outcome == agent.NeedsModel) && schedule.Resembles(entry.Asked):
		note = message.Say("If you meant to schedule something, I could not tell when. Say it as in " + schedule.Examples + ".")
	case schedule.CheckAnswer(a) == nil:
		m.Buttons = append(m.Buttons, button(a, "Schedule", makeSchedule, ""))
		return nil
	default:
		return nil
	}
	afterText := 1 + slices.IndexFunc(m.Parts, func(part message.Part) bool { return part.Style == message.Body })
	m.Parts, m.Buttons = slices.Insert(m.Parts, afterText, note.Parts...), append(m.Buttons, note.Buttons...)
	m.Answer.Text += "\n\n" + message.Plain(note.Parts)
	return nil
}

// create saves a schedule of an answer for the job's readers. The message confirms
// that, or says why there is none.
func (h scheduleHandler) create(ctx context.Context, j *job, r schedule.Request, entry feedback.Entry) (m message.Message, made bool, err error) {
	refuse := func(why string) (message.Message, bool, error) {
		return message.Say("I cannot schedule that, because " + strings.TrimSuffix(why, ".") + "."), false, nil
	}
	if err := schedule.CheckAnswer(entry.Answer); err != nil {
		return refuse(err.Error())
	}
	if r.Timing.Unit != "" && r.Timing.IsFasterThan(h.MinInterval) {
		return refuse("the most often that I may run it is " + schedule.Interval(h.MinInterval).String())
	}
	e, now, asked := j.event, h.Now(), entry.At.Add(-time.Duration(entry.Answer.ElapsedMS)*time.Millisecond)
	s := schedule.Schedule{
		Owner: e.who(), OwnerName: j.displayName(), Created: now, Subject: schedule.SubjectOf(entry.Answer, asked), Condition: r.Condition,
		Place: schedule.Place{Space: e.Place.Space, Channel: e.Place.Channel, Thread: e.Place.Thread, Event: e.ID, Direct: e.Place.Direct, Private: j.private()},
	}
	// A trial shows that it can run, and gives the first run something to compare with.
	trial, err := h.Runner.RunSchedule(ctx, j.reader(), s)
	if ctx.Err() != nil {
		return m, false, ctx.Err()
	} else if err != nil {
		return refuse(err.Error())
	}
	s.Begin(h.timing(r, trial).Begin(now, h.zone), trial, now)
	s.ID = scheduleID(s, e.conversation(j.private()))
	switch err := h.Store.AddSchedule(ctx, s, h.PerPerson); {
	case errors.Is(err, schedule.ErrTooMany):
		return refuse(fmt.Sprintf("you have reached the limit of %s; say “my schedules” and stop one", count(h.PerPerson, "schedule")))
	case err != nil:
		return m, false, err
	}
	// The same may have been asked for before, and be paused by now.
	if s, err = h.desk().Resume(ctx, j.asker, s.ID, now); err != nil {
		return m, false, err
	}
	j.log.Info("made a schedule", "schedule", s.ID, "next_run", s.NextRun)
	return scheduleConfirmation(s, trial, j.platform.Traits()), true, nil
}

// timing chooses when an alert is checked, if the request does not say.
func (h scheduleHandler) timing(r schedule.Request, trial schedule.Run) schedule.Timing {
	switch {
	case r.Timing.Unit != "":
		return r.Timing
	case trial.Daily:
		return schedule.Timing{Unit: schedule.Day, Every: 1, Clock: schedule.Morning}
	}
	return schedule.Interval(h.MinInterval)
}

// scheduleID is the same for the same request, so that a second click or attempt adds nothing.
func scheduleID(s schedule.Schedule, conversation string) string {
	parts := []any{s.Owner, conversation, s.Subject.Question, s.Timing.String(), s.Timing.Zone, s.Condition}
	for _, q := range s.Subject.Queries {
		parts = append(parts, q.Database, q.SQL)
	}
	return fmt.Sprintf("%.5x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}

func scheduleConfirmation(s schedule.Schedule, trial schedule.Run, traits Traits) message.Message {
	m := message.Say(fmt.Sprintf("Scheduled “%s”.", message.Clip(s.Subject.Question, 300)))
	if s.IsAlert() {
		m = message.Say(fmt.Sprintf("Alert set on %s. I will write once when it starts, and once when it ends.", trial.Watched))
	}
	m.Add(message.Body, s.Summary().Status())
	m.Add(message.Body, trial.Note)
	m.Add(message.Small, traits.Schedules)
	addStop(&m, s)
	return m
}

func addStop(m *message.Message, s schedule.Schedule) {
	m.Add(message.Small, fmt.Sprintf("To stop it, say “stop %s %s”.", s.Noun(), s.ID))
	m.Buttons = append(m.Buttons, scheduleButton("Stop", stopSchedule, s))
}

func scheduleButton(label string, act action, s schedule.Schedule) message.Button {
	return message.Button{Label: label, Value: string(act) + "::" + s.ID}
}

package adapters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"footnote/adapters/internal/message"
	"footnote/internal/schedule"
)

// maxListed keeps a list within the buttons that one message may have.
const maxListed = 20

func (h scheduleHandler) desk() schedule.Desk { return schedule.Desk{Store: h.Store} }

// postsHere reports whether s posts in the job's conversation.
func postsHere(j *job, s schedule.Schedule) bool {
	return eventOf(s).conversation(s.Place.Private) == j.event.conversation(j.private())
}

// list shows a person their own schedules. Unless all of them post here anyway, only
// that person sees it.
func (h scheduleHandler) list(ctx context.Context, j *job) error {
	own, err := h.Store.Schedules(ctx, j.event.who())
	if err != nil {
		return err
	}
	if len(own) == 0 {
		return j.finishWith(ctx, message.Say("You have no schedules. To make one, follow an answer with "+schedule.Examples+"."))
	}
	m := message.Say("You have " + count(len(own), "schedule") + ".")
	for _, s := range own[:min(len(own), maxListed)] {
		m.Add(message.Item, fmt.Sprintf("• %s: “%s”. %s", s.ID, message.Clip(s.Subject.Question, 120), s.Summary().Status()))
		m.Buttons = append(m.Buttons, scheduleButton("Stop "+s.ID, stopSchedule, s))
	}
	if len(own) > maxListed {
		var others []string
		for _, s := range own[maxListed:] {
			others = append(others, s.ID)
		}
		m.Add(message.Item, "The others are "+strings.Join(others, ", ")+".")
	}
	m.Add(message.Small, "Say “stop schedule” or “resume schedule” with its id.")
	if j.private() {
		return j.finishWith(ctx, m)
	}
	if !j.exposed && !slices.ContainsFunc(own, func(s schedule.Schedule) bool { return !postsHere(j, s) }) {
		return h.reply(ctx, j, m)
	}
	notice := "I have sent you your schedules by direct message."
	if _, err := j.post(ctx, Direct, m); errors.Is(err, ErrUndeliverable) {
		notice = "I can only list your schedules privately. Please allow direct messages, and ask again."
	} else if err != nil {
		return err
	}
	return j.finishWith(ctx, message.Say(notice))
}

// manage stops or resumes schedules. Where it is not clear which is meant, it lists them.
func (h scheduleHandler) manage(ctx context.Context, j *job, r schedule.Request) error {
	ids, err := h.meantBy(ctx, j, r)
	if err != nil {
		return err
	}
	if len(ids) == 0 || len(ids) > 1 && r.ID != schedule.All {
		return h.list(ctx, j)
	}
	var m message.Message
	for _, id := range ids {
		text, err := h.change(ctx, j, r.Action, id)
		if errors.Is(err, schedule.ErrNotFound) {
			text = "That schedule is stopped already, or is not yours. Only its owner or an admin can change it."
		} else if err != nil {
			return err
		}
		m.Add(message.Body, text)
	}
	if j.event.Private {
		return j.finishWith(ctx, m)
	}
	return h.reply(ctx, j, m)
}

func (h scheduleHandler) meantBy(ctx context.Context, j *job, r schedule.Request) (ids []string, err error) {
	if r.ID != "" && r.ID != schedule.All {
		return []string{r.ID}, nil
	}
	own, err := h.Store.Schedules(ctx, j.event.who())
	for _, s := range own {
		if (r.ID == schedule.All || postsHere(j, s)) && (r.Noun == "" || r.Noun == s.Noun()) {
			ids = append(ids, s.ID)
		}
	}
	return ids, err
}

// change returns a reply that names no question, since others may read it.
func (h scheduleHandler) change(ctx context.Context, j *job, action schedule.Action, id string) (string, error) {
	if action == schedule.Resume {
		s, err := h.desk().Resume(ctx, j.asker, id, h.Now())
		return fmt.Sprintf("The %s %s is running. Next run: %s, time zone %s.",
			s.Noun(), id, s.NextRun.In(s.Timing.Location()).Format(schedule.TimeLayout), s.Timing.Zone), err
	}
	s, err := h.desk().Stop(ctx, j.asker, id)
	if err == nil {
		j.log.Info("stopped a schedule", "schedule", id)
	}
	return fmt.Sprintf("Stopped the %s %s.", s.Noun(), id), err
}

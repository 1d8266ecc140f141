package web

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"footnote/internal/schedule"
)

func (c *call) schedules() schedule.Desk { return schedule.DeskIn(c.config.Desk.Store) }

func handleSchedules(c *call) error {
	list, err := c.schedules().List(c.r.Context(), c.caller.who)
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, map[string]any{"schedules": list})
}

func handleSchedule(c *call) error {
	var body struct {
		When string `json:"when"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	a, err := ownAnswer(c)
	if err != nil {
		return err
	}
	if _, ok := schedule.ParseWhen(body.When); !ok {
		return invalid("when is not understood; write it as in %s.", schedule.Examples)
	}
	m, err := c.handle(c.press("schedule", url.QueryEscape(body.When), a), false)
	if err != nil {
		return err
	}
	// A confirmation has one button, which stops the new schedule.
	if len(m.Buttons) == 0 {
		return refuse(http.StatusConflict, "%s", m.Summary())
	}
	_, id, _ := strings.Cut(m.Buttons[0].Value, "::")
	s, err := c.schedules().Store.Schedule(c.r.Context(), id)
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, s.Summary())
}

func handleResumeSchedule(c *call) error {
	s, err := c.schedules().Resume(c.r.Context(), c.caller.who, c.r.PathValue("id"), time.Now())
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, s.Summary())
}

func handleStopSchedule(c *call) error {
	s, err := c.schedules().Stop(c.r.Context(), c.caller.who, c.r.PathValue("id"))
	if err != nil {
		return err
	}
	c.config.Log.Info("stopped a schedule", "person", c.caller.who.ID, "schedule", s.ID)
	return c.send(http.StatusOK, map[string]any{"id": s.ID})
}

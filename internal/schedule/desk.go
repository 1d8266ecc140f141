package schedule

import (
	"context"
	"time"

	"footnote/internal/access"
	"footnote/internal/answer"
)

// A Desk applies the rule of who may see, stop and resume a schedule: its owner,
// and admins. To anyone else it does not exist.
type Desk struct{ Store Store }

// DeskIn returns the desk for a store of answers. Footnote's own also keep
// schedules; any other has none.
func DeskIn(answers any) Desk {
	store, _ := answers.(Store)
	return Desk{store}
}

// List returns the schedules that who may see, oldest first.
func (d Desk) List(ctx context.Context, who access.Principal) ([]Summary, error) {
	if d.Store == nil {
		return []Summary{}, nil
	}
	owner := who.ID
	if who.IsAdmin() {
		owner = ""
	}
	all, err := d.Store.Schedules(ctx, owner)
	summaries := make([]Summary, len(all))
	for i, s := range all {
		summaries[i] = s.Summary()
	}
	return summaries, err
}

// Stop deletes a schedule, and returns it.
func (d Desk) Stop(ctx context.Context, who access.Principal, id string) (Schedule, error) {
	s, err := d.find(ctx, who, id)
	if err != nil {
		return s, err
	}
	return s, d.Store.DeleteSchedule(ctx, id)
}

// Resume lets a paused schedule run again from now on, and returns it.
func (d Desk) Resume(ctx context.Context, who access.Principal, id string, now time.Time) (Schedule, error) {
	s, err := d.find(ctx, who, id)
	if err != nil || s.Paused == "" {
		return s, err
	}
	s.Advance(now)
	return s, d.Store.UpdateSchedule(ctx, s)
}

func (d Desk) find(ctx context.Context, who access.Principal, id string) (Schedule, error) {
	if d.Store == nil {
		return Schedule{}, ErrNotFound
	}
	s, err := d.Store.Schedule(ctx, id)
	if err == nil && s.Owner != who.ID && !who.IsAdmin() {
		return Schedule{}, ErrNotFound
	}
	return s, err
}

// A Summary is a schedule as lists show it. It holds no rows.
type Summary struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	Owner    string `json:"owner"`
	// Channel is empty when only the owner reads it.
	Channel   string `json:"channel,omitempty"`
	When      string `json:"when"`
	TimeZone  string `json:"time_zone"`
	Condition string `json:"condition,omitempty"`
	// NextRun is nil while it is paused.
	NextRun    *time.Time      `json:"next_run"`
	Paused     string          `json:"paused,omitempty"`
	Holding    bool            `json:"holding,omitempty"`
	LastRun    time.Time       `json:"last_run,omitzero"`
	LastAnswer answer.AnswerID `json:"last_answer,omitempty"`
}

// Summary returns s as lists show it, with times in its own zone.
func (s Schedule) Summary() Summary {
	zone := s.Timing.Location()
	summary := Summary{
		ID: s.ID, Question: s.Subject.Question, Owner: s.Owner, When: s.Timing.String(), TimeZone: s.Timing.Zone,
		Condition: s.Condition.String(), Paused: s.Paused, Holding: s.Memory.Holding, LastRun: s.LastRun.In(zone), LastAnswer: s.LastAnswer,
	}
	if !s.Place.Direct && !s.Place.Private {
		summary.Channel = s.Place.Channel
	}
	if s.Paused == "" {
		summary.NextRun = new(s.NextRun.In(zone))
	}
	return summary
}

// Status says in sentences when a schedule runs, and when it next will.
func (s Summary) Status() string {
	text := "Runs " + s.When
	if s.Condition != "" {
		text = "Alerts when it " + s.Condition + ". Checked " + s.When
	}
	text += ", time zone " + s.TimeZone + ". "
	if s.NextRun == nil {
		return text + "Paused, because " + s.Paused + "."
	}
	return text + "Next run: " + s.NextRun.Format(TimeLayout) + "."
}

// TimeLayout is how the time of a run is written.
const TimeLayout = "Monday 2006-01-02 15:04"

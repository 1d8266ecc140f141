// Package schedule defines scheduled answers and alerts: when they run, what an
// alert waits for, how people ask for them, and who may see and stop them.
package schedule

import (
	"context"
	"errors"
	"slices"
	"time"

	"footnote/internal/answer"
)

// A Schedule runs an answer's queries again at set times. One with a Condition is
// an alert. Schedules are stored as JSON, so fields may be added but not renamed.
type Schedule struct {
	ID string `json:"id"`
	// Owner is as in "slack:U012AB", and OwnerName is what people call that person.
	Owner     string    `json:"owner"`
	OwnerName string    `json:"owner_name,omitempty"`
	Place     Place     `json:"place"`
	Created   time.Time `json:"created"`
	Subject   Subject   `json:"subject"`
	Timing    Timing    `json:"timing"`
	Condition Condition `json:"condition,omitzero"`

	NextRun time.Time `json:"next_run"`
	// FailingSince and RetryAt are set while the run at NextRun keeps failing.
	FailingSince time.Time `json:"failing_since,omitzero"`
	RetryAt      time.Time `json:"retry_at,omitzero"`
	// Paused says why it does not run.
	Paused     string          `json:"paused,omitempty"`
	LastRun    time.Time       `json:"last_run,omitzero"`
	LastAnswer answer.AnswerID `json:"last_answer,omitempty"`
	Memory     Memory          `json:"memory"`
	// Revision is the store's count of updates.
	Revision int64 `json:"-"`
}

// A Place is where a schedule posts, in its platform's own ids.
type Place struct {
	Space   string `json:"space,omitempty"`
	Channel string `json:"channel"`
	Thread  string `json:"thread,omitempty"`
	// Event is the ID of the chat event that made the schedule. Runs are posted as replies to it.
	Event string `json:"event"`
	// Direct is set in a direct conversation with the bot, and Private when the
	// schedule was made elsewhere but only its owner reads it.
	Direct  bool `json:"direct,omitempty"`
	Private bool `json:"private,omitempty"`
}

// A Subject is the answer that is repeated, without its rows.
type Subject struct {
	Question string          `json:"question"`
	Choices  []answer.Choice `json:"choices,omitempty"`
	Queries  []answer.Query  `json:"queries"`
	// Written is when the queries' dates were right for the question.
	Written time.Time `json:"written"`
	// Explains is set when the answer explained a change.
	Explains bool `json:"explains,omitempty"`
}

// CheckAnswer returns an Obstacle if it is plain that an answer cannot be run again.
func CheckAnswer(a answer.Answer) error {
	switch {
	case a.Outcome != answer.Answered:
		return Obstacle("its question was not answered")
	case len(a.Queries) == 0:
		return Obstacle("its answer rests on no query that I could run again")
	case slices.ContainsFunc(a.Queries, func(q answer.Query) bool { return q.Attachment != "" }):
		return Obstacle("it reads an attached file, which does not change and is not kept for long")
	}
	return nil
}

// SubjectOf returns what is needed to repeat an answer that was given at a time.
func SubjectOf(a answer.Answer, at time.Time) Subject {
	s := Subject{Question: a.Question, Choices: a.Choices, Queries: slices.Clone(a.Queries), Written: at}
	if totals, ok := answer.FigureQuery(a); ok && a.Change != nil {
		s.Queries, s.Explains = []answer.Query{totals}, true
	}
	for i := range s.Queries {
		s.Queries[i].Rows, s.Queries[i].View.Waterfall = nil, nil
	}
	return s
}

// Memory is what one run leaves for the next.
type Memory struct {
	// Rights are those under which Shown and Extreme were read.
	Rights string `json:"rights,omitempty"`
	// Shown is the result that was shown, with its first rows.
	Shown answer.Query `json:"shown,omitzero"`
	// Extreme is the highest figure so far for an alert on a fall, or the lowest for a rise.
	Extreme *float64 `json:"extreme,omitempty"`
	// Unit is the period by which an alert follows its figure, once the trial has settled that.
	Unit Unit `json:"unit,omitempty"`
	// Explained is the last period whose unusual change was explained.
	Explained string `json:"explained,omitempty"`
	// Holding and Stale are what an alert last said.
	Holding bool `json:"holding,omitempty"`
	Stale   bool `json:"stale,omitempty"`
}

// A Run is what came of running a schedule once.
type Run struct {
	Answer answer.Answer
	// Quiet is set when an alert has nothing new to say.
	Quiet bool
	// Watched says which figure an alert looks at. Daily is set if that changes
	// at most once a day.
	Watched string
	Daily   bool
	// Note is what else the owner of a new schedule should know.
	Note   string
	Memory Memory
}

// An Obstacle is why a schedule cannot run, however often it is tried. It may be
// shown to the schedule's owner.
type Obstacle string

func (o Obstacle) Error() string { return string(o) }

// IsAlert reports whether s posts only when its condition starts or stops holding.
func (s Schedule) IsAlert() bool { return s.Condition.Kind != "" }

// Noun is what people call s.
func (s Schedule) Noun() string {
	if s.IsAlert() {
		return "alert"
	}
	return "schedule"
}

// DueAt returns when s is next to be tried, or zero if it is paused.
func (s Schedule) DueAt() time.Time {
	switch {
	case s.Paused != "":
		return time.Time{}
	case !s.RetryAt.IsZero():
		return s.RetryAt
	}
	return s.NextRun
}

// Begin readies a new schedule after a trial run. An alert that has something to
// say already is due at once, and says it then.
func (s *Schedule) Begin(timing Timing, trial Run, now time.Time) {
	s.Timing, s.NextRun, s.Memory = timing, timing.Next(now), trial.Memory
	s.Memory.Holding, s.Memory.Stale, s.Memory.Explained = false, false, ""
	if s.IsAlert() && !trial.Quiet {
		s.NextRun = now
	}
}

// Advance leaves out every run up to now, and ends any pause or retries.
func (s *Schedule) Advance(now time.Time) {
	s.NextRun, s.FailingSince, s.RetryAt, s.Paused = s.Timing.Next(now), time.Time{}, time.Time{}, ""
}

// RetryFor is how long a run is tried again after a failure that may pass.
const RetryFor = 3 * time.Hour

// Postpone sets when a failed run is tried again, with waits that double. It
// reports false once RetryFor has passed.
func (s *Schedule) Postpone(now time.Time) bool {
	if s.FailingSince.IsZero() {
		s.FailingSince = now
	}
	failing := now.Sub(s.FailingSince)
	s.RetryAt = now.Add(max(time.Minute, min(failing, RetryFor-failing)))
	return failing < RetryFor
}

// The refusals of a Store.
var (
	ErrNotFound = errors.New("there is no such schedule")
	ErrTooMany  = errors.New("the limit of schedules is reached")
)

// A Store keeps schedules. Any number of processes may share it.
type Store interface {
	// AddSchedule saves s, or returns ErrTooMany if its owner has limit already.
	// If there is one with its ID, it changes nothing.
	AddSchedule(ctx context.Context, s Schedule, limit int) error
	// Schedule returns one schedule, or ErrNotFound.
	Schedule(ctx context.Context, id string) (Schedule, error)
	// Schedules returns an owner's, or everyone's if owner is empty, oldest first.
	Schedules(ctx context.Context, owner string) ([]Schedule, error)
	// DueSchedules returns those whose DueAt has come, earliest first.
	DueSchedules(ctx context.Context, now time.Time) ([]Schedule, error)
	// UpdateSchedule saves s, unless it was updated or deleted since it was read.
	UpdateSchedule(ctx context.Context, s Schedule) error
	DeleteSchedule(ctx context.Context, id string) error
}

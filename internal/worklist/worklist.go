// Package worklist describes what waits for the data team in the answer log:
// rated answers, proposed definitions and unanswered questions.
package worklist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"footnote/internal/answer"
)

// ErrNotUndone means that a change is someone else's, or that a later one is in its way.
var ErrNotUndone = errors.New("the change cannot be undone")

// A Store is an answer log that can list the work. A list leaves out the private
// answers of everyone but its reader, unless reader is Everyone.
type Store interface {
	// Answers returns the places of the answers that come after a place. Their
	// Rank is the time of the latest rating, or of the proposal.
	Answers(ctx context.Context, reader string, filter Filter, after Place, limit int) ([]Place, error)
	// Corrections returns the answers that were given in place of one, newest first.
	Corrections(ctx context.Context, id answer.AnswerID) ([]answer.AnswerID, error)
	// Unanswered returns, newest first, the questions that have been neither
	// answered nor dismissed since they were last asked.
	Unanswered(ctx context.Context, reader string) ([]Question, error)
	// SetMissing replaces the missing terms of answers.
	SetMissing(ctx context.Context, terms map[answer.AnswerID][]string) error

	// Dismiss takes answers off a list, and returns an ID for Undismiss.
	Dismiss(ctx context.Context, list List, ids []answer.AnswerID, person string) (string, error)
	// Undismiss takes back person's dismissal, or returns ErrNotUndone.
	Undismiss(ctx context.Context, id, person string) error
	// Restore brings back, as it was, a verified query that person withdrew or
	// replaced, or returns ErrNotUndone.
	Restore(ctx context.Context, id, person string) error
}

// Everyone is the reader of all answers.
const Everyone = ""

// A List is one from which answers can be dismissed.
type List string

// The lists.
const (
	Answers    List = "answers"
	Unanswered List = "unanswered"
)

// A Filter picks answers.
type Filter string

// The filters.
const (
	// Open picks those with a thumbs-down, or a thumbs-up on SQL that could be approved,
	// unless they were dismissed or their question got a verified query since.
	Open      Filter = "open"
	All       Filter = "all"
	Up        Filter = "up"
	Down      Filter = "down"
	Corrected Filter = "corrected"
	// Proposed picks the definitions that are neither approved nor dismissed.
	Proposed Filter = "proposed"
)

// Filters lists them all.
var Filters = []Filter{Open, All, Up, Down, Corrected, Proposed}

// A Place is where an item stands in a list, which runs from the greatest down.
// The zero Place is before the first.
type Place struct {
	Rank int64
	ID   string
}

// Compare is negative if p comes before other.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(other.Rank, p.Rank), cmp.Compare(other.ID, p.ID))
}

// IsAfter holds for every place if other is the zero Place.
func (p Place) IsAfter(other Place) bool { return other == Place{} || p.Compare(other) > 0 }

// String is empty for the zero Place.
func (p Place) String() string {
	if p == (Place{}) {
		return ""
	}
	return fmt.Sprintf("%d.%s", p.Rank, p.ID)
}

// ParsePlace reads what String wrote.
func ParsePlace(text string) (p Place, ok bool) {
	rank, id, _ := strings.Cut(text, ".")
	n, err := strconv.ParseInt(rank, 10, 64)
	return Place{n, id}, text == "" || err == nil && id != ""
}

// A Question is one that went unanswered, each time under the same roles.
type Question struct {
	// Answer is the latest that it got.
	Answer answer.AnswerID
	// Missing is nil if that was logged before terms were kept.
	Missing []string
	Tally
}

// A Tally says how often something was asked, and when.
type Tally struct {
	Times int       `json:"times"`
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
}

// Add counts another's times too.
func (t *Tally) Add(other Tally) {
	if t.Times == 0 || other.First.Before(t.First) {
		t.First = other.First
	}
	if other.Last.After(t.Last) {
		t.Last = other.Last
	}
	t.Times += other.Times
}

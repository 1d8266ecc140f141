// Package feedback keeps every answer that was given, and what people thought
// of it.
package feedback

import (
	"context"
	"errors"
	"time"

	"footnote/agent"
)

// ErrNotFound means that the log has no such answer.
var ErrNotFound = errors.New("there is no such answer in the log")

// A Store is the answer log, with the ratings of its answers. Every write can
// be repeated without harm.
type Store interface {
	// Save logs an answer whole, with its usage and trace.
	Save(ctx context.Context, entry Entry) error
	// Entry returns a logged answer, or ErrNotFound. Its rows come back as
	// JSON has them: numbers are json.Number and blobs are base64.
	Entry(ctx context.Context, id agent.AnswerID) (Entry, error)

	// Link notes that a chat message shows a logged answer.
	Link(ctx context.Context, message string, id agent.AnswerID) error
	// Linked returns the answer that a chat message shows, or ErrNotFound.
	Linked(ctx context.Context, message string) (agent.AnswerID, error)

	// Rate records a vote or its withdrawal, or returns ErrNotFound. Votes
	// may come in any order: their times decide.
	Rate(ctx context.Context, vote Vote) error
	// Ratings returns one vote for each person who rated an answer: their
	// latest that still stands. The oldest comes first.
	Ratings(ctx context.Context, id agent.AnswerID) ([]Vote, error)

	Close() error
}

// An Entry is an answer with the circumstances in which it was given.
type Entry struct {
	Answer agent.Answer
	// Asked is what was typed. Answer.Question is the whole question.
	Asked string
	// Asker names the person or caller, as in "slack:U012AB".
	Asker string
	// Roles are those under which the answer was found.
	Roles []string
	// Database is the source that the asker named, if any.
	Database string
	// Private is set when only the asker was shown the answer.
	Private bool
	At      time.Time
}

// A Rating is a person's opinion of an answer.
type Rating string

// The ratings.
const (
	Up   Rating = "up"
	Down Rating = "down"
)

// A Vote is one act of rating an answer.
type Vote struct {
	Answer agent.AnswerID
	Person string
	// Via tells one person's votes apart, as a reaction's emoji does, so that
	// withdrawing one leaves the others standing.
	Via       string
	Rating    Rating
	Comment   string
	Withdrawn bool
	At        time.Time
}

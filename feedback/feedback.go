// Package feedback keeps every answer that was given, what people thought of
// it, and the queries that they approved. A [Store] keeps them, and a [Desk]
// applies the rules of who may change what.
package feedback

import (
	"context"
	"errors"
	"iter"
	"time"

	"footnote/agent"
)

// ErrNotFound means that the store has no such answer or verified query.
var ErrNotFound = errors.New("there is no such answer or verified query")

// A Store may be shared by any number of processes. Every write can be
// repeated without harm.
type Store interface {
	Log
	Register
	// Purge deletes the answers given before a time, with their ratings, and
	// says how many. It keeps those that pin or flag a verified query.
	Purge(ctx context.Context, before time.Time) (int, error)
	// Ping reports whether the store can be reached.
	Ping(ctx context.Context) error
	Close() error
}

// A Log holds answers and their ratings.
type Log interface {
	// Save logs an answer whole, with its usage and trace.
	Save(ctx context.Context, entry Entry) error
	// Entry returns a logged answer, or ErrNotFound. Its rows come back as
	// JSON has them: numbers are json.Number and blobs are base64.
	Entry(ctx context.Context, id agent.AnswerID) (Entry, error)
	// Entries yields answers with their ratings, newest first.
	Entries(ctx context.Context, filter Filter) iter.Seq2[Rated, error]
	// Summary sums up the answers given since a time. Weeks begin on Monday
	// in that time's location.
	Summary(ctx context.Context, since time.Time) (Summary, error)

	// Link notes that a chat message shows a logged answer.
	Link(ctx context.Context, message Message) error
	// Linked returns the chat message with the given key, or ErrNotFound.
	Linked(ctx context.Context, key string) (Message, error)

	// Rate records a vote or its withdrawal, or returns ErrNotFound. Votes
	// may come in any order: their times decide.
	Rate(ctx context.Context, vote Vote) error
	// Ratings returns one vote for each person who rated an answer: their
	// latest that still stands. The oldest comes first.
	Ratings(ctx context.Context, id agent.AnswerID) ([]Vote, error)
}

// An Entry is an answer with the circumstances in which it was given.
type Entry struct {
	Answer agent.Answer `json:"answer"`
	// Asked is what was typed. Answer.Question is the whole question.
	Asked string `json:"asked"`
	// Asker names the person or caller, as in "slack:U012AB".
	Asker string `json:"asker"`
	// Roles are those under which the answer was found.
	Roles []string `json:"roles"`
	// Database is the source that the asker named, if any.
	Database string `json:"database,omitempty"`
	// Private is set when only the asker was shown the answer.
	Private bool      `json:"private"`
	At      time.Time `json:"at"`
	// Corrects is the answer that this one's SQL was offered in place of.
	Corrects agent.AnswerID `json:"corrects,omitempty"`
	// Withdrawn is set by the store when the answer rested on a verified
	// query that has since been withdrawn or replaced.
	Withdrawn bool `json:"approval_withdrawn,omitempty"`
}

// Rated is an entry with the ratings that stand, oldest first.
type Rated struct {
	Entry
	Ratings []Vote `json:"ratings"`
}

// A Filter picks entries. The zero Filter picks every answer that is rated.
type Filter struct {
	Since time.Time
	// Rating, when set, picks the answers that someone rated so.
	Rating Rating
	// Unrated adds the answers that nobody rated.
	Unrated bool
}

// A Message is a chat message that shows an answer.
type Message struct {
	// Key is the platform, channel and message, as in "slack:C034CD/17.01".
	Key    string
	Thread string
	Answer agent.AnswerID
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
	Answer agent.AnswerID `json:"-"`
	Person string         `json:"person"`
	// Via tells one person's votes apart, as a reaction's emoji does, so that
	// withdrawing one leaves the others standing.
	Via       string    `json:"via"`
	Rating    Rating    `json:"rating"`
	Comment   string    `json:"comment,omitempty"`
	Withdrawn bool      `json:"-"`
	At        time.Time `json:"at"`
}

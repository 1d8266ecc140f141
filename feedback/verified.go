package feedback

import (
	"context"
	"time"

	"footnote/agent"
)

// A Register holds verified queries, and definitions in the same form. At most
// one is active for a question on a database, until the last of its pins
// (people's approvals) is removed.
type Register interface {
	agent.Approvals
	// Approve pins a query and returns it as it now stands. If the query that
	// stands for its question has the same SQL or ID, the pin joins that one;
	// any other is replaced. A pin that is no later than its own last change
	// does nothing, and may return ErrNotFound.
	Approve(ctx context.Context, query agent.VerifiedQuery, pin Pin) (Verified, error)
	// Unpin takes a pin away, and returns the queries that this withdrew. An
	// empty Person or Via stands for all.
	Unpin(ctx context.Context, pin Pin) ([]Verified, error)
	// Withdraw ends a query whatever its pins, or returns ErrNotFound.
	Withdraw(ctx context.Context, id, person string) (Verified, error)
	// Verified returns the active queries, newest first.
	Verified(ctx context.Context) ([]Verified, error)

	// Unmarked returns some of a platform's messages whose answers rested on
	// a query that was withdrawn, and that have not been passed to Marked.
	Unmarked(ctx context.Context, platform string) ([]Message, error)
	Marked(ctx context.Context, key string) error
}

// A Pin is one person's approval of a query.
type Pin struct {
	// Answer is the answer that showed the query; an imported one has none.
	Answer agent.AnswerID
	// Person is as in "slack:U012AB", and Name is what people call them.
	Person, Name string
	// Via tells one person's pins apart, as it does votes.
	Via string
	At  time.Time
}

// Verified is a verified query and how it is doing.
type Verified struct {
	agent.VerifiedQuery
	// Uses counts the logged answers that rested on it.
	Uses int `json:"uses"`
	// Flags counts the thumbs-downs that it got since it was last approved.
	// A flagged query stays in use until someone withdraws it.
	Flags int `json:"flags"`
	// Suspended says why it is not in use just now. Only a Desk fills it.
	Suspended string `json:"suspended,omitempty"`
}

// Package state holds what the chat flow must remember for a while: the inbox
// of events, conversations and counters. All of it survives a restart, and
// all of it is bounded or expires.
package state

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A Store is state that several processes may share.
type Store interface {
	Memory
	Inbox
	// Ping reports whether the store can be reached.
	Ping(ctx context.Context) error
	// Risks names the settings under which the store could lose what it has saved.
	Risks(ctx context.Context) []string
	Close() error
}

// Memory holds values and counters that expire.
type Memory interface {
	// Get returns the value at key, or nil if there is none.
	Get(ctx context.Context, key string) ([]byte, error)
	// Set keeps a value of up to MaxValue bytes for the given time.
	Set(ctx context.Context, key string, value []byte, keep time.Duration) error
	Delete(ctx context.Context, key string) error
	// Count adds n to a counter, and returns its total and how long it has
	// left. A counter lasts for window from when it is first counted.
	Count(ctx context.Context, key string, n int64, window time.Duration) (total int64, left time.Duration, err error)
	// SetField sets one of a few values that are listed together, or removes
	// it if it is nil. It is kept for at least the given time.
	SetField(ctx context.Context, key, field string, value []byte, keep time.Duration) error
	Fields(ctx context.Context, key string) (map[string]string, error)
	// Hold takes or extends a lock, unless another holder has it. A lease of
	// zero gives it up.
	Hold(ctx context.Context, key, holder string, lease time.Duration) (held bool, err error)
}

// An Inbox holds items until a worker has finished with them.
type Inbox interface {
	// Put saves an item, or returns ErrFull. An ID that was put within the
	// last Remembered is ignored.
	Put(ctx context.Context, item Item) error
	// Take waits for an item whose turn has come: the first of its lane, from
	// a person who has less than their share in hand. An item whose lease has
	// run out is given out again.
	Take(ctx context.Context) (Claim, error)
	// Renew starts a claim's lease afresh, or returns ErrLost.
	Renew(ctx context.Context, claim Claim) error
	// Finish removes a claimed item and lets its lane move on, or returns ErrLost.
	Finish(ctx context.Context, claim Claim) error
}

// Options tune an Inbox. Processes that share one should agree on them.
type Options struct {
	Capacity int           // the most items held
	Share    int           // the most of one person's items in hand at once
	Lease    time.Duration // how long a claim lasts unless it is renewed
}

// An Item is a piece of work.
type Item struct {
	ID string
	// Lane groups the items that must be handled one at a time, in order.
	Lane   string
	Person string
	Body   []byte
	// Slight marks low-priority work that is quick and that nobody would ask for again. It
	// is taken until the inbox holds twice its capacity.
	Slight bool
}

func (o Options) roomFor(item Item) int {
	if item.Slight {
		return 2 * o.Capacity
	}
	return o.Capacity
}

// A Claim is the right to work on an item.
type Claim struct {
	Body []byte
	// Attempt counts from 1, and rises each time the item is given out.
	Attempt int
	handle  string
}

const (
	// MaxValue is the most bytes in a value or in an item's body.
	MaxValue = 512 << 10
	// Remembered is how long an item's ID is known. Slack retries for up to a day.
	Remembered = 25 * time.Hour

	// pollEvery bounds how late Take notices a lapsed lease or a cancellation.
	pollEvery = 200 * time.Millisecond
)

// The refusals of an Inbox.
var (
	ErrFull = errors.New("the inbox is full")
	ErrLost = errors.New("another worker has taken the item over")
)

func checkSize(value []byte) error {
	if len(value) > MaxValue {
		return fmt.Errorf("cannot keep %d bytes of state, since the limit is %d", len(value), MaxValue)
	}
	return nil
}

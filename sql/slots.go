package sql

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	maxRunning = 8
	// maxRunningEach leaves slots free even while two people flood a database.
	maxRunningEach = 3
)

// ErrBusy is returned when a statement has waited too long for its turn.
var ErrBusy = errors.New("it is busy with other queries; try again shortly")

// slots share out the statements that may run at once.
type slots struct {
	running chan struct{}

	mu     sync.Mutex
	shares map[string]*share // of each person who holds or awaits a slot
}

type share struct {
	running chan struct{}
	users   int
}

func newSlots() *slots {
	return &slots{running: make(chan struct{}, maxRunning), shares: map[string]*share{}}
}

// take waits for a slot. A person's further statements wait behind their own, and
// so never ahead of someone else's.
func (s *slots) take(ctx context.Context, person string, timeout time.Duration) (release func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, ErrBusy)
	defer cancel()
	own := s.join(person)
	select {
	case own.running <- struct{}{}:
		select {
		case s.running <- struct{}{}:
			return func() {
				<-s.running
				<-own.running
				s.leave(person)
			}, nil
		case <-ctx.Done():
			<-own.running
		}
	case <-ctx.Done():
	}
	s.leave(person)
	if errors.Is(context.Cause(ctx), ErrBusy) {
		return nil, ErrBusy
	}
	return nil, ctx.Err()
}

func (s *slots) join(person string) *share {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shares[person] == nil {
		s.shares[person] = &share{running: make(chan struct{}, maxRunningEach)}
	}
	s.shares[person].users++
	return s.shares[person]
}

func (s *slots) leave(person string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shares[person].users--
	if s.shares[person].users == 0 {
		delete(s.shares, person)
	}
}

package web

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// A queue bounds the questions in hand, and takes those of one conversation
// one at a time.
type queue struct {
	workers  chan struct{}
	capacity int

	mu    sync.Mutex
	held  int
	lanes map[string]*lane
}

type lane struct {
	turn chan struct{}
	held int
}

func newQueue(workers, capacity int) *queue {
	return &queue{workers: make(chan struct{}, workers), capacity: capacity, lanes: map[string]*lane{}}
}

// do runs work when its turn comes.
func (q *queue) do(ctx context.Context, conversation string, work func() error) error {
	l := q.join(conversation)
	if l == nil {
		return refuse(http.StatusServiceUnavailable, "I have too many questions in hand; please try again shortly.").until(5 * time.Second)
	}
	defer q.leave(conversation, l)
	return holding(ctx, l.turn, func() error { return holding(ctx, q.workers, work) })
}

func holding(ctx context.Context, slots chan struct{}, work func() error) error {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// join returns nil if the queue is full.
func (q *queue) join(conversation string) *lane {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.held >= q.capacity {
		return nil
	}
	l := q.lanes[conversation]
	if l == nil {
		l = &lane{turn: make(chan struct{}, 1)}
		q.lanes[conversation] = l
	}
	q.held++
	l.held++
	return l
}

func (q *queue) leave(conversation string, l *lane) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.held--
	l.held--
	if l.held == 0 {
		delete(q.lanes, conversation)
	}
}

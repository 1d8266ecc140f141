package web

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/agent"
)

// platform starts the name of each caller, as in "http:reports".
const platform = "http"

// An exchange collects what the flow says in reply to one request.
type exchange struct {
	reply message.Message
	// steps is nil unless the caller wants to see progress.
	steps chan any
}

// Traits implements adapters.Platform.
func (s *Server) Traits() adapters.Traits {
	return adapters.Traits{Name: platform, OnlyPrivate: true, Room: message.Room{Rows: 1, Columns: 1, Cell: 1}, Reset: "say “reset”", Usage: []string{
		"Follow up with “and for Spain?” or “by month instead”.",
		"“sources” lists what I can read, and “reset” makes me forget your choices.",
	}, Schedules: "Its latest answer is on the Schedules page, and its id is last_answer in GET /schedules."}
}

// Identify implements adapters.Platform.
func (s *Server) Identify(_ context.Context, e adapters.Event) (adapters.Identity, error) {
	caller := s.callers.Load().byName[e.Person]
	if caller == nil {
		return adapters.Identity{}, adapters.ErrUndeliverable
	}
	return adapters.Identity{Role: caller.who.Roles()[0]}, nil
}

// Post implements adapters.Platform.
func (s *Server) Post(_ context.Context, e adapters.Event, _ adapters.Reach, m message.Message) (adapters.Ref, error) {
	if x := s.exchange(e.ID); x != nil {
		x.reply = m
	}
	return adapters.Ref{Channel: e.Place.Channel, Message: e.ID}, nil
}

// Edit implements adapters.Platform. A reply that has been sent stays as it was.
func (s *Server) Edit(_ context.Context, ref adapters.Ref, m message.Message) error {
	if x := s.exchange(ref.Message); x != nil {
		x.reply = m
	}
	return nil
}

// Watch implements adapters.Watcher. It names a step but not what that worked
// on, and drops it if the caller is not keeping up.
func (s *Server) Watch(e adapters.Event, step agent.Step) {
	s.sendStep(e, map[string]any{"name": step.Name, "elapsed_ms": step.ElapsedMS, "failed": step.Error != ""})
}

// WatchStatus implements adapters.StatusWatcher. A status has the form of a
// step, since callers take any other line for the answer.
func (s *Server) WatchStatus(e adapters.Event, status string) {
	s.sendStep(e, map[string]any{"name": "status", "status": status, "elapsed_ms": 0, "failed": false})
}

func (s *Server) sendStep(e adapters.Event, step map[string]any) {
	if x := s.exchange(e.ID); x != nil {
		select {
		case x.steps <- map[string]any{"step": step}:
		default:
		}
	}
}

func (s *Server) exchange(id string) *exchange {
	found, _ := s.exchanges.Load(id)
	x, _ := found.(*exchange)
	return x
}

// event places a conversation in its caller's own channel, so that the same
// name from another caller means another conversation.
func (c *call) event(conversation string) adapters.Event {
	return adapters.Event{
		Platform: platform, ID: rand.Text(), Kind: adapters.Said, Person: c.caller.name, At: time.Now(),
		Place: adapters.Place{Channel: c.caller.name, Thread: conversation, Direct: true},
	}
}

// inOrder does work once the earlier requests of a conversation are done.
func (c *call) inOrder(conversation string, work func() error) error {
	return c.server.queue.do(c.r.Context(), c.caller.name+"/"+conversation, work)
}

// handle puts an event through the flow, and returns its reply unless that is
// one which HTTP has a status for.
func (c *call) handle(e adapters.Event, showSteps bool) (message.Message, error) {
	ctx, x := c.r.Context(), new(exchange)
	c.server.exchanges.Store(e.ID, x)
	defer c.server.exchanges.Delete(e.ID)
	work := func() error { return c.inOrder(e.Place.Thread, func() error { return c.flow.Handle(ctx, e) }) }
	var err error
	if showSteps {
		x.steps = make(chan any, 64)
		err = c.streamWhile(x.steps, work)
	} else {
		err = work()
	}
	m := x.reply
	switch {
	case m.Answer != nil:
		// What fails after the answer is found is only bookkeeping.
		if err != nil {
			c.config.Log.Warn("an answer was given but not noted", "answer", m.Answer.ID, "error", err)
		}
		return m, nil
	case err != nil:
		return m, err
	case m.RetryAfter > 0:
		return m, refuse(http.StatusTooManyRequests, "%s", m.Summary()).until(m.RetryAfter)
	case m.Apology:
		return m, refuse(http.StatusInternalServerError, "%s", m.Summary())
	}
	return m, nil
}

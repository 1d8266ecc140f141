package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/agent"
)

const platform = "mcp"

// Stdio is the platform of one client that started the bot itself.
type Stdio struct {
	// Person names the client's user, who acts in Role.
	Person, Role string
	Version      string

	flow *adapters.Flow
	// replies holds the message.Message for each event in hand, by its ID.
	replies sync.Map
	// asking keeps the questions of a conversation in order.
	asking sync.Mutex
}

// Run serves until the client goes or ctx ends.
func (s *Stdio) Run(ctx context.Context, flow *adapters.Flow, in io.Reader, out io.Writer) error {
	s.flow = flow
	err := newServer(s.Version, s).Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: keptOpen{out}, MaxLineLength: maxRequestBytes})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// Event implements Caller.
func (s *Stdio) Event(conversation string) adapters.Event {
	return adapters.Event{
		Platform: platform, ID: rand.Text(), Kind: adapters.Said, Person: s.Person,
		Place: adapters.Place{Channel: s.Person + "/" + s.Role, Thread: conversation, Direct: true},
	}
}

// Answer implements Caller.
func (s *Stdio) Answer(ctx context.Context, e adapters.Event) (agent.Answer, error) {
	if len(e.Calls) == 0 {
		s.asking.Lock()
		defer s.asking.Unlock()
	}
	s.replies.Store(e.ID, message.Message{})
	err := s.flow.Handle(ctx, e)
	reply, _ := s.replies.LoadAndDelete(e.ID)
	m := reply.(message.Message)
	switch {
	case m.Answer == nil && err != nil:
		return agent.Answer{}, err
	case m.RetryAfter > 0 || m.Apology:
		return agent.Answer{}, errors.New(m.Summary())
	}
	return m.AsAnswer(), nil
}

// Traits implements adapters.Platform.
func (s *Stdio) Traits() adapters.Traits {
	return adapters.Traits{Name: platform, OnlyPrivate: true, Room: message.Room{Rows: 1, Columns: 1, Cell: 1}, Reset: "ask “reset”"}
}

// Identify implements adapters.Platform.
func (s *Stdio) Identify(context.Context, adapters.Event) (adapters.Identity, error) {
	return adapters.Identity{Role: s.Role}, nil
}

// Post implements adapters.Platform.
func (s *Stdio) Post(ctx context.Context, e adapters.Event, _ adapters.Reach, m message.Message) (adapters.Ref, error) {
	ref := adapters.Ref{Channel: e.Place.Channel, Message: e.ID}
	return ref, s.Edit(ctx, ref, m)
}

// Edit implements adapters.Platform. A reply that has been sent stays as it was.
func (s *Stdio) Edit(_ context.Context, ref adapters.Ref, m message.Message) error {
	if _, inHand := s.replies.Load(ref.Message); inHand {
		s.replies.Store(ref.Message, m)
	}
	return nil
}

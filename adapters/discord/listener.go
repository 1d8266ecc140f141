package discord

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"footnote/adapters"
	"footnote/adapters/internal/retry"
	"footnote/internal/state"
)

const (
	backlog = 4096
	// lastSaves is how long saving goes on after the bot is told to stop.
	lastSaves = 5 * time.Second
)

// A listener translates the gateway's events. It reads their JSON itself,
// because the library gives up on a message with a component it does not know.
type listener struct {
	*Adapter
	flow *adapters.Flow
	// ctx outlives Listen's by lastSaves.
	ctx    context.Context
	cancel context.CancelFunc
	// saved is how far the current session's events are in the inbox.
	saved atomic.Pointer[bookmark]

	mu      sync.RWMutex
	closed  bool
	queue   chan *discordgo.Event
	working sync.WaitGroup
}

func newListener(ctx context.Context, a *Adapter, flow *adapters.Flow) *listener {
	l := &listener{Adapter: a, flow: flow, queue: make(chan *discordgo.Event, backlog)}
	l.ctx, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	l.saved.Store(new(bookmark))
	l.working.Go(func() {
		for event := range l.queue {
			l.handle(event, time.Now())
			if l.ctx.Err() == nil {
				l.saved.Store(l.saved.Load().after(event))
			}
			if event.Type == "READY" {
				_ = l.write(l.ctx, *l.saved.Load()) // maintainBookmarks tries again
			}
		}
	})
	return l
}

func (l *listener) close() {
	defer l.cancel()
	defer time.AfterFunc(lastSaves, l.cancel).Stop()
	l.mu.Lock()
	l.closed = true
	close(l.queue)
	l.mu.Unlock()
	l.working.Wait()
}

// dispatch keeps messages in order, without holding up the socket or what has
// only three seconds to be acknowledged.
func (l *listener) dispatch(event *discordgo.Event) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.closed {
		return
	}
	switch event.Type {
	case "INTERACTION_CREATE":
		l.working.Go(func() { l.report(event, decode(event, l.onInteraction)) })
		return
	case "READY":
		l.working.Go(func() { l.report(event, decode(event, l.onReady)) })
	}
	l.queue <- event
}

// handle takes an event that can wait, and that happened at about the given time.
func (l *listener) handle(event *discordgo.Event, at time.Time) {
	var err error
	switch event.Type {
	case "GUILD_CREATE":
		err = decode(event, l.onGuild)
	case "CHANNEL_CREATE", "THREAD_CREATE":
		err = decode(event, func(c channel) error { l.channels.Set(c.ID, c); return nil })
	case "MESSAGE_CREATE":
		err = decode(event, l.onMessage)
	case "MESSAGE_UPDATE":
		err = decode(event, l.onEdit)
	default:
		if kind, ok := reactionKinds[event.Type]; ok {
			err = decode(event, func(r reaction) error { return l.onReaction(kind, r, at) })
		}
	}
	l.report(event, err)
}

func (l *listener) report(event *discordgo.Event, err error) {
	if err != nil {
		l.config.Log.Error("could not handle a Discord event", "type", event.Type, "error", err)
	}
}

func decode[T any](event *discordgo.Event, handle func(T) error) error {
	var data T
	if err := json.Unmarshal(event.RawData, &data); err != nil {
		return err
	}
	return handle(data)
}

// save tries for as long as the bot runs, since the gateway does not send an
// event again.
func (l *listener) save(e adapters.Event) error {
	const complainEvery = 120
	for try := 0; ; try++ {
		err := l.flow.Receive(l.ctx, e)
		if err == nil || errors.Is(err, state.ErrFull) && e.Kind == adapters.Overheard {
			return nil
		}
		if try%complainEvery == 0 {
			l.config.Log.Error("a Discord event could not be saved; trying again", "event", e.ID, "error", err)
		}
		if retry.Sleep(l.ctx, 500*time.Millisecond) != nil {
			return err
		}
	}
}

package slack

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"sync"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"footnote/adapters"
	"footnote/adapters/internal/retry"
)

// Listen takes events through Socket Mode until ctx ends or Slack refuses the
// app token. It reconnects by itself.
func (a *Adapter) Listen(ctx context.Context, flow *adapters.Flow) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer a.connected.Store(false)
	client := socketmode.New(a.api)
	saving := newLanes()
	defer saving.close()
	ended := make(chan error, 1)
	go func() { ended <- client.RunContext(running) }()
	for {
		select {
		case event := <-client.Events:
			if err := a.onSocket(running, flow, client, saving, event); err != nil {
				stop(err)
			}
		case err := <-ended:
			switch {
			case ctx.Err() != nil:
				return nil
			case running.Err() != nil:
				return context.Cause(running)
			case refused(err):
				return badAppToken(err)
			}
			return unreachable(err)
		}
	}
}

func (a *Adapter) onSocket(ctx context.Context, flow *adapters.Flow, client *socketmode.Client, saving *lanes, event socketmode.Event) error {
	envelope := event.Request
	switch data := event.Data.(type) {
	case *slack.ConnectingEvent:
		a.connected.Store(false)
	case *socketmode.ConnectedEvent:
		a.connected.Store(true)
		a.config.Log.Info("connected to Slack", "as", a.String())
	case *slack.ConnectionErrorEvent:
		// The library would retry a token of the wrong kind for ever.
		if refused(data.ErrorObj) {
			return badAppToken(data.ErrorObj)
		}
		a.config.Log.Warn("cannot connect to Slack; trying again", "error", retry.WithoutURL(data.ErrorObj))
	case *socketmode.ErrorBadMessage:
		// The library could not parse all of it, but the part that matters may be fine.
		if err := json.Unmarshal(data.Message, &envelope); err != nil {
			a.config.Log.Warn("Slack sent an unreadable frame", "error", err)
		}
	}
	if envelope == nil || envelope.EnvelopeID == "" {
		return nil
	}
	acknowledge := func() {
		if err := client.AckCtx(ctx, envelope.EnvelopeID, nil); err != nil && ctx.Err() == nil {
			a.config.Log.Warn("could not acknowledge a Slack event", "error", err)
		}
	}
	if p, err := unpack(envelope); err != nil {
		a.config.Log.Debug("ignored a Slack envelope", "error", err)
	} else if e, ours := p.translate(a); ours {
		saving.do(e.Place.Channel+e.Place.Thread, func() {
			if ctx.Err() == nil && a.save(ctx, flow, e) {
				acknowledge()
			}
		})
		return nil
	}
	acknowledge()
	return nil
}

// lanes run the work for one place in order, and that of others beside it, so
// that a burst of events does not wait for one write after another.
type lanes struct {
	queues  [32]chan func()
	seed    maphash.Seed
	running sync.WaitGroup
}

func newLanes() *lanes {
	l := &lanes{seed: maphash.MakeSeed()}
	for i := range l.queues {
		l.queues[i] = make(chan func(), 64)
		l.running.Go(func() {
			for work := range l.queues[i] {
				work()
			}
		})
	}
	return l
}

func (l *lanes) do(place string, work func()) {
	l.queues[maphash.String(l.seed, place)%uint64(len(l.queues))] <- work
}

func (l *lanes) close() {
	for _, queue := range l.queues {
		close(queue)
	}
	l.running.Wait()
}

func unpack(envelope *socketmode.Request) (p payload, err error) {
	switch envelope.Type {
	case socketmode.RequestTypeEventsAPI:
		p = new(eventPayload)
	case socketmode.RequestTypeInteractive:
		p = new(clickPayload)
	case socketmode.RequestTypeSlashCommands:
		p = new(commandPayload)
	default:
		return nil, fmt.Errorf("its type is %q", envelope.Type)
	}
	return p, json.Unmarshal(envelope.Payload, p)
}

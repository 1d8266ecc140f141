package slack

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"footnote/adapters"
	"footnote/adapters/internal/patient"
)

// Listen takes events through Socket Mode until ctx ends or Slack refuses the
// app token. It reconnects by itself.
func (a *Adapter) Listen(ctx context.Context, flow *adapters.Flow) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer a.connected.Store(false)
	client := socketmode.New(a.api)
	ended := make(chan error, 1)
	go func() { ended <- client.RunContext(running) }()
	for {
		select {
		case event := <-client.Events:
			if err := a.onSocket(running, flow, client, event); err != nil {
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

func (a *Adapter) onSocket(ctx context.Context, flow *adapters.Flow, client *socketmode.Client, event socketmode.Event) error {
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
		a.config.Log.Warn("cannot connect to Slack; trying again", "error", patient.WithoutURL(data.ErrorObj))
	case *socketmode.ErrorBadMessage:
		// The library could not parse all of it, but the part that matters may be fine.
		if err := json.Unmarshal(data.Message, &envelope); err != nil {
			a.config.Log.Warn("Slack sent an unreadable frame", "error", err)
		}
	}
	if envelope == nil || envelope.EnvelopeID == "" {
		return nil
	}
	if p, err := unpack(envelope); err != nil {
		a.config.Log.Debug("ignored a Slack envelope", "error", err)
	} else if !a.save(ctx, flow, p) {
		return nil
	}
	if err := client.AckCtx(ctx, envelope.EnvelopeID, nil); err != nil && ctx.Err() == nil {
		a.config.Log.Warn("could not acknowledge a Slack event", "error", err)
	}
	return nil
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

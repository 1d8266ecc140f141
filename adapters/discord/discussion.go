package discord

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"footnote/adapters"
	"footnote/agent"
)

// Before implements adapters.Historian. A reply is about the message that it
// quotes, and a thread about its first, however old those are.
func (a *Adapter) Before(ctx context.Context, e adapters.Event, since time.Time) ([]agent.Remark, error) {
	channel := e.Place.Channel
	if e.Place.Thread != "" && e.Place.Thread != e.ID {
		channel, since = e.Place.Thread, time.Time{}
	}
	var messages []chatMessage
	if err := a.get(ctx, channel, discordgo.EndpointChannelMessages(channel)+"?limit=20&before="+e.ID, &messages); err != nil {
		return nil, explain("read recent messages", err)
	}
	messages = slices.DeleteFunc(messages, func(m chatMessage) bool { return m.Sent.Before(since) && m.ID != e.Subject.Message })
	if e.Subject.Message != "" && !slices.ContainsFunc(messages, func(m chatMessage) bool { return m.ID == e.Subject.Message }) {
		var subject chatMessage
		// A thread need not start from a message.
		if a.get(ctx, e.Subject.Channel, discordgo.EndpointChannelMessage(e.Subject.Channel, e.Subject.Message), &subject) == nil {
			messages = append(messages, subject)
		}
	}
	var remarks []agent.Remark
	for _, m := range slices.Backward(messages) {
		if m.isByPerson() && m.Content != "" { // it is empty without the Message Content intent
			remarks = append(remarks, agent.Remark{Person: m.Author.ID, Text: unwrap(m.Content, a.self.ID)})
		}
	}
	return remarks, nil
}

func (a *Adapter) get(ctx context.Context, channel, endpoint string, into any) error {
	body, err := a.rest(channel).RequestWithBucketID(http.MethodGet, endpoint, nil, "read "+channel, discordgo.WithContext(ctx))
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

// Notify implements adapters.Notifier. It is the one message that mentions anyone.
func (a *Adapter) Notify(ctx context.Context, e adapters.Event, reply adapters.Ref, text string) error {
	content, mentions := "<@"+e.Person+"> "+escape(text), noMentions()
	mentions.Users = []string{e.Person}
	if reply.Detail != "" {
		application, token, _ := strings.Cut(e.Token, "/")
		_, err := a.session().WebhookExecute(application, token, true, &discordgo.WebhookParams{
			Content: content, AllowedMentions: mentions, Flags: flags(e.Private && !e.Place.Direct),
		}, discordgo.WithContext(ctx))
		err = explain("follow up an interaction", err)
		if e.Private || !errors.Is(err, adapters.ErrUndeliverable) {
			return err
		}
	}
	_, err := request(ctx, a.rest(reply.Channel), http.MethodPost, discordgo.EndpointChannelMessages(reply.Channel), nil, newMessage{MessageSend: discordgo.MessageSend{
		Content: content, AllowedMentions: mentions, Flags: flags(false), Reference: replyTo(reply.Channel, reply.Message),
	}})
	return explain("post a message", err)
}

package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/bwmarrin/discordgo"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/internal/emoji"
)

// Post implements adapters.Platform. Only the reply to an interaction can be
// for one person's eyes; anything else that is private goes by direct message.
func (a *Adapter) Post(ctx context.Context, e adapters.Event, to adapters.Reach, m message.Message) (adapters.Ref, error) {
	private := e.Private || to == adapters.Aside && e.Kind == adapters.Clicked
	if e.Token != "" && to != adapters.Direct {
		// An interaction's token dies if it is not used in time.
		if ref, err := a.reply(ctx, e, private && !e.Place.Direct, m); !errors.Is(err, adapters.ErrUndeliverable) {
			return ref, err
		}
	}
	switch {
	case e.Place.Direct:
		return a.post(ctx, e.Place.Channel, nil, m)
	case private || to == adapters.Direct:
		direct, err := a.rest("").UserChannelCreate(e.Person, discordgo.WithContext(ctx))
		if err != nil {
			return adapters.Ref{}, explain("open a direct message", err)
		}
		return a.post(ctx, direct.ID, nil, m)
	case e.Kind == adapters.Reacted, e.Kind == adapters.Unreacted, e.Kind == adapters.Cleared:
		return a.post(ctx, e.Subject.Channel, replyTo(e.Subject.Channel, e.Subject.Message), m)
	case e.Place.Thread != e.ID:
		return a.post(ctx, cmp.Or(e.Place.Thread, e.Place.Channel), nil, m)
	}
	return a.postUnder(ctx, e, to, m)
}

// postUnder replies to a message in a channel: in a new thread or, for a
// remark or where threads are not allowed, in the channel.
func (a *Adapter) postUnder(ctx context.Context, e adapters.Event, to adapters.Reach, m message.Message) (adapters.Ref, error) {
	// The first message of a forum's post has a thread already.
	thread := a.channels.Peek(e.ID)
	if !thread.isThread() && to == adapters.Here {
		const aDay = 24 * 60
		title := cmp.Or(message.Clip(message.OneLine(e.Text), maxThreadName), "Help")
		_, err := a.rest(e.Place.Channel).MessageThreadStart(e.Place.Channel, e.ID, title, aDay, discordgo.WithContext(ctx))
		if err == nil || code(err) == discordgo.ErrCodeThreadAlreadyCreatedForThisMessage {
			thread = channel{ID: e.ID, Type: discordgo.ChannelTypeGuildPublicThread, ParentID: e.Place.Channel}
			a.channels.Set(e.ID, thread)
		} else if !refused(err) {
			return adapters.Ref{}, explain("start a thread", err)
		}
	}
	if thread.isThread() {
		return a.post(ctx, e.ID, nil, m)
	}
	return a.post(ctx, e.Place.Channel, replyTo(e.Place.Channel, e.ID), m)
}

func replyTo(channel, id string) *discordgo.MessageReference {
	return &discordgo.MessageReference{MessageID: id, ChannelID: channel, FailIfNotExists: new(false)}
}

func (a *Adapter) post(ctx context.Context, channel string, inReplyTo *discordgo.MessageReference, m message.Message) (adapters.Ref, error) {
	return a.send(ctx, "post a message", m, func(r rendering) (*discordgo.Message, error) {
		return request(ctx, a.rest(channel), http.MethodPost, discordgo.EndpointChannelMessages(channel), r.files, newMessage{
			MessageSend: discordgo.MessageSend{
				Content: r.content, Components: r.components, Files: r.files,
				AllowedMentions: noMentions(), Flags: flags(false), Reference: inReplyTo,
			},
			Nonce: m.Once.Key, EnforceNonce: m.Once.Key != "",
		})
	})
}

// A newMessage adds what the library lacks. For a few minutes, Discord answers
// an enforced nonce with the message that first had it.
type newMessage struct {
	discordgo.MessageSend
	Nonce        string `json:"nonce,omitempty"`
	EnforceNonce bool   `json:"enforce_nonce,omitempty"`
}

// An edit adds what the library lacks: flags on an interaction's reply, since a
// deferral's are dropped, and a list of the files that come with it.
type edit struct {
	discordgo.WebhookEdit
	Flags discordgo.MessageFlags `json:"flags"`
	// Earlier files are not listed, so Discord removes them. That lets an edit be repeated.
	Attachments []upload `json:"attachments"`
}

type upload struct {
	ID       string `json:"id"` // its place among the files
	Filename string `json:"filename"`
}

func patch(ctx context.Context, s *discordgo.Session, endpoint string, r rendering) (*discordgo.Message, error) {
	e := edit{Flags: flags(false), Attachments: []upload{}}
	e.Content, e.Components, e.AllowedMentions = &r.content, &r.components, noMentions()
	for i, file := range r.files {
		e.Attachments = append(e.Attachments, upload{strconv.Itoa(i), file.Name})
	}
	return request(ctx, s, http.MethodPatch, endpoint, r.files, e)
}

// request sends a message's payload with its files. The session serves one
// channel or interaction, so each method is one bucket of the rate limit.
func request(ctx context.Context, s *discordgo.Session, method, endpoint string, files []*discordgo.File, payload any) (sent *discordgo.Message, err error) {
	contentType := "application/json"
	body, err := json.Marshal(payload)
	if len(files) > 0 {
		contentType, body, err = discordgo.MultipartBodyWithJSON(payload, files)
	}
	if err != nil {
		return nil, err
	}
	body, err = s.RequestWithLockedBucket(method, endpoint, contentType, body, s.Ratelimiter.LockBucket(method), 0, discordgo.WithContext(ctx))
	if err == nil {
		err = json.Unmarshal(body, &sent)
	}
	return sent, err
}

const original = "@original"

// reply answers an interaction. A Ref's Detail is then "application/token/message".
func (a *Adapter) reply(ctx context.Context, e adapters.Event, private bool, m message.Message) (adapters.Ref, error) {
	// Another process may have deferred it long ago, so a refusal proves nothing.
	if err := a.acknowledge(ctx, e); err != nil && !errors.Is(err, adapters.ErrUndeliverable) {
		return adapters.Ref{}, err
	}
	if e.Kind == adapters.Commanded {
		return a.editReply(ctx, e.Token+"/"+original, m)
	}
	application, token, _ := strings.Cut(e.Token, "/")
	ref, err := a.send(ctx, "follow up an interaction", m, func(r rendering) (*discordgo.Message, error) {
		return a.session().WebhookExecute(application, token, true, &discordgo.WebhookParams{
			Content: r.content, Components: r.components, Files: r.files, AllowedMentions: noMentions(), Flags: flags(private),
		}, discordgo.WithContext(ctx))
	})
	ref.Detail = e.Token + "/" + ref.Message
	return ref, err
}

func (a *Adapter) editReply(ctx context.Context, detail string, m message.Message) (adapters.Ref, error) {
	application, rest, _ := strings.Cut(detail, "/")
	token, id, _ := strings.Cut(rest, "/")
	ref, err := a.send(ctx, "edit the reply to an interaction", m, func(r rendering) (*discordgo.Message, error) {
		return patch(ctx, a.session(), discordgo.EndpointWebhookMessage(application, token, id), r)
	})
	ref.Detail = detail
	return ref, err
}

// Edit implements adapters.Platform.
func (a *Adapter) Edit(ctx context.Context, ref adapters.Ref, m message.Message) error {
	if ref.Detail != "" {
		if _, err := a.editReply(ctx, ref.Detail, m); !errors.Is(err, adapters.ErrUndeliverable) {
			return err
		}
	}
	_, err := a.send(ctx, "edit a message", m, func(r rendering) (*discordgo.Message, error) {
		return patch(ctx, a.rest(ref.Channel), discordgo.EndpointChannelMessage(ref.Channel, ref.Message), r)
	})
	return err
}

// send tries a message with its files and, if Discord refuses those, without.
// It then adds the thumb reactions, if it may.
func (a *Adapter) send(ctx context.Context, doing string, m message.Message, try func(rendering) (*discordgo.Message, error)) (adapters.Ref, error) {
	r := render(m)
	sent, err := try(r)
	if len(r.files) > 0 && (code(err) == discordgo.ErrCodeMissingPermissions || code(err) == discordgo.ErrCodeRequestEntityTooLarge) {
		m.Parts = slices.Insert(slices.Clone(m.Parts), 1, message.Part{
			Style: message.Warning, Text: "Discord refused my attachments; I may lack the Attach Files permission here.",
		})
		r = render(m)
		r.files = nil
		sent, err = try(r)
	}
	if err != nil {
		return adapters.Ref{}, explain(doing, err)
	}
	for _, reaction := range m.Reactions {
		if character := emoji.Character(reaction); character != "" && sent.Flags&discordgo.MessageFlagsEphemeral == 0 {
			if err := a.rest(sent.ChannelID).MessageReactionAdd(sent.ChannelID, sent.ID, character, discordgo.WithContext(ctx)); err != nil {
				a.config.Log.Warn("could not add thumbs; the bot needs Add Reactions and Read Message History", "error", explain("react", err))
				break
			}
		}
	}
	return adapters.Ref{Channel: sent.ChannelID, Message: sent.ID}, nil
}

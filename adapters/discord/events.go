package discord

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"footnote/adapters"
	"footnote/adapters/internal/patient"
	"footnote/internal/state"
)

const (
	backlog       = 4096
	lookupTimeout = 30 * time.Second
	// The gateway does not send an event again, so saving one is tried for
	// saveTimeout, and for lastSaves after the bot is told to stop.
	saveTimeout = 2 * time.Minute
	lastSaves   = 5 * time.Second
)

// A listener translates the gateway's events. It reads their JSON itself,
// because the library gives up on a message with a component it does not know.
type listener struct {
	*Adapter
	flow *adapters.Flow
	// ctx outlives Listen's by lastSaves.
	ctx    context.Context
	cancel context.CancelFunc

	mu      sync.RWMutex
	closed  bool
	queue   chan *discordgo.Event
	working sync.WaitGroup
}

func (a *Adapter) newListener(ctx context.Context, flow *adapters.Flow) *listener {
	l := &listener{Adapter: a, flow: flow, queue: make(chan *discordgo.Event, backlog)}
	l.ctx, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	l.working.Go(func() {
		for event := range l.queue {
			l.handle(event)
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
	switch {
	case l.closed:
	case event.Type == "INTERACTION_CREATE", event.Type == "READY":
		l.working.Go(func() { l.handle(event) })
	default:
		l.queue <- event
	}
}

func (l *listener) handle(event *discordgo.Event) {
	var err error
	switch event.Type {
	case "READY":
		err = decode(event, l.onReady)
	case "GUILD_CREATE":
		err = decode(event, l.onGuild)
	case "CHANNEL_CREATE", "THREAD_CREATE":
		err = decode(event, func(c channel) error { l.channels.Set(c.ID, c); return nil })
	case "MESSAGE_CREATE":
		err = decode(event, l.onMessage)
	case "MESSAGE_UPDATE":
		err = decode(event, l.onEdit)
	case "INTERACTION_CREATE":
		err = decode(event, l.onInteraction)
	default:
		if kind, ok := reactionKinds[event.Type]; ok {
			err = decode(event, func(r reaction) error { return l.onReaction(kind, r) })
		}
	}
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

func (l *listener) save(e adapters.Event) error {
	ctx, cancel := context.WithTimeout(l.ctx, saveTimeout)
	defer cancel()
	for {
		err := l.flow.Receive(ctx, e)
		if err == nil || errors.Is(err, state.ErrFull) && e.Kind == adapters.Overheard {
			return nil
		}
		if patient.Sleep(ctx, 500*time.Millisecond) != nil {
			return err
		}
	}
}

type ready struct{ Application struct{ ID string } }

func (l *listener) onReady(r ready) error {
	l.config.Log.Info("connected to Discord", "as", l.String())
	_, err := l.rest("").ApplicationCommandBulkOverwrite(cmp.Or(r.Application.ID, l.self.ID), "", commands, discordgo.WithContext(l.ctx))
	return explain("register the slash commands", err)
}

type guild struct {
	ID                string
	Channels, Threads []channel
	Roles             []struct {
		ID   string
		Tags struct {
			BotID string `json:"bot_id"`
		}
	}
}

func (l *listener) onGuild(g guild) error {
	if !slices.Contains(l.config.Guilds, g.ID) {
		l.config.Log.Warn("the bot is in a Discord server that it does not serve; to serve it, add it to discord.guilds", "guild", g.ID)
	}
	for _, c := range slices.Concat(g.Channels, g.Threads) {
		l.channels.Set(c.ID, c)
	}
	for _, role := range g.Roles {
		if role.Tags.BotID == l.self.ID {
			l.ownRoles.Set(g.ID, role.ID)
		}
	}
	return nil
}

type user struct {
	ID       string
	Bot      bool
	Username string
}

type member struct {
	User  user
	Roles []string
}

type chatMessage struct {
	ID           string
	Type         discordgo.MessageType
	Guild        string `json:"guild_id"`
	Channel      string `json:"channel_id"`
	Webhook      string `json:"webhook_id"`
	Author       user
	Member       member
	Content      string
	Mentions     []user
	MentionRoles []string  `json:"mention_roles"`
	Everyone     bool      `json:"mention_everyone"`
	Sent         time.Time `json:"timestamp"`
	Edited       time.Time `json:"edited_timestamp"`
	RepliesTo    struct {
		ID     string
		Author user
	} `json:"referenced_message"`
}

// onEdit gives a message a hearing if it is edited to mention the bot, while
// the inbox still knows whether it was answered.
func (l *listener) onEdit(m chatMessage) error {
	if m.Edited.IsZero() || m.Edited.Sub(m.Sent) > state.Remembered {
		return nil
	}
	return l.onMessage(m)
}

func (l *listener) onMessage(m chatMessage) error {
	written := m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply
	if !written || m.Author.ID == "" || m.Author.Bot || m.Author.ID == l.self.ID || m.Webhook != "" {
		return nil
	}
	ownRole := l.ownRoles.Peek(m.Guild)
	toBot, toOthers := m.addressees(l.self.ID, ownRole)
	if !toBot && m.Content == "" {
		return nil // as every such message is without the intent
	}
	ctx, cancel := context.WithTimeout(l.ctx, lookupTimeout)
	defer cancel()
	place, known := l.place(ctx, m.Guild, m.Channel)
	e := adapters.Event{
		Platform: name, ID: m.ID, Kind: adapters.Said, Person: m.Author.ID, Groups: m.Member.Roles, Place: place, ToOthers: toOthers,
		Name: m.Author.Username,
	}
	switch {
	case !toBot && place.Thread == "":
		return nil
	case !toBot:
		e.Kind = adapters.Overheard
	case known && !place.Direct && place.Thread == "":
		e.Place.Thread = m.ID // a thread has the id of the message that it starts from
	}
	if m.RepliesTo.ID != "" {
		e.Subject = adapters.Ref{Channel: m.Channel, Message: m.RepliesTo.ID}
	} else if place.Thread != "" {
		e.Subject = adapters.Ref{Channel: place.Channel, Message: place.Thread}
	}
	return l.save(adapters.Say(e, unwrap(m.Content, l.self.ID, ownRole)))
}

func (m chatMessage) addressees(bot, botRole string) (toBot, toOthers bool) {
	ids := slices.Clone(m.MentionRoles)
	for _, mentioned := range m.Mentions {
		ids = append(ids, mentioned.ID)
	}
	if m.RepliesTo.Author.ID != "" && m.RepliesTo.Author.ID != m.Author.ID && m.Content != "" {
		ids = append(ids, m.RepliesTo.Author.ID)
	}
	for _, id := range ids {
		ours := id == bot || id == botRole
		toBot, toOthers = toBot || ours, toOthers || !ours
	}
	return toBot || m.Guild == "", toOthers || m.Everyone
}

var mention = regexp.MustCompile(`<@[!&]?(\w+)>|<a?(:\w+:)\d+>`)

// unwrap returns what a person typed, without Discord's markup or the bot's name.
func unwrap(content string, ours ...string) string {
	return strings.TrimLeft(mention.ReplaceAllStringFunc(content, func(token string) string {
		switch match := mention.FindStringSubmatch(token); {
		case match[2] != "":
			return match[2]
		case slices.Contains(ours, match[1]):
			return ""
		default:
			return "@" + match[1]
		}
	}), " ,")
}

var reactionKinds = map[string]adapters.Kind{
	"MESSAGE_REACTION_ADD":          adapters.Reacted,
	"MESSAGE_REACTION_REMOVE":       adapters.Unreacted,
	"MESSAGE_REACTION_REMOVE_ALL":   adapters.Cleared,
	"MESSAGE_REACTION_REMOVE_EMOJI": adapters.Cleared,
}

type reaction struct {
	User    string `json:"user_id"`
	Guild   string `json:"guild_id"`
	Channel string `json:"channel_id"`
	Message string `json:"message_id"`
	Author  string `json:"message_author_id"`
	Member  member
	Emoji   struct{ Name string }
}

func (l *listener) onReaction(kind adapters.Kind, r reaction) error {
	if r.User == l.self.ID || r.Member.User.Bot || r.Author != "" && r.Author != l.self.ID {
		return nil
	}
	// A reaction has no id of its own, and storing one twice does no harm.
	return l.save(adapters.Event{
		Platform: name, ID: rand.Text(), Kind: kind, Person: r.User, Groups: r.Member.Roles, Text: r.Emoji.Name, At: time.Now(),
		// A nickname could be anyone's, and this name will vouch for a query.
		Name:    r.Member.User.Username,
		Place:   adapters.Place{Space: r.Guild, Channel: r.Channel, Direct: r.Guild == ""},
		Subject: adapters.Ref{Channel: r.Channel, Message: r.Message},
	})
}

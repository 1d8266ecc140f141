package discord

import (
	"cmp"
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"footnote/adapters"
	"footnote/internal/state"
)

const lookupTimeout = 30 * time.Second

type ready struct {
	Application struct{ ID string }
	Session     string `json:"session_id"`
	ResumeURL   string `json:"resume_gateway_url"`
}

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
	Attachments  []attachment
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

func (m chatMessage) isByPerson() bool {
	written := m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply
	return written && m.Author.ID != "" && !m.Author.Bot && m.Webhook == ""
}

// onEdit handles a message that is edited to mention the bot, while
// the inbox still knows whether it was answered.
func (l *listener) onEdit(m chatMessage) error {
	if m.Edited.IsZero() || m.Edited.Sub(m.Sent) > state.Remembered {
		return nil
	}
	return l.onMessage(m)
}

func (l *listener) onMessage(m chatMessage) error {
	if !m.isByPerson() || m.Author.ID == l.self.ID {
		return nil
	}
	ownRole := l.ownRoles.Peek(m.Guild)
	toBot, toOthers := m.addressees(l.self.ID, ownRole)
	if !toBot && m.Content == "" && len(m.Attachments) == 0 {
		return nil // as every such message is without the intent
	}
	ctx, cancel := context.WithTimeout(l.ctx, lookupTimeout)
	defer cancel()
	place, known := l.place(ctx, m.Guild, m.Channel)
	e := adapters.Event{
		Platform: name, ID: m.ID, Kind: adapters.Said, Person: m.Author.ID, Groups: m.Member.Roles, Place: place, ToOthers: toOthers,
		Name: m.Author.Username, Files: attachments(m.Attachments...),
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

func (l *listener) onReaction(kind adapters.Kind, r reaction, at time.Time) error {
	if r.User == l.self.ID || r.Member.User.Bot || r.Author != "" && r.Author != l.self.ID {
		return nil
	}
	// A reaction has no id of its own, and storing one twice does no harm.
	return l.save(adapters.Event{
		Platform: name, ID: rand.Text(), Kind: kind, Person: r.User, Groups: r.Member.Roles, Text: r.Emoji.Name, At: at,
		// A nickname could be anyone's, and this name is shown on verified queries.
		Name:    r.Member.User.Username,
		Place:   adapters.Place{Space: r.Guild, Channel: r.Channel, Direct: r.Guild == ""},
		Subject: adapters.Ref{Channel: r.Channel, Message: r.Message},
	})
}

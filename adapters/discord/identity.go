package discord

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"footnote/adapters"
	"footnote/adapters/internal/recent"
)

// A channel may be a thread, whose rights are those of its parent.
type channel struct {
	ID       string                `json:"id"`
	Type     discordgo.ChannelType `json:"type"`
	ParentID string                `json:"parent_id"`
}

func (c channel) isThread() bool { return (&discordgo.Channel{Type: c.Type}).IsThread() }

// forever suits what never changes, such as a thread's parent.
const forever = time.Duration(1<<63 - 1)

func (a *Adapter) channel(ctx context.Context, id string) (channel, error) {
	return a.channels.Get(id, forever, func() (channel, error) {
		found, err := a.rest(id).Channel(id, discordgo.WithContext(ctx))
		if err != nil {
			return channel{}, explain("look up a channel", err)
		}
		return channel{ID: id, Type: found.Type, ParentID: found.ParentID}, nil
	})
}

// place says where something happened. If the channel cannot be looked up
// just now, a thread passes for a channel here, and Identify looks again.
func (a *Adapter) place(ctx context.Context, guild, id string) (p adapters.Place, known bool) {
	p = adapters.Place{Space: guild, Channel: id, Direct: guild == ""}
	if p.Direct {
		return p, true
	}
	c, err := a.channel(ctx, id)
	if c.isThread() {
		p.Channel, p.Thread = c.ParentID, id
	}
	return p, err == nil
}

// Identify implements adapters.Platform.
func (a *Adapter) Identify(ctx context.Context, e adapters.Event) (adapters.Identity, error) {
	identity := adapters.Identity{Channel: e.Place.Channel, Outsider: true}
	guilds := a.config.Guilds
	if guild := e.Place.Space; guild != "" {
		if !slices.Contains(guilds, guild) {
			identity.Exposed = true
			return identity, nil
		}
		guilds = []string{guild}
		if e.Place.Thread == "" && !e.Private && e.Kind != adapters.Reacted {
			c, err := a.channel(ctx, e.Place.Channel)
			if err != nil {
				return identity, err
			}
			if c.isThread() {
				identity.Channel = c.ParentID
			}
		}
		if e.Groups != nil {
			identity.Outsider, identity.Groups = false, e.Groups
			return identity, nil
		}
	}
	for _, guild := range guilds {
		member, err := a.member(ctx, guild, e)
		if err != nil {
			return identity, err
		}
		if member != nil {
			identity.Outsider, identity.Groups = false, append(identity.Groups, member.Roles...)
		}
	}
	return identity, nil
}

// member returns nil if the event's person is not in the server.
func (a *Adapter) member(ctx context.Context, guild string, e adapters.Event) (*discordgo.Member, error) {
	maxAge := recent.MaxAge
	if e.Kind == adapters.Clicked || e.Kind == adapters.Due {
		maxAge = 0
	}
	return a.members.Get(guild+"/"+e.Person, maxAge, func() (*discordgo.Member, error) {
		member, err := a.rest(guild).GuildMember(guild, e.Person, discordgo.WithContext(ctx))
		if status(err) == http.StatusNotFound || code(err) == discordgo.ErrCodeMissingAccess {
			return nil, nil
		}
		return member, explain("look up a member", err)
	})
}

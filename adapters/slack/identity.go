package slack

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"footnote/adapters"
	"footnote/adapters/internal/recent"
)

// A directory looks up people, user groups and channels, and caches them.
type directory struct {
	api     *slack.Client
	self    *slack.AuthTestResponse
	log     *slog.Logger
	people  recent.Cache[person]
	exposed recent.Cache[bool]
	members recent.Cache[[]string]
}

type person struct {
	name     string
	outsider bool
}

// Identify implements adapters.Platform.
func (a *Adapter) Identify(ctx context.Context, e adapters.Event) (adapters.Identity, error) {
	maxAge := recent.MaxAge
	if e.Kind == adapters.Clicked || e.Kind == adapters.Due {
		maxAge = 0
	}
	who, err := a.directory.person(ctx, e.Person, maxAge)
	if err != nil {
		return adapters.Identity{}, err
	}
	identity := adapters.Identity{Name: who.name, Outsider: who.outsider, Channel: e.Place.Channel}
	for _, group := range *a.groups.Load() {
		members, err := a.directory.membersOf(ctx, group, maxAge)
		if err != nil {
			return identity, err
		}
		if slices.Contains(members, e.Person) {
			identity.Groups = append(identity.Groups, group)
		}
	}
	if !e.Private && !e.Place.Direct && e.Kind != adapters.Reacted {
		identity.Exposed, err = a.directory.isExposed(ctx, e.Place.Channel, maxAge)
	}
	return identity, err
}

func (d *directory) person(ctx context.Context, id string, maxAge time.Duration) (person, error) {
	return d.people.Get(id, maxAge, func() (person, error) {
		user, err := d.api.GetUserInfoContext(ctx, id)
		if code(err) == "user_not_found" || code(err) == "user_not_visible" {
			return person{outsider: true}, nil
		} else if err != nil {
			return person{}, explain("users.info", err)
		}
		colleague := user.TeamID == d.self.TeamID || d.self.EnterpriseID != "" && user.Enterprise.EnterpriseID == d.self.EnterpriseID
		guest := user.IsRestricted || user.IsUltraRestricted || user.IsStranger
		return person{name: cmp.Or(user.RealName, user.Name), outsider: !colleague || guest || user.Deleted || user.IsBot}, nil
	})
}

func (d *directory) membersOf(ctx context.Context, group string, maxAge time.Duration) ([]string, error) {
	return d.members.Get(group, maxAge, func() ([]string, error) {
		members, err := d.api.GetUserGroupMembersContext(ctx, group)
		if code(err) == "no_such_subteam" {
			d.log.Warn("a role names a Slack user group that does not exist; correct it under access.roles", "group", group)
			return nil, nil
		}
		return members, explain("usergroups.users.list", err)
	})
}

// isExposed assumes that a channel it cannot look up has outsiders in it.
func (d *directory) isExposed(ctx context.Context, id string, maxAge time.Duration) (bool, error) {
	exposed, err := d.exposed.Get(id, maxAge, func() (bool, error) {
		channel, err := d.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
		return err == nil && (channel.IsExtShared || channel.IsPendingExtShared), err
	})
	if refused(err) {
		d.log.Warn("cannot see who reads a Slack channel, so the reply goes by direct message", "channel", id, "error", err)
		return true, nil
	}
	return exposed, explain("conversations.info", err)
}

package slack

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"footnote/adapters"
	"footnote/adapters/internal/recent"
)

type person struct {
	name     string
	outsider bool
}

// Identify implements adapters.Platform.
func (a *Adapter) Identify(ctx context.Context, e adapters.Event) (adapters.Identity, error) {
	maxAge := recent.Usual
	if e.Kind == adapters.Clicked {
		maxAge = 0
	}
	who, err := a.person(ctx, e.Person, maxAge)
	if err != nil {
		return adapters.Identity{}, err
	}
	identity := adapters.Identity{Name: who.name, Outsider: who.outsider, Channel: e.Place.Channel}
	for _, group := range a.groups {
		members, err := a.membersOf(ctx, group, maxAge)
		if err != nil {
			return identity, err
		}
		if slices.Contains(members, e.Person) {
			identity.Groups = append(identity.Groups, group)
		}
	}
	if !e.Private && !e.Place.Direct && e.Kind != adapters.Reacted {
		identity.Exposed, err = a.isExposed(ctx, e.Place.Channel, maxAge)
	}
	return identity, err
}

func (a *Adapter) person(ctx context.Context, id string, maxAge time.Duration) (person, error) {
	return a.people.Get(id, maxAge, func() (person, error) {
		user, err := a.api.GetUserInfoContext(ctx, id)
		if code(err) == "user_not_found" || code(err) == "user_not_visible" {
			return person{outsider: true}, nil
		} else if err != nil {
			return person{}, explain("users.info", err)
		}
		colleague := user.TeamID == a.self.TeamID || a.self.EnterpriseID != "" && user.Enterprise.EnterpriseID == a.self.EnterpriseID
		guest := user.IsRestricted || user.IsUltraRestricted || user.IsStranger
		return person{name: cmp.Or(user.RealName, user.Name), outsider: !colleague || guest || user.Deleted || user.IsBot}, nil
	})
}

func (a *Adapter) membersOf(ctx context.Context, group string, maxAge time.Duration) ([]string, error) {
	return a.members.Get(group, maxAge, func() ([]string, error) {
		members, err := a.api.GetUserGroupMembersContext(ctx, group)
		if code(err) == "no_such_subteam" {
			a.config.Log.Warn("a role names a Slack user group that does not exist; correct it under access.roles", "group", group)
			return nil, nil
		}
		return members, explain("usergroups.users.list", err)
	})
}

// isExposed takes a channel that it may not look at to have outsiders in it.
func (a *Adapter) isExposed(ctx context.Context, id string, maxAge time.Duration) (bool, error) {
	exposed, err := a.exposed.Get(id, maxAge, func() (bool, error) {
		channel, err := a.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
		return err == nil && (channel.IsExtShared || channel.IsPendingExtShared), err
	})
	if refused(err) {
		a.config.Log.Warn("cannot see who reads a Slack channel, so the reply goes by direct message", "channel", id, "error", err)
		return true, nil
	}
	return exposed, explain("conversations.info", err)
}

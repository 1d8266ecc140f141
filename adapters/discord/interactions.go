package discord

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/agent"
)

const (
	// Discord allows three seconds for a first response.
	responseTimeout = 2200 * time.Millisecond

	maxSuggestions = 25
	maxSuggestion  = 100
)

var commands = []*discordgo.ApplicationCommand{
	{Name: "ask", Description: "Ask a question about your data", Options: []*discordgo.ApplicationCommandOption{
		{Name: "question", Description: "What you want to know", Type: discordgo.ApplicationCommandOptionString, Required: true, MaxLength: agent.MaxQuestionLength},
		{Name: "database", Description: "Look only in this database", Type: discordgo.ApplicationCommandOptionString, Autocomplete: true},
		{Name: "private", Description: "Show the answer only to you", Type: discordgo.ApplicationCommandOptionBoolean},
		{Name: "file", Description: "A table or document to ask about", Type: discordgo.ApplicationCommandOptionAttachment},
	}},
	{Name: "sources", Description: "List the data that you may ask about"},
	{Name: "schedules", Description: "List your schedules and alerts"},
	{Name: "help", Description: "Show what you can ask, with examples"},
	{Name: "reset", Description: "Forget your choices and this conversation"},
}

type interaction struct {
	ID          string
	Type        discordgo.InteractionType
	Token       string
	Application string `json:"application_id"`
	Guild       string `json:"guild_id"`
	ChannelID   string `json:"channel_id"`
	Channel     channel
	Member      member
	User        user
	Message     struct{ Flags discordgo.MessageFlags }
	// Context says whether it came from a server, the bot's own direct
	// messages, or other people's.
	Context int
	Data    struct {
		Name     string
		CustomID string `json:"custom_id"`
		Resolved struct{ Attachments map[string]attachment }
		Options  []struct {
			Name  string
			Value any
		}
	}
}

const amongOthers = 2

func option[T any](in interaction, name string) (value T) {
	for _, o := range in.Data.Options {
		if o.Name == name {
			value, _ = o.Value.(T)
		}
	}
	return value
}

func (l *listener) onInteraction(in interaction) error {
	ctx, cancel := context.WithTimeout(l.ctx, responseTimeout)
	defer cancel()
	e := l.eventOf(ctx, in)
	switch in.Type {
	case discordgo.InteractionApplicationCommandAutocomplete:
		return l.suggest(ctx, e, option[string](in, "database"))
	case discordgo.InteractionMessageComponent:
		e = adapters.Click(e, in.Data.CustomID)
	case discordgo.InteractionApplicationCommand:
		e.Database, e.Private = option[string](in, "database"), e.Private || option[bool](in, "private")
		if file, ok := in.Data.Resolved.Attachments[option[string](in, "file")]; ok {
			e.Files = attachments(file)
		}
		switch in.Data.Name {
		case "ask":
			e = adapters.Say(e, option[string](in, "question"))
		case "schedules":
			e = adapters.Say(e, "my schedules")
		default:
			e = adapters.Say(e, in.Data.Name)
		}
	default:
		return nil
	}
	if err := l.flow.Receive(ctx, e); err != nil {
		return errors.Join(err, l.respond(l.ctx, e, discordgo.InteractionResponse{
			Type: discordgo.InteractionResponseChannelMessageWithSource,
			Data: &discordgo.InteractionResponseData{
				Content: "I cannot take that just now. Please try again in a minute.", Flags: discordgo.MessageFlagsEphemeral, AllowedMentions: noMentions(),
			},
		}))
	}
	return l.acknowledge(l.ctx, e)
}

func (l *listener) eventOf(ctx context.Context, in interaction) adapters.Event {
	if in.Channel.ID != "" {
		l.channels.Set(in.Channel.ID, in.Channel)
	}
	ctx, cancel := context.WithTimeout(ctx, responseTimeout/2)
	defer cancel()
	place, _ := l.place(ctx, in.Guild, cmp.Or(in.ChannelID, in.Channel.ID))
	place.Direct = place.Direct && in.Context != amongOthers
	return adapters.Event{
		Platform: name, ID: in.ID, Kind: adapters.Commanded, Place: place,
		Person: cmp.Or(in.Member.User.ID, in.User.ID), Groups: in.Member.Roles,
		Private: in.Message.Flags&discordgo.MessageFlagsEphemeral != 0 || in.Context == amongOthers,
		Token:   cmp.Or(in.Application, l.self.ID) + "/" + in.Token,
	}
}

// suggest completes a database's name. Only the person typing sees the list.
func (l *listener) suggest(ctx context.Context, e adapters.Event, typed string) error {
	e.Private = true
	names, err := l.flow.Databases(ctx, e)
	choices := []discordgo.ApplicationCommandOptionChoice{}
	for _, name := range names {
		if len(choices) < maxSuggestions && message.Length(name) <= maxSuggestion && strings.Contains(strings.ToLower(name), strings.ToLower(typed)) {
			choices = append(choices, discordgo.ApplicationCommandOptionChoice{Name: name, Value: name})
		}
	}
	// The library's own type would leave an empty list out.
	return errors.Join(err, l.respond(l.ctx, e, map[string]any{
		"type": discordgo.InteractionApplicationCommandAutocompleteResult, "data": map[string]any{"choices": choices},
	}))
}

// acknowledge defers an interaction's reply, once. A worker calls it too,
// since it may have the event before the listener has got this far.
func (a *Adapter) acknowledge(ctx context.Context, e adapters.Event) error {
	_, err := a.deferrals.Get(e.ID, forever, func() (bool, error) {
		// After this kind of deferral, each follow-up can be private or not.
		response := discordgo.InteractionResponse{Type: discordgo.InteractionResponseDeferredMessageUpdate}
		if e.Kind == adapters.Commanded {
			response.Type = discordgo.InteractionResponseDeferredChannelMessageWithSource
			response.Data = &discordgo.InteractionResponseData{Flags: flags(e.Private && !e.Place.Direct)}
		}
		return true, a.respond(ctx, e, response)
	})
	return err
}

// respond gives an interaction its first response, unless a replica has.
func (a *Adapter) respond(ctx context.Context, e adapters.Event, response any) error {
	_, token, _ := strings.Cut(e.Token, "/")
	_, err := a.session().Request(http.MethodPost, discordgo.EndpointInteractionResponse(e.ID, token), response, discordgo.WithContext(ctx))
	if code(err) == discordgo.ErrCodeInteractionHasAlreadyBeenAcknowledged {
		return nil
	}
	return explain("respond to an interaction", err)
}

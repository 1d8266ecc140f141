package slack

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/adapters"
	"footnote/internal/state"
)

// A payload is what Slack delivers, on either transport. Each declares only
// the fields that matter, so that no new kind of block can make it unreadable.
type payload interface {
	// translate returns false for an event that the bot ignores.
	translate(a *Adapter) (adapters.Event, bool)
}

type eventPayload struct {
	Type      string `json:"type"`
	Challenge string `json:"challenge"`
	ExtShared bool   `json:"is_ext_shared_channel"`
	Event     struct {
		Type        string       `json:"type"`
		Subtype     string       `json:"subtype"`
		User        string       `json:"user"`
		BotID       string       `json:"bot_id"`
		Text        string       `json:"text"`
		Channel     string       `json:"channel"`
		ChannelType string       `json:"channel_type"`
		TS          string       `json:"ts"`
		ThreadTS    string       `json:"thread_ts"`
		EventTS     string       `json:"event_ts"`
		Tab         string       `json:"tab"`
		Files       []sharedFile `json:"files"`
		Edited      struct{ TS string }
		Reaction    string `json:"reaction"`
		ItemUser    string `json:"item_user"`
		Item        struct{ Channel, TS string }
	} `json:"event"`
}

func (p *eventPayload) translate(a *Adapter) (adapters.Event, bool) {
	in := p.Event
	e := adapters.Event{Platform: name, Person: in.User}
	if p.Type != "event_callback" || in.User == "" || in.User == a.self.UserID || in.BotID != "" {
		return e, false
	}
	switch in.Type {
	case "app_mention", "message":
		return p.message(a, e)
	case "agent_session_stopped":
		e.Kind, e.ID, e.Place = adapters.Stopped, in.EventTS, adapters.Place{Channel: in.Channel, Thread: in.ThreadTS}
		return e, true
	case "app_home_opened":
		e.Kind, e.ID, e.Place = adapters.Opened, in.Channel+"/"+in.EventTS, adapters.Place{Channel: in.Channel, Direct: true}
		return e, in.Tab == "messages"
	case "reaction_added":
		e.Kind = adapters.Reacted
	case "reaction_removed":
		e.Kind = adapters.Unreacted
	default:
		return e, false
	}
	e.ID = strings.Join([]string{in.Item.Channel, in.Item.TS, in.User, in.Reaction, in.EventTS}, "/")
	e.Place.Channel, e.Subject = in.Item.Channel, adapters.Ref{Channel: in.Item.Channel, Message: in.Item.TS}
	e.Text, e.At, e.Place.Direct = in.Reaction, timeOf(in.EventTS), isDirect(in.Item.Channel)
	return e, in.Item.TS != "" && (in.ItemUser == "" || in.ItemUser == a.self.UserID)
}

// writtenSubtypes are those of messages that a person wrote.
var writtenSubtypes = []string{"", "file_share", "thread_broadcast"}

// message gives the same event for app_mention and message, since one
// mention fires both.
func (p *eventPayload) message(a *Adapter, e adapters.Event) (adapters.Event, bool) {
	in := p.Event
	// The inbox has forgotten whether it answered a message this old.
	staleEdit := in.Edited.TS != "" && timeOf(in.Edited.TS).Sub(timeOf(in.TS)) > state.Remembered
	if !slices.Contains(writtenSubtypes, in.Subtype) || staleEdit || in.TS == "" {
		return e, false
	}
	if p.ExtShared {
		a.directory.exposed.Set(in.Channel, true)
	}
	text, toBot, toOthers := unwrap(in.Text, a.self.UserID)
	e.ID, e.ToOthers, e.Files = in.Channel+"/"+in.TS, toOthers, attachments(in.Files)
	e.Place = adapters.Place{Channel: in.Channel, Thread: in.ThreadTS, Direct: in.ChannelType == "im" || isDirect(in.Channel)}
	if in.ThreadTS != "" && in.ThreadTS != in.TS {
		e.Subject = adapters.Ref{Channel: in.Channel, Message: in.ThreadTS}
	}
	if !e.Place.Direct {
		e.Place.Thread = cmp.Or(in.ThreadTS, in.TS)
	}
	e.Kind = adapters.Overheard
	if toBot || e.Place.Direct || in.Type == "app_mention" {
		e.Kind = adapters.Said
	}
	return adapters.Say(e, text), e.Kind == adapters.Said || e.Subject != adapters.Ref{}
}

type clickPayload struct {
	Type        string `json:"type"`
	TriggerID   string `json:"trigger_id"`
	ResponseURL string `json:"response_url"`
	User        struct{ ID string }
	Channel     struct{ ID string }
	Container   threaded
	Message     threaded
	Actions     []struct {
		Value string
		TS    string `json:"action_ts"`
	}
}

type threaded struct {
	ThreadTS string `json:"thread_ts"`
}

func (p *clickPayload) translate(*Adapter) (adapters.Event, bool) {
	if p.Type != "block_actions" || len(p.Actions) == 0 {
		return adapters.Event{}, false
	}
	return adapters.Click(adapters.Event{
		Platform: name, ID: p.TriggerID + "/" + p.Actions[0].TS, Person: p.User.ID, Token: p.ResponseURL,
		Place: adapters.Place{Channel: p.Channel.ID, Thread: cmp.Or(p.Container.ThreadTS, p.Message.ThreadTS), Direct: isDirect(p.Channel.ID)},
	}, p.Actions[0].Value), true
}

type commandPayload struct {
	TriggerID   string `json:"trigger_id"`
	ResponseURL string `json:"response_url"`
	User        string `json:"user_id"`
	Channel     string `json:"channel_id"`
	Text        string `json:"text"`
}

func (p *commandPayload) translate(a *Adapter) (adapters.Event, bool) {
	text, _, _ := unwrap(p.Text, a.self.UserID)
	// A command may come from a conversation between two people, which the bot is not in.
	return adapters.Say(adapters.Event{
		Platform: name, ID: p.TriggerID, Kind: adapters.Commanded, Person: p.User, Token: p.ResponseURL,
		Place: adapters.Place{Channel: p.Channel}, Private: isDirect(p.Channel),
	}, text), p.TriggerID != ""
}

func isDirect(channel string) bool { return strings.HasPrefix(channel, "D") }

// timeOf reads one of Slack's timestamps, which count seconds to six places.
func timeOf(ts string) time.Time {
	seconds, fraction, _ := strings.Cut(ts, ".")
	micros, err := strconv.ParseInt(seconds+(fraction + "000000")[:6], 10, 64)
	if err != nil || seconds == "" {
		return time.Now()
	}
	return time.UnixMicro(micros)
}

var (
	bracketed = regexp.MustCompile(`<[^<>]*>`)
	typed     = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "“", `"`, "”", `"`, "‘", "'", "’", "'")
)

// unwrap returns what a person typed, without Slack's markup or the bot's name.
func unwrap(markup, bot string) (text string, toBot, toOthers bool) {
	text = bracketed.ReplaceAllStringFunc(markup, func(token string) string {
		target, label, _ := strings.Cut(token[1:len(token)-1], "|")
		switch {
		case target == "@"+bot:
			toBot = true
			return ""
		case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "!") && !strings.HasPrefix(target, "!date"):
			toOthers = true
		case strings.HasPrefix(target, "#") && label != "":
			return "#" + label
		}
		return cmp.Or(label, strings.TrimPrefix(target, "mailto:"))
	})
	return strings.TrimLeft(typed.Replace(text), " \u00a0,:"), toBot, toOthers
}

package discordtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"footnote/internal/testkit/chattest"
)

func (s restAPI) startThread(r request) any {
	var body struct{ Name string }
	var rules chattest.Rules
	channel, id := r.PathValue("channel_id"), r.PathValue("message_id")
	rules.Require(json.Unmarshal(r.body, &body) == nil && payloads(s).channelOf(channel)["type"] == 0, "a thread starts only in a text channel")
	rules.Within("a thread's name", body.Name, 1, 100)
	switch {
	case rules != nil:
		return s.violation(rules)
	case s.denied[StartThreads]:
		return refusal{http.StatusForbidden, missingPermission}
	case s.threads[id] != "":
		return refusal{http.StatusBadRequest, threadExists}
	}
	s.threads[id] = channel
	return payloads(s).channelOf(id)
}

func (s restAPI) postMessage(r request) any {
	channel := r.PathValue("channel_id")
	m, flags, rules := read(r)
	rules.Require(flags == suppressEmbeds, "a message has the flags %d", flags)
	var once struct {
		Nonce   string
		Enforce bool `json:"enforce_nonce"`
	}
	_ = json.Unmarshal(r.body, &once) // read has checked it
	rules.Within("a nonce", once.Nonce, 0, 25)
	switch {
	case rules != nil:
		return s.violation(rules)
	case payloads(s).channelOf(channel) == nil:
		return refusal{http.StatusNotFound, unknownChannel}
	case s.denied[SendDirect] && strings.HasPrefix(channel, DirectPrefix):
		return refusal{http.StatusForbidden, closedToDirect}
	case once.Enforce && s.nonces[once.Nonce] != nil:
		return s.nonces[once.Nonce]
	}
	reply := s.show(m, channel)
	if _, refused := reply.(refusal); !refused && once.Nonce != "" {
		s.nonces[once.Nonce] = reply
	}
	return reply
}

// show adds a message, and tells the bot of it as Discord does.
func (s restAPI) show(m chattest.Message, channel string) any {
	if s.denied[AttachFiles] && len(m.Files) > 0 {
		return refusal{http.StatusForbidden, missingPermission}
	}
	m.ID = s.newID()
	s.locate(&m, channel)
	s.board.Add(m)
	s.broadcast("MESSAGE_CREATE", payloads(s).messageEvent(m.ID, chattest.Bot, channel, "echo", chattest.Bot))
	return describe(m)
}

func describe(m chattest.Message) object {
	flags := suppressEmbeds
	if m.Ephemeral {
		flags |= ephemeral
	}
	return object{"id": m.ID, "channel_id": address(m.Channel, m.Thread, m.OnlyFor), "flags": flags}
}

func lasting(r request) func(chattest.Message) bool {
	return func(m chattest.Message) bool {
		return m.ID == r.PathValue("message_id") && describe(m)["channel_id"] == r.PathValue("channel_id") && !m.Ephemeral
	}
}

func (s restAPI) editMessage(r request) any { return s.edit(r, lasting(r)) }

func (s restAPI) edit(r request, matches func(chattest.Message) bool) (reply any) {
	edit, flags, rules := read(r)
	rules.Require(flags&suppressEmbeds != 0, "links would be previewed, since a deferral's flag is dropped")
	var kept struct{ Attachments []struct{ Filename string } }
	_ = json.Unmarshal(r.body, &kept) // read has checked it
	for name := range edit.Files {
		rules.Require(slices.Contains(kept.Attachments, struct{ Filename string }{name}), "attachments does not list %s", name)
	}
	if rules != nil {
		return s.violation(rules)
	} else if s.denied[AttachFiles] && len(edit.Files) > 0 {
		return refusal{http.StatusForbidden, missingPermission}
	}
	reply = refusal{http.StatusNotFound, unknownMessage}
	s.board.Change(matches, func(m *chattest.Message) {
		m.Text, m.Buttons, m.Files, reply = edit.Text, edit.Buttons, edit.Files, describe(*m)
	})
	return reply
}

func (s restAPI) addReaction(r request) any {
	emoji := r.PathValue("emoji_name")
	if !s.board.Change(lasting(r), func(m *chattest.Message) {
		if !slices.Contains(m.Reactions, emoji) {
			m.Reactions = append(m.Reactions, emoji)
		}
	}) {
		return s.violation("a reaction to no message, or to an ephemeral one")
	}
	s.broadcast("MESSAGE_REACTION_ADD", payloads(s).reactionEvent(chattest.Bot, r.PathValue("channel_id"), r.PathValue("message_id"), emoji, true))
	return nil
}

// listMessages gives what people wrote in a channel before a message, newest first.
func (s restAPI) listMessages(r request) any {
	messages := []object{}
	for _, m := range slices.Backward(s.said) {
		if m["channel_id"] == r.PathValue("channel_id") && m["id"].(string) < r.FormValue("before") {
			messages = append(messages, m)
		}
	}
	return messages
}

func (s restAPI) getMessage(r request) any {
	for _, m := range s.said {
		if m["channel_id"] == r.PathValue("channel_id") && m["id"] == r.PathValue("message_id") {
			return m
		}
	}
	return refusal{http.StatusNotFound, unknownMessage}
}

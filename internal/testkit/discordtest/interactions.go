package discordtest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"footnote/internal/testkit/chattest"
)

// The types of interaction, and of their first response.
const (
	command, component, autocomplete                          = 2, 3, 4
	withMessage, deferredMessage, deferredUpdate, withChoices = 4, 5, 6, 8
)

type interaction struct {
	id, person, channel string
	kind                int
	sent                time.Time
	response            int    // its type, once there is one
	original            string // the id of the first reply
	choices             []string
	expired             bool
	edited              bool // the first reply no longer says that the bot is thinking
}

// interact sends an interaction and waits for its first response. Like a
// person who is told that the application did not respond, it tries again.
func (s *Server) interact(kind int, person, channel string, fields object) *interaction {
	s.t.Helper()
	var in *interaction
	chattest.Eventually(s.t, "the bot responds within three seconds", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		if in == nil || in.response == 0 && in.late() {
			in = s.begin(kind, person, channel, fields)
		}
		return in.response != 0
	})
	return in
}

// begin sends an interaction. s.mu is held.
func (s *Server) begin(kind int, person, channel string, fields object) *interaction {
	token := rand.Text()
	in := &interaction{id: s.newID(), person: person, channel: channel, kind: kind, sent: time.Now()}
	s.interactions[token] = in
	event := payloads{s}.from(person, channel, object{
		"id": in.id, "type": kind, "token": token, "application_id": application,
		"channel": payloads{s}.channelOf(channel), "data": fields["data"], "message": fields["message"],
	})
	if event["member"] == nil {
		event["user"] = userOf(person)
	}
	s.broadcast("INTERACTION_CREATE", event)
	return in
}

// AskOnce uses /ask without trying again, and reports whether the bot
// responded in time.
func (s *Server) AskOnce(person, channel, question string) (responded bool) {
	s.t.Helper()
	s.mu.Lock()
	in := s.begin(command, person, channel, object{
		"data": object{"name": "ask", "options": []object{{"name": "question", "type": 3, "value": question}}},
	})
	s.mu.Unlock()
	chattest.Eventually(s.t, "three seconds pass", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		responded = in.response != 0
		return responded || in.late()
	})
	return responded
}

func (in *interaction) late() bool { return time.Since(in.sent) > 3*time.Second }

// Use uses a slash command with the given options.
func (s *Server) Use(person, channel, name string, options map[string]any) {
	s.t.Helper()
	chattest.Eventually(s.t, "/"+name+" is registered", func() bool { return slices.Contains(s.Commands(), name) })
	var list []object
	attachments := object{}
	for option, value := range options {
		kind := 3
		if _, ok := value.(bool); ok {
			kind = 5
		}
		if f, ok := value.(chattest.File); ok {
			attachment := s.attachment(f)
			kind, value = 11, attachment["id"]
			attachments[fmt.Sprint(value)] = attachment
		}
		list = append(list, object{"name": option, "type": kind, "value": value})
	}
	s.interact(command, person, address(channel, "", person), object{"data": object{"name": name, "options": list, "resolved": object{"attachments": attachments}}})
}

// Command implements chattest.Chat.
func (s *Server) Command(person, channel, text string) {
	s.t.Helper()
	if slices.Contains([]string{"help", "sources", "reset"}, text) {
		s.Use(person, channel, text, nil)
	} else {
		s.Use(person, channel, "ask", object{"question": text})
	}
}

// Complete returns what is offered for the database of /ask.
func (s *Server) Complete(person, channel, typed string) []string {
	s.t.Helper()
	options := []object{{"name": "database", "type": 3, "value": typed, "focused": true}}
	return s.interact(autocomplete, person, channel, object{"data": object{"name": "ask", "options": options}}).choices
}

// Click implements chattest.Chat.
func (s *Server) Click(person string, on chattest.Message, label string) {
	s.t.Helper()
	s.interact(component, person, address(on.Channel, on.Thread, on.OnlyFor), object{
		"data": object{"component_type": 2, "custom_id": s.board.Value(on, label)}, "message": describe(on),
	})
}

// Expire ends the tokens of all interactions so far, as 15 minutes would.
func (s *Server) Expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.interactions {
		in.expired = true
	}
}

func (s restAPI) callback(r request) any {
	in := s.interactions[r.PathValue("interaction_token")]
	var body struct {
		Type int
		Data struct {
			Content string
			Flags   int
			Choices []struct{ Value string }
		}
	}
	_ = json.Unmarshal(r.body, &body)
	fitting := map[int][]int{command: {withMessage, deferredMessage}, component: {withMessage, deferredUpdate}, autocomplete: {withChoices}}
	switch {
	case in != nil && in.response != 0:
		return refusal{http.StatusBadRequest, alreadyAcknowledged}
	case in == nil || in.id != r.PathValue("interaction_id") || in.late():
		return refusal{http.StatusNotFound, unknownInteraction}
	case !slices.Contains(fitting[in.kind], body.Type):
		return s.violation("the response does not fit the interaction")
	case body.Type == withChoices && (body.Data.Choices == nil || len(body.Data.Choices) > 25):
		return s.violation("autocomplete takes a list of up to 25 choices")
	}
	in.response = body.Type
	s.board.Acknowledged(time.Since(in.sent))
	for _, choice := range body.Data.Choices {
		in.choices = append(in.choices, choice.Value)
	}
	if body.Type == withMessage || body.Type == deferredMessage {
		// Whether the reply is ephemeral is settled here, for good.
		in.original = s.show(in.reply(chattest.Message{Text: body.Data.Content}, body.Data.Flags), in.channel).(object)["id"].(string)
	}
	return nil
}

func (in *interaction) reply(m chattest.Message, flags int) chattest.Message {
	m.Ephemeral = flags&ephemeral != 0
	if m.Ephemeral {
		m.OnlyFor = in.person
	}
	return m
}

// live returns the interaction whose token a request uses, if that still works.
func (s restAPI) live(r request) *interaction {
	in := s.interactions[r.PathValue("webhook_token")]
	if in == nil || in.expired || in.response == 0 || r.PathValue("webhook_id") != application {
		return nil
	}
	return in
}

func (s restAPI) followUp(r request) any {
	in := s.live(r)
	if in == nil {
		return refusal{http.StatusNotFound, unknownWebhook}
	}
	m, flags, rules := read(r)
	rules.Require(in.response != deferredMessage || in.edited, "a follow-up to a deferred message ignores its own flags")
	rules.Require(flags&suppressEmbeds != 0, "links would be previewed")
	if rules != nil {
		return s.violation(rules)
	}
	return s.show(in.reply(m, flags), in.channel)
}

func (s restAPI) editReply(r request) any {
	in, id := s.live(r), r.PathValue("message_id")
	if in == nil {
		return refusal{http.StatusNotFound, unknownWebhook}
	}
	if id == "@original" {
		id, in.edited = in.original, true
	}
	return s.edit(r, chattest.WithID(id))
}

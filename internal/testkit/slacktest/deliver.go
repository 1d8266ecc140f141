package slacktest

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"footnote/internal/testkit/chattest"
)

// ackTimeout is how long Slack waits before it takes a delivery to have failed.
const ackTimeout = 3 * time.Second

// delivery is how events reach the bot. The server's mutex guards it.
type delivery struct {
	target     string
	sockets    []*websocket.Conn
	acks       sync.Map // from an envelope's id to a channel
	last       object   // the last message event
	background sync.WaitGroup
}

// DeliverTo sends events as signed requests to a bot's base address.
func (s *Server) DeliverTo(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.target = address
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	upgrader := websocket.Upgrader{CheckOrigin: func(r *http.Request) bool { return r.Header.Get("Origin") == "https://api.slack.com" }}
	socket, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close()
	s.mu.Lock()
	_ = socket.WriteJSON(object{"type": "hello", "num_connections": len(s.sockets) + 1})
	s.sockets = append(s.sockets, socket)
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sockets = slices.DeleteFunc(s.sockets, func(other *websocket.Conn) bool { return other == socket })
	}()
	go func() {
		for socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(chattest.Patience)) == nil {
			time.Sleep(5 * time.Second)
		}
	}()
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if socket.ReadJSON(&ack) != nil {
			return
		}
		if acked, ok := s.acks.LoadAndDelete(ack.ID); ok {
			close(acked.(chan struct{}))
		}
	}
}

// Drop implements chattest.Chat.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, socket := range s.sockets {
		_ = socket.Close()
	}
	s.sockets = nil
}

// Deliver sends a payload until it is acknowledged. Kind is "events_api",
// "interactive" or "slash_commands".
func (s *Server) Deliver(kind string, payload map[string]any) {
	s.t.Helper()
	attempt, sent := -1, time.Now()
	chattest.Eventually(s.t, "the bot acknowledges "+kind, func() bool { attempt++; return s.Try(kind, payload, attempt) })
	s.board.Acknowledged(time.Since(sent))
}

// Try sends a payload once, and reports whether it was acknowledged in time.
func (s *Server) Try(kind string, payload map[string]any, attempt int) bool {
	ctx, cancel := context.WithTimeout(s.t.Context(), ackTimeout)
	defer cancel()
	s.mu.Lock()
	target, id, acked := s.target, rand.Text(), make(chan struct{})
	sent := false
	if target == "" && len(s.sockets) > 0 {
		s.acks.Store(id, acked)
		s.serial++ // any connection may get any payload
		envelope := object{"envelope_id": id, "type": kind, "payload": payload, "retry_attempt": attempt}
		sent = s.sockets[s.serial%len(s.sockets)].WriteJSON(envelope) == nil
	}
	s.mu.Unlock()
	if !sent {
		return target != "" && post(ctx, target, kind, payload, attempt)
	}
	select {
	case <-acked:
		return true
	case <-ctx.Done():
		s.acks.Delete(id)
		return false
	}
}

func post(ctx context.Context, target, kind string, payload object, attempt int) bool {
	encoded, _ := json.Marshal(payload)
	path, body := "/slack/events", string(encoded)
	switch form := (url.Values{}); kind {
	case "interactive":
		path, body = "/slack/interactions", url.Values{"payload": {body}}.Encode()
	case "slash_commands":
		for key, value := range payload {
			form.Set(key, fmt.Sprint(value))
		}
		path, body = "/slack/commands", form.Encode()
	}
	request := Signed(ctx, target+path, body, SigningSecret, time.Now())
	if attempt > 0 {
		request.Header.Set("X-Slack-Retry-Num", strconv.Itoa(attempt))
		request.Header.Set("X-Slack-Retry-Reason", "http_timeout")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// Signed returns a request as Slack would sign it.
func Signed(ctx context.Context, address, body, secret string, at time.Time) *http.Request {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%d:%s", at.Unix(), body)
	request.Header.Set("X-Slack-Request-Timestamp", strconv.FormatInt(at.Unix(), 10))
	request.Header.Set("X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if json.Valid([]byte(body)) {
		request.Header.Set("Content-Type", "application/json")
	}
	return request
}

// Callback wraps an event as the payload of a delivery.
func Callback(event map[string]any) map[string]any {
	return object{
		"type": "event_callback", "team_id": team, "event_id": "Ev" + rand.Text(), "event": event,
		"is_ext_shared_channel": event["channel"] == "C"+chattest.Shared,
	}
}

// echo tells the bot of its own doings, as Slack does.
func (s *Server) echo(event object) {
	s.background.Go(func() { s.Try("events_api", Callback(event), 0) })
}

func with(event, changes object) object {
	event = maps.Clone(event)
	maps.Copy(event, changes)
	return event
}

// Say implements chattest.Chat.
func (s *Server) Say(words chattest.Words) string {
	s.t.Helper()
	text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(words.Text)
	if words.Mention != "" {
		text = "<@U" + words.Mention + "> " + text
	}
	event := object{"type": "message", "user": "U" + words.Person, "text": text, "channel": "C" + words.Channel, "channel_type": "channel"}
	s.share(event, words.Files)
	if words.Channel == "" {
		event["channel"], event["channel_type"] = "D"+words.Person, "im"
	}
	s.mu.Lock()
	ts := s.stamp()
	event["ts"] = ts
	if words.Thread != "" {
		event["thread_ts"] = words.Thread
	}
	s.threads[cmp.Or(words.Thread, ts)] = words.Thread != ""
	s.last = event
	s.record(fmt.Sprint(event["channel"]), words.Thread, event)
	s.mu.Unlock()

	s.Deliver("events_api", Callback(event))
	if words.Mention == chattest.Bot {
		s.Deliver("events_api", Callback(with(event, object{"type": "app_mention", "channel_type": nil})))
	}
	if words.Channel == "" {
		return words.Thread
	}
	return cmp.Or(words.Thread, ts)
}

// Repeat implements chattest.Chat.
func (s *Server) Repeat() {
	s.t.Helper()
	s.mu.Lock()
	last, now := s.last, s.stamp()
	s.mu.Unlock()
	chattest.Eventually(s.t, "the bot acknowledges a retry", func() bool { return s.Try("events_api", Callback(last), 1) })
	edited := with(last, object{"text": fmt.Sprint(last["text"], " <@", botUser, ">"), "edited": object{"ts": now}})
	s.Deliver("events_api", Callback(object{
		"type": "message", "subtype": "message_changed", "channel": last["channel"], "ts": now, "message": edited, "previous_message": last,
	}))
	s.Deliver("events_api", Callback(with(edited, object{"type": "app_mention"})))
}

// respondable returns a new trigger_id and response_url.
func (s *Server) respondable(person, channel string) (trigger, address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	trigger = s.stamp()
	s.responses[trigger] = &response{person: person, channel: channel}
	return trigger, s.URL + "respond/" + trigger
}

// Command implements chattest.Chat.
func (s *Server) Command(person, channel, text string) {
	s.t.Helper()
	trigger, address := s.respondable(person, "C"+channel)
	s.Deliver("slash_commands", object{
		"command": "/footnote", "text": text, "team_id": team, "user_id": "U" + person, "channel_id": "C" + channel,
		"trigger_id": trigger, "response_url": address, "is_enterprise_install": "false",
	})
}

// Click implements chattest.Chat.
func (s *Server) Click(person string, on chattest.Message, label string) {
	s.t.Helper()
	trigger, address := s.respondable(person, channelOf(on))
	s.Deliver("interactive", object{
		"type": "block_actions", "trigger_id": trigger, "response_url": address,
		"user": object{"id": "U" + person}, "channel": object{"id": channelOf(on)},
		"container": object{"type": "message", "message_ts": on.ID, "thread_ts": on.Thread, "is_ephemeral": on.Ephemeral},
		"actions":   []object{{"type": "button", "block_id": "b", "action_id": "a", "value": s.board.Value(on, label), "action_ts": trigger}},
	})
}

func reaction(kind, user, channel, ts, name, at string) object {
	return object{
		"type": kind, "user": user, "reaction": name, "item_user": botUser, "event_ts": at,
		"item": object{"type": "message", "channel": channel, "ts": ts},
	}
}

// React implements chattest.Chat.
func (s *Server) React(person string, on chattest.Message, emoji string, add bool) {
	s.t.Helper()
	kind := "reaction_removed"
	if add {
		kind = "reaction_added"
	}
	s.mu.Lock()
	now := s.stamp()
	s.mu.Unlock()
	s.Deliver("events_api", Callback(reaction(kind, "U"+person, channelOf(on), on.ID, emojiNames[emoji], now)))
}

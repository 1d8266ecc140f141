package discordtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"footnote/internal/testkit/chattest"
)

// The gateway's operations.
const (
	opDispatch, opHeartbeat, opIdentify, opResume   = 0, 1, 2, 6
	opReconnect, opInvalidSession, opHello, opHeard = 7, 9, 10, 11
)

const contentIntent = 1 << 15

// gateway is how events reach the bot. The server's mutex guards it.
type gateway struct {
	sessions []*session
	stumbles int
	last     object // the last message that a person sent

	// loginGap, when set, is the least time between two logins.
	loginGap   time.Duration
	lastLogin  time.Time
	identifies int
	// heartbeat, when set, replaces Discord's interval.
	heartbeat time.Duration
}

// LimitLogins allows one login in five seconds, as Discord does. Other tests are spared the wait.
func (s *Server) LimitLogins() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loginGap = 5 * time.Second
}

// Identifies returns how many logins the bot has tried, also those that were refused.
func (s *Server) Identifies() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.identifies
}

// SetHeartbeat sets how often later connections are asked for a heartbeat.
func (s *Server) SetHeartbeat(interval time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heartbeat = interval
}

// GoSilent sends nothing more on the sockets that are open, but leaves them open.
func (s *Server) GoSilent() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		session.silent = true
	}
}

// Invalidate ends every session with op 9, and leaves its socket open.
func (s *Server) Invalidate() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		session.dropped = longAgo
		_ = session.socket.WriteJSON(object{"op": opInvalidSession, "d": false})
	}
}

var longAgo = time.Unix(1, 0)

// A session gets every event, and keeps them to be replayed.
type session struct {
	id      string
	intents int
	socket  *websocket.Conn
	// dropped is when it lost its socket, if it has.
	dropped time.Time
	silent  bool
	events  []json.RawMessage
}

// resumableFor is a guess, since Discord says only "a few minutes".
const resumableFor = 2 * time.Minute

func (s *session) expired() bool { return !s.dropped.IsZero() && time.Since(s.dropped) > resumableFor }

// ForgetSessions makes the sessions so far impossible to resume.
func (s *Server) ForgetSessions() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		_ = session.socket.Close()
		session.dropped = longAgo
	}
}

func (s *Server) socketURL() string { return "ws" + strings.TrimPrefix(s.URL, "http") + "/socket" }

// resumePath ends the only address at which a session can be resumed.
const resumePath = "/resume"

func (s restAPI) gatewayAddress(request) any {
	limit := object{"total": 1000, "remaining": 1000 - s.identifies, "reset_after": 1000}
	if s.loginGap > 0 {
		limit["max_concurrency"] = 1
	}
	return object{"url": s.socketURL(), "shards": 1, "session_start_limit": limit}
}

// Logins returns how many sessions the bot has started.
func (s *Server) Logins() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sessions)
}

// Stumble answers the next login by asking the bot to reconnect.
func (s *Server) Stumble() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stumbles++
}

// Drop implements chattest.Chat. The sessions can be resumed.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		_ = session.socket.Close()
	}
}

type frame struct {
	Op   int
	Data json.RawMessage `json:"d"`
}

// gatewayAPI serves Discord's WebSocket.
type gatewayAPI struct{ *Server }

func (s gatewayAPI) serveGateway(w http.ResponseWriter, r *http.Request) {
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer s.hangUp(socket, false)
	s.mu.Lock()
	_ = socket.WriteJSON(object{"op": opHello, "d": object{"heartbeat_interval": cmp.Or(s.heartbeat.Milliseconds(), 41_250)}})
	s.mu.Unlock()
	for {
		var in frame
		if err := socket.ReadJSON(&in); err != nil {
			s.hangUp(socket, websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway))
			return
		}
		if code := s.onFrame(socket, in, strings.Contains(r.URL.Path, resumePath)); code != 0 {
			_ = socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, "refused"), time.Now().Add(chattest.Patience))
			return
		}
	}
}

// hangUp ends the socket's session for good if the bot said goodbye.
func (s gatewayAPI) hangUp(socket *websocket.Conn, goodbye bool) {
	_ = socket.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		if session.socket == socket && session.dropped.IsZero() {
			session.dropped = time.Now()
			if goodbye {
				session.dropped = longAgo
			}
		}
	}
}

// onFrame returns the code with which to close the socket, or 0.
func (s gatewayAPI) onFrame(socket *websocket.Conn, in frame, mayResume bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	var login struct {
		Token   string
		Intents int
		Session string `json:"session_id"`
		Seq     int
	}
	_ = json.Unmarshal(in.Data, &login) // a heartbeat's data is a number
	resumed := slices.IndexFunc(s.sessions, func(old *session) bool { return old.id == login.Session && !old.expired() })
	if in.Op == opIdentify {
		s.identifies++
	}
	switch {
	case slices.ContainsFunc(s.sessions, func(old *session) bool { return old.socket == socket && old.silent }):
	case in.Op == opHeartbeat:
		_ = socket.WriteJSON(object{"op": opHeard})
	case login.Token != "Bot "+Token:
		return 4004
	case in.Op == opResume && (resumed < 0 || !mayResume), in.Op == opIdentify && time.Since(s.lastLogin) < s.loginGap:
		_ = socket.WriteJSON(object{"op": opInvalidSession, "d": false})
	case in.Op == opResume:
		session := s.sessions[resumed]
		_ = session.socket.Close() // a session has one socket
		session.socket, session.dropped, session.silent = socket, time.Time{}, false
		for _, missed := range session.events[login.Seq:] {
			_ = socket.WriteMessage(websocket.TextMessage, missed)
		}
		session.send("RESUMED", object{})
	case in.Op != opIdentify:
		return 4001
	case login.Intents&contentIntent != 0 && s.denied[ReadContent]:
		return 4014
	case s.stumbles > 0:
		s.stumbles--
		_ = socket.WriteJSON(object{"op": opReconnect})
	default:
		s.welcome(&session{id: s.newID(), intents: login.Intents, socket: socket})
	}
	return 0
}

// welcome leaves channels out of the server, so that the bot has to ask for them.
func (s gatewayAPI) welcome(session *session) {
	s.sessions, s.lastLogin = append(s.sessions, session), time.Now()
	session.send("READY", object{
		"session_id": session.id, "resume_gateway_url": s.socketURL() + resumePath, "user": userOf(chattest.Bot), "application": object{"id": application},
	})
	session.send("GUILD_CREATE", object{"id": Guild, "roles": []object{{"id": BotRole, "tags": object{"bot_id": chattest.Bot}}}})
}

func (s *session) send(kind string, data object) {
	if s.expired() {
		s.events = nil
		return
	}
	mentionsBot := strings.Contains(fmt.Sprint(data["content"]), "<@"+chattest.Bot+">")
	if data["content"] != nil && data["guild_id"] != nil && s.intents&contentIntent == 0 && !mentionsBot {
		data = maps.Clone(data)
		data["content"] = ""
	}
	event, _ := json.Marshal(object{"op": opDispatch, "s": len(s.events) + 1, "t": kind, "d": data})
	s.events = append(s.events, event)
	if !s.silent {
		_ = s.socket.WriteMessage(websocket.TextMessage, event) // what is lost can be replayed
	}
}

// broadcast sends an event to every replica. s.mu is held.
func (s *Server) broadcast(kind string, data object) {
	for _, session := range s.sessions {
		session.send(kind, data)
	}
}

// Dispatch sends any event.
func (s *Server) Dispatch(kind string, data map[string]any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.broadcast(kind, data)
}

// payloads builds the JSON objects that Discord sends.
type payloads struct{ *Server }

// from adds who did something, and where, to an event.
func (s payloads) from(person, channel string, event object) object {
	event["channel_id"] = channel
	if guild := s.channelOf(channel)["guild_id"]; guild != nil {
		event["guild_id"], event["member"] = guild, s.memberOf(person)
	}
	return event
}

func (s payloads) messageEvent(id, person, channel, text, mention string) object {
	event := object{"id": id, "type": 0, "author": userOf(person), "content": text, "timestamp": time.Now(), "edited_timestamp": nil}
	switch mention {
	case "":
	case BotRole:
		event["content"], event["mention_roles"] = "<@&"+mention+"> "+text, []string{mention}
	default:
		event["content"], event["mentions"] = "<@"+mention+"> "+text, []object{userOf(mention)}
	}
	return s.from(person, channel, event)
}

// Say implements chattest.Chat.
func (s *Server) Say(words chattest.Words) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.newID()
	if words.Thread != "" && words.Channel != "" { // a person may be the one to start it
		s.threads[words.Thread] = cmp.Or(s.threads[words.Thread], words.Channel)
	}
	s.last = payloads{s}.messageEvent(id, words.Person, address(words.Channel, words.Thread, words.Person), words.Text, words.Mention)
	attachments := []object{}
	for _, f := range words.Files {
		attachments = append(attachments, s.attachment(f))
	}
	s.last["attachments"] = attachments
	s.said = append(s.said, s.last)
	s.broadcast("MESSAGE_CREATE", s.last)
	if words.Channel == "" {
		return ""
	}
	return cmp.Or(words.Thread, id)
}

// Repeat implements chattest.Chat.
func (s *Server) Repeat() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.broadcast("MESSAGE_CREATE", s.last)
	edited := maps.Clone(s.last)
	edited["content"], edited["edited_timestamp"] = fmt.Sprint(edited["content"], " <@", chattest.Bot, ">"), time.Now()
	edited["mentions"] = []object{userOf(chattest.Bot)}
	s.broadcast("MESSAGE_UPDATE", edited)
}

func (s payloads) reactionEvent(person, channel, message, emoji string, add bool) object {
	event := s.from(person, channel, object{"user_id": person, "message_id": message, "emoji": object{"id": nil, "name": emoji}})
	event["message_author_id"] = chattest.Bot
	if !add || person == chattest.Guest {
		delete(event, "member")
		delete(event, "message_author_id")
	}
	return event
}

// React implements chattest.Chat.
func (s *Server) React(person string, on chattest.Message, emoji string, add bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kind := "MESSAGE_REACTION_REMOVE"
	if add {
		kind = "MESSAGE_REACTION_ADD"
	}
	s.broadcast(kind, payloads{s}.reactionEvent(person, address(on.Channel, on.Thread, on.OnlyFor), on.ID, emoji, add))
}

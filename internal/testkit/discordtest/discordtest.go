// Package discordtest is a local Discord for tests. It refuses what Discord
// is documented to refuse, checks requests against Discord's OpenAPI file
// where that is at hand, and fails the test on whatever would ping or link.
package discordtest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"footnote/internal/testkit/chattest"
)

// The bot's token and the ids that chattest lacks.
const (
	Token       = "discord-test"
	Guild       = "700" // holds every channel but chattest.Shared
	BotRole     = "901"
	application = "902"
	otherGuild  = "701"
)

// Discord's flags and error codes.
const (
	suppressEmbeds, ephemeral = 4, 64

	unknownChannel, unknownMember, unknownMessage, unknownWebhook, unknownInteraction = 10003, 10007, 10008, 10015, 10062
	alreadyAcknowledged, closedToDirect, missingPermission, invalidBody, threadExists = 40060, 50007, 50013, 50035, 160004
)

// A Server is Discord as one bot sees it.
type Server struct {
	chattest.Faults
	// URL stands in for https://discord.com.
	URL string

	t     testing.TB
	board *chattest.Board
	files chattest.FileHost

	mu           sync.Mutex
	said         []object // what people wrote, oldest first
	serial       int
	managers     []string
	threads      map[string]string // from a thread to its channel
	nonces       map[string]any    // the message that each one made
	denied       map[Ability]bool
	commands     []string
	interactions map[string]*interaction // by token
	gateway
}

// An Ability is something that the bot can be denied.
type Ability int

// The abilities.
const (
	StartThreads Ability = iota
	AttachFiles
	SendDirect
	ReadContent // the privileged intent
)

type object = map[string]any

// A refusal is an error in Discord's form.
type refusal struct{ status, code int }

// A request is a call whose JSON is valid.
type request struct {
	*http.Request
	body  []byte
	files map[string]string
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{
		t: t, board: chattest.NewBoard(t), serial: 5_000_000, managers: []string{chattest.Manager},
		threads: map[string]string{}, nonces: map[string]any{}, denied: map[Ability]bool{}, interactions: map[string]*interaction{},
	}
	mux := http.NewServeMux()
	const messages, webhook = "/channels/{channel_id}/messages", "/webhooks/{webhook_id}/{webhook_token}"
	for route, serve := range map[string]func(request) any{
		"GET /users/@me":                                                   func(request) any { return userOf(chattest.Bot) },
		"GET /oauth2/applications/@me":                                     restAPI{s}.getApplication,
		"GET /gateway":                                                     restAPI{s}.gatewayAddress,
		"GET /gateway/bot":                                                 restAPI{s}.gatewayAddress,
		"PUT /applications/{application_id}/commands":                      restAPI{s}.setCommands,
		"GET /guilds/{guild_id}/members/{user_id}":                         restAPI{s}.getMember,
		"GET /channels/{channel_id}":                                       restAPI{s}.getChannel,
		"POST /users/@me/channels":                                         restAPI{s}.openDirect,
		"GET " + messages:                                                  restAPI{s}.listMessages,
		"GET " + messages + "/{message_id}":                                restAPI{s}.getMessage,
		"POST " + messages:                                                 restAPI{s}.postMessage,
		"PATCH " + messages + "/{message_id}":                              restAPI{s}.editMessage,
		"POST " + messages + "/{message_id}/threads":                       restAPI{s}.startThread,
		"POST " + webhook:                                                  restAPI{s}.followUp,
		"PATCH " + webhook + "/messages/{message_id}":                      restAPI{s}.editReply,
		"PUT " + messages + "/{message_id}/reactions/{emoji_name}/@me":     restAPI{s}.addReaction,
		"POST /interactions/{interaction_id}/{interaction_token}/callback": restAPI{s}.callback,
	} {
		method, path, _ := strings.Cut(route, " ")
		mux.Handle(method+" /api/v9"+path, restAPI{s}.endpoint(method, path, serve))
	}
	mux.HandleFunc("GET /files/{id}", s.serveFile)
	mux.HandleFunc("GET /socket/", gatewayAPI{s}.serveGateway)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("Discord has no %s %s", r.Method, r.URL.Path)
		http.NotFound(w, r)
	})
	server := httptest.NewServer(s.Random.Wrap(mux))
	s.URL = server.URL
	t.Cleanup(func() { s.Drop(); server.Close() })
	return s
}

// restAPI serves Discord's REST endpoints.
type restAPI struct{ *Server }

func (s restAPI) endpoint(method, path string, serve func(request) any) http.HandlerFunc {
	schema, err := schemaOf(method, path)
	if err != nil {
		s.t.Fatal(err)
	}
	byToken := strings.HasSuffix(path, "/callback") || strings.HasPrefix(path, "/webhooks")
	writes := method != http.MethodGet && (strings.HasSuffix(path, "/messages") || strings.HasSuffix(path, "{message_id}"))
	return func(w http.ResponseWriter, r *http.Request) {
		if writes && s.Strike(s.t, w, r, 0.25) {
			return
		}
		in, err := parse(r)
		if err == nil && schema != nil {
			err = conform(schema, in.body)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		var reply any
		switch {
		case !byToken && r.Header.Get("Authorization") != "Bot "+Token:
			reply = refusal{http.StatusUnauthorized, 0}
		case err != nil:
			reply = s.violation(err)
		default:
			reply = serve(in)
		}
		if writes && s.Lose(w) {
			return
		}
		w.Header().Set("Content-Type", "application/json")
		switch no := reply.(type) {
		case nil:
			w.WriteHeader(http.StatusNoContent)
			return
		case refusal:
			w.WriteHeader(no.status)
			reply = object{"code": no.code, "message": http.StatusText(no.status)}
		}
		_ = json.NewEncoder(w).Encode(reply)
	}
}

func parse(r *http.Request) (in request, err error) {
	in = request{Request: r, files: map[string]string{}}
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		in.body, err = io.ReadAll(r.Body)
		return in, err
	}
	parts, err := r.MultipartReader()
	for err == nil {
		part, failed := parts.NextPart()
		if failed != nil {
			break
		}
		var data []byte
		data, err = io.ReadAll(part)
		if part.FormName() == "payload_json" {
			in.body = data
		} else {
			in.files[part.FileName()] = string(data)
		}
	}
	return in, err
}

// violation is a refusal that a correct bot never gets.
func (s *Server) violation(why any) refusal {
	s.t.Errorf("Discord refuses a request: %v", why)
	return refusal{http.StatusBadRequest, invalidBody}
}

// Seen implements chattest.Chat.
func (s *Server) Seen() *chattest.Board { return s.board }

// SetManagers implements chattest.Chat.
func (s *Server) SetManagers(people ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.managers = people
}

// Deny takes an ability from the bot.
func (s *Server) Deny(ability Ability) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.denied[ability] = true
}

// Commands names the registered slash commands.
func (s *Server) Commands() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commands
}

// newID returns an id above all before it. s.mu is held.
func (s *Server) newID() string {
	s.serial++
	return strconv.Itoa(s.serial)
}

func userOf(id string) object {
	return object{"id": id, "username": "user" + id, "bot": id == chattest.Bot}
}

func (s payloads) memberOf(person string) object {
	roles := []string{}
	if slices.Contains(s.managers, person) {
		roles = append(roles, chattest.Managers)
	}
	return object{"user": userOf(person), "roles": roles}
}

// DirectPrefix starts the id of a person's direct channel.
const DirectPrefix = "88"

// channelOf returns a channel, a thread or a direct channel, or nil.
func (s payloads) channelOf(id string) object {
	parent, isThread := s.threads[id]
	channel := object{"id": id, "type": 0, "guild_id": Guild}
	switch {
	case strings.HasPrefix(id, DirectPrefix):
		return object{"id": id, "type": 1}
	case isThread:
		channel["type"], channel["parent_id"] = 11, parent
	case !slices.Contains([]string{chattest.General, chattest.Finance, chattest.Shared}, id) && !strings.HasPrefix(id, chattest.Rooms):
		return nil
	}
	if id == chattest.Shared || parent == chattest.Shared {
		channel["guild_id"] = otherGuild
	}
	return channel
}

// locate fills in where a message is.
func (s *Server) locate(m *chattest.Message, channel string) {
	if person, ok := strings.CutPrefix(channel, DirectPrefix); ok {
		m.OnlyFor = person
	} else if m.Channel = channel; s.threads[channel] != "" {
		m.Channel, m.Thread = s.threads[channel], channel
	}
}

// address is the reverse of locate.
func address(channel, thread, person string) string {
	switch {
	case thread != "":
		return thread
	case channel != "":
		return channel
	}
	return DirectPrefix + person
}

func (s restAPI) getApplication(request) any {
	if s.denied[ReadContent] {
		return object{"id": application}
	}
	const limitedContentIntent = 1 << 19
	return object{"id": application, "flags": limitedContentIntent}
}

func (s restAPI) setCommands(r request) any {
	var commands []struct{ Name string }
	if err := json.Unmarshal(r.body, &commands); err != nil || r.PathValue("application_id") != application {
		return s.violation("the commands are not this application's")
	}
	s.commands = nil
	for _, command := range commands {
		s.commands = append(s.commands, command.Name)
	}
	return commands
}

func (s restAPI) getMember(r request) any {
	if r.PathValue("guild_id") != Guild || r.PathValue("user_id") == chattest.Guest {
		return refusal{http.StatusNotFound, unknownMember}
	}
	return payloads(s).memberOf(r.PathValue("user_id"))
}

func (s restAPI) getChannel(r request) any {
	if channel := payloads(s).channelOf(r.PathValue("channel_id")); channel != nil {
		return channel
	}
	return refusal{http.StatusNotFound, unknownChannel}
}

func (s restAPI) openDirect(r request) any {
	var body struct {
		Recipient string `json:"recipient_id"`
	}
	_ = json.Unmarshal(r.body, &body)
	return payloads(s).channelOf(DirectPrefix + body.Recipient)
}

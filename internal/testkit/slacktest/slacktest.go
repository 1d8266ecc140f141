// Package slacktest is a local Slack for tests. It refuses what Slack is
// documented to refuse, and fails the test on that and on whatever would
// ping, link or unfurl.
package slacktest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"footnote/internal/testkit/chattest"
)

// The app's secrets.
const (
	BotToken      = "xoxb-test"
	AppToken      = "xapp-test"
	SigningSecret = "signing-test"
)

const team, botUser = "T1", "U" + chattest.Bot

// A Server is one workspace with the app installed.
type Server struct {
	chattest.Faults
	// URL is the address of the Web API.
	URL string

	t     testing.TB
	board *chattest.Board
	files chattest.FileHost

	mu                sync.Mutex
	scopes            []string
	refusals          map[string]string
	managers          []string
	threads           map[string]bool     // which exist, by their top message
	history           map[string][]object // by channel and thread, oldest first
	recorded          map[string]object   // the same messages, by timestamp
	uploads           map[string]*upload
	responses         map[string]*response
	serial            int
	statuses, prompts []string // of the agent view
	delivery
}

type upload struct {
	name, data string
	length     int
	shared     bool
}

// A response is the state of one response_url.
type response struct {
	person, channel string
	uses            int
}

// Start runs a server until the test ends. The app has the scopes of its
// manifest, and uses Socket Mode unless DeliverTo is called.
func Start(t testing.TB) *Server {
	s := &Server{
		t: t, board: chattest.NewBoard(t), scopes: manifestScopes(t), managers: []string{chattest.Manager},
		refusals: map[string]string{}, threads: map[string]bool{}, uploads: map[string]*upload{}, responses: map[string]*response{},
		history: map[string][]object{}, recorded: map[string]object{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/{method}", webAPI{s}.serveAPI)
	mux.HandleFunc("POST /api/upload/{id}", webAPI{s}.serveUpload)
	mux.HandleFunc("POST /api/respond/{id}", webAPI{s}.serveResponse)
	mux.HandleFunc("GET /files/{id}", s.serveFile)
	mux.HandleFunc("GET /api/socket", s.serveSocket)
	server := httptest.NewServer(s.Random.Wrap(mux))
	s.URL = server.URL + "/api/"
	t.Cleanup(func() { s.Drop(); server.Close(); s.background.Wait() })
	return s
}

// Seen implements chattest.Chat.
func (s *Server) Seen() *chattest.Board { return s.board }

// SetManagers implements chattest.Chat.
func (s *Server) SetManagers(people ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.managers = people
}

// Revoke takes a scope from the app.
func (s *Server) Revoke(scope string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scopes = slices.DeleteFunc(s.scopes, func(granted string) bool { return granted == scope })
}

// RefuseOnce makes the next call of a method fail with an error code.
func (s *Server) RefuseOnce(method, code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusals[method] = code
}

// stamp returns a timestamp later than all before it. s.mu is held.
func (s *Server) stamp() string {
	s.serial++
	return fmt.Sprintf("%d.%06d", time.Now().Unix(), s.serial)
}

type object = map[string]any

func refusal(code string) object { return object{"ok": false, "error": code} }

var methods = map[string]struct {
	scope string
	serve func(webAPI, *http.Request) object
}{
	"auth.test":                             {"", webAPI.authTest},
	"users.info":                            {"users:read", webAPI.usersInfo},
	"usergroups.users.list":                 {"usergroups:read", webAPI.groupMembers},
	"conversations.info":                    {"channels:read", webAPI.channelInfo},
	"conversations.open":                    {"im:write", webAPI.openDirect},
	"conversations.history":                 {"channels:history", webAPI.listMessages},
	"conversations.replies":                 {"channels:history", webAPI.listMessages},
	"agents.sessions.setStatus":             {"assistant:write", webAPI.setStatus},
	"assistant.threads.setSuggestedPrompts": {"assistant:write", webAPI.setPrompts},
	"chat.postMessage":                      {"chat:write", webAPI.postMessage},
	"chat.postEphemeral":                    {"chat:write", webAPI.postEphemeral},
	"chat.update":                           {"chat:write", webAPI.update},
	"reactions.add":                         {"reactions:write", webAPI.addReaction},
	"files.getUploadURLExternal":            {"files:write", webAPI.startUpload},
	"files.completeUploadExternal":          {"files:write", webAPI.completeUpload},
}

// webAPI serves Slack's Web API.
type webAPI struct{ *Server }

func (s webAPI) serveAPI(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("method")
	if strings.HasPrefix(name, "chat.") && s.Strike(s.t, w, r, 1) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + r.PostFormValue("token")
	method, known := methods[name]
	var reply object
	switch {
	case name == "apps.connections.open" && token == AppToken:
		reply = object{"url": "ws" + strings.TrimPrefix(s.URL, "http") + "socket"}
	case name == "apps.connections.open" && token == BotToken:
		reply = refusal("not_allowed_token_type")
	case token != BotToken:
		reply = refusal("invalid_auth")
	case !known:
		reply = s.violation("unknown_method", name)
	case method.scope != "" && !slices.Contains(s.scopes, method.scope):
		reply = refusal("missing_scope")
	case s.refusals[name] != "":
		reply = refusal(s.refusals[name])
		delete(s.refusals, name)
	default:
		reply = method.serve(s, r)
	}
	if strings.HasPrefix(name, "chat.") && s.Lose(w) {
		return
	}
	reply["ok"] = reply["error"] == nil
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
	_ = json.NewEncoder(w).Encode(reply)
}

// violation is a refusal that a correct bot never gets.
func (s *Server) violation(code string, why any) object {
	s.t.Errorf("Slack refuses with %s: %v", code, why)
	return refusal(code)
}

func (s webAPI) authTest(*http.Request) object {
	return object{"team": "Example", "team_id": team, "user": "footnote", "user_id": botUser, "bot_id": "B1"}
}

// Stranger is a person of another company, who is in the Shared channel.
const Stranger = "105"

func (s webAPI) usersInfo(r *http.Request) object {
	id := r.FormValue("user")
	user := object{"id": id, "team_id": team, "real_name": "Person " + id, "is_restricted": id == "U"+chattest.Guest}
	if id == "U"+Stranger {
		user["team_id"] = "T2"
	}
	return object{"user": user}
}

func (s webAPI) groupMembers(r *http.Request) object {
	if r.FormValue("usergroup") != "S"+chattest.Managers {
		return refusal("no_such_subteam")
	}
	users := []string{}
	for _, person := range s.managers {
		users = append(users, "U"+person)
	}
	return object{"users": users}
}

// Elsewhere is a channel that the bot has not been invited to.
const Elsewhere = "204"

func (s webAPI) channelInfo(r *http.Request) object {
	id := r.FormValue("channel")
	return object{"channel": object{"id": id, "is_member": id != "C"+Elsewhere, "is_ext_shared": id == "C"+chattest.Shared}}
}

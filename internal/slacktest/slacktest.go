// Package slacktest is a local Slack for tests. It refuses what Slack is
// documented to refuse, and fails the test on that and on whatever would
// ping, link or unfurl.
package slacktest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"footnote/internal/chattest"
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

	mu        sync.Mutex
	scopes    []string
	refusals  map[string]string
	managers  []string
	threads   map[string]bool // which exist, by their top message
	uploads   map[string]*upload
	responses map[string]*response
	serial    int
	delivery
}

type upload struct {
	name, data string
	length     int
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
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/{method}", s.serveAPI)
	mux.HandleFunc("POST /api/upload/{id}", s.serveUpload)
	mux.HandleFunc("POST /api/respond/{id}", s.serveResponse)
	mux.HandleFunc("GET /api/socket", s.serveSocket)
	server := httptest.NewServer(mux)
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
	serve func(*Server, *http.Request) object
}{
	"auth.test":                    {"", (*Server).authTest},
	"users.info":                   {"users:read", (*Server).usersInfo},
	"usergroups.users.list":        {"usergroups:read", (*Server).groupMembers},
	"conversations.info":           {"channels:read", (*Server).channelInfo},
	"chat.postMessage":             {"chat:write", (*Server).postMessage},
	"chat.postEphemeral":           {"chat:write", (*Server).postEphemeral},
	"chat.update":                  {"chat:write", (*Server).update},
	"reactions.add":                {"reactions:write", (*Server).addReaction},
	"files.getUploadURLExternal":   {"files:write", (*Server).startUpload},
	"files.completeUploadExternal": {"files:write", (*Server).completeUpload},
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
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

func (s *Server) authTest(*http.Request) object {
	return object{"team": "Example", "team_id": team, "user": "footnote", "user_id": botUser, "bot_id": "B1"}
}

// Stranger is a person of another company, who is in the Shared channel.
const Stranger = "105"

func (s *Server) usersInfo(r *http.Request) object {
	id := r.FormValue("user")
	user := object{"id": id, "team_id": team, "real_name": "Person " + id, "is_restricted": id == "U"+chattest.Guest}
	if id == "U"+Stranger {
		user["team_id"] = "T2"
	}
	return object{"user": user}
}

func (s *Server) groupMembers(r *http.Request) object {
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

func (s *Server) channelInfo(r *http.Request) object {
	id := r.FormValue("channel")
	return object{"channel": object{"id": id, "is_member": id != "C"+Elsewhere, "is_ext_shared": id == "C"+chattest.Shared}}
}

// place fills in where a message is, and returns the id of its channel.
func place(m *chattest.Message, channel, thread string) string {
	m.Thread = thread
	if id, ok := strings.CutPrefix(channel, "C"); ok {
		m.Channel = id
		return channel
	}
	m.OnlyFor = channel[min(1, len(channel)):]
	return "D" + m.OnlyFor
}

func channelOf(m chattest.Message) string {
	if m.Channel == "" {
		return "D" + m.OnlyFor
	}
	return "C" + m.Channel
}

func (s *Server) postMessage(r *http.Request) object {
	m, broken := read(r.PostForm, 40_000)
	channel := place(&m, r.FormValue("channel"), r.FormValue("thread_ts"))
	_, isTop := s.threads[m.Thread]
	broken.Require(m.Thread == "" || isTop, "thread_ts %s is not the top of a thread", m.Thread)
	switch {
	case broken != nil:
		return s.violation("invalid_blocks", broken)
	case m.Channel == Elsewhere:
		return refusal("not_in_channel")
	}
	m.ID = s.stamp()
	if m.Thread == "" {
		s.threads[m.ID] = false
	} else {
		s.threads[m.Thread] = true
	}
	s.board.Add(m)
	s.echo(object{"type": "message", "user": botUser, "bot_id": "B1", "text": "<@" + botUser + "> echo", "channel": channel, "ts": m.ID, "thread_ts": m.Thread})
	return object{"channel": channel, "ts": m.ID}
}

func (s *Server) postEphemeral(r *http.Request) object {
	m, broken := read(r.PostForm, 40_000)
	place(&m, r.FormValue("channel"), r.FormValue("thread_ts"))
	broken.Require(m.Thread == "" || s.threads[m.Thread], "nobody sees an ephemeral message in a thread that does not exist")
	if broken != nil {
		return s.violation("invalid_blocks", broken)
	}
	m.ID, m.Ephemeral, m.OnlyFor = s.stamp(), true, strings.TrimPrefix(r.FormValue("user"), "U")
	s.board.Add(m)
	return object{"message_ts": m.ID}
}

func lasting(channel, ts string) func(chattest.Message) bool {
	return func(m chattest.Message) bool { return m.ID == ts && channelOf(m) == channel && !m.Ephemeral }
}

func (s *Server) update(r *http.Request) object {
	edit, broken := read(r.PostForm, 4000)
	broken.Require(r.PostForm.Has("blocks"), "an update without blocks keeps the old ones")
	if broken != nil {
		return s.violation("invalid_blocks", broken)
	}
	if !s.board.Change(lasting(r.FormValue("channel"), r.FormValue("ts")), func(m *chattest.Message) { m.Text, m.Buttons = edit.Text, edit.Buttons }) {
		return refusal("message_not_found")
	}
	return object{"channel": r.FormValue("channel"), "ts": r.FormValue("ts")}
}

var emojiNames = map[string]string{"👍": "+1", "👍🏽": "+1::skin-tone-4", "👎": "-1", "🎉": "tada"}

func (s *Server) addReaction(r *http.Request) object {
	channel, ts, reply := r.FormValue("channel"), r.FormValue("timestamp"), refusal("message_not_found")
	for emoji, name := range emojiNames {
		if name != r.FormValue("name") {
			continue
		}
		s.board.Change(lasting(channel, ts), func(m *chattest.Message) {
			if reply = refusal("already_reacted"); !slices.Contains(m.Reactions, emoji) {
				m.Reactions, reply = append(m.Reactions, emoji), object{}
			}
		})
		s.echo(reaction("reaction_added", botUser, channel, ts, name, s.stamp()))
	}
	return reply
}

func (s *Server) startUpload(r *http.Request) object {
	length, _ := strconv.Atoi(r.FormValue("length"))
	if length <= 0 || r.FormValue("filename") == "" {
		return s.violation("invalid_arguments", r.Form)
	}
	id := "F" + s.stamp()
	s.uploads[id] = &upload{name: r.FormValue("filename"), length: length}
	return object{"file_id": id, "upload_url": s.URL + "upload/" + id}
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	file, _, err := r.FormFile("file")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	data, _ := io.ReadAll(file)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.uploads[r.PathValue("id")].data = string(data)
}

// completeUpload shows the file with the last message of its thread.
func (s *Server) completeUpload(r *http.Request) object {
	var files []struct{ ID string }
	if err := json.Unmarshal([]byte(r.FormValue("files")), &files); err != nil || len(files) != 1 {
		return s.violation("invalid_arguments", r.Form)
	}
	file := s.uploads[files[0].ID]
	here := func(m chattest.Message) bool {
		return channelOf(m) == r.FormValue("channel_id") && m.Thread == r.FormValue("thread_ts") && !m.Ephemeral
	}
	if file == nil || len(file.data) != file.length || !s.board.Change(here, func(m *chattest.Message) {
		if m.Files == nil {
			m.Files = map[string]string{}
		}
		m.Files[file.name] = file.data
	}) {
		return s.violation("file_not_found", r.Form)
	}
	return object{"files": []object{{"id": files[0].ID}}}
}

func (s *Server) serveResponse(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Text     string
		Blocks   json.RawMessage
		Parse    string
		Type     string `json:"response_type"`
		Replace  *bool  `json:"replace_original"`
		Links    *bool  `json:"unfurl_links"`
		Media    *bool  `json:"unfurl_media"`
		ThreadTS string `json:"thread_ts"`
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	off := func(flag *bool) []string { return []string{strconv.FormatBool(flag == nil || *flag)} }
	m, broken := read(map[string][]string{
		"text": {body.Text}, "blocks": {string(body.Blocks)}, "parse": {body.Parse}, "unfurl_links": off(body.Links), "unfurl_media": off(body.Media),
	}, 40_000)
	s.mu.Lock()
	defer s.mu.Unlock()
	to := s.responses[r.PathValue("id")]
	to.uses++
	broken.Require(err == nil && to.uses <= 5, "a response_url takes five JSON messages")
	broken.Require(off(body.Replace)[0] == "false", "the clicked message would be replaced")
	broken.Require(body.Type != "in_channel", "a response would be public")
	if broken != nil {
		s.violation("invalid_blocks", broken)
		http.Error(w, "invalid_blocks", http.StatusBadRequest)
		return
	}
	place(&m, to.channel, body.ThreadTS)
	m.ID, m.Ephemeral, m.OnlyFor = s.stamp(), true, to.person
	s.board.Add(m)
}

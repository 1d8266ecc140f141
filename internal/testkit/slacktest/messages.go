package slacktest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"footnote/internal/testkit/chattest"
)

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

func (s webAPI) postMessage(r *http.Request) object {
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
	s.record(channel, m.Thread, object{"ts": m.ID, "user": botUser, "blocks": json.RawMessage(cmp.Or(r.FormValue("blocks"), "[]"))})
	s.echo(object{"type": "message", "user": botUser, "bot_id": "B1", "text": "<@" + botUser + "> echo", "channel": channel, "ts": m.ID, "thread_ts": m.Thread})
	return object{"channel": channel, "ts": m.ID}
}

func (s webAPI) postEphemeral(r *http.Request) object {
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

func (s webAPI) update(r *http.Request) object {
	edit, broken := read(r.PostForm, 4000)
	broken.Require(r.PostForm.Has("blocks"), "an update without blocks keeps the old ones")
	if broken != nil {
		return s.violation("invalid_blocks", broken)
	}
	if !s.board.Change(lasting(r.FormValue("channel"), r.FormValue("ts")), func(m *chattest.Message) { m.Text, m.Buttons = edit.Text, edit.Buttons }) {
		return refusal("message_not_found")
	}
	s.recorded[r.FormValue("ts")]["blocks"] = json.RawMessage(r.FormValue("blocks"))
	return object{"channel": r.FormValue("channel"), "ts": r.FormValue("ts")}
}

var emojiNames = map[string]string{"👍": "+1", "👍🏽": "+1::skin-tone-4", "👎": "-1", "🎉": "tada", "📌": "pushpin", "✅": "white_check_mark"}

func (s webAPI) addReaction(r *http.Request) object {
	channel, ts, reply := r.FormValue("channel"), r.FormValue("timestamp"), refusal("message_not_found")
	for emoji, name := range emojiNames {
		if name != r.FormValue("name") {
			continue
		}
		s.board.Change(lasting(channel, ts), func(m *chattest.Message) {
			reply = refusal("already_reacted")
			if !slices.Contains(m.Reactions, emoji) {
				m.Reactions, reply = append(m.Reactions, emoji), object{}
			}
		})
		s.echo(reaction("reaction_added", botUser, channel, ts, name, s.stamp()))
	}
	return reply
}

func (s webAPI) startUpload(r *http.Request) object {
	length, _ := strconv.Atoi(r.FormValue("length"))
	if length <= 0 || r.FormValue("filename") == "" {
		return s.violation("invalid_arguments", r.Form)
	}
	id := "F" + s.stamp()
	s.uploads[id] = &upload{name: r.FormValue("filename"), length: length}
	return object{"file_id": id, "upload_url": s.URL + "upload/" + id}
}

func (s webAPI) serveUpload(w http.ResponseWriter, r *http.Request) {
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
func (s webAPI) completeUpload(r *http.Request) object {
	var files []struct{ ID string }
	if err := json.Unmarshal([]byte(r.FormValue("files")), &files); err != nil || len(files) != 1 {
		return s.violation("invalid_arguments", r.Form)
	}
	file := s.uploads[files[0].ID]
	here := func(m chattest.Message) bool {
		return channelOf(m) == r.FormValue("channel_id") && m.Thread == r.FormValue("thread_ts") && !m.Ephemeral
	}
	if file != nil && file.shared {
		return refusal("file_not_found") // an upload can be completed only once
	}
	if file == nil || len(file.data) != file.length || !s.board.Change(here, func(m *chattest.Message) {
		if m.Files == nil {
			m.Files = map[string]string{}
		}
		name := file.name
		for m.Files[name] != "" {
			name += " again"
		}
		m.Files[name] = file.data
	}) {
		return s.violation("file_not_found", r.Form)
	}
	file.shared = true
	s.record(r.FormValue("channel_id"), r.FormValue("thread_ts"), object{
		"ts": s.stamp(), "user": botUser, "files": []object{{"id": files[0].ID, "name": file.name, "size": file.length}},
	})
	return object{"files": []object{{"id": files[0].ID}}}
}

func (s webAPI) serveResponse(w http.ResponseWriter, r *http.Request) {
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

package slacktest

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// historyPage is far below what a client may ask for, as Slack's pages can be.
const historyPage = 15

// record keeps a message for the history. s.mu is held.
func (s *Server) record(channel, thread string, message object) {
	s.history[channel+"/"+thread] = append(s.history[channel+"/"+thread], message)
	s.recorded[message["ts"].(string)] = message
}

func (s webAPI) openDirect(r *http.Request) object {
	return object{"channel": object{"id": "D" + strings.TrimPrefix(r.FormValue("users"), "U")}}
}

// listMessages gives a thread oldest first, and a channel newest first.
func (s webAPI) listMessages(r *http.Request) object {
	channel, thread := r.FormValue("channel"), r.FormValue("ts")
	if !strings.HasPrefix(channel, "C") && !strings.HasPrefix(channel, "D") {
		return s.violation("channel_not_found", r.Form)
	}
	messages := slices.Clone(s.history[channel+"/"+thread])
	if top := s.recorded[thread]; top != nil {
		messages = slices.Insert(messages, 0, top)
	}
	messages = slices.DeleteFunc(messages, func(m object) bool {
		ts := m["ts"].(string)
		return ts != thread && (ts <= r.FormValue("oldest") || r.PostForm.Has("latest") && ts >= r.FormValue("latest"))
	})
	if thread == "" {
		slices.Reverse(messages)
	}
	skip, _ := strconv.Atoi(r.FormValue("cursor"))
	messages = messages[min(skip, len(messages)):]
	if len(messages) <= historyPage {
		return object{"messages": messages}
	}
	return object{"messages": messages[:historyPage], "has_more": true, "response_metadata": object{"next_cursor": strconv.Itoa(skip + historyPage)}}
}

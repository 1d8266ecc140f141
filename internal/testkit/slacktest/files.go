package slacktest

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"footnote/internal/testkit/chattest"
)

// share adds files to a message's event.
func (s *Server) share(event object, files []chattest.File) {
	var list []object
	for _, f := range files {
		address := strings.TrimSuffix(s.URL, "/api/") + s.files.Add(f)
		list = append(list, object{"id": path.Base(address), "name": f.Name, "size": len(f.Content), "url_private": address, "url_private_download": address})
	}
	if list != nil {
		event["subtype"], event["files"] = "file_share", list
	}
}

// serveFile sends a login page to a bot that lacks the token or the scope, as Slack does.
func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	allowed := r.Header.Get("Authorization") == "Bearer "+BotToken && slices.Contains(s.scopes, "files:read")
	s.mu.Unlock()
	if allowed {
		s.files.ServeHTTP(w, r)
		return
	}
	_, _ = w.Write([]byte("<!DOCTYPE html><title>Sign in</title>")) // the bot may have hung up
}

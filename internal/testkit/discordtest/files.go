package discordtest

import (
	"net/http"
	"path"

	"footnote/internal/testkit/chattest"
)

func (s *Server) attachment(f chattest.File) object {
	address := s.URL + s.files.Add(f)
	return object{"id": path.Base(address), "filename": f.Name, "size": len(f.Content), "url": address}
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.t.Error("the bot sent its token with a download")
	}
	s.files.ServeHTTP(w, r)
}

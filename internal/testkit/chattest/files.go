package chattest

import (
	"fmt"
	"io"
	"net/http"
	"sync"
)

// A File is what a person attaches to a message.
type File struct{ Name, Content string }

// A FileHost serves attached files, as GET /files/{id}.
type FileHost struct {
	mu       sync.Mutex
	contents map[string]string
}

// Add returns the path at which a file is served.
func (h *FileHost) Add(f File) (path string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.contents == nil {
		h.contents = map[string]string{}
	}
	id := fmt.Sprint("F", len(h.contents))
	h.contents[id] = f.Content
	return "/files/" + id
}

// ServeHTTP gives each file once, so that a bot which does not keep it is found out.
func (h *FileHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	id := r.PathValue("id")
	if h.contents[id] == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = io.WriteString(w, h.contents[id]) // the bot may have hung up
	h.contents[id] = ""
}

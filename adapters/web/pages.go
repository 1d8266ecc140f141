package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"path"
	"time"

	"go.yaml.in/yaml/v3"
)

//go:embed pages/*.html pages/*.css pages/*.js pages/*.svg
var pages embed.FS

//go:embed openapi.yaml
var specification []byte

// addPages serves one document for every page; its script draws the right one.
func addPages(mux *http.ServeMux) {
	for _, pattern := range []string{"/{$}", "/compare", "/bench", "/review", "/scheduled", "/docs"} {
		mux.Handle("GET "+pattern, file("index.html"))
	}
	entries, _ := pages.ReadDir("pages") // it is embedded
	for _, entry := range entries {
		mux.Handle("GET /static/"+entry.Name(), file(entry.Name()))
	}
}

func file(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		data, _ := pages.ReadFile("pages/" + name) // it is embedded
		// The browser must ask each time, or an upgrade would mix old and new scripts.
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(data)))
		w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
	}
}

func handleOpenAPI(c *call) error {
	var document yaml.Node
	if err := yaml.Unmarshal(specification, &document); err != nil {
		return err
	}
	return c.send(http.StatusOK, ordered{document.Content[0]})
}

// ordered is YAML that becomes JSON with its keys in the order written.
type ordered struct{ *yaml.Node }

func (n ordered) MarshalJSON() ([]byte, error) {
	if n.Kind == yaml.ScalarNode {
		var value any
		if err := n.Decode(&value); err != nil {
			return nil, err
		}
		return json.Marshal(value)
	}
	brackets, separators := "[]", ",,"
	if n.Kind == yaml.MappingNode {
		brackets, separators = "{}", ",:"
	}
	text := []byte{brackets[0]}
	for i, child := range n.Content {
		part, err := ordered{child}.MarshalJSON()
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, separators[i%2])
		}
		text = append(text, part...)
	}
	return append(text, brackets[1]), nil
}

package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"time"

	"footnote/internal/textfile"
)

// Documents is a file or folder to search.
type Documents struct {
	// Name defaults to the last part of Path, and is unique.
	Name string `yaml:"name"`
	// Path is absolute.
	Path  string   `yaml:"path"`
	Roles []string `yaml:"roles"`
	// BaseURL is where the folder is published, so that citations can link to it.
	BaseURL string `yaml:"base_url"`
	// Encoding is that of its text, Markdown and HTML files, if not Unicode.
	Encoding string `yaml:"encoding"`
}

// Search tunes how passages are found.
type Search struct {
	TopK  int     `yaml:"top_k"`
	Floor float64 `yaml:"floor"`
	// Refresh is how often "bot serve" looks for changed files.
	Refresh time.Duration `yaml:"refresh"`
}

// Weaviate is a shared document index.
type Weaviate struct {
	URL    string `yaml:"url"`
	APIKey string `yaml:"api_key"`
	// Prefix starts the name of each collection, so that bots can share a server.
	Prefix string `yaml:"prefix"`
}

func (c *Config) defaultDocuments() {
	c.Search = Search{TopK: 5, Floor: 0.25, Refresh: 5 * time.Second}
	c.Weaviate = Weaviate{Prefix: "Footnote"}
}

func (c *Config) checkDocuments() error {
	for i, docs := range c.Documents {
		if docs.BaseURL != "" && !isPlainWebAddress(docs.BaseURL) {
			return fmt.Errorf("the base_url of the documents %q is not a web address without a password; write it like https://example.com/reports", docs.Name)
		}
		if !c.Overridden && slices.ContainsFunc(c.Documents[:i], func(other Documents) bool { return other.Path == docs.Path }) {
			return fmt.Errorf("documents lists %s twice; list it once, with all of its roles", docs.Path)
		}
		if _, err := textfile.Named(docs.Encoding); err != nil {
			return fmt.Errorf("in the documents %q, %w", docs.Name, err)
		}
		for _, role := range docs.Roles {
			if _, err := c.Directory.Role(role); err != nil {
				return fmt.Errorf("in the roles of the documents %q, %w", docs.Name, err)
			}
		}
	}
	return cmp.Or(
		within("search.top_k", c.Search.TopK, 1, 100),
		within("search.floor", c.Search.Floor, 0, 1),
		within("search.refresh", c.Search.Refresh, 100*time.Millisecond, 24*time.Hour),
		c.Weaviate.check(),
	)
}

var collectionName = regexp.MustCompile(`^[A-Z][A-Za-z0-9_]{0,63}$`)

func (w *Weaviate) check() error {
	switch {
	case w.URL != "" && !isPlainWebAddress(w.URL):
		return errors.New("weaviate.url is not a web address without a password; write it like http://localhost:8080, and put a key in weaviate.api_key")
	case !collectionName.MatchString(w.Prefix):
		return fmt.Errorf("weaviate.prefix is %q; start it with a capital, and use up to 64 letters, digits and _", w.Prefix)
	}
	return tidySecret("weaviate.api_key", &w.APIKey)
}

func isPlainWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && u.User == nil && (u.Scheme == "http" || u.Scheme == "https")
}

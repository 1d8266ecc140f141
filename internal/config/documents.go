package config

// Documents is a file or folder to search.
type Documents struct {
	// Name defaults to the last part of Path, and is unique.
	Name string `yaml:"name"`
	// Path is absolute.
	Path  string   `yaml:"path"`
	Roles []string `yaml:"roles"`
}

// Search tunes how passages are found.
type Search struct{}

// Weaviate is a shared document index.
type Weaviate struct {
	URL string `yaml:"url"`
}

func (c *Config) defaultDocuments() {}

func (c *Config) checkDocuments() error { return nil }

package config

// Model is an OpenAI-compatible chat server.
type Model struct{}

// Embedding is an OpenAI-compatible embedding server.
type Embedding struct{}

// Agent tunes how answers are found.
type Agent struct{}

// Router tunes how sources are chosen.
type Router struct{}

// Access holds roles and who has them.
type Access struct {
	DefaultRole string `yaml:"default_role"`
}

package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

const defaultModel = "gpt-6-luna"

var knownPrices = map[string]Price{
	defaultModel:  {Input: 0.10, Cached: 0.01, Output: 0.50},
	"gpt-4o-mini": {Input: 0.15, Cached: 0.075, Output: 0.60},
}

// Server is where a hosted or local model is reached.
type Server struct {
	BaseURL string        `yaml:"base_url"`
	APIKey  string        `yaml:"api_key"`
	Name    string        `yaml:"name"`
	Timeout time.Duration `yaml:"timeout"`
}

// Headers are added to each request to a server.
type Headers map[string]string

// On reports whether the server is configured.
func (s Server) On() bool { return s.APIKey != "" || s.BaseURL != "" }

// Model is an OpenAI-compatible chat server.
type Model struct {
	Server          `yaml:",inline"`
	Headers         Headers `yaml:"headers"`
	Retries         int     `yaml:"retries"`
	Temperature     float64 `yaml:"temperature"`
	Reasoning       *bool   `yaml:"reasoning"`
	ReasoningEffort string  `yaml:"reasoning_effort"`
	MaxTokens       int     `yaml:"max_tokens"`
	TokenField      string  `yaml:"token_field"`
	ResponseFormat  string  `yaml:"response_format"`
	PromptTokens    int     `yaml:"prompt_tokens"`
	WithholdRows    bool    `yaml:"withhold_rows"`
	Price           Price   `yaml:"price"`
}

// Judge is the model that scores answers in an evaluation.
type Judge struct {
	Server  `yaml:",inline"`
	Headers Headers `yaml:"headers"`
	Price   Price   `yaml:"price"`
}

// Set reports whether the judge differs from the model, by its server or its name.
func (j Judge) Set() bool { return j.On() || j.Name != "" }

// JudgeModel returns the judge's settings. With no server of its own it is on the
// model's, and with no name either it is that model.
func (c *Config) JudgeModel() Model {
	j, m := c.Judge, c.Model
	if !j.Set() {
		return m
	}
	if !j.On() {
		j.BaseURL, j.APIKey = m.BaseURL, m.APIKey
		if j.Headers == nil {
			j.Headers = m.Headers
		}
	}
	j.Name = cmp.Or(j.Name, m.Name)
	return Model{Server: j.Server, Headers: j.Headers, Price: cmp.Or(j.Price, knownPrices[j.Name]), ResponseFormat: m.ResponseFormat}
}

// Price is in US dollars for a million tokens.
type Price struct {
	Input  float64 `yaml:"input"`
	Cached float64 `yaml:"cached"`
	Output float64 `yaml:"output"`
}

// Embedding is an OpenAI-compatible embedding server.
type Embedding struct {
	Server     `yaml:",inline"`
	Headers    Headers `yaml:"headers"`
	BatchSize  int     `yaml:"batch_size"`
	Dimensions int     `yaml:"dimensions"`
}

// Agent tunes how answers are found.
type Agent struct {
	Direct      bool          `yaml:"direct"`
	MaxAttempts int           `yaml:"max_attempts"`
	MaxSteps    int           `yaml:"max_steps"`
	Timeout     time.Duration `yaml:"timeout"`
}

// Router tunes how sources are chosen. Thresholds left at zero take the
// agent's defaults.
type Router struct {
	Decider   string  `yaml:"decider"`
	Floor     float64 `yaml:"floor"`
	Sure      float64 `yaml:"sure"`
	Margin    float64 `yaml:"margin"`
	MaxTables int     `yaml:"max_tables"`
	Jev       Jev     `yaml:"jev"`
}

// Jev is TypeSafe's decision model.
type Jev struct {
	Server    `yaml:",inline"`
	Threshold float64 `yaml:"threshold"`
}

func (c *Config) defaultAgent() {
	c.Model = Model{Server: Server{Name: defaultModel, Timeout: time.Minute}, Retries: 2, ResponseFormat: "json_schema", PromptTokens: 48_000}
	c.Embedding = Embedding{Server: Server{Name: "text-embedding-3-small", Timeout: time.Minute}, BatchSize: 64}
	c.Judge.Timeout = 2 * time.Minute
	c.Agent = Agent{Direct: true, MaxAttempts: 3, MaxSteps: 8, Timeout: 4 * time.Minute}
	c.Router = Router{Decider: "model", Jev: Jev{Server: Server{Name: "jev-latest", Timeout: 3 * time.Second}, Threshold: 0.5}}
}

func (c *Config) checkAgent() error {
	m := &c.Model
	m.Price = cmp.Or(m.Price, knownPrices[m.Name])
	if m.Name == defaultModel {
		m.ReasoningEffort = cmp.Or(m.ReasoningEffort, "low") // its own default, medium, is slow for chat
	}
	if c.Router.Decider == "jev" && !c.Router.Jev.On() {
		return fmt.Errorf("router.decider is jev, which needs a key; set router.jev.api_key")
	}
	return cmp.Or(
		c.parseCalendar(), m.check("model"), c.Embedding.check("embedding"), c.Judge.check("judge"), c.Router.Jev.check("router.jev"),
		m.Headers.check("model"), c.Embedding.Headers.check("embedding"), c.Judge.Headers.check("judge"),
		within("model.retries", m.Retries, 0, 10),
		within("model.temperature", m.Temperature, 0, 2),
		within("model.max_tokens", m.MaxTokens, 0, 1_000_000),
		within("model.prompt_tokens", m.PromptTokens, 1000, 1_000_000),
		oneOf("model.token_field", cmp.Or(m.TokenField, "max_tokens"), "max_tokens", "max_completion_tokens"),
		oneOf("model.response_format", m.ResponseFormat, "json_schema", "json_object", "text"),
		within("embedding.batch_size", c.Embedding.BatchSize, 1, 2048),
		within("agent.max_attempts", c.Agent.MaxAttempts, 1, 10),
		within("agent.max_steps", c.Agent.MaxSteps, 1, 50),
		within("agent.timeout", c.Agent.Timeout, time.Second, time.Hour),
		oneOf("router.decider", c.Router.Decider, "model", "jev", "none"),
		within("router.floor", c.Router.Floor, 0, 1),
		within("router.sure", c.Router.Sure, 0, 1),
		within("router.margin", c.Router.Margin, 0, 1),
		within("router.max_tables", c.Router.MaxTables, 0, 100),
		within("router.jev.threshold", c.Router.Jev.Threshold, 0, 1),
	)
}

func (s *Server) check(section string) error {
	if s.BaseURL != "" && !isWebAddress(s.BaseURL) {
		return fmt.Errorf("%s.base_url is not a web address; write it like http://localhost:11434/v1", section)
	}
	return cmp.Or(tidySecret(section+".api_key", &s.APIKey), within(section+".timeout", s.Timeout, time.Millisecond, time.Hour))
}

func (h Headers) check(section string) error {
	for name, value := range h {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("%s.headers has %q, which cannot be the name of a header", section, name)
		}
		if err := tidySecret(section+".headers."+name, &value); err != nil {
			return err
		}
		h[name] = value
	}
	return nil
}

func oneOf(key, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q; use one of %s", key, value, strings.Join(allowed, ", "))
}

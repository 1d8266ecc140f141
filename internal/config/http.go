package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"
)

// HTTP is the bot's own server.
type HTTP struct {
	Listen string  `yaml:"listen"`
	Tokens []Token `yaml:"tokens"`
	// BenchCases are the files of cases that the Bench page runs.
	BenchCases []string `yaml:"bench_cases"`
}

// A Token gives an HTTP caller a role.
type Token struct {
	Token string `yaml:"token"`
	Role  string `yaml:"role"`
	// Name is who the caller is in logs and ratings, and keeps their
	// conversations when the token is replaced.
	Name string `yaml:"name"`
}

// Health tunes the checks behind /health.
type Health struct {
	Timeout time.Duration `yaml:"timeout"`
	// Cache is how long a finding is cached, and ModelCache how long a success
	// stands that was paid for.
	Cache      time.Duration `yaml:"cache"`
	ModelCache time.Duration `yaml:"model_cache"`
}

// Telemetry says how the bot is watched.
type Telemetry struct {
	LogFormat string `yaml:"log_format"`
	OTLP      OTLP   `yaml:"otlp"`
}

// OTLP is an OpenTelemetry collector.
type OTLP struct {
	Endpoint string            `yaml:"endpoint"`
	Headers  map[string]string `yaml:"headers"`
}

func (c *Config) defaultHTTP() {
	c.Health = Health{Timeout: 5 * time.Second, Cache: 10 * time.Second, ModelCache: time.Minute}
	c.Telemetry.LogFormat = "text"
}

// listenAddress is the default of http.listen. Hosting platforms choose the
// port, and the image opens the host.
func (e environment) listenAddress() string {
	return net.JoinHostPort(e.get("FOOTNOTE_HOST", "127.0.0.1"), e.get("PORT", "8080"))
}

func (c *Config) checkHTTP() error {
	if _, port, err := net.SplitHostPort(c.HTTP.Listen); err != nil || !isNumber(port, 16) {
		return fmt.Errorf("http.listen is %q; write a host and a port, like 127.0.0.1:8080, or correct PORT if the key is not set", c.HTTP.Listen)
	}
	if otlp := c.Telemetry.OTLP.Endpoint; otlp != "" && !isPlainWebAddress(otlp) {
		return fmt.Errorf("telemetry.otlp.endpoint is not a web address without a password; write it like http://localhost:4318, and put a key in telemetry.otlp.headers")
	}
	return cmp.Or(
		c.checkTokens(),
		within("health.timeout", c.Health.Timeout, time.Millisecond, time.Minute),
		within("health.cache", c.Health.Cache, 0, time.Hour),
		within("health.model_cache", c.Health.ModelCache, 0, 24*time.Hour),
		oneOf("telemetry.log_format", c.Telemetry.LogFormat, "text", "json"),
	)
}

// checkTokens fills in roles and names, and drops the tokens that are empty.
func (c *Config) checkTokens() error {
	var tokens []Token
	for i, t := range c.HTTP.Tokens {
		key := fmt.Sprintf("entry %d of http.tokens", i+1)
		if err := tidySecret(key, &t.Token); err != nil {
			return err
		}
		t.Token, t.Role = strings.TrimPrefix(t.Token, "Bearer "), cmp.Or(t.Role, c.Access.DefaultRole)
		t.Name = cmp.Or(t.Name, fmt.Sprintf("token-%.5x", sha256.Sum256([]byte(t.Token))))
		_, err := c.Directory.Role(t.Role)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", key, err)
		case t.Token == "":
			continue
		case !regexp.MustCompile(`^[\pL\pN_.@-]{1,64}$`).MatchString(t.Name):
			return fmt.Errorf("%s has a name that is not 1 to 64 letters, digits and _ . @ -", key)
		case slices.ContainsFunc(tokens, func(other Token) bool { return other.Token == t.Token }):
			return fmt.Errorf("%s repeats an earlier token; give each caller its own", key)
		case slices.ContainsFunc(tokens, func(other Token) bool { return other.Name == t.Name && other.Role != t.Role }):
			return fmt.Errorf("%s gives %s a second role; tokens with one name share conversations, so they need one role", key, t.Name)
		}
		tokens = append(tokens, t)
	}
	c.HTTP.Tokens = tokens
	return nil
}

package config

import (
	"cmp"
	"fmt"
	"net"
)

// HTTP is the bot's own server.
type HTTP struct {
	Listen string  `yaml:"listen"`
	Tokens []Token `yaml:"tokens"`
}

// A Token gives an HTTP caller a role.
type Token struct {
	Token string `yaml:"token"`
	Role  string `yaml:"role"`
}

// Telemetry says how the bot is watched.
type Telemetry struct{}

func (c *Config) defaultHTTP() {
	c.HTTP.Listen = "127.0.0.1:8080"
}

func (c *Config) checkHTTP() error {
	if _, port, err := net.SplitHostPort(c.HTTP.Listen); err != nil || !isNumber(port, 16) {
		return fmt.Errorf("http.listen is %q; write a host and a port, like 127.0.0.1:8080", c.HTTP.Listen)
	}
	for _, token := range c.HTTP.Tokens {
		if _, err := c.Directory.Role(cmp.Or(token.Role, c.Access.DefaultRole)); err != nil {
			return fmt.Errorf("http.tokens: %w", err)
		}
	}
	return nil
}

package config

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// tidySecret removes the white space that comes with copying.
func tidySecret(key string, secret *string) error {
	*secret = strings.TrimSpace(*secret)
	if strings.ContainsFunc(*secret, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Errorf("%s holds a character that no key or token has; copy it again", key)
	}
	return nil
}

var secretHeader = regexp.MustCompile(`(?i)auth|key|token|secret|password|cookie`)

// headerSecrets returns a header's value, and the part after "Bearer" or "Basic".
func headerSecrets(value string) []string {
	_, credential, _ := strings.Cut(value, " ")
	return []string{value, credential}
}

// Secrets returns every key, token and password in the settings.
func (c *Config) Secrets() []string {
	secrets := []string{
		c.Model.APIKey, c.Judge.APIKey, c.Embedding.APIKey, c.Router.Jev.APIKey, c.Weaviate.APIKey,
		c.Slack.BotToken, c.Slack.AppToken, c.Slack.SigningSecret, c.Discord.Token,
	}
	for _, t := range c.HTTP.Tokens {
		secrets = append(secrets, t.Token)
	}
	for _, value := range c.Telemetry.OTLP.Headers {
		secrets = append(secrets, headerSecrets(value)...)
	}
	for _, headers := range []Headers{c.Model.Headers, c.Judge.Headers, c.Embedding.Headers} {
		for name, value := range headers {
			// Others, such as a gateway's X-Title, hold ordinary words that answers must keep.
			if secretHeader.MatchString(name) {
				secrets = append(secrets, headerSecrets(value)...)
			}
		}
	}
	addresses := []string{
		c.Model.BaseURL, c.Judge.BaseURL, c.Embedding.BaseURL, c.Router.Jev.BaseURL, c.Weaviate.URL,
		c.Slack.APIURL, c.Discord.APIURL, c.Redis.URL, c.Store.URL, c.Telemetry.OTLP.Endpoint,
	}
	for _, db := range c.Databases {
		addresses = append(addresses, db.URL)
	}
	for _, address := range addresses {
		secrets = append(secrets, secretsIn(address)...)
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}

// secretsIn returns a URL's password and secret parameters, as written and as
// meant. It does not parse, since a URL that fails to is the likeliest to be quoted.
func secretsIn(address string) (secrets []string) {
	_, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return nil
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		_, password, _ := strings.Cut(rest[:at], ":")
		meant, _ := url.PathUnescape(password)
		secrets = append(secrets, password, meant)
	}
	_, query, _ := strings.Cut(rest, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		name = strings.ToLower(name)
		if slices.ContainsFunc([]string{"password", "secret", "token", "key", "credentials", "sig"},
			func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			meant, _ := url.QueryUnescape(value)
			secrets = append(secrets, value, meant)
		}
	}
	return secrets
}

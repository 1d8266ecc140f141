package config

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Chat tunes the flow that all platforms share.
type Chat struct {
	// Workers is how many events one process handles at once, and Inbox how
	// many may wait or be in hand.
	Workers int `yaml:"workers"`
	Inbox   int `yaml:"inbox"`
	// TakeoverAfter is how long a silent worker keeps its event.
	TakeoverAfter time.Duration `yaml:"takeover_after"`
	// Drain is how long the work in hand may go on after SIGTERM.
	Drain           time.Duration `yaml:"drain"`
	ConversationTTL time.Duration `yaml:"conversation_ttl"`
	ChoiceTTL       time.Duration `yaml:"choice_ttl"`
	Charts          bool          `yaml:"charts"`
	// TokensPerPerson is each person's daily budget; zero is no limit.
	TokensPerPerson int `yaml:"tokens_per_person"`
}

// Slack connects to a Slack workspace.
type Slack struct {
	BotToken      string `yaml:"bot_token"`
	AppToken      string `yaml:"app_token"`
	SigningSecret string `yaml:"signing_secret"`
	APIURL        string `yaml:"api_url"`
}

// Discord connects to Discord.
type Discord struct {
	Token          string   `yaml:"token"`
	Guilds         []string `yaml:"guilds"`
	MessageContent bool     `yaml:"message_content"`
	APIURL         string   `yaml:"api_url"`
}

// Redis holds state that replicas share.
type Redis struct {
	URL    string `yaml:"url"`
	CAFile string `yaml:"ca_file"`
	Prefix string `yaml:"prefix"`
}

func (c *Config) defaultChat() {
	const day = 24 * time.Hour
	c.Chat = Chat{
		Workers: 256, Inbox: 5000, TakeoverAfter: 15 * time.Second, Drain: 25 * time.Second,
		ConversationTTL: 7 * day, ChoiceTTL: 90 * day, Charts: true,
	}
	c.Redis.Prefix = "footnote"
}

func (c *Config) checkChat() error {
	const year = 365 * 24 * time.Hour
	if strings.ContainsAny(c.Redis.Prefix, "{}") {
		return errors.New("redis.prefix holds a brace, which Redis Cluster would misread; leave it out")
	}
	return cmp.Or(
		within("chat.workers", c.Chat.Workers, 1, 10_000),
		within("chat.inbox", c.Chat.Inbox, 1, 100_000),
		within("chat.takeover_after", c.Chat.TakeoverAfter, time.Second, time.Hour),
		within("chat.drain", c.Chat.Drain, 0, time.Hour),
		within("chat.conversation_ttl", c.Chat.ConversationTTL, time.Second, year),
		within("chat.choice_ttl", c.Chat.ChoiceTTL, time.Second, year),
		within("chat.tokens_per_person", c.Chat.TokensPerPerson, 0, 2_000_000_000),
		c.Slack.check(), c.Discord.check(),
	)
}

func (s *Slack) check() error {
	return cmp.Or(
		tidySecret("slack.bot_token", &s.BotToken),
		tidySecret("slack.app_token", &s.AppToken),
		tidySecret("slack.signing_secret", &s.SigningSecret),
		checkAPIURL("slack.api_url", s.APIURL),
	)
}

func (d *Discord) check() error {
	d.Token = strings.TrimPrefix(d.Token, "Bot ")
	// An entry may be a variable that is unset, or that lists several servers.
	d.Guilds = strings.Fields(strings.ReplaceAll(strings.Join(d.Guilds, " "), ",", " "))
	for _, guild := range d.Guilds {
		if !isNumber(guild, 64) {
			return fmt.Errorf("discord.guilds has %.40q, which is not a server's id; turn on Developer Mode, right-click the server and choose Copy Server ID", guild)
		}
	}
	return cmp.Or(tidySecret("discord.token", &d.Token), checkAPIURL("discord.api_url", d.APIURL))
}

func isNumber(text string, bits int) bool {
	_, err := strconv.ParseUint(text, 10, bits)
	return err == nil
}

func checkAPIURL(key, address string) error {
	if address != "" && !isWebAddress(address) {
		return fmt.Errorf("%s is not a web address; leave it empty unless a proxy stands in for the platform", key)
	}
	return nil
}

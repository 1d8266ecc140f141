// Package discord connects the chat flow to Discord's gateway and REST API.
package discord

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/adapters/internal/recent"
	"footnote/adapters/internal/retry"
)

const name = "discord"

// Config says how to reach Discord, and whom to serve there.
type Config struct {
	Token string
	// Guilds are the servers whose members may ask.
	Guilds []string
	// MessageContent asks for the privileged intent that lets the bot read
	// follow-ups which do not mention it.
	MessageContent bool
	// APIURL, when set, stands in for https://discord.com.
	APIURL string
	Log    *slog.Logger
}

// An Adapter is the bot's presence on Discord.
type Adapter struct {
	config Config
	http   *http.Client
	self   *discordgo.User
	// gateway is the connection that Listen holds, if any.
	gateway atomic.Pointer[connection]

	sessions  recent.Cache[*discordgo.Session]
	channels  recent.Cache[channel]
	members   recent.Cache[*discordgo.Member]
	ownRoles  recent.Cache[string] // for each server, the role that bears the bot's name
	deferrals recent.Cache[bool]
}

var _ interface {
	adapters.Downloader
	adapters.Historian
	adapters.Notifier
} = (*Adapter)(nil)

// Connect checks the token, and learns who the bot is.
func Connect(ctx context.Context, config Config) (*Adapter, error) {
	var transport http.RoundTripper = retry.NewTransport()
	if base, err := url.Parse(config.APIURL); err == nil && base.Host != "" {
		transport = redirect{base, transport}
	}
	a := &Adapter{config: config, http: &http.Client{Transport: transport}}
	// A client takes kilobytes, and forgetting one costs at worst a 429 that is waited out.
	a.sessions.Capacity = 1000
	var err error
	a.self, err = a.rest("").User("@me", discordgo.WithContext(ctx))
	if status(err) == http.StatusUnauthorized {
		return nil, errBadToken
	} else if err != nil {
		return nil, fmt.Errorf("cannot reach Discord (%w): check the network, and discord.api_url if it is set", retry.WithoutURL(err))
	}
	return a, nil
}

var errBadToken = errors.New("discord.token was refused: make a new one with Reset Token on the application's Bot page")

// redirect sends requests to another server. The library's own addresses are
// fixed when it loads.
type redirect struct {
	base *url.URL
	next http.RoundTripper
}

var apiSuffix = regexp.MustCompile(`(/api(/v\d+)?)?/?$`)

func (r redirect) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Host, request.URL.Host, request.URL.Scheme = r.base.Host, r.base.Host, r.base.Scheme
	request.URL.Path = apiSuffix.ReplaceAllString(r.base.Path, "") + request.URL.Path
	return r.next.RoundTrip(request)
}

// session returns a client that leaves all retrying to its transport, which
// heeds the context.
func (a *Adapter) session() *discordgo.Session {
	s, _ := discordgo.New("Bot " + a.config.Token) // New never fails
	s.Client, s.ShouldRetryOnRateLimit, s.MaxRestRetries = a.http, false, 0
	s.StateEnabled, s.LogLevel = false, discordgo.LogError-1
	return s
}

// rest returns the client for one channel, server or interaction, which is
// how Discord counts rate limits. A single client would send all replies to
// interactions one at a time, and never forget a bucket.
func (a *Adapter) rest(resource string) *discordgo.Session {
	s, _ := a.sessions.Get(resource, time.Hour, func() (*discordgo.Session, error) { return a.session(), nil })
	return s
}

// String says who the bot is.
func (a *Adapter) String() string { return "@" + a.self.Username }

// Connected reports whether the gateway is delivering events.
func (a *Adapter) Connected() bool {
	c := a.gateway.Load()
	return c != nil && c.live.Load()
}

// Traits implements adapters.Platform.
func (a *Adapter) Traits() adapters.Traits {
	followUp, reply := "Follow up in the thread: “and for Spain?”, “by month instead”.", "reply to it with"
	if !a.config.MessageContent {
		reply = "mention me here with"
		followUp = "Follow up in the thread, mentioning me each time: “and for Spain?”, “by month instead”."
	}
	return adapters.Traits{
		Name: name, Room: message.Room{Rows: 12, Columns: 6, Cell: 32}, Attaches: true, Reset: "use /reset",
		Reply: reply, Withdraw: "remove the reaction",
		Usage: []string{
			"Use /ask, send me a direct message, or mention me (the member, not the role of the same name).",
			followUp + " Rate an answer with 👍 or 👎.",
			"/sources lists what I can read, and /reset makes me forget your choices.",
		},
	}
}

const permissions = discordgo.PermissionViewChannel | discordgo.PermissionSendMessages |
	discordgo.PermissionCreatePublicThreads | discordgo.PermissionSendMessagesInThreads |
	discordgo.PermissionReadMessageHistory | discordgo.PermissionAddReactions |
	discordgo.PermissionAttachFiles | discordgo.PermissionEmbedLinks

// InviteURL returns the address that adds the bot to a server, with the
// permissions that it needs.
func (a *Adapter) InviteURL(ctx context.Context) string {
	id := a.self.ID // only old applications have another id than their bot
	if application, err := a.application(ctx); err == nil {
		id = application.ID
	}
	return fmt.Sprintf("https://discord.com/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d", id, permissions)
}

func (a *Adapter) application(ctx context.Context) (application discordgo.Application, err error) {
	body, err := a.rest("").Request(http.MethodGet, discordgo.EndpointOAuth2Application("@me"), nil, discordgo.WithContext(ctx))
	if err == nil {
		err = discordgo.Unmarshal(body, &application)
	}
	return application, err
}

// Check returns what is wrong with the bot's set-up, each fault with its fix.
func (a *Adapter) Check(ctx context.Context) (faults []error) {
	if len(a.config.Guilds) == 0 {
		faults = append(faults, errors.New("discord.guilds is empty, so only people whom a role names may ask: add your server's id"))
	}
	for _, guild := range a.config.Guilds {
		if _, err := a.rest(guild).GuildMember(guild, a.self.ID, discordgo.WithContext(ctx)); err != nil {
			faults = append(faults, fmt.Errorf("the bot is not in the server %s: open the invite URL, or correct discord.guilds", guild))
		}
	}
	const contentFlags = 1<<18 | 1<<19 // the intent is granted in full, or to a small bot
	if a.config.MessageContent {
		if application, err := a.application(ctx); err == nil && application.Flags&contentFlags == 0 {
			faults = append(faults, errNoIntent)
		}
	}
	return faults
}

var errNoIntent = errors.New("discord.message_content is on but the application lacks that intent: turn on Message Content Intent on its Bot page, or turn the setting off")

// status returns the HTTP status of Discord's refusal, or 0.
func status(err error) int {
	if refusal, ok := errors.AsType[*discordgo.RESTError](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

// code returns Discord's own code for a refusal, or 0.
func code(err error) int {
	if refusal, ok := errors.AsType[*discordgo.RESTError](err); ok && refusal.Message != nil {
		return refusal.Message.Code
	}
	return 0
}

// refused reports whether Discord understood a request and said no.
func refused(err error) bool { return status(err)/100 == 4 }

// explain says what failed without giving away a token, and marks a refusal as final.
func explain(doing string, err error) error {
	if _, limited := errors.AsType[*discordgo.RateLimitError](err); limited {
		return fmt.Errorf("%s: still rate limited after many waits", doing)
	}
	switch {
	case err == nil:
		return nil
	case refused(err):
		return fmt.Errorf("%w: %s: %w", adapters.ErrUndeliverable, doing, err)
	}
	return fmt.Errorf("%s: %w", doing, retry.WithoutURL(err))
}

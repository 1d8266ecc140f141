// Package slack connects the chat flow to a Slack workspace, through Socket
// Mode or signed HTTP requests.
package slack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/slack-go/slack"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/adapters/internal/retry"
)

const name = "slack"

// Config says how to reach a workspace.
type Config struct {
	BotToken string
	// AppToken is for Listen, and SigningSecret for Handler.
	AppToken, SigningSecret string
	// APIURL, when set, stands in for https://slack.com/api/.
	APIURL string
	// Members are the people and groups that roles name, on any platform.
	Members []string
	Log     *slog.Logger
}

// An Adapter is the bot's presence in one workspace.
type Adapter struct {
	config Config
	http   *http.Client
	api    *slack.Client
	apiURL string
	self   *slack.AuthTestResponse
	groups atomic.Pointer[[]string] // the user groups that roles name

	// connected is set while Listen has a socket.
	connected atomic.Bool

	directory directory
}

var _ interface {
	adapters.Completer
	adapters.Downloader
	adapters.Historian
	adapters.Indicator
	adapters.Notifier
	adapters.Suggester
} = (*Adapter)(nil)

// SetMembers replaces Config.Members.
func (a *Adapter) SetMembers(members []string) {
	var groups []string
	for _, member := range members {
		if id, ok := strings.CutPrefix(member, name+":"); ok && strings.HasPrefix(id, "S") && !slices.Contains(groups, id) {
			groups = append(groups, id)
		}
	}
	a.groups.Store(&groups)
}

// Connect checks the bot token, and learns who the bot is.
func Connect(ctx context.Context, config Config) (*Adapter, error) {
	a := &Adapter{config: config, http: &http.Client{Transport: retry.NewTransport()}, apiURL: slack.APIURL}
	if base, err := url.Parse(config.APIURL); err == nil && base.Host != "" {
		if strings.Trim(base.Path, "/") == "" {
			base.Path = "/api"
		}
		a.apiURL = strings.TrimSuffix(base.String(), "/") + "/"
	}
	a.api = slack.New(config.BotToken, slack.OptionHTTPClient(a.http), slack.OptionAppLevelToken(config.AppToken), slack.OptionAPIURL(a.apiURL))
	a.SetMembers(config.Members)
	var err error
	a.self, err = a.api.AuthTestContext(ctx)
	if refused(err) || err == nil && a.self.UserID == "" {
		return nil, badBotToken(err)
	} else if err != nil {
		return nil, unreachable(err)
	}
	a.directory = directory{api: a.api, self: a.self, log: config.Log}
	return a, nil
}

func unreachable(err error) error {
	return fmt.Errorf("cannot reach Slack (%w): check the network, and slack.api_url if it is set", retry.WithoutURL(err))
}

// String says who the bot is, and where.
func (a *Adapter) String() string { return fmt.Sprintf("@%s in %s", a.self.User, a.self.Team) }

// Connected reports whether events can arrive. Without Socket Mode they always can.
func (a *Adapter) Connected() bool { return a.config.AppToken == "" || a.connected.Load() }

// Ping reports whether Slack still takes the bot token.
func (a *Adapter) Ping(ctx context.Context) error {
	switch _, err := a.api.AuthTestContext(ctx); {
	case refused(err):
		return badBotToken(err)
	case err != nil:
		return unreachable(err)
	}
	return nil
}

// Traits implements adapters.Platform.
func (a *Adapter) Traits() adapters.Traits {
	return adapters.Traits{
		Name: name, Room: message.Room{Rows: 15, Columns: 10, Cell: 80, Cells: 120}, Attaches: true, Reset: "tell me “reset”",
		Reply: "reply in its thread with", Withdraw: "remove the reaction",
		Usage: []string{
			"Mention me, send me a direct message, or use my slash command. Start with “privately:” for an answer that only you see.",
			"Follow up in the thread: “and for Spain?”, “by month instead”. Rate an answer with 👍 or 👎.",
			"“sources” lists what I can read, and “reset” makes me forget your choices.",
		},
	}
}

// scopes are what the bot token needs, as deploy/slack-manifest.yaml grants them.
var scopes = []string{
	"app_mentions:read", "channels:history", "channels:read", "chat:write", "commands", "files:read", "files:write",
	"groups:history", "groups:read", "im:history", "im:write", "mpim:history", "mpim:read",
	"reactions:read", "reactions:write", "usergroups:read", "users:read",
}

// Check returns what is wrong with the app's set-up, each fault with its fix.
func (a *Adapter) Check(ctx context.Context) (faults []error) {
	if granted := a.grantedScopes(); len(granted) > 0 {
		missing := slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return slices.Contains(granted, scope) })
		if len(missing) > 0 {
			faults = append(faults, fmt.Errorf("the app lacks the scopes %s: add them under OAuth & Permissions, and reinstall it", strings.Join(missing, ", ")))
		}
	}
	for _, group := range *a.groups.Load() {
		if _, err := a.api.GetUserGroupMembersContext(ctx, group); err != nil {
			faults = append(faults, fmt.Errorf("cannot list the user group %s (%w): check its id under access.roles", group, retry.WithoutURL(err)))
		}
	}
	if a.config.AppToken != "" {
		if _, _, err := a.api.StartSocketModeContext(ctx); refused(err) {
			faults = append(faults, badAppToken(err))
		} else if err != nil {
			faults = append(faults, unreachable(err))
		}
	}
	return faults
}

func badBotToken(err error) error {
	return fmt.Errorf("slack.bot_token was refused (%s): copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page", code(err))
}

func badAppToken(err error) error {
	return fmt.Errorf("slack.app_token was refused (%s): make an app-level token (xapp-…) with connections:write under Basic Information, and turn on Socket Mode", code(err))
}

// code returns Slack's name for an error, if it gave one.
func code(err error) string {
	response, _ := errors.AsType[slack.SlackErrorResponse](err)
	return response.Err
}

// refused reports whether Slack understood a request and said no.
func refused(err error) bool {
	return !slices.Contains([]string{"", "internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited"}, code(err))
}

// explain names the call that failed, and marks a refusal as final.
func explain(call string, err error) error {
	switch {
	case err == nil:
		return nil
	case refused(err):
		return fmt.Errorf("%w: %s: %w", adapters.ErrUndeliverable, call, err)
	}
	return fmt.Errorf("%s: %w", call, retry.WithoutURL(err))
}

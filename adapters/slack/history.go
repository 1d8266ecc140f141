package slack

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/agent"
)

const (
	// clockSkew is how far this machine's clock may be ahead of Slack's.
	clockSkew = time.Minute
	maxPages  = 10
)

// A historyMessage is a message as history gives it. The library's type
// would make a page unreadable over someone else's new kind of block.
type historyMessage struct {
	TS, User string
	Text     string
	Subtype  string
	BotID    string `json:"bot_id"`
	Blocks   []labelled
	Files    []attached
}

type labelled struct {
	Key string `json:"block_id"`
}

type attached struct {
	Name string
	Size int
}

// find returns a message that was posted before, or an empty Ref. The channel
// may be a person. If the bot may not look, a second copy is better than none.
func (a *Adapter) find(ctx context.Context, channel, thread string, once message.Once) (ref adapters.Ref, err error) {
	if !once.Again || once.Key == "" {
		return ref, nil
	}
	ref = adapters.Ref{Channel: channel, Detail: thread}
	if strings.HasPrefix(channel, "U") || strings.HasPrefix(channel, "W") {
		var direct *slack.Channel
		if direct, _, _, err = a.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{channel}}); err == nil {
			ref.Channel = direct.ID
		}
	}
	if err == nil {
		oldest := fmt.Sprint(max(0, once.Since.Add(-clockSkew).Unix()))
		ref.Message, err = a.search(ctx, ref, oldest, func(m historyMessage) bool { return slices.Contains(m.Blocks, labelled{once.Key}) })
	}
	err = explain("look for an earlier copy of a message", err)
	if refused(err) {
		a.logFailure(err)
		return adapters.Ref{}, nil
	}
	return ref, err
}

// isFileShared reports whether a file is known to have been shared after a message.
func (a *Adapter) isFileShared(ctx context.Context, ref adapters.Ref, file message.File) (bool, error) {
	ts, err := a.search(ctx, ref, ref.Message, func(m historyMessage) bool { return slices.Contains(m.Files, attached{file.Name, len(file.Data)}) })
	if refused(err) {
		return false, nil
	}
	return ts != "", err
}

// search returns the timestamp of a message of the bot's that is later than
// oldest and matches, in the channel or thread of near.
func (a *Adapter) search(ctx context.Context, near adapters.Ref, oldest string, matches func(historyMessage) bool) (string, error) {
	method, form := "conversations.history", url.Values{"channel": {near.Channel}, "oldest": {oldest}, "limit": {"200"}}
	if near.Detail != "" {
		method, form["ts"] = "conversations.replies", []string{near.Detail}
	}
	for range maxPages {
		page, err := a.page(ctx, method, form)
		if err != nil {
			return "", err
		}
		for _, m := range page.Messages {
			if m.User == a.self.UserID && matches(m) {
				return m.TS, nil
			}
		}
		form.Set("cursor", page.ResponseMetadata.Cursor)
		if form.Get("cursor") == "" {
			break
		}
	}
	return "", nil
}

// Before implements adapters.Historian.
func (a *Adapter) Before(ctx context.Context, e adapters.Event, since time.Time) (remarks []agent.Remark, err error) {
	_, ts, _ := strings.Cut(e.ID, "/")
	inThread := e.Place.Thread != ts
	method, form := "conversations.history", url.Values{"channel": {e.Place.Channel}, "latest": {ts}, "limit": {"20"}}
	if inThread {
		method, form["ts"], form["limit"] = "conversations.replies", []string{e.Place.Thread}, []string{"200"}
	}
	for range maxPages {
		page, err := a.page(ctx, method, form)
		if err != nil {
			return nil, explain(method, err)
		}
		for _, m := range page.Messages {
			written := m.BotID == "" && m.User != a.self.UserID && slices.Contains(writtenSubtypes, m.Subtype)
			if written && m.TS < ts && (inThread || timeOf(m.TS).After(since)) {
				text, _, _ := unwrap(m.Text, a.self.UserID)
				remarks = append(remarks, agent.Remark{Person: m.User, Text: text})
			}
		}
		if !inThread { // a channel comes newest first
			slices.Reverse(remarks)
			break
		}
		form.Set("cursor", page.ResponseMetadata.Cursor)
		if form.Get("cursor") == "" {
			break
		}
	}
	return remarks, nil
}

type page struct {
	slack.SlackResponse
	Messages []historyMessage
}

func (a *Adapter) page(ctx context.Context, method string, form url.Values) (p page, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.apiURL+method, strings.NewReader(form.Encode()))
	if err != nil {
		return p, err
	}
	request.Header.Set("Authorization", "Bearer "+a.config.BotToken)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := a.http.Do(request)
	if err != nil {
		return p, err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotFound: // a proxy that passes only some methods
		return p, nil
	case response.StatusCode != http.StatusOK:
		return p, slack.StatusCodeError{Code: response.StatusCode, Status: response.Status}
	}
	if err := json.NewDecoder(response.Body).Decode(&p); err != nil {
		return p, err
	}
	return p, p.Err()
}

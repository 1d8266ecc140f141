package slack

import (
	"context"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"footnote/adapters"
	"footnote/adapters/internal/message"
)

// agentScope is granted to an app whose manifest has an agent view.
const agentScope = "assistant:write"

// grantedScopes returns nil if Slack did not say.
func (a *Adapter) grantedScopes() []string {
	return strings.FieldsFunc(a.self.Header.Get("X-OAuth-Scopes"), func(r rune) bool { return r == ',' || r == ' ' })
}

func (a *Adapter) isAgent() bool {
	granted := a.grantedScopes()
	return len(granted) == 0 || slices.Contains(granted, agentScope)
}

// Upgrade says what a reinstall from the current manifest would add, if anything.
func (a *Adapter) Upgrade() string {
	if a.isAgent() {
		return ""
	}
	return "a reinstall from deploy/slack-manifest.yaml would add the agent view, suggested prompts, and Slack's own status with its Stop button"
}

// Indicate implements adapters.Indicator. Slack shows a status only in a thread.
func (a *Adapter) Indicate(ctx context.Context, e adapters.Event, busy bool) {
	if !a.isAgent() || e.Place.Thread == "" || e.Private && !e.Place.Direct {
		return
	}
	status := slack.AgentSessionSetStatusParameters{ChannelID: e.Place.Channel, ThreadTS: e.Place.Thread, Status: slack.AgentSessionStatusActive}
	if busy {
		status.Status = slack.AgentSessionStatusProcessing
	}
	_, err := a.api.SetAgentSessionStatusContext(ctx, status)
	a.logFailure(explain("agents.sessions.setStatus", err))
}

// Suggest implements adapters.Suggester. With no questions, the manifest's prompts stay.
func (a *Adapter) Suggest(ctx context.Context, e adapters.Event, questions []string) error {
	const maxPrompts, maxTitle = 4, 75
	if !a.isAgent() || len(questions) == 0 {
		return nil
	}
	prompts := slack.AssistantThreadsSetSuggestedPromptsParameters{ChannelID: e.Place.Channel}
	for _, question := range questions[:min(len(questions), maxPrompts-1)] {
		prompts.AddPrompt(message.Clip(question, maxTitle), question)
	}
	prompts.AddPrompt("What can I ask?", "What can I ask?")
	return explain("assistant.threads.setSuggestedPrompts", a.api.SetAssistantThreadsSuggestedPromptsContext(ctx, prompts))
}

// Notify implements adapters.Notifier. It is the one message that mentions anyone.
func (a *Adapter) Notify(ctx context.Context, e adapters.Event, reply adapters.Ref, text string) error {
	thread := reply.Detail
	if strings.HasPrefix(thread, askedBy) {
		thread = reply.Message
	}
	_, _, err := a.api.PostMessageContext(ctx, reply.Channel, append(inThread(thread), slack.MsgOptionText("<@"+e.Person+"> "+escape(text), false),
		slack.MsgOptionParse(false), slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())...)
	return explain("chat.postMessage", err)
}

package main

import (
	"context"
	"errors"
	"time"

	"footnote/adapters/discord"
	"footnote/adapters/slack"
)

// connectTimeout bounds the first contact with a service.
const connectTimeout = 30 * time.Second

// connectSlack returns nil if Slack is off.
func connectSlack(ctx context.Context, e *env) (*slack.Adapter, error) {
	s := e.cfg.Slack
	switch {
	case s.BotToken == "":
		return nil, nil
	case s.AppToken == "" && s.SigningSecret == "":
		return nil, errors.New("slack.bot_token is set but no event could arrive; set slack.app_token for Socket Mode, or slack.signing_secret for HTTP")
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return slack.Connect(ctx, slack.Config{
		BotToken: s.BotToken, AppToken: s.AppToken, SigningSecret: s.SigningSecret, APIURL: s.APIURL,
		Members: e.cfg.Directory.Members(), Log: e.log,
	})
}

// connectDiscord returns nil if Discord is off.
func connectDiscord(ctx context.Context, e *env) (*discord.Adapter, error) {
	d := e.cfg.Discord
	if d.Token == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return discord.Connect(ctx, discord.Config{Token: d.Token, Guilds: d.Guilds, MessageContent: d.MessageContent, APIURL: d.APIURL, Log: e.log})
}

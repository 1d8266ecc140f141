package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/redis/go-redis/v9"

	"footnote/adapters"
	"footnote/adapters/discord"
	"footnote/adapters/slack"
	"footnote/internal/state"
)

type chatCommands struct {
	Chat  chatCommand  `cmd:"" default:"withargs" help:"Hold a conversation in the terminal."`
	Serve serveCommand `cmd:"" help:"Answer in Slack, Discord, a browser and over HTTP."`
}

// connectTimeout bounds the first contact with a service.
const connectTimeout = 30 * time.Second

// state returns the inbox and the conversations.
func (a *app) state(ctx context.Context) (state.Store, error) {
	return once(a, "state", func() (store state.Store, err error) {
		// One person may keep a quarter of a process's workers busy.
		options := state.Options{Capacity: a.cfg.Chat.Inbox, Share: max(1, a.cfg.Chat.Workers/4), Lease: a.cfg.Chat.TakeoverAfter}
		if server := state.Redis(a.cfg.Redis); server.URL == "" {
			store, err = state.OpenFile(ctx, filepath.Join(a.cfg.DataDir, stateFile), options)
		} else {
			if a.cfg.Demo {
				server.Prefix += ":demo"
			}
			redis.SetLogger(redisLog{a.log})
			ctx, cancel := context.WithTimeout(ctx, connectTimeout)
			defer cancel()
			store, err = state.OpenRedis(ctx, server, options)
		}
		if err == nil {
			a.onClose(store.Close)
		}
		return store, err
	})
}

// sharingRisks names what is wrong with the way that replicas would share their data.
func (a *app) sharingRisks(ctx context.Context, store state.Store) []string {
	risks := store.Risks(ctx)
	if a.cfg.Redis.URL != "" && a.cfg.Store.URL == "" {
		risks = append(risks, "state is in Redis but answers are in data_dir; among replicas with their own data_dir, "+
			"an answer's buttons and ratings work only on the one that gave it; set store.url")
	}
	return risks
}

// redisLog quietens go-redis, which would print each fault that it also returns.
type redisLog struct{ *slog.Logger }

func (l redisLog) Printf(ctx context.Context, format string, args ...any) {
	l.DebugContext(ctx, fmt.Sprintf(format, args...))
}

// flowConfig gathers what the chat flow works with.
func (a *app) flowConfig(ctx context.Context) (c adapters.Config, err error) {
	chat, limits := a.cfg.Chat, a.cfg.Limits
	c = adapters.Config{
		Directory: a.cfg.Directory, Log: a.log, Charts: chat.Charts,
		Workers: chat.Workers, Lease: chat.TakeoverAfter, Drain: chat.Drain,
		Emoji: adapters.Emoji{Up: a.cfg.Feedback.Up, Down: a.cfg.Feedback.Down, Approve: a.cfg.Feedback.Approve}, ReviewChannel: a.cfg.Feedback.ReviewChannel,
		ConversationTTL: chat.ConversationTTL, ChoiceTTL: chat.ChoiceTTL,
		Limits: adapters.Limits{
			QuestionsPerMinute: limits.QuestionsPerMinute, CSVRows: limits.CSVRows,
			TokensPerDay: limits.TokensPerDay, TokensPerPerson: chat.TokensPerPerson, Location: a.cfg.Location,
		},
	}
	if c.State, err = a.state(ctx); err != nil {
		return c, err
	}
	if c.Answers, err = a.answers(ctx); err != nil {
		return c, err
	}
	c.Agent, err = a.agent(ctx)
	return c, err
}

// slack returns nil if Slack is off.
func (a *app) slack(ctx context.Context) (*slack.Adapter, error) {
	s := a.cfg.Slack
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
		Members: a.cfg.Directory.Members(), Log: a.log,
	})
}

// discord returns nil if Discord is off.
func (a *app) discord(ctx context.Context) (*discord.Adapter, error) {
	d := a.cfg.Discord
	if d.Token == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return discord.Connect(ctx, discord.Config{Token: d.Token, Guilds: d.Guilds, MessageContent: d.MessageContent, APIURL: d.APIURL, Log: a.log})
}

func (a *app) examineChat(ctx context.Context, report *checkup) {
	examine := func(subject, finding string, faults ...error) {
		if errors.Join(faults...) == nil {
			report.ok(subject, finding)
			return
		}
		for _, fault := range faults {
			report.fail(subject, fault)
		}
	}
	_, err := a.answers(ctx)
	if a.cfg.Store.URL == "" {
		examine("answer log", "in "+a.cfg.DataDir, err)
	} else {
		examine("answer log", "in PostgreSQL", err)
	}
	store, err := a.state(ctx)
	if a.cfg.Redis.URL == "" {
		examine("chat state", "in "+a.cfg.DataDir, err)
	} else {
		examine("chat state", "in Redis", err)
	}
	if err == nil {
		for _, risk := range a.sharingRisks(ctx, store) {
			report.warn("replicas", risk)
		}
	}

	ctx, cancel := context.WithTimeout(ctx, 4*connectTimeout)
	defer cancel()
	switch workspace, err := a.slack(ctx); {
	case err != nil:
		report.fail("slack", err)
	case workspace == nil:
		report.ok("slack", "off; set slack.bot_token to turn it on")
	default:
		examine("slack", "signed in as "+workspace.String(), workspace.Check(ctx)...)
	}
	switch bot, err := a.discord(ctx); {
	case err != nil:
		report.fail("discord", err)
	case bot == nil:
		report.ok("discord", "off; set discord.token to turn it on")
	default:
		examine("discord", "signed in as "+bot.String(), bot.Check(ctx)...)
		report.ok("discord invite URL", bot.InviteURL(ctx))
	}
}

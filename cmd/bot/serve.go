package main

import (
	"context"
	"errors"
	"log/slog"

	"golang.org/x/sync/errgroup"

	"footnote/adapters"
	"footnote/adapters/discord"
	"footnote/adapters/slack"
	"footnote/adapters/web"
	"footnote/internal/telemetry"
)

type serveCommand struct{}

// A service is what "bot serve" runs. A platform that is off is nil.
type service struct {
	config  adapters.Config
	flow    *adapters.Flow
	metrics *telemetry.Metrics
	web     *web.Server
	// madeToken is the admin token, where none is configured.
	madeToken string
	slack     *slack.Adapter
	discord   *discord.Adapter
}

func (serveCommand) Run(ctx context.Context, a *app) error {
	a.serving = true
	a.logLevel.Set(min(a.logLevel.Level(), slog.LevelInfo))
	s, err := a.service(ctx)
	if err != nil {
		return err
	}
	listener, err := a.listen(ctx)
	if err != nil {
		return err
	}
	a.log.Info("serving", "address", listener.Addr().String(), "slack", s.slack != nil, "discord", s.discord != nil)
	a.invite(listener, s.madeToken)

	// The workers stop after the sources of events, and finish what they hold.
	working, stopWorking := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWorking()
	var workers errgroup.Group
	workers.Go(func() error { s.flow.Run(working); return nil })

	sources, ctx := errgroup.WithContext(ctx)
	sources.Go(func() error { return a.serveHTTP(ctx, listener, a.routes(s)) })
	sources.Go(func() error { return a.watchDocuments(ctx) })
	sources.Go(func() error { return a.purgeAnswers(ctx) })
	if s.slack != nil && a.cfg.Slack.AppToken != "" {
		sources.Go(func() error { return s.slack.Listen(ctx, s.flow) })
	}
	if s.discord != nil {
		sources.Go(func() error { return s.discord.Listen(ctx, s.flow) })
	}
	if err = sources.Wait(); err == nil {
		a.log.Info("stopping once the questions in hand are answered")
	}
	stopWorking()
	return errors.Join(err, workers.Wait())
}

func (a *app) service(ctx context.Context) (s service, err error) {
	var platforms []adapters.Platform
	if s.slack, err = a.slack(ctx); err != nil {
		return s, err
	} else if s.slack != nil {
		platforms = append(platforms, s.slack)
	}
	if s.discord, err = a.discord(ctx); err != nil {
		return s, err
	} else if s.discord != nil {
		platforms = append(platforms, s.discord)
	}
	if err := a.checkDenyPatterns(ctx); err != nil {
		return s, err
	}
	for _, finding := range a.idleSensitivePatterns(ctx) {
		a.log.WarnContext(ctx, "guard.sensitive: "+finding)
	}
	if s.config, err = a.flowConfig(ctx); err != nil {
		return s, err
	}
	watched, err := a.observe(ctx, s.config.Agent)
	if err != nil {
		return s, err
	}
	s.config.Agent, s.metrics = watched, watched.metrics
	if s.web, s.madeToken, err = a.web(ctx, s); err != nil {
		return s, err
	}
	if platforms == nil {
		a.log.Info("no chat platform is on; set slack.bot_token or discord.token")
	}
	for _, risk := range a.sharingRisks(ctx, s.config.State) {
		a.log.Warn(risk)
	}
	s.flow = adapters.New(s.config, append(platforms, s.web)...)
	return s, nil
}

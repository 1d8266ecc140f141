package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"footnote/adapters"
	"footnote/adapters/discord"
	"footnote/adapters/slack"
	"footnote/adapters/web"
	"footnote/agent"
	"footnote/internal/config"
	"footnote/internal/telemetry"
)

type serveCommand struct{}

// A service is what "bot serve" runs. A platform that is off is nil.
type service struct {
	*app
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
	a.documents.serving = true
	a.logLevel.Set(min(a.logLevel.Level(), slog.LevelInfo))
	s, err := newService(ctx, a)
	if err != nil {
		return err
	}
	listener, err := listen(ctx, a.env)
	if err != nil {
		return err
	}
	stopWatching := watchAccess(ctx, a, s.applyAccess)
	defer stopWatching()
	a.log.Info("serving", "address", listener.Addr().String(), "slack", s.slack != nil, "discord", s.discord != nil)
	printAddress(a.env, listener, s.madeToken)

	// The workers stop after the sources of events, and finish what they hold.
	working, stopWorking := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWorking()
	var workers errgroup.Group
	workers.Go(func() error { s.flow.Run(working); return nil })

	sources, ctx := errgroup.WithContext(ctx)
	sources.Go(func() error { return serveHTTP(ctx, a.env, listener, s.routes()) })
	sources.Go(func() error { return a.documents.watch(ctx) })
	sources.Go(func() error { return a.stores.purgeAnswers(ctx) })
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

func newService(ctx context.Context, a *app) (s *service, err error) {
	s = &service{app: a}
	var platforms []adapters.Platform
	if s.slack, err = connectSlack(ctx, a.env); err != nil {
		return s, err
	} else if s.slack != nil {
		platforms = append(platforms, s.slack)
	}
	if s.discord, err = connectDiscord(ctx, a.env); err != nil {
		return s, err
	} else if s.discord != nil {
		platforms = append(platforms, s.discord)
	}
	if err := a.databases.checkRoles(ctx, a.cfg.Directory); err != nil {
		return s, err
	}
	for _, finding := range a.databases.unusedSensitivePatterns(ctx) {
		a.log.WarnContext(ctx, "guard.sensitive: "+finding)
	}
	if s.config, err = a.flowConfig(); err != nil {
		return s, err
	}
	watched, err := observe(ctx, a.env, s.config.Agent)
	if err != nil {
		return s, err
	}
	s.config.Agent, s.metrics = watched, watched.metrics
	if s.web, s.madeToken, err = s.newWeb(); err != nil {
		return s, err
	}
	if platforms == nil {
		a.log.Info("no chat platform is on; set slack.bot_token or discord.token")
	}
	for _, risk := range a.stores.sharingRisks(ctx, s.config.State) {
		a.log.Warn(risk)
	}
	s.flow = adapters.New(s.config, append(platforms, s.web)...)
	return s, nil
}

// applyAccess passes new rights on to the parts that keep a copy.
func (s *service) applyAccess(cfg *config.Config) {
	s.web.SetCallers(callersOf(cfg, s.madeToken))
	if s.slack != nil {
		s.slack.SetMembers(cfg.Directory.Members())
	}
}

// An observed agent reports each answer, whichever platform asked.
type observed struct {
	adapters.Agent
	metrics *telemetry.Metrics
	tracer  *telemetry.Tracer // nil when there is no collector
}

func (o observed) Ask(ctx context.Context, q agent.Question) agent.Answer {
	asked := time.Now()
	answer := o.Agent.Ask(ctx, q)
	o.metrics.Count(answer)
	if o.tracer != nil {
		o.tracer.Record(ctx, asked, answer)
	}
	return answer
}

func observe(ctx context.Context, e *env, bot adapters.Agent) (o observed, err error) {
	o = observed{Agent: bot, metrics: telemetry.NewMetrics(version())}
	if collector := telemetry.Collector(e.cfg.Telemetry.OTLP); collector.Endpoint != "" {
		if o.tracer, err = telemetry.NewTracer(ctx, collector, version(), e.log); err == nil {
			e.onClose(o.tracer.Close)
		}
	}
	return o, err
}

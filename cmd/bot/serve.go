package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"footnote/adapters"
	"footnote/adapters/discord"
	"footnote/adapters/slack"
)

type serveCommand struct{}

// A service is what "bot serve" runs. A platform that is off is nil.
type service struct {
	flow    *adapters.Flow
	slack   *slack.Adapter
	discord *discord.Adapter
}

func (serveCommand) Run(ctx context.Context, a *app) error {
	a.serving = true
	a.logLevel.Set(min(a.logLevel.Level(), slog.LevelInfo))
	s, err := a.service(ctx)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", a.cfg.HTTP.Listen)
	if err != nil {
		return fmt.Errorf("cannot open http.listen (%w); stop what is using it, or choose another address", err)
	}
	a.log.Info("serving", "address", listener.Addr().String(), "slack", s.slack != nil, "discord", s.discord != nil)

	// The workers stop after the sources of events, and finish what they hold.
	working, stopWorking := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWorking()
	var workers errgroup.Group
	workers.Go(func() error { s.flow.Run(working); return nil })

	sources, ctx := errgroup.WithContext(ctx)
	sources.Go(func() error { return a.serveHTTP(ctx, listener, a.routes(s)) })
	sources.Go(func() error { return a.watchDocuments(ctx) })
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
	config, err := a.flowConfig(ctx)
	if err != nil {
		return s, err
	}
	if platforms == nil {
		a.log.Warn("no chat platform is on; set slack.bot_token or discord.token")
	}
	if a.cfg.Redis.URL != "" {
		a.log.Warn("state is in Redis but answers are in data_dir; among replicas with their own data_dir, an answer's buttons and ratings work only on the one that gave it")
	}
	s.flow = adapters.New(config, platforms...)
	return s, nil
}

func (a *app) routes(s service) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /livez", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	if s.slack != nil && a.cfg.Slack.SigningSecret != "" {
		mux.Handle("/slack/", s.slack.Handler(s.flow))
	}
	return mux
}

// serveHTTP serves until ctx ends, and then lets requests finish.
func (a *app) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelDebug),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Slack gives up on a request after three seconds.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}

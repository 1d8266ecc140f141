package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"footnote/adapters/web"
	"footnote/internal/access"
	"footnote/internal/config"
	"footnote/internal/telemetry"
)

// shortToken is the length below which a token might be guessed.
const shortToken = 16

// web returns the HTTP API, and the token that it made if none is configured.
func (a *app) web(ctx context.Context, s service) (server *web.Server, made string, err error) {
	c := web.Config{
		Agent: s.config.Agent, Workers: a.cfg.Chat.Workers, Waiting: a.cfg.Chat.Inbox,
		Location: a.cfg.Location, Version: version(), Log: a.log,
	}
	tokens := a.cfg.HTTP.Tokens
	if len(tokens) == 0 {
		made = rand.Text()
		tokens = []config.Token{{Token: made, Name: "admin", Role: access.AdminRole}}
	}
	for _, t := range tokens {
		role, err := a.cfg.Directory.Role(t.Role)
		if err != nil {
			return nil, "", err
		}
		c.Callers = append(c.Callers, web.Caller{Token: t.Token, Name: t.Name, Role: role})
	}
	for _, db := range a.cfg.Databases {
		c.Databases = append(c.Databases, db.Name)
	}
	if c.Desk, err = a.desk(ctx); err != nil {
		return nil, "", err
	}
	if c.Lab, err = a.lab(ctx); err != nil {
		return nil, "", err
	}
	if c.Health, err = a.monitor(ctx, s); err != nil {
		return nil, "", err
	}
	c.Metrics = s.metrics.Handler(c.Health)
	return web.New(c), made, nil
}

func (a *app) routes(s service) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", s.web.Handler(s.flow))
	if s.slack != nil && a.cfg.Slack.SigningSecret != "" {
		mux.Handle("/slack/", s.slack.Handler(s.flow))
	}
	return telemetry.Continue(s.metrics.CountRequests(mux))
}

func (a *app) listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", a.cfg.HTTP.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot open http.listen (%w); stop what is using it, or choose another address", err)
	}
	return listener, nil
}

// invite prints the way to the pages. A token goes in the fragment, which a
// browser sends to no server, and to standard output, which is not the log.
func (a *app) invite(listener net.Listener, token string) {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if token == "" {
		fmt.Fprintf(a.stdout, "Open http://%s/ and sign in with one of http.tokens.\n", &address)
		return
	}
	fmt.Fprintf(a.stdout, "Open http://%s/#token=%s\nThat admin token lasts until the bot stops; set http.tokens for lasting ones.\n", &address, token)
}

// serveHTTP serves until ctx ends, and then lets requests finish.
func (a *app) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Slack waits three seconds for a reply, however short the drain.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(a.cfg.Chat.Drain, 3*time.Second))
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}

func (a *app) examineHTTP(ctx context.Context, report *checkup) {
	if listener, err := a.listen(ctx); err != nil {
		report.warn("http", err.Error()+" (unless that is this bot)")
	} else {
		if listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			report.ok("http", a.cfg.HTTP.Listen+" is free, and reachable from this machine only")
		} else {
			report.warn("http", a.cfg.HTTP.Listen+" is open to the network without TLS; put a proxy that has it in front")
		}
		listener.Close()
	}
	if len(a.cfg.HTTP.Tokens) == 0 {
		report.ok("http tokens", `none, so "bot serve" makes one at each start; set ADMIN_TOKEN or http.tokens for lasting ones`)
	}
	for _, t := range a.cfg.HTTP.Tokens {
		if subject := "http token " + t.Name; len(t.Token) < shortToken {
			report.warn(subject, `it is short enough to guess; make one with "openssl rand -hex 24"`)
		} else {
			report.ok(subject, "has the role "+t.Role)
		}
	}
	if _, err := a.benchCases(); err != nil && len(a.cfg.HTTP.BenchCases) > 0 {
		report.warn("http.bench_cases", err.Error())
	}
	if collector := telemetry.Collector(a.cfg.Telemetry.OTLP); collector.Endpoint == "" {
		report.ok("telemetry", "no collector; set telemetry.otlp.endpoint to send spans")
	} else if err := collector.Ping(ctx); err != nil {
		report.fail("telemetry", err)
	} else {
		report.ok("telemetry", "the collector takes spans")
	}
}

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"footnote/adapters/web"
	"footnote/eval"
	"footnote/internal/access"
	"footnote/internal/config"
	"footnote/internal/telemetry"
)

// shortToken is the length below which a token might be guessed.
const shortToken = 16

// newWeb returns the HTTP API, and the token that it made if none is configured.
func (s *service) newWeb() (server *web.Server, made string, err error) {
	c := web.Config{
		Agent: s.config.Agent, Directory: s.cfg.Directory, Workers: s.cfg.Chat.Workers, Waiting: s.cfg.Chat.Inbox,
		Location: s.cfg.Location, Version: version(), Log: s.log,
	}
	if len(s.cfg.HTTP.Tokens) == 0 {
		made = rand.Text()
	}
	c.Callers = callersOf(s.cfg, made)
	for _, db := range s.cfg.Databases {
		c.Databases = append(c.Databases, db.Name)
	}
	if c.Desk, err = s.desk(); err != nil {
		return nil, "", err
	}
	if c.Lab, err = s.lab(); err != nil {
		return nil, "", err
	}
	c.Passages = c.Lab.Agent
	if c.Health, err = s.monitor(); err != nil {
		return nil, "", err
	}
	c.Metrics = s.metrics.Handler(c.Health)
	return web.New(c), made, nil
}

// callersOf gives the made token a place only while none is configured.
func callersOf(cfg *config.Config, madeToken string) (callers []web.Caller) {
	tokens := cfg.HTTP.Tokens
	if len(tokens) == 0 && madeToken != "" {
		tokens = []config.Token{{Token: madeToken, Name: "admin", Role: access.AdminRole}}
	}
	for _, t := range tokens {
		if role, err := cfg.Directory.Role(t.Role); err == nil { // loading has checked it
			callers = append(callers, web.Caller{Token: t.Token, Name: t.Name, Role: role})
		}
	}
	return callers
}

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", s.web.Handler(s.flow))
	if s.slack != nil && s.cfg.Slack.SigningSecret != "" {
		mux.Handle("/slack/", s.slack.Handler(s.flow))
	}
	return telemetry.Continue(s.metrics.CountRequests(mux))
}

func listen(ctx context.Context, e *env) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", e.cfg.HTTP.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot open http.listen (%w); stop what is using it, or choose another address", err)
	}
	return listener, nil
}

// printAddress prints the way to the pages. A token goes in the fragment, which a
// browser sends to no server, and to standard output, which is not the log.
func printAddress(e *env, listener net.Listener, token string) {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if token == "" {
		fmt.Fprintf(e.stdout, "Open http://%s/ and sign in with one of http.tokens.\n", &address)
		return
	}
	fmt.Fprintf(e.stdout, "Open http://%s/#token=%s\nThat admin token lasts until the bot stops; set http.tokens for lasting ones.\n", &address, token)
}

// serveHTTP serves until ctx ends, and then lets requests finish.
func serveHTTP(ctx context.Context, e *env, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(e.log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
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
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(e.cfg.Chat.Drain, 3*time.Second))
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}

// lab gathers what the admin pages measure with.
func (a *app) lab() (lab web.Lab, err error) {
	lab = web.Lab{Cases: func() ([]eval.Case, error) { return benchCases(a.env) }, Judge: sync.OnceValues(a.models.judge), Rated: a.stores.ratedAnswers}
	if m := a.cfg.Model; m.On() {
		lab.Model, lab.InputUSD, lab.OutputUSD = m.Name, m.Price.Input, m.Price.Output
	}
	judge := a.cfg.JudgeModel()
	lab.JudgeModel, lab.JudgePrice = judge.Name, eval.Price{Input: judge.Price.Input, Output: judge.Price.Output}
	lab.Agent, err = a.agent()
	return lab, err
}

// benchCases reads the files each time, so that an edit needs no restart.
func benchCases(e *env) ([]eval.Case, error) {
	if len(e.cfg.HTTP.BenchCases) == 0 && !e.cfg.Demo {
		return nil, errors.New("there are no cases for your data yet; write some as docs/evaluation.md shows, and list their files under http.bench_cases")
	}
	all, _, err := caseFlags{Cases: e.cfg.HTTP.BenchCases}.read()
	return all, err
}

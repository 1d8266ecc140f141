package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"footnote/internal/health"
	"footnote/llm"
)

// monitor checks everything that s depends on.
func (a *app) monitor(ctx context.Context, s service) (*health.Monitor, error) {
	checks := a.modelChecks()
	add := func(name string, probe func(context.Context) error) {
		checks = append(checks, health.Check{Name: name, Probe: probe})
	}
	databases, err := a.databases(ctx)
	if err != nil {
		return nil, err
	}
	for _, db := range databases {
		add("database:"+db.Name(), func(context.Context) error { return db.Ping() })
	}
	library, err := a.openLibrary(ctx)
	if err != nil {
		return nil, err
	}
	if library != nil {
		add("index", library.CheckSources)
	}
	if a.cfg.Redis.URL != "" {
		add("redis", s.config.State.Ping)
	} else {
		add("state", s.config.State.Ping)
	}
	add("store", func(ctx context.Context) error {
		if err := s.config.Answers.Ping(ctx); err != nil {
			return fmt.Errorf("%w; check the server in store.url, or without one data_dir", err)
		}
		return nil
	})
	if s.slack != nil {
		add("slack", func(ctx context.Context) error {
			if err := s.slack.Ping(ctx); err != nil {
				return err
			}
			return awaitConnection(s.slack.Connected)
		})
	}
	if s.discord != nil {
		add("discord", func(context.Context) error { return awaitConnection(s.discord.Connected) })
	}
	return health.New(health.Options{Timeout: a.cfg.Health.Timeout, Cache: a.cfg.Health.Cache, Secrets: a.secrets, Log: a.log}, checks...), nil
}

// awaitConnection allows for the start, and for the platforms' routine reconnections.
func awaitConnection(connected func() bool) error {
	for deadline := time.Now().Add(2 * time.Second); !connected(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("the connection for events is down; the bot keeps trying, and its log says why")
		}
	}
	return nil
}

// modelChecks make real calls, since a list of models is served to a key
// that has no credit left.
func (a *app) modelChecks() (checks []health.Check) {
	add := func(name string, probe func(context.Context) error) {
		checks = append(checks, health.Check{Name: name, Probe: probe, Cache: a.cfg.Health.ModelCache})
	}
	if model := a.model(); model != nil {
		add("model", greet(model))
	}
	if embedder := a.embedder(); embedder != nil {
		add("embedding", func(ctx context.Context) error {
			_, err := embedder.Embed(ctx, []string{"ping"})
			return err
		})
	}
	if decider := a.decider(); decider != nil {
		add("router", func(ctx context.Context) error {
			_, _, err := decider.Decide(ctx, "How many orders are there?", []string{"orders"})
			return err
		})
	}
	return checks
}

// greet returns a probe that makes the smallest of calls to a model.
func greet(model llm.Model) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := model.Complete(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Content: "Reply with the word OK."}}})
		if fault, ok := errors.AsType[*llm.Error](err); ok && (fault.Fault == llm.CutOff || fault.Fault == llm.Empty) {
			return nil // it took the key, and ran
		}
		return err
	}
}

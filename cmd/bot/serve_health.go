package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"footnote/internal/health"
)

// monitor checks everything that s depends on.
func (s *service) monitor() (*health.Monitor, error) {
	checks := s.models.healthChecks()
	add := func(name string, probe func(context.Context) error) {
		checks = append(checks, health.Check{Name: name, Probe: probe})
	}
	databases, err := s.databases.all()
	if err != nil {
		return nil, err
	}
	for _, db := range databases {
		add(health.DatabasePrefix+db.Name(), func(context.Context) error { return db.Ping() })
	}
	library, err := s.documents.library()
	if err != nil {
		return nil, err
	}
	if library != nil {
		add("index", library.CheckSources)
	}
	if s.cfg.Redis.URL != "" {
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
	return health.New(health.Options{Timeout: s.cfg.Health.Timeout, Cache: s.cfg.Health.Cache, Secrets: s.secrets, Log: s.log}, checks...), nil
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

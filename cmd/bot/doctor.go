package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"footnote/internal/redact"
	"footnote/internal/telemetry"
)

type doctorCommand struct{}

func (doctorCommand) Run(ctx context.Context, a *app) error {
	report := &checkReport{out: a.stdout, secrets: a.secrets}
	if a.cfg.Demo {
		report.warn("sources", `none is listed, so the built-in demo answers; list yours under databases and documents, as "bot init" shows`)
	}
	a.models.check(ctx, report)
	a.databases.check(ctx, report)
	a.checkCatalogs(ctx, report)
	a.reportRowRules(ctx, report)
	a.documents.check(ctx, report)
	checkChat(ctx, a.stores, report)
	checkHTTP(ctx, a.env, report)
	return report.result()
}

// A checkReport prints findings as they are made.
type checkReport struct {
	out     io.Writer
	secrets redact.Secrets
	faults  int
}

func (c *checkReport) ok(subject, finding string)   { c.print("ok", subject, finding) }
func (c *checkReport) warn(subject, finding string) { c.print("warn", subject, finding) }

func (c *checkReport) fail(subject string, err error) {
	c.faults++
	c.print("FAIL", subject, err.Error())
}

// record reports the faults, or else the finding.
func (c *checkReport) record(subject, finding string, faults ...error) {
	if errors.Join(faults...) == nil {
		c.ok(subject, finding)
		return
	}
	for _, fault := range faults {
		c.fail(subject, fault)
	}
}

func (c *checkReport) result() error {
	if c.faults > 0 {
		return exitCode(1)
	}
	return nil
}

func (c *checkReport) print(status, subject, finding string) {
	fmt.Fprintf(c.out, "%-5s %s: %s\n", status, subject, c.secrets.Hide(finding))
}

func checkChat(ctx context.Context, s *storeSet, report *checkReport) {
	_, err := s.answers()
	if s.cfg.Store.URL == "" {
		report.record("answer log", "in "+s.cfg.DataDir, err)
	} else {
		report.record("answer log", "in PostgreSQL", err)
	}
	store, err := s.state()
	if s.cfg.Redis.URL == "" {
		report.record("chat state", "in "+s.cfg.DataDir, err)
	} else {
		report.record("chat state", "in Redis", err)
	}
	if err == nil {
		for _, risk := range s.sharingRisks(ctx, store) {
			report.warn("replicas", risk)
		}
	}

	ctx, cancel := context.WithTimeout(ctx, 4*connectTimeout)
	defer cancel()
	switch workspace, err := connectSlack(ctx, s.env); {
	case err != nil:
		report.fail("slack", err)
	case workspace == nil:
		report.ok("slack", "off; set slack.bot_token to turn it on")
	default:
		report.record("slack", "signed in as "+workspace.String(), workspace.Check(ctx)...)
		if upgrade := workspace.Upgrade(); upgrade != "" {
			report.ok("slack", upgrade)
		}
	}
	switch bot, err := connectDiscord(ctx, s.env); {
	case err != nil:
		report.fail("discord", err)
	case bot == nil:
		report.ok("discord", "off; set discord.token to turn it on")
	default:
		report.record("discord", "signed in as "+bot.String(), bot.Check(ctx)...)
		report.ok("discord invite URL", bot.InviteURL(ctx))
	}
}

func checkHTTP(ctx context.Context, e *env, report *checkReport) {
	if listener, err := listen(ctx, e); err != nil {
		report.warn("http", err.Error()+" (unless that is this bot)")
	} else {
		if listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			report.ok("http", e.cfg.HTTP.Listen+" is free, and reachable from this machine only")
		} else {
			report.warn("http", e.cfg.HTTP.Listen+" is open to the network without TLS; put a proxy that has it in front")
		}
		listener.Close()
	}
	if len(e.cfg.HTTP.Tokens) == 0 {
		report.ok("http tokens", `none, so "bot serve" makes one at each start; set ADMIN_TOKEN or http.tokens for lasting ones`)
	}
	for _, t := range e.cfg.HTTP.Tokens {
		if subject := "http token " + t.Name; len(t.Token) < shortToken {
			report.warn(subject, `it is short enough to guess; make one with "openssl rand -hex 24"`)
		} else {
			report.ok(subject, "has the role "+t.Role)
		}
	}
	if _, err := benchCases(e); err != nil && len(e.cfg.HTTP.BenchCases) > 0 {
		report.warn("http.bench_cases", err.Error())
	}
	if collector := telemetry.Collector(e.cfg.Telemetry.OTLP); collector.Endpoint == "" {
		report.ok("telemetry", "no collector; set telemetry.otlp.endpoint to send spans")
	} else if err := collector.Ping(ctx); err != nil {
		report.fail("telemetry", err)
	} else {
		report.ok("telemetry", "the collector takes spans")
	}
}

package main

import (
	"context"
	"fmt"
	"io"

	"footnote/internal/redact"
)

type doctorCommand struct{}

func (doctorCommand) Run(ctx context.Context, a *app) error {
	report := &checkup{out: a.stdout, secrets: a.secrets}
	if a.cfg.Demo {
		report.warn("sources", `none is listed, so the built-in demo answers; list yours under databases and documents, as "bot init" shows`)
	}
	a.examineModels(ctx, report)
	a.examineDatabases(ctx, report)
	a.examineCatalogs(ctx, report)
	a.examineDocuments(ctx, report)
	a.examineChat(ctx, report)
	a.examineHTTP(ctx, report)
	return report.result()
}

// A checkup prints findings as they are made.
type checkup struct {
	out     io.Writer
	secrets redact.Secrets
	faults  int
}

func (c *checkup) ok(subject, finding string)   { c.print("ok", subject, finding) }
func (c *checkup) warn(subject, finding string) { c.print("warn", subject, finding) }

func (c *checkup) fail(subject string, err error) {
	c.faults++
	c.print("FAIL", subject, err.Error())
}

func (c *checkup) result() error {
	if c.faults > 0 {
		return exitCode(1)
	}
	return nil
}

func (c *checkup) print(status, subject, finding string) {
	fmt.Fprintf(c.out, "%-5s %s: %s\n", status, subject, c.secrets.Hide(finding))
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"

	"footnote/internal/access"
	"footnote/internal/config"
	"footnote/internal/demo"
	"footnote/internal/logs"
	"footnote/internal/redact"
)

// An env is what every command has: its configuration, streams and log.
type env struct {
	cfg            *config.Config
	stdin          io.Reader
	stdout, stderr io.Writer
	log            *slog.Logger
	secrets        redact.Secrets
	// logLevel starts at warnings; a long-running command lowers it.
	logLevel slog.LevelVar

	// asRead is cfg before the demo is put in. It was read by flags, from files at configStamp.
	asRead      config.Config
	flags       config.Flags
	configStamp string

	mu      sync.Mutex
	closers []func() error
}

func (e *env) configure(flags config.Flags, verbose bool) (err error) {
	e.logLevel.Set(slog.LevelWarn)
	if verbose {
		e.logLevel.Set(slog.LevelDebug)
	}
	e.flags, e.configStamp = flags, flags.Stamp()
	if e.cfg, err = config.Load(flags); err != nil {
		return err
	}
	e.asRead = *e.cfg
	e.secrets = redact.New(e.cfg.Secrets())
	e.log = logs.New(e.stderr, logs.Options{Level: &e.logLevel, JSON: e.cfg.Telemetry.LogFormat == "json", Secrets: e.secrets})
	return nil
}

// onClose has closer called when the command ends, last registered first.
func (e *env) onClose(closer func() error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closers = append(e.closers, closer)
}

func (e *env) close() (err error) {
	for _, closer := range slices.Backward(e.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// roleFlag lets a command act with fewer rights than the command line has.
type roleFlag struct {
	Role string `help:"Act with this role's rights." default:"admin" placeholder:"ROLE"`
}

// principal is the person at the command line, in the named role.
func (e *env) principal(roleName string) (access.Principal, error) {
	role, err := e.cfg.Directory.Role(roleName)
	if err != nil {
		return access.Principal{}, err
	}
	return access.As("cli", role), nil
}

// printJSON writes value to standard output as one line.
func (e *env) printJSON(value any) error {
	encoder := json.NewEncoder(e.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// useDemo makes the built-in demo the configured sources, with data of its own.
func (e *env) useDemo(ctx context.Context) error {
	e.cfg.DataDir = filepath.Join(e.cfg.DataDir, "demo")
	paths, err := demo.Install(ctx, e.cfg.DataDir)
	e.cfg.CatalogDir = paths.CatalogDir
	e.cfg.Databases = []config.Database{{Name: demo.Name, URL: paths.Database}}
	e.cfg.Documents = []config.Documents{{Name: "briefs", Path: paths.Briefs}}
	return err
}

package main

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"slices"
	"sync"

	"footnote/internal/access"
	"footnote/internal/config"
	"footnote/internal/logs"
	"footnote/internal/redact"
)

// The stores in data_dir.
const stateFile, answersFile, documentsFile = "state.sqlite", "answers.sqlite", "documents.sqlite"

// An app is what a command runs in: its configuration and streams. Its
// methods, spread over this package by subject, choose the implementations.
type app struct {
	cfg            *config.Config
	stdin          io.Reader
	stdout, stderr io.Writer
	log            *slog.Logger
	secrets        redact.Secrets
	// logLevel starts at warnings; a long-running command lowers it.
	logLevel slog.LevelVar
	// serving is set by commands that must answer while sources are being read.
	serving bool

	mu      sync.Mutex
	parts   map[string]any
	closers []func() error
}

func (a *app) configure(flags config.Flags, verbose bool) (err error) {
	a.logLevel.Set(slog.LevelWarn)
	if verbose {
		a.logLevel.Set(slog.LevelDebug)
	}
	if a.cfg, err = config.Load(flags); err != nil {
		return err
	}
	a.secrets = redact.New(a.cfg.Secrets())
	a.log = logs.New(a.stderr, logs.Options{Level: &a.logLevel, JSON: a.cfg.Telemetry.LogFormat == "json", Secrets: a.secrets})
	return nil
}

// once returns the part with the given name, which open makes on first use.
func once[T any](a *app, name string, open func() (T, error)) (T, error) {
	a.mu.Lock()
	get, ok := a.parts[name].(func() (T, error))
	if !ok {
		if a.parts == nil {
			a.parts = map[string]any{}
		}
		get = sync.OnceValues(open)
		a.parts[name] = get
	}
	a.mu.Unlock()
	return get()
}

// onClose has closer called when the command ends, last registered first.
func (a *app) onClose(closer func() error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closers = append(a.closers, closer)
}

func (a *app) close() (err error) {
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// roleFlag lets a command act with fewer rights than the command line has.
type roleFlag struct {
	Role string `help:"Act with this role's rights." default:"admin" placeholder:"ROLE"`
}

// principal is the person at the command line, in the named role.
func (a *app) principal(roleName string) (access.Principal, error) {
	role, err := a.cfg.Directory.Role(roleName)
	if err != nil {
		return access.Principal{}, err
	}
	return access.As("cli", role), nil
}

// printJSON writes value to standard output as one line.
func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

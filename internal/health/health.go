// Package health checks what the bot depends on, and remembers its findings
// so that asking often costs no more than asking seldom.
package health

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"footnote/internal/redact"
)

// DatabasePrefix starts the name of a database's check.
const DatabasePrefix = "database:"

// A Check tries one dependency.
type Check struct {
	Name  string
	Probe func(context.Context) error
	// Cache, when set, is how long a success is cached, in place of Options.Cache.
	Cache time.Duration
}

// A Finding is how a check last went.
type Finding struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Error says what is wrong and how to fix it.
	Error     string    `json:"error,omitempty"`
	CheckedAt time.Time `json:"checked_at"`
	ElapsedMS int64     `json:"elapsed_ms"`
}

// Options tune a Monitor.
type Options struct {
	// Timeout bounds each probe, and Cache is how long a finding is cached.
	Timeout, Cache time.Duration
	Secrets        redact.Secrets
	// Log is told when a dependency goes down or comes back.
	Log *slog.Logger
}

// A Monitor runs checks when it is asked, side by side and one of each at a time.
type Monitor struct {
	options Options
	mu      sync.Mutex
	watches []*watch
}

type watch struct {
	Check
	last    Finding
	expires time.Time
	probing chan struct{} // closed when the probe under way has a finding
}

// New returns a monitor that has checked nothing yet.
func New(options Options, checks ...Check) *Monitor {
	m := &Monitor{options: options}
	for _, check := range checks {
		m.watches = append(m.watches, &watch{Check: check})
	}
	return m
}

// Current returns a finding for each check, after running those that are due.
// It takes no longer than the timeout.
func (m *Monitor) Current() []Finding {
	for _, done := range m.refresh() {
		<-done
	}
	return m.findings()
}

// Latest returns at once what is known, and starts the checks that are due.
func (m *Monitor) Latest() []Finding {
	m.refresh()
	return m.findings()
}

func (m *Monitor) findings() (findings []Finding) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, w := range m.watches {
		if !w.last.CheckedAt.IsZero() {
			findings = append(findings, w.last)
		}
	}
	return findings
}

func (m *Monitor) refresh() (pending []chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, w := range m.watches {
		if w.probing == nil && !time.Now().Before(w.expires) {
			w.probing = make(chan struct{})
			go m.run(w)
		}
		if w.probing != nil {
			pending = append(pending, w.probing)
		}
	}
	return pending
}

func (m *Monitor) run(w *watch) {
	started := time.Now()
	err := m.probe(w.Check)
	found := Finding{Name: w.Name, OK: err == nil, CheckedAt: started.UTC(), ElapsedMS: time.Since(started).Milliseconds()}
	stands := m.options.Cache
	if err != nil {
		found.Error = m.options.Secrets.Hide(err.Error())
	} else if w.Cache > 0 {
		stands = w.Cache
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	switch wasDown := w.last.Error != ""; {
	case !found.OK && !wasDown:
		m.options.Log.Error("a dependency is down", "dependency", w.Name, "error", found.Error)
	case found.OK && wasDown:
		m.options.Log.Info("a dependency is back", "dependency", w.Name)
	}
	w.last, w.expires = found, time.Now().Add(stands)
	close(w.probing)
	w.probing = nil
}

// probe returns on time even if the check does not. It belongs to no caller,
// since a caller hanging up says nothing about the dependency.
func (m *Monitor) probe(check Check) error {
	ctx, cancel := context.WithTimeout(context.Background(), m.options.Timeout)
	defer cancel()
	result := make(chan error, 1)
	go func() { result <- check.Probe(ctx) }()
	select {
	case err := <-result:
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	case <-ctx.Done():
	}
	return fmt.Errorf("no answer within %s; check that it is running, or raise health.timeout", m.options.Timeout)
}

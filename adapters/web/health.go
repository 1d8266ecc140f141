package web

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"footnote/agent"
	"footnote/internal/health"
	"footnote/internal/telemetry"
)

// A report is the body of /health. Without a token it holds only the status,
// and only admins read the errors, which may name hosts and paths.
type report struct {
	Status string           `json:"status"`
	Down   []string         `json:"down,omitempty"`
	Checks []health.Finding `json:"checks,omitempty"`
}

func handleHealth(c *call) error {
	status, r := http.StatusOK, report{Status: "ok"}
	mayUse := c.databaseFilter()
	for _, found := range c.config.Health.Current() {
		if !found.OK {
			status, r.Status = http.StatusServiceUnavailable, "down"
		}
		if database, ok := strings.CutPrefix(found.Name, health.DatabasePrefix); ok && !mayUse(database) {
			continue
		}
		if !found.OK {
			r.Down = append(r.Down, found.Name)
		}
		if c.caller != nil && !c.caller.who.IsAdmin() {
			found.Error = ""
		}
		r.Checks = append(r.Checks, found)
	}
	if c.caller == nil {
		r = report{Status: r.Status}
	}
	return c.send(status, r)
}

func handleLive(c *call) error { return c.send(http.StatusOK, report{Status: "ok"}) }

func handleMetrics(c *call) error {
	c.config.Metrics.ServeHTTP(c.w, c.r.WithContext(telemetry.OnlyDatabases(c.r.Context(), c.databaseFilter())))
	return nil
}

// databaseFilter returns a test of whether the caller may know of a database.
// One that cannot be read in time goes by the caller's role alone.
func (c *call) databaseFilter() func(name string) bool {
	if c.caller == nil || c.caller.who.IsAdmin() {
		return func(string) bool { return c.caller != nil }
	}
	ctx, cancel := context.WithTimeout(c.r.Context(), time.Second)
	defer cancel()
	sources := c.config.Agent.Sources(ctx, c.caller.who)
	timedOut := ctx.Err() != nil
	return func(name string) bool {
		isListed := slices.ContainsFunc(sources, func(s agent.Source) bool { return s.Kind == agent.RouteSQL && s.Name == name })
		return (isListed || timedOut) && !c.caller.who.IsDeniedAllOf(name)
	}
}

package web

import (
	"net/http"

	"footnote/internal/health"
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
	for _, found := range c.config.Health.Current() {
		if !found.OK {
			status, r.Status, r.Down = http.StatusServiceUnavailable, "down", append(r.Down, found.Name)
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
	c.config.Metrics.ServeHTTP(c.w, c.r)
	return nil
}

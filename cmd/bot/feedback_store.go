package main

import (
	"context"
	"path/filepath"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/feedback/postgres"
	"footnote/feedback/sqlite"
)

// answers returns the store of answers, ratings and verified queries.
func (a *app) answers(ctx context.Context) (feedback.Store, error) {
	return once(a, "answers", func() (store feedback.Store, err error) {
		if url := a.cfg.Store.URL; url == "" {
			store, err = sqlite.Open(ctx, filepath.Join(a.cfg.DataDir, answersFile))
		} else {
			suffix := ""
			if a.cfg.Demo {
				suffix = "_demo"
			}
			ctx, cancel := context.WithTimeout(ctx, 4*connectTimeout)
			defer cancel()
			store, err = postgres.Open(ctx, url, suffix)
		}
		if err == nil {
			a.onClose(store.Close)
		}
		return store, err
	})
}

// approvals returns the verified queries, as the agent reads them. A command
// that only asks can do without them; one that needs the store fails on its own.
func (a *app) approvals(ctx context.Context) (agent.Approvals, error) {
	store, err := a.answers(ctx)
	if err != nil && ctx.Err() == nil {
		a.log.Warn("verified queries are not used", "error", err)
		return nil, nil
	}
	return store, err
}

func (a *app) desk(ctx context.Context) (desk feedback.Desk, err error) {
	if desk.Store, err = a.answers(ctx); err == nil {
		desk.Agent, err = a.agent(ctx)
	}
	return desk, err
}

// purgeAnswers applies store.retention_days every hour, until ctx ends.
func (a *app) purgeAnswers(ctx context.Context) error {
	days := a.cfg.Store.RetentionDays
	store, err := a.answers(ctx)
	if days == 0 || err != nil {
		return err
	}
	for hourly := time.Tick(time.Hour); ; {
		switch n, err := store.Purge(ctx, time.Now().AddDate(0, 0, -days)); {
		case err != nil && ctx.Err() == nil:
			a.log.Warn("old answers were not purged; trying again in an hour", "error", err)
		case n > 0:
			a.log.Info("purged old answers", "answers", n, "retention_days", days)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-hourly:
		}
	}
}

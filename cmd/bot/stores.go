package main

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/redis/go-redis/v9"

	"footnote/agent"
	"footnote/eval"
	"footnote/feedback"
	"footnote/feedback/postgres"
	"footnote/feedback/sqlite"
	"footnote/internal/state"
)

// The stores in data_dir.
const stateFile, answersFile, documentsFile = "state.sqlite", "answers.sqlite", "documents.sqlite"

// A storeSet is where the bot keeps its own data.
type storeSet struct {
	*env
	answers func() (feedback.Store, error)
	state   func() (state.Store, error)
}

// openAnswers returns the store of answers, ratings and verified queries.
func (s *storeSet) openAnswers(ctx context.Context) (store feedback.Store, err error) {
	if url := s.cfg.Store.URL; url == "" {
		store, err = sqlite.Open(ctx, filepath.Join(s.cfg.DataDir, answersFile))
	} else {
		suffix := ""
		if s.cfg.Demo {
			suffix = "_demo"
		}
		ctx, cancel := context.WithTimeout(ctx, 4*connectTimeout)
		defer cancel()
		store, err = postgres.Open(ctx, url, suffix)
	}
	if err == nil {
		s.onClose(store.Close)
	}
	return store, err
}

// verifiedQueries returns the verified queries, as the agent reads them. A command
// that only asks can do without them; one that needs the store fails on its own.
func (s *storeSet) verifiedQueries(ctx context.Context) (agent.Approvals, error) {
	store, err := s.answers()
	if err != nil && ctx.Err() == nil {
		s.log.Warn("verified queries are not used", "error", err)
		return nil, nil
	}
	return store, err
}

// purgeAnswers applies store.retention_days every hour, until ctx ends.
func (s *storeSet) purgeAnswers(ctx context.Context) error {
	days := s.cfg.Store.RetentionDays
	store, err := s.answers()
	if days == 0 || err != nil {
		return err
	}
	for hourly := time.Tick(time.Hour); ; {
		switch n, err := store.Purge(ctx, time.Now().AddDate(0, 0, -days)); {
		case err != nil && ctx.Err() == nil:
			s.log.Warn("old answers were not purged; trying again in an hour", "error", err)
		case n > 0:
			s.log.Info("purged old answers", "answers", n, "retention_days", days)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-hourly:
		}
	}
}

// openState returns the inbox and the conversations.
func (s *storeSet) openState(ctx context.Context) (store state.Store, err error) {
	// One person may keep a quarter of a process's workers busy.
	options := state.Options{Capacity: s.cfg.Chat.Inbox, Share: max(1, s.cfg.Chat.Workers/4), Lease: s.cfg.Chat.TakeoverAfter}
	if server := state.Redis(s.cfg.Redis); server.URL == "" {
		store, err = state.OpenFile(ctx, filepath.Join(s.cfg.DataDir, stateFile), options)
	} else {
		if s.cfg.Demo {
			server.Prefix += ":demo"
		}
		redis.SetLogger(redisLog{s.log})
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		store, err = state.OpenRedis(ctx, server, options)
	}
	if err == nil {
		s.onClose(store.Close)
	}
	return store, err
}

// sharingRisks names what is wrong with the way that replicas would share their data.
func (s *storeSet) sharingRisks(ctx context.Context, store state.Store) []string {
	risks := store.Risks(ctx)
	if s.cfg.Redis.URL != "" && s.cfg.Store.URL == "" {
		risks = append(risks, "state is in Redis but answers are in data_dir; among replicas with their own data_dir, "+
			"an answer's buttons and ratings work only on the one that gave it; set store.url")
	}
	return risks
}

// logAnswer logs an answer. One that cannot be kept is still worth giving.
func (s *storeSet) logAnswer(ctx context.Context, entry feedback.Entry) {
	log, err := s.answers()
	if err == nil {
		err = log.Save(ctx, entry)
	}
	if err != nil {
		s.log.Warn("the answer was not stored", "error", err)
	}
}

// ratedAnswers returns the newest answers that people rated, at most limit of them.
func (s *storeSet) ratedAnswers(ctx context.Context, limit int) (answers []eval.Rated, err error) {
	store, err := s.answers()
	if err != nil {
		return nil, err
	}
	for entry, err := range store.Entries(ctx, feedback.Filter{}) {
		if err != nil || len(answers) == limit {
			return answers, err
		}
		rated := eval.Rated{Answer: entry.Answer}
		for _, rating := range entry.Ratings {
			if rating.Rating == feedback.Up {
				rated.Up++
			} else {
				rated.Down++
			}
		}
		answers = append(answers, rated)
	}
	return answers, nil
}

// redisLog quietens go-redis, which would print each fault that it also returns.
type redisLog struct{ *slog.Logger }

func (l redisLog) Printf(ctx context.Context, format string, args ...any) {
	l.DebugContext(ctx, fmt.Sprintf(format, args...))
}

package main

import (
	"context"
	"path/filepath"

	"footnote/feedback"
	"footnote/feedback/sqlite"
)

type chatCommands struct{}

// answers returns the answer log. A command that asks the agent itself logs
// each answer with
//
//	log.Save(ctx, feedback.Entry{Answer: answer, Asked: text, Asker: who.ID, Roles: who.Roles(), Private: true})
func (a *app) answers(ctx context.Context) (feedback.Store, error) {
	return once(a, "answers", func() (feedback.Store, error) {
		store, err := sqlite.Open(ctx, filepath.Join(a.cfg.DataDir, "answers.sqlite"))
		if err == nil {
			a.onClose(store.Close)
		}
		return store, err
	})
}

func (a *app) examineChat(context.Context, *checkup) {}

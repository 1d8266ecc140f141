package web

import (
	"errors"
	"net/http"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/answer"
)

// whyNotShareable is empty for an answer of which MayRead can tell who may see it.
func whyNotShareable(a agent.Answer) string {
	switch {
	case len(answer.AttachedFiles(a)) > 0:
		return "That answer rests on an attached file, which only its own conversation may read."
	case len(a.Queries)+len(a.Citations) == 0:
		return "Only an answer that rests on a query or a document can be shared."
	}
	return ""
}

func handleShare(c *call) error {
	a, err := ownAnswer(c)
	if err != nil {
		return err
	}
	if why := whyNotShareable(a); why != "" {
		return refuse(http.StatusConflict, "%s", why)
	}
	return setShared(c, true)
}

// handleUnshare works even when the asker may no longer read the answer.
func handleUnshare(c *call) error {
	if err := checkAsker(c); err != nil {
		return err
	}
	return setShared(c, false)
}

func setShared(c *call, shared bool) error {
	history, err := c.history()
	if err != nil {
		return err
	}
	if err := history.SetShared(c.r.Context(), c.answerID(), shared); err != nil {
		return err
	}
	c.config.Log.Info("changed who may read an answer", "person", c.caller.who.ID, "answer", c.answerID(), "shared", shared)
	return c.send(http.StatusOK, map[string]any{"answer_id": c.answerID(), "shared": shared})
}

// ownOrSharedEntry is ownEntry, but also finds an answer that another has shared.
func ownOrSharedEntry(c *call) (feedback.Entry, error) {
	entry, err := ownEntry(c)
	history, noHistory := c.history()
	if !errors.Is(err, feedback.ErrNotFound) || noHistory != nil {
		return entry, err
	}
	ctx := c.r.Context()
	shared, err := history.IsShared(ctx, c.answerID())
	if err != nil {
		return feedback.Entry{}, err
	}
	if !shared {
		return feedback.Entry{}, feedback.ErrNotFound
	}
	if entry, err = c.config.Desk.Store.Entry(ctx, c.answerID()); err != nil {
		return entry, err
	}
	if !c.config.Agent.MayRead(ctx, c.caller.who, entry.Answer) {
		return feedback.Entry{}, refuse(http.StatusForbidden,
			"That answer was shared, but it rests on data which is not open to you, or which I cannot reach just now.")
	}
	// These may name sources that the answer does not rest on.
	entry.Answer.Conversation, entry.Answer.Why, entry.Answer.Suggestions = "", "", nil
	return entry, nil
}

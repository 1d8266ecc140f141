package web

import (
	"cmp"
	"net/http"
	"time"

	"footnote/feedback"
)

// history refuses when the store is a program's own that keeps none.
func (c *call) history() (feedback.History, error) {
	history, ok := c.config.Desk.Store.(feedback.History)
	if !ok {
		return nil, refuse(http.StatusNotImplemented, "This bot's store does not list conversations or share answers.")
	}
	return history, nil
}

// window reads which part of a list, newest first, the caller wants.
func (c *call) window() (before time.Time, limit int, err error) {
	if text := c.r.URL.Query().Get("before"); text != "" {
		if before, err = time.Parse(time.RFC3339, text); err != nil {
			return before, 0, invalid("before must be a time such as 2026-03-02T12:00:00Z.")
		}
	}
	limit, err = c.number("limit", 50, 1000)
	return before, limit, err
}

// firstOf cuts a list that was read with one more than limit, and reports whether it had that.
func firstOf[T any](list []T, limit int) (first []T, more bool) {
	return append([]T{}, list[:min(len(list), limit)]...), len(list) > limit
}

func handleConversations(c *call) error {
	history, noHistory := c.history()
	before, limit, err := c.window()
	if err := cmp.Or(noHistory, err); err != nil {
		return err
	}
	list, err := history.Conversations(c.r.Context(), c.caller.who.ID, before, limit+1)
	if err != nil {
		return err
	}
	list, more := firstOf(list, limit)
	return c.send(http.StatusOK, map[string]any{"conversations": list, "more": more})
}

// handleTurns lists a conversation's answers, and the files that it still has.
func handleTurns(c *call) error {
	ctx, name := c.r.Context(), c.r.URL.Query().Get("conversation")
	if name == "" {
		return invalid("Name the conversation, as in /answers?conversation=NAME; /conversations lists them.")
	}
	history, noHistory := c.history()
	before, limit, err := c.window()
	if err := cmp.Or(noHistory, err, checkConversation(name)); err != nil {
		return err
	}
	turns, err := history.Turns(ctx, c.caller.who.ID, name, before, limit+1)
	if err != nil {
		return err
	}
	files, err := c.flow.Files(ctx, c.event(name))
	if err != nil {
		return err
	}
	names := []string{}
	for _, file := range files {
		names = append(names, file.Name)
	}
	turns, more := firstOf(turns, limit)
	return c.send(http.StatusOK, map[string]any{"answers": turns, "more": more, "files": names})
}

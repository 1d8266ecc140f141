package web

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
)

// A PassageReader shows a citation in its place.
type PassageReader interface {
	// ReadCited's error is shown to who.
	ReadCited(ctx context.Context, who access.Principal, c agent.Citation, files []agent.File) ([]agent.Span, error)
}

func handlePassage(c *call) error {
	ctx, who := c.r.Context(), c.caller.who
	entry, err := ownOrSharedEntry(c)
	if errors.Is(err, feedback.ErrNotFound) { // those who review it may check its sources
		entry, err = c.config.Desk.Entry(ctx, who, c.answerID())
	}
	if err != nil {
		return err
	}
	a := publicAnswer(entry)
	at := slices.IndexFunc(a.Citations, func(cited agent.Citation) bool { return strconv.Itoa(cited.N) == c.r.PathValue("n") })
	if at < 0 || c.config.Passages == nil {
		return refuse(http.StatusNotFound, "That answer has no such passage.")
	}
	var files []agent.File
	if entry.Asker == who.ID {
		if files, err = c.flow.Files(ctx, c.event(a.Conversation)); err != nil {
			return err
		}
	}
	spans, err := c.config.Passages.ReadCited(ctx, who, a.Citations[at], files)
	if err != nil {
		return conflict(err)
	}
	return c.send(http.StatusOK, map[string]any{"spans": spans})
}

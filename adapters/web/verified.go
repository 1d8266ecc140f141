package web

import (
	"errors"
	"net/http"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/worklist"
)

func handleVerified(c *call) error {
	queries, err := c.config.Desk.Verified(c.r.Context(), c.caller.who)
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, map[string]any{"queries": append([]feedback.Verified{}, queries...)})
}

// An approval says what approving an answer would do.
type approval struct {
	Approved  bool   `json:"approved"`
	RatedDown int    `json:"rated_down"`
	Replaces  *rival `json:"replaces,omitempty"`
}

// A rival has only its ID if it is closed to the caller.
type rival struct {
	ID         string            `json:"id"`
	Approver   string            `json:"approver,omitempty"`
	SQL        string            `json:"sql,omitempty"`
	Definition *agent.Definition `json:"definition,omitempty"`
}

func approvalOf(c *call, id agent.AnswerID) (state approval, err error) {
	ctx, who, desk := c.r.Context(), c.caller.who, c.config.Desk
	entry, err := desk.Entry(ctx, who, id)
	if err != nil {
		return state, err
	}
	votes, err := desk.Store.Ratings(ctx, id)
	if err != nil {
		return state, err
	}
	for _, vote := range votes {
		if vote.Rating == feedback.Down {
			state.RatedDown++
		}
	}
	approved, v, err := desk.Standing(ctx, who, entry.Answer)
	if v != nil {
		state.Replaces = &rival{v.ID, v.Approver(), v.SQL, v.Definition}
	}
	state.Approved = approved
	return state, err
}

func handleApproval(c *call) error {
	state, err := approvalOf(c, c.answerID())
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, state)
}

func handleApprove(c *call) error {
	var body struct {
		AnswerID agent.AnswerID `json:"answer_id"`
		// Replaces, when given, is the only verified query that may be replaced.
		Replaces *string `json:"replaces"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	if body.AnswerID == "" {
		return errNoAnswerID
	}
	if body.Replaces != nil {
		state, err := approvalOf(c, body.AnswerID)
		if err != nil {
			return err
		}
		if state.Replaces != nil && state.Replaces.ID != *body.Replaces {
			return refuse(http.StatusConflict, "Nothing was approved, since that would replace the verified query %s. Look at that first.", state.Replaces.ID)
		}
	}
	query, err := c.config.Desk.Approve(c.r.Context(), c.caller.who, body.AnswerID)
	return sendChanged(c, "approved a query", query.ID, err)
}

func handleUnapprove(c *call) error {
	if err := c.config.Desk.Unapprove(c.r.Context(), c.caller.who, c.answerID()); err != nil {
		return err
	}
	c.config.Log.Info("took back an approval", "person", c.caller.who.ID, "answer", c.answerID())
	return c.send(http.StatusOK, map[string]any{"answer_id": c.answerID()})
}

func handleReapprove(c *call) error {
	query, err := c.config.Desk.Reapprove(c.r.Context(), c.caller.who, c.r.PathValue("id"))
	return sendChanged(c, "approved a query", query.ID, err)
}

func handleWithdraw(c *call) error {
	query, err := c.config.Desk.Withdraw(c.r.Context(), c.caller.who, c.r.PathValue("id"))
	return sendChanged(c, "withdrew a query", query.ID, err)
}

func handleRestore(c *call) error {
	r, err := c.reviewer()
	if err == nil {
		err = r.store.Restore(c.r.Context(), c.r.PathValue("id"), r.who.ID)
	}
	if errors.Is(err, worklist.ErrNotUndone) {
		return refuse(http.StatusConflict, "That cannot be restored: it is not one that you withdrew or replaced, or another now stands in its place.")
	}
	return sendChanged(c, "restored a query", c.r.PathValue("id"), err)
}

// sendChanged replies with the id alone, since a query may be another's private one.
func sendChanged(c *call, what, id string, err error) error {
	if err != nil {
		return err
	}
	c.config.Log.Info(what, "person", c.caller.who.ID, "query", id)
	return c.send(http.StatusOK, map[string]any{"id": id})
}

package web

import (
	"net/http"

	"footnote/agent"
	"footnote/feedback"
)

func handleVerified(c *call) error {
	queries, err := c.config.Desk.Verified(c.r.Context(), c.caller.who)
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, map[string]any{"queries": append([]feedback.Verified{}, queries...)})
}

func handleApprove(c *call) error {
	var body struct {
		AnswerID agent.AnswerID `json:"answer_id"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	if body.AnswerID == "" {
		return errNoAnswerID
	}
	query, err := c.config.Desk.Approve(c.r.Context(), c.caller.who, body.AnswerID)
	return sendChanged(c, "approved a query", query, err)
}

func handleReapprove(c *call) error {
	query, err := c.config.Desk.Reapprove(c.r.Context(), c.caller.who, c.r.PathValue("id"))
	return sendChanged(c, "approved a query", query, err)
}

func handleWithdraw(c *call) error {
	query, err := c.config.Desk.Withdraw(c.r.Context(), c.caller.who, c.r.PathValue("id"))
	return sendChanged(c, "withdrew a query", query, err)
}

// sendChanged replies with the id alone, since the query may be another's private one.
func sendChanged(c *call, what string, query feedback.Verified, err error) error {
	if err != nil {
		return err
	}
	c.config.Log.Info(what, "person", c.caller.who.ID, "query", query.ID)
	return c.send(http.StatusOK, map[string]any{"id": query.ID})
}

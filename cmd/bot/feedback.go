package main

import (
	"context"

	"footnote/agent"
)

type feedbackCommands struct{}

// approvals returns the verified queries, as the agent reads them.
func (a *app) approvals(context.Context) (agent.Approvals, error) { return nil, nil }

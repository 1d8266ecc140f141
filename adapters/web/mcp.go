package web

import (
	"context"
	"errors"

	"footnote/adapters"
	"footnote/adapters/mcp"
	"footnote/agent"
)

func handleMCP(c *call) error {
	mcp.ServeHTTP(c.w, c.r, c.config.Version, mcpCaller{c})
	return nil
}

// An mcpCaller has the identity, the queue and the limits of its token.
type mcpCaller struct{ call *call }

func (m mcpCaller) Event(conversation string) adapters.Event { return m.call.event(conversation) }

func (m mcpCaller) Answer(_ context.Context, e adapters.Event) (agent.Answer, error) {
	reply, err := m.call.handle(e, false)
	if _, isPublic := errors.AsType[*refusal](err); err != nil && !isPublic {
		m.call.config.Log.Error("an MCP call failed", "error", err)
		err = errors.New("something went wrong; the cause is in the bot's log")
	}
	return reply.AsAnswer(), err
}

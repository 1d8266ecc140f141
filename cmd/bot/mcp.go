package main

import (
	"context"
	"log/slog"

	"footnote/adapters"
	"footnote/adapters/mcp"
)

type mcpCommand struct {
	Role string `help:"Act with this role's rights." default:"analyst" placeholder:"ROLE"`
}

func (c mcpCommand) Run(ctx context.Context, a *app) error {
	if _, err := a.principal(c.Role); err != nil {
		return err
	}
	a.logLevel.Set(min(a.logLevel.Level(), slog.LevelInfo))
	if err := a.databases.checkRoles(ctx, a.cfg.Directory); err != nil {
		return err
	}
	config, err := a.flowConfig()
	if err != nil {
		return err
	}
	stop := watchAccess(ctx, a, nil)
	defer stop()
	client := &mcp.Stdio{Person: localUser(), Role: c.Role, Version: version()}
	return client.Run(ctx, adapters.New(config, client), a.stdin, a.stdout)
}

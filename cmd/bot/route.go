package main

import (
	"context"
	"fmt"
	"strings"

	"footnote/agent"
)

type routeCommand struct{ questionFlags }

func (c routeCommand) Run(ctx context.Context, a *app) error {
	return c.each(ctx, a, func(bot *agent.Agent, q agent.Question) error {
		routing, err := bot.Route(ctx, q)
		if err != nil {
			return err
		}
		if c.JSON {
			return a.printJSON(routing)
		}
		fmt.Fprintf(a.stdout, "Route: %s\nWhy: %s\n", routing.Route, routing.Why)
		for _, db := range routing.Databases {
			fmt.Fprintf(a.stdout, "  %-32s score %.2f, fit %.2f\n", db.Name, db.Score, db.Fit)
		}
		if len(routing.Tables) > 0 {
			fmt.Fprintln(a.stdout, "Tables:", strings.Join(routing.Tables, ", "))
		}
		return nil
	})
}

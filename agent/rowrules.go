package agent

import (
	"context"
	"slices"

	"footnote/agent/internal/schema"
	"footnote/internal/access"
)

// UnruledTables names the tables of a database whose rows belong to those of a
// table that role has a row rule for, and that role sees whole.
func (a *Agent) UnruledTables(ctx context.Context, database string, role access.Role) ([]string, error) {
	s, err := a.tools.Sources.Named(database)
	if err != nil {
		return nil, err
	}
	whole, err := s.Inspect(ctx) // which knows the joins that nobody declared
	if err != nil {
		return nil, err
	}
	visible, err := s.Schema(ctx, access.As("footnote:check", role))
	if err != nil {
		return nil, err
	}
	var reached []*schema.Table
	isWhole := map[string]bool{}
	for _, t := range visible.Tables {
		isWhole[t.ID()] = !t.Filtered
		if table := whole.Table(t.ID()); t.Filtered && table != nil {
			reached = append(reached, table)
		}
	}
	var unruled []string
	for i := 0; i < len(reached); i++ {
		for _, join := range reached[i].Children {
			child := join.Child()
			if slices.Contains(reached, child) {
				continue
			}
			reached = append(reached, child)
			if isWhole[child.ID()] {
				unruled = append(unruled, child.ID())
			}
		}
	}
	slices.Sort(unruled)
	return unruled, nil
}

package postgres

import (
	"context"
	_ "embed"
	"slices"

	"github.com/jackc/pgx/v5"

	"footnote/sql"
)

// Row-level security gives no error: a table whose rows it hides looks empty.

//go:embed queries/rowsecurity.sql
var rowSecurityQuery string

// Other views read as their owner.
const invokerViewsQuery = `SELECT oid FROM pg_class, pg_options_to_table(reloptions)
	WHERE relkind = 'v' AND CASE WHEN option_name = 'security_invoker' THEN option_value::boolean END`

func sourceOf(t *sql.Table) sql.Source { return sql.Source{Schema: t.Schema, Table: t.Name} }

func (in *inspection) readRowSecurity(ctx context.Context, tx pgx.Tx) error {
	var oid uint32
	var hidesAll bool
	err := each(ctx, tx, rowSecurityQuery, []any{&oid, &hidesAll}, func() {
		switch t := in.byOID[oid]; {
		case t == nil || t.Hidden:
		case hidesAll:
			in.secured[sourceOf(t)] = "Row-level security hides every row of " + t.ID() + " from the bot's database account, so it only looks empty."
		default:
			in.secured[sourceOf(t)] = "Row-level security may hide rows of " + t.ID() + " from the bot's database account."
		}
	})
	if err != nil || len(in.secured) == 0 {
		return err
	}
	return each(ctx, tx, invokerViewsQuery, []any{&oid}, func() {
		if view := in.byOID[oid]; view != nil {
			in.invokerViews[sourceOf(view)] = view
		}
	})
}

// hiddenRows warns of each secured table among tables, or under their views.
func (c *catalog) hiddenRows(tables []*sql.Table) (warnings []string) {
	var sources []sql.Source
	for _, t := range tables {
		sources = append(sources, sourceOf(t))
	}
	for seen := map[sql.Source]bool{}; len(sources) > 0; sources = sources[1:] {
		source := sources[0]
		if seen[source] {
			continue
		}
		seen[source] = true
		if warning := c.secured[source]; warning != "" {
			warnings = append(warnings, warning)
		}
		if view := c.invokerViews[source]; view != nil {
			sources = slices.Concat(sources, view.Sources)
		}
	}
	return warnings
}

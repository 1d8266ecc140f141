package loop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/plan"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/tools"
	"footnote/agent/internal/xslices"
)

// Sizes are in bytes.
const (
	// smallSchemas are shown whole whatever the question, which may be off topic.
	smallSchemas = 9000
	// allSchemas are shown whole for a question that fits a database. Routing
	// then cannot hide the right one, and every such prompt starts alike.
	allSchemas = 48_000
	// rivalSchema is for a database that nearly fits as well as the best.
	rivalSchema = 12_000
	// namesSize is for the names of the tables in all other databases.
	namesSize = 9000
)

type databaseText struct{ Name, Dialect, Text string }

// A focus is a database that the question is likely about.
type focus struct {
	*route.Candidate
	// tables are those to show if not all fit, best first.
	tables []*schema.Table
	// allowance is the most bytes that it is worth.
	allowance int
}

// addSchemas shows each likely database whole if it fits in room, and otherwise
// its routed tables with the names of the rest. Of other databases it gives
// the tables' names.
func (w *promptWriter) addSchemas(ctx context.Context, b *briefing, room int) {
	databases, withhold := w.task.Tools.SQL.All(), b.WithholdRows
	texts := map[*schema.Database]string{}
	worthShowing := smallSchemas
	if slices.ContainsFunc(w.plan.Parts, func(p plan.Part) bool { return p.DB != nil }) {
		worthShowing = allSchemas
	}
	allFit := fitWhole(databases, withhold, min(room, worthShowing))
	for _, f := range w.focuses(room) {
		text, shown := f.DB.Text(withhold), f.DB.Tables
		if budget := min(room, f.allowance); allFit || text.Size() <= budget {
			texts[f.DB] = text.Whole()
		} else {
			shown, texts[f.DB] = excerpt(text, f.tables, budget)
			b.columnsLeftOut = b.columnsLeftOut || f.Fit >= w.config.Floor
			b.namesLeftOut = b.namesLeftOut || namesLength(f.DB) > budget/3
		}
		room -= len(texts[f.DB])
		b.likeliest = append(b.likeliest, f.DB)
		hints := strings.TrimSpace(text.Hints(w.task.Subject(), f.Values, shown) + "\n" + w.task.Tools.Approved.Examples(ctx, f.DB, w.task.Subject()))
		if hints != "" && len(databases) > 1 {
			hints = "In " + f.DB.Name + ":\n" + hints
		}
		if hints != "" {
			b.Hints = append(b.Hints, tools.FenceTags(hints))
		}
	}
	hasFocus, unnamed := len(b.likeliest) > 0, 0
	room = min(room, namesSize)
	for _, c := range w.plan.Candidates {
		_, done := texts[c.DB]
		switch {
		case done:
			continue
		case allFit:
			texts[c.DB] = c.DB.Text(withhold).Whole()
		case room > 0:
			b.namesLeftOut = b.namesLeftOut || !hasFocus && namesLength(c.DB) > room
			texts[c.DB] = strings.TrimSpace(fmt.Sprintf("%.200s\n%s", c.DB.Description, c.DB.Text(withhold).Others(nil, room)))
			room -= len(texts[c.DB]) + 2*len(c.DB.Name) + 50 // and its tags
		default:
			unnamed++
		}
		b.likeliest = append(b.likeliest, c.DB)
	}
	// The configured order keeps the prompt the same from one question to the next.
	for _, db := range databases {
		if text, ok := texts[db]; ok {
			b.Databases = append(b.Databases, databaseText{db.Name, db.Dialect.Name(), tools.FenceTags(strings.TrimSpace(text))})
			b.Advice = xslices.AppendMissing(b.Advice, db.Dialect.Name()+": "+db.Dialect.Advice())
		}
	}
	if unnamed > 0 {
		b.Advice = append(b.Advice, fmt.Sprintf("There are %d more databases, which find_tables searches.", unnamed))
	}
}

func fitWhole(databases []*schema.Database, withhold bool, room int) bool {
	for _, db := range databases {
		room -= db.Text(withhold).Size()
		if room < 0 {
			return false
		}
	}
	return true
}

func namesLength(db *schema.Database) (length int) {
	for _, table := range db.Tables {
		length += len(table.ID()) + 2
	}
	return length
}

// excerpt shows as many of tables as fit, and at least one, and then the others' names.
func excerpt(text *schema.Text, tables []*schema.Table, budget int) ([]*schema.Table, string) {
	names := text.Others(tables, budget/3)
	full := text.Tables(tables)
	for len(tables) > 1 && len(full)+len(names) > budget {
		tables = tables[:len(tables)-1]
		full = text.Tables(tables)
	}
	return tables, full + text.Others(tables, budget/3)
}

// focuses returns the databases that routing chose, the one that the
// conversation was on, and their close rivals.
func (w *promptWriter) focuses(room int) (focuses []focus) {
	add := func(c *route.Candidate, routed []*schema.Table, allowance int) {
		if !slices.ContainsFunc(focuses, func(f focus) bool { return f.DB == c.DB }) {
			tables := xslices.AppendMissing(slices.Clone(routed), c.Tables(2*w.config.MaxTables)...)
			focuses = append(focuses, focus{c, tables, allowance})
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(w.plan.Parts), func(p plan.Part) bool { return p.DB == nil })
	for _, part := range chosen {
		add(part.DB, part.Tables, room/len(chosen))
	}
	if last := w.task.Last().Turn(); last.Database != "" {
		for _, c := range w.plan.Candidates {
			if c.DB.Name == last.Database {
				add(c, tools.TablesOf(c.DB, last.SQL), room)
			}
		}
	}
	for _, c := range w.plan.Candidates {
		if w.task.Tools.SQL.IsAttached(c.DB.Name) {
			add(c, nil, rivalSchema)
		}
	}
	for _, c := range w.plan.Contenders() {
		switch {
		case len(focuses) > 0 && c.Score > 0:
			add(c, nil, rivalSchema)
		case w.config.Steps == 1, len(w.plan.Parts) == 0 && c.Fit >= w.config.Floor/2:
			add(c, nil, room) // it has no tools, or uses other words than the schema
		case c.Score > 0:
			add(c, nil, smallSchemas)
		}
	}
	return focuses
}

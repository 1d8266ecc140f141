package sql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"footnote/internal/access"
)

// A hint lists at most this many names.
const (
	hintTables  = 30
	hintColumns = 120
)

// whyClosed names what is closed and what would open it.
func (p *policy) whyClosed(source Source, r ruling) string {
	what := "The column " + p.name(source)
	if source.Column == "" {
		what = "The table " + p.name(source)
	}
	switch r.cause {
	case source:
		if r.verdict == access.Sensitive {
			what += " looks sensitive and"
		}
	case Source{}:
		what += " comes from a definition that cannot be traced, so it"
	default:
		what += " is made from " + p.name(r.cause) + " and"
	}
	if r.verdict == access.Denied {
		return fmt.Sprintf("%s is closed to the role %s by a deny pattern; removing that from access.roles.%[2]s.deny would open it.", what, r.role)
	}
	return fmt.Sprintf("%s is closed to the role %s; sensitive: true or allow: [%s.%s] under access.roles.%[2]s would open it.",
		what, r.role, p.database, p.name(source))
}

// explain adds, to an error about an unknown name, the names that would do.
// They come from the visible schema, so a closed one is never given away.
func (p *policy) explain(err error, inReach *Usage, statement string) error {
	fault, ok := errors.AsType[*QueryError](err)
	if !ok || inReach == nil {
		return err
	}
	explained := *fault
	if choices := cmp.Or(p.listColumns(inReach.Tables), p.listTables(statement)); choices != "" {
		explained.Hint += " " + choices
	}
	return &explained
}

func (p *policy) listColumns(tables []*Table) string {
	var lists []string
	room := hintColumns
	for _, t := range p.visible.Tables {
		if room == 0 || !slices.ContainsFunc(tables, func(named *Table) bool { return named.ID() == t.ID() }) {
			continue
		}
		var columns []string
		for _, c := range t.Columns[:min(len(t.Columns), room)] {
			columns = append(columns, c.Name)
		}
		room -= len(columns)
		if len(columns) < len(t.Columns) {
			columns = append(columns, "...")
		}
		lists = append(lists, t.ID()+"("+strings.Join(columns, ", ")+")")
	}
	if lists == nil {
		return ""
	}
	return "The columns are: " + strings.Join(lists, "; ") + "."
}

// listTables puts first the tables whose names start like a word of statement.
func (p *policy) listTables(statement string) string {
	statement = strings.ToLower(statement)
	var near, far []string
	for _, t := range p.visible.Tables {
		if strings.Contains(statement, strings.ToLower(t.Name[:min(len(t.Name), 4)])) {
			near = append(near, t.ID())
		} else {
			far = append(far, t.ID())
		}
	}
	ids := slices.Concat(near, far)
	if len(ids) == 0 {
		return ""
	}
	if len(ids) > hintTables {
		ids = append(ids[:hintTables], "...")
	}
	return "The tables are: " + strings.Join(ids, ", ") + "."
}

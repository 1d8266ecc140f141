package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"footnote/sql/internal/names"
)

// addUnions adds a view for each set of tables with the same columns.
func (c *converter) addUnions() error {
	groups, unreadable := map[string][]*table{}, 0
	var shapes []string
	for _, t := range c.tables {
		if t.Problem != "" {
			unreadable++
			continue
		}
		var columns []string
		for _, f := range t.Columns {
			columns = append(columns, strings.ToLower(f.Name))
		}
		shape := strings.Join(slices.Sorted(slices.Values(columns)), "\n")
		if groups[shape] == nil {
			shapes = append(shapes, shape)
		}
		groups[shape] = append(groups[shape], t)
	}
	for _, shape := range shapes {
		if len(groups[shape]) < 2 {
			continue
		}
		view := c.union(groups[shape])
		if unreadable > 0 {
			view.doubt(`%d files or sheets that cannot be read are left out; "bot doctor" says why`, unreadable)
		}
		if err := c.db.Exec(unionSQL(view, groups[shape])); err != nil {
			return cacheError{err}
		}
		c.tables = append(c.tables, view)
	}
	return nil
}

func (c *converter) union(parts []*table) *table {
	origin := "sheet"
	if c.inFolder {
		origin = "file"
	}
	view, taken := &table{}, map[string]bool{}
	for _, part := range parts {
		view.Parts = append(view.Parts, part.Name)
	}
	view.Name = uniqueName(sharedWords(view.Parts), "all_"+origin+"s", c.taken)
	view.Comment = fmt.Sprintf("The rows of all %d %ss with these columns, which are also tables of their own.", len(parts), origin)
	for _, f := range parts[0].Columns {
		taken[strings.ToLower(f.Name)] = true
		view.Columns = append(view.Columns, sharedField(f, parts))
	}
	view.Columns = append(view.Columns, field{Name: uniqueName(origin, "", taken), Type: "TEXT", Comment: "the " + origin + " that the row is from"})
	return view
}

// sharedField describes a column as all of the parts together have it.
func sharedField(first field, parts []*table) field {
	shared := field{Name: first.Name, Type: first.Type, Comment: first.Comment}
	for _, part := range parts[1:] {
		f := part.field(first.Name)
		switch pair := min(f.Type, shared.Type) + " " + max(f.Type, shared.Type); {
		case pair == "INTEGER REAL":
			shared.Type = "REAL"
		case pair == "DATE DATETIME":
			shared.Type = "DATETIME"
		case f.Type != shared.Type && shared.Doubts == nil:
			shared.Doubts = []string{fmt.Sprintf("it is %s in %s and %s in %s", first.Type, parts[0].Name, f.Type, part.Name)}
		}
		if f.Comment != first.Comment && f.Comment != "" && first.Comment != "" && shared.Doubts == nil {
			shared.Doubts = []string{fmt.Sprintf("it is %q in %s and %q in %s", first.Comment, parts[0].Name, f.Comment, part.Name)}
		}
	}
	return shared
}

// sharedWords returns what names such as sales_2024 and sales_2025 start with.
func sharedWords(all []string) string {
	words := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	shared := words(all[0])
	for _, name := range all {
		other, n := words(name), 0
		for n < min(len(shared), len(other)) && strings.EqualFold(shared[n], other[n]) {
			n++
		}
		shared = shared[:n]
	}
	name := strings.Join(shared, "_")
	if len(name) < 3 || unnamedSheet.MatchString(name) {
		return ""
	}
	if slices.ContainsFunc(all, func(other string) bool { return strings.EqualFold(other, name) }) {
		return "all_" + name
	}
	return name
}

func unionSQL(view *table, parts []*table) string {
	const mostTerms = 400 // SQLite allows 500 in one compound
	var selects, groups []string
	last := len(view.Columns) - 1
	for _, part := range parts {
		var columns []string
		for _, f := range view.Columns[:last] {
			// SQLite ignores the case of ASCII letters only.
			columns = append(columns, names.Quote(part.field(f.Name).Name, `"`))
		}
		selects = append(selects, fmt.Sprintf("SELECT %s, %s AS %s FROM %s",
			strings.Join(columns, ", "), names.Quote(part.Origin, "'"), names.Quote(view.Columns[last].Name, `"`), names.Quote(part.Name, `"`)))
	}
	if len(selects) > mostTerms {
		for group := range slices.Chunk(selects, mostTerms) {
			groups = append(groups, "SELECT * FROM ("+strings.Join(group, " UNION ALL ")+")")
		}
		selects = groups
	}
	return "CREATE VIEW " + names.Quote(view.Name, `"`) + " AS " + strings.Join(selects, " UNION ALL ")
}

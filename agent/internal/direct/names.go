package direct

import (
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
)

// This file looks up the names that a sample may have missed.

// A Lookup asks the database for the values of column that are near text.
// complete is false if there may be others.
type Lookup func(column *schema.Column, text string) (values []string, complete bool)

// A search is a name to look for in a column whose sample is incomplete.
type search struct {
	column *schema.Column
	text   string
}

// linkUnsampled supposes that a name at start is in each column that could hold
// it unseen. Only the columns that then lead to a reading need be searched.
func (l *links) linkUnsampled(start int) {
	ends := []int{l.nameEnd(start)}
	for _, r := range l.values[start] {
		if r.prefix && !slices.Contains(ends, r.end) {
			ends = append(ends, r.end)
		}
	}
	for _, end := range ends {
		if end == start || slices.ContainsFunc(l.values[start], func(r ref) bool { return r.end >= end && !r.prefix }) {
			continue
		}
		text := unquoted(l.typed(start, end))
		for _, table := range l.db.Tables {
			for _, c := range table.Columns {
				if mayHoldUnseenName(c) {
					l.values[start] = append(l.values[start], ref{start: start, end: end, table: table, column: c, values: []string{text}, unchecked: true})
				}
			}
		}
	}
}

func mayHoldUnseenName(c *schema.Column) bool {
	unsampled := c.Sample.Profile.Rows == 0 && !c.Sample.Whole
	return !c.Sample.Complete && len(c.Enum) == 0 && c.IsText() && !c.Sample.Profile.IsJSON && (c.IsLabel() || !unsampled && len(c.Sample.Values) > 0)
}

// nameEnd returns where a name that begins at start ends, or start if none does.
func (l *links) nameEnd(start int) int {
	if l.tokens[start].Kind == english.Quoted {
		return start + 1
	}
	inName := func(i int) bool {
		t := l.tokens[i]
		unknown := !english.Function[t.Text] && !english.OperatorWords[t.Stem] && len(l.db.Terms(t.Stem)) == 0
		return l.periods[i].length == 0 && (t.Kind == english.Word && (unknown || t.Capital() && i > 0) || t.Kind == english.Number && i > start)
	}
	if start > 0 && inName(start-1) {
		return start
	}
	end := start
	for i := start; i < min(len(l.tokens), start+longestValue); i++ {
		if inName(i) {
			end = i + 1
		} else if i == start || !slices.Contains([]string{"&", "-", "'s", ".", "'"}, l.tokens[i].Text) {
			break
		}
	}
	return end
}

func unquoted(text string) string { return strings.Trim(text, `"'“”‘’`) }

// searchesOf returns what must be looked up before any of readings can be trusted.
func searchesOf(readings []*Reading) (searches []search) {
	for _, reading := range readings {
		searches = xslices.AppendMissing(searches, reading.searches...)
	}
	return searches
}

// lookUp returns the values that searches find. A search that was cut short is
// an error unless the very name turned up, since a part of a name proves nothing.
func lookUp(searches []search, lookup Lookup) (found []schema.Value, err error) {
	slices.SortStableFunc(searches, func(a, b search) int { return labelsFirst(a.column) - labelsFirst(b.column) })
	exact, cutShort := map[string]bool{}, []string{}
	for _, s := range searches {
		var values []string
		complete := false
		if lookup != nil {
			values, complete = lookup(s.column, s.text)
		}
		for _, value := range values {
			found = append(found, schema.Value{Column: s.column, Text: value})
			exact[s.text] = exact[s.text] || english.Key(value) == english.Key(s.text)
		}
		if !complete {
			cutShort = append(cutShort, s.text)
		}
	}
	for _, text := range cutShort {
		if !exact[text] {
			return nil, fmt.Errorf("%q could not be looked up in full", text)
		}
	}
	return found, nil
}

func labelsFirst(c *schema.Column) int {
	if c.IsLabel() {
		return 0
	}
	return 1
}

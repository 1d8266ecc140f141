package schema

import (
	"cmp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
	"footnote/internal/catalog"
)

// A Snapshot says how a table repeats its subjects, such as accounts, on each date.
type Snapshot struct {
	Date *Column
	// Per holds the columns that tell subjects apart. It is empty when each date
	// has them all.
	Per []*Column
	// Flows holds the columns that are known to add up over dates. If it is nil,
	// their names are all there is to go by.
	Flows []*Column
	// Declared is set when the catalog says so. Otherwise it is a guess.
	Declared bool
	// Throughout is set when every figure in the table is a level.
	Throughout bool
}

// Latest says in words which rows count.
func (s *Snapshot) Latest() string {
	text := "the rows with the latest " + s.Date.Name
	if len(s.Per) > 0 {
		text += " for each " + strings.Join(columnNames(s.Per), " and ")
	}
	return text
}

// IsLevel reports whether c's values must not be added up over its table's dates.
func (c *Column) IsLevel() bool {
	s := c.Table.Snapshot
	return s != nil && !c.IsKey() && !slices.Contains(s.Flows, c) && !s.MayFlow(c) && (s.Throughout || c.NamesLevel())
}

// MayFlow reports whether c is named as a movement, like new_mrr, and nobody has said if it is one.
func (s *Snapshot) MayFlow(c *Column) bool {
	return s.Flows == nil && c.IsNumber() && english.FlowWords.Any(c.Names[0].Stems)
}

// NamesLevel reports whether c is named as an amount that stands at a moment.
func (c *Column) NamesLevel() bool {
	stems := c.Names[0].Stems
	return c.IsNumber() && !c.IsKey() && !english.FlowWords.Any(stems) && (english.LevelWords.Any(stems) || c.lastStem() == "stock" || strings.Contains(c.Noun(), "stock level"))
}

func (b builder) snapshot(table *Table, entry tableEntry) *Snapshot {
	switch entry.Snapshot.Date {
	case "":
		return table.guessSnapshot()
	case catalog.NoSnapshot:
		return nil
	}
	var columns []*Column
	for _, name := range slices.Concat([]string{entry.Snapshot.Date}, entry.Snapshot.Per, entry.Snapshot.Flows) {
		columns = append(columns, b.column(table, name, "tables", entry.key, "snapshot"))
	}
	if slices.Contains(columns, nil) {
		return table.guessSnapshot()
	}
	if entry.Date == "" {
		table.Date = columns[0]
	}
	firstFlow := 1 + len(entry.Snapshot.Per)
	s := &Snapshot{Date: columns[0], Per: columns[1:firstFlow:firstFlow], Declared: true, Throughout: true}
	if entry.Snapshot.Flows != nil {
		s.Flows = columns[firstFlow:]
	}
	return s
}

func (t *Table) guessSnapshot() *Snapshot {
	stems := t.Names[0].Stems
	subject := without(stems, english.PeriodicWords)
	taken := xslices.First(t.Columns, func(c *Column) bool {
		return (slices.Contains(c.Names[0].Stems, "snapshot") || strings.HasPrefix(c.Names[0].Key, "asof") || strings.HasSuffix(c.Names[0].Key, "validfrom")) && c.IsDate()
	})
	named := taken != nil && !strings.HasSuffix(taken.Names[0].Key, "validfrom") || slices.Contains(stems, "snapshot")
	s := &Snapshot{Throughout: named || len(subject) > 0 && english.LevelWords[subject[len(subject)-1]]}
	hasLevels := slices.ContainsFunc(t.Columns, (*Column).NamesLevel)
	// Accounts with a key of their own and a balance are no history of balances.
	if !named && (!hasLevels && !s.Throughout || len(t.Key) == 1 && !t.Key[0].IsDate() && !english.PeriodicWords.Any(stems) && (!s.Throughout || !hasLevels)) {
		return nil
	}
	s.Date = cmp.Or(taken, xslices.First(t.Key, (*Column).IsDate), t.commonestDate())
	for _, c := range t.Columns {
		isSubject := c.IsKey() && !slices.Contains(t.Key, c) || c.IsText() && c.Sample.Repeats && !c.IsKey() && !slices.ContainsFunc(t.Columns, refers)
		if len(t.Key) > 1 {
			isSubject = slices.Contains(t.Key, c)
		}
		if isSubject && c != s.Date {
			s.Per = append(s.Per, c)
		}
	}
	// One row for each subject is the present state, whatever the table is called.
	if s.Date == nil || !named && slices.ContainsFunc(s.Per, func(c *Column) bool { return c.Sample.IsUnique() }) {
		return nil
	}
	return s
}

// commonestDate returns the date that most rows share, as they do that of their snapshot.
func (t *Table) commonestDate() *Column {
	date := t.Date
	for _, c := range t.Columns {
		if c.IsDate() && (date == nil || c.Sample.Seen >= date.Sample.Seen && c.Sample.Distinct < date.Sample.Distinct && c.Sample.Distinct > 1) {
			date = c
		}
	}
	return date
}

// refers reports whether c identifies something other than its own row.
func refers(c *Column) bool { return c.IsKey() && !slices.Equal(c.Table.Key, []*Column{c}) }

// Package values samples what a database holds, so that a word in a question
// can find its column and its exact spelling. A sample only ever steers a
// query; no answer is taken from it.
package values

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/layers"
	"footnote/agent/internal/xslices"
	"footnote/internal/access"
	"footnote/sql"
)

// A budget is the time for one query, and for all of them.
type budget struct{ query, all time.Duration }

// A question may be waiting for the quick run. In the background, only the
// database's own timeout stops a query.
var quickBudget, backgroundBudget = budget{2 * time.Second, 5 * time.Second}, budget{5 * time.Minute, 5 * time.Minute}

// The size of one database's sample.
const (
	rowsPerTable    = 10_000
	valuesPerColumn = 5_000
	valuesInAll     = 300_000
	// A column with at most this many values is a category, and is worth a
	// scan of the whole table for the ones that its first rows lack.
	categorySize = 200
)

// samplerRole keeps sensitive columns out of every sample.
var (
	samplerRole = access.Role{Name: access.AnalystRole}
	sampler     = access.As("footnote:values", samplerRole)
)

// A Sample is what was seen of one database.
type Sample struct {
	Columns []*Column
	Taken   time.Time
}

// A sampling is a sample in the making. It can be stopped and taken up again.
type sampling struct {
	db     *sql.DB
	who    access.Principal
	sample Sample
	room   int
	// tables, categories and jsonTables are what is still to be read.
	tables, jsonTables []*sql.Table
	categories         []category
	outage             error
}

// A category is the column at a place in the sample.
type category struct {
	table *sql.Table
	place int
}

// newSampling samples every table or, if who has row rules, those that they filter.
func newSampling(ctx context.Context, db *sql.DB, who access.Principal) (*sampling, error) {
	schema, err := db.Schema(ctx, who)
	if err != nil {
		return nil, err
	}
	// Time may run out, so unfinished tables come last, and views, of which each
	// may cost a whole query, after the tables beside them.
	var turns [4][]*sql.Table
	isRuled := len(who.RowRules(db.Name())) > 0
	for _, table := range schema.Tables {
		if isRuled && !table.Filtered {
			continue
		}
		turn := 0
		if layers.Of(table) < layers.Plain {
			turn = 2
		}
		if table.View {
			turn++
		}
		turns[turn] = append(turns[turn], table)
	}
	s := &sampling{db: db, who: who, sample: Sample{Taken: time.Now()}, room: valuesInAll, tables: slices.Concat(turns[:]...)}
	s.jsonTables = slices.DeleteFunc(slices.Clone(s.tables), func(t *sql.Table) bool { return !slices.ContainsFunc(t.Columns, hasJSONType) })
	return s, nil
}

// run reads what it can within the budget, and returns the sample so far. What
// was too slow is left for another run, and what cannot be read is left out.
func (s *sampling) run(ctx context.Context, within budget) (*Sample, error) {
	limited, cancel := context.WithTimeout(ctx, within.all)
	defer cancel()
	inTime := func(read func(context.Context) bool) bool {
		ctx, cancel := context.WithTimeout(limited, within.query)
		defer cancel()
		return ctx.Err() == nil && s.outage == nil && (read(ctx) || ctx.Err() == nil)
	}
	s.tables = slices.DeleteFunc(s.tables, func(table *sql.Table) bool {
		return inTime(func(ctx context.Context) bool { return s.readFirstRows(ctx, table) })
	})
	s.categories = slices.DeleteFunc(s.categories, func(c category) bool {
		return inTime(func(ctx context.Context) bool { return s.readDistinct(ctx, c) })
	})
	s.jsonTables = slices.DeleteFunc(s.jsonTables, func(table *sql.Table) bool {
		return inTime(func(ctx context.Context) bool { return s.readJSON(ctx, table) })
	})
	return &Sample{Columns: slices.Clone(s.sample.Columns), Taken: s.sample.Taken}, cmp.Or(ctx.Err(), s.outage)
}

func (s *sampling) isDone() bool { return len(s.tables)+len(s.categories)+len(s.jsonTables) == 0 }

func (s *sampling) query(ctx context.Context, selection string, table *sql.Table, limit int) *sql.Result {
	statement := "SELECT " + selection + " FROM " + TableName(s.db.Dialect(), table) + " LIMIT " + strconv.Itoa(limit)
	result, err := s.db.QueryWith(ctx, s.who, statement, sql.QueryOptions{MaxRows: limit, Sampling: true})
	if _, fault := errors.AsType[*sql.QueryError](err); err != nil && !fault && ctx.Err() == nil {
		s.outage = err
	}
	return result
}

// TableName writes table's name for a query.
func TableName(dialect sql.Dialect, table *sql.Table) string {
	if table.Qualify {
		return dialect.Ident(table.Schema) + "." + dialect.Ident(table.Name)
	}
	return dialect.Ident(table.Name)
}

func (s *sampling) readFirstRows(ctx context.Context, table *sql.Table) (ok bool) {
	var names, selection []string
	for _, column := range table.Columns {
		if column.Kind != sql.Other || column.Type == "" {
			names, selection = append(names, column.Name), append(selection, s.db.Dialect().Ident(column.Name))
		}
	}
	if len(names) == 0 {
		return true
	}
	result := s.query(ctx, strings.Join(selection, ", "), table, rowsPerTable)
	if result == nil {
		narrower := s.openPart(ctx, table)
		return len(narrower.Columns) < len(table.Columns) && s.readFirstRows(ctx, narrower)
	}
	whole := len(result.Rows) < rowsPerTable && !result.Truncated
	for i, name := range names {
		column := observe(result.Rows, i, min(valuesPerColumn, max(s.room, categorySize)))
		column.Table, column.Name, column.Whole = table.ID(), name, whole
		column.hashValues(result.Rows, i)
		column.Profile = newProfile(result.Rows, i)
		s.room -= len(column.Values)
		if !whole && column.Complete && column.Numbers+column.Dates == 0 && len(column.Values) <= categorySize {
			s.categories = append(s.categories, category{table, len(s.sample.Columns)})
		}
		column.Complete = column.Complete && whole
		s.sample.Columns = append(s.sample.Columns, column)
	}
	return true
}

// openPart returns table as it is open now. Reading it may have shown the guard
// that a column holds sensitive values.
func (s *sampling) openPart(ctx context.Context, table *sql.Table) *sql.Table {
	schema, err := s.db.Schema(ctx, s.who)
	if err != nil {
		return table
	}
	return cmp.Or(xslices.First(schema.Tables, func(t *sql.Table) bool { return t.ID() == table.ID() }), table)
}

func (s *sampling) readDistinct(ctx context.Context, c category) (ok bool) {
	column := *s.sample.Columns[c.place] // a copy, since the sample so far may be in use
	result := s.query(ctx, "DISTINCT "+s.db.Dialect().Ident(column.Name), c.table, 2*categorySize)
	if result == nil {
		return false
	}
	all := observe(result.Rows, 0, valuesPerColumn)
	column.Values = xslices.AppendMissing(column.Values, all.Values...)
	column.Complete = all.Complete && len(result.Rows) < 2*categorySize
	s.sample.Columns[c.place] = &column
	return true
}

func hasJSONType(c sql.Column) bool {
	return c.Kind == sql.Other && strings.Contains(strings.ToLower(c.Type), "json")
}

// readJSON profiles the columns of a JSON type. They have a query of their own,
// so that large documents do not crowd the other columns out of the sample.
func (s *sampling) readJSON(ctx context.Context, table *sql.Table) (ok bool) {
	columns := slices.DeleteFunc(slices.Clone(table.Columns), func(c sql.Column) bool { return !hasJSONType(c) })
	selection := xslices.Map(columns, func(c sql.Column) string { return s.db.Dialect().Ident(c.Name) })
	result := s.query(ctx, strings.Join(selection, ", "), table, jsonRows)
	if result == nil {
		return false
	}
	for i, column := range columns {
		profile := newProfile(result.Rows, i)
		s.sample.Columns = append(s.sample.Columns, &Column{Table: table.ID(), Name: column.Name, Profile: Profile{IsJSON: true, JSONKeys: profile.JSONKeys}})
	}
	return true
}

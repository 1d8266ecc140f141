// Package values samples what a database holds, so that a word in a question
// can find its column and its exact spelling. A sample only ever steers a
// query; no answer is taken from it.
package values

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/layers"
	"footnote/internal/access"
	"footnote/internal/display"
	"footnote/sql"
)

// The budgets of one database's sample.
const (
	timeBudget      = 5 * time.Second
	queryBudget     = 2 * time.Second
	rowsPerTable    = 10_000
	valuesPerColumn = 5_000
	valuesInAll     = 300_000
	maxValueLength  = 100
	// A column with at most this many values is a category, and is worth a
	// scan of the whole table for the ones that its first rows lack.
	categorySize = 200
)

// sampler's role keeps sensitive columns out of every sample.
var sampler = access.Analyst("footnote:values")

// A Column is what was seen of one column.
type Column struct {
	Table, Name string
	// Values are distinct texts, commonest first.
	Values []string
	// Complete is set when Values holds all there were.
	Complete bool
	Repeats  bool
	// Seen counts the values that were not NULL, and Numbers and Dates those
	// among them that were numbers and ISO dates. Digits counts numbers that
	// were stored as text.
	Seen, Numbers, Dates, Digits int
	// Distinct counts the different values among those seen, and Integers the
	// values that were stored as such.
	Distinct, Integers int
	// Whole is set when every row of the table was seen.
	Whole bool
	// Earliest and Latest are the days between which its dates lay.
	Earliest, Latest string
	// Marks stand for the values of a column that could be a key. See Within.
	Marks []uint32
}

// A Sample is what was seen of one database.
type Sample struct {
	Columns []*Column
	Taken   time.Time
}

// Take samples db within the budgets. What it cannot read it leaves out.
func Take(ctx context.Context, db *sql.DB) (*Sample, error) {
	schema, err := db.Schema(ctx, sampler)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, timeBudget)
	defer cancel()
	s := sampling{db: db, room: valuesInAll, sample: &Sample{Taken: time.Now()}}
	// Time may run out, so unfinished tables come last, and views, of which each
	// may cost a whole query, after the tables beside them.
	var turns [4][]*sql.Table
	for _, table := range schema.Tables {
		turn := 0
		if layers.Of(table) < layers.Plain {
			turn = 2
		}
		if table.View {
			turn++
		}
		turns[turn] = append(turns[turn], table)
	}
	for _, table := range slices.Concat(turns[:]...) {
		if limited.Err() == nil {
			s.firstRows(limited, table)
		}
	}
	for _, category := range s.categories {
		s.complete(limited, category)
	}
	return s.sample, cmp.Or(ctx.Err(), s.outage)
}

type sampling struct {
	db         *sql.DB
	sample     *Sample
	room       int
	categories []category
	outage     error
}

type category struct {
	table  *sql.Table
	column *Column
}

func (s *sampling) query(ctx context.Context, selection string, table *sql.Table, limit int) *sql.Result {
	ctx, cancel := context.WithTimeout(ctx, queryBudget)
	defer cancel()
	statement := "SELECT " + selection + " FROM " + TableName(s.db.Dialect(), table) + " LIMIT " + strconv.Itoa(limit)
	result, err := s.db.Query(ctx, sampler, statement, limit)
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

func (s *sampling) firstRows(ctx context.Context, table *sql.Table) {
	var names, selection []string
	for _, column := range table.Columns {
		if column.Kind != sql.Other || column.Type == "" {
			names, selection = append(names, column.Name), append(selection, s.db.Dialect().Ident(column.Name))
		}
	}
	if len(names) == 0 || s.outage != nil {
		return
	}
	result := s.query(ctx, strings.Join(selection, ", "), table, rowsPerTable)
	if result == nil {
		return
	}
	whole := len(result.Rows) < rowsPerTable && !result.Truncated
	for i, name := range names {
		column := observe(result.Rows, i, min(valuesPerColumn, max(s.room, categorySize)))
		column.Table, column.Name, column.Whole = table.ID(), name, whole
		column.mark(result.Rows, i)
		s.room -= len(column.Values)
		if !whole && column.Complete && column.Numbers+column.Dates == 0 && len(column.Values) <= categorySize {
			s.categories = append(s.categories, category{table, column})
		}
		column.Complete = column.Complete && whole
		s.sample.Columns = append(s.sample.Columns, column)
	}
}

func (s *sampling) complete(ctx context.Context, c category) {
	if ctx.Err() != nil || s.outage != nil {
		return
	}
	result := s.query(ctx, "DISTINCT "+s.db.Dialect().Ident(c.column.Name), c.table, 2*categorySize)
	if result == nil {
		return
	}
	all := observe(result.Rows, 0, valuesPerColumn)
	for _, value := range all.Values {
		if !slices.Contains(c.column.Values, value) {
			c.column.Values = append(c.column.Values, value)
		}
	}
	c.column.Complete = all.Complete && len(result.Rows) < 2*categorySize
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d($|[ T]\d\d:\d\d)`)

func observe(rows [][]any, i, most int) *Column {
	column := &Column{Complete: true}
	counts := map[string]int{}
	for _, row := range rows {
		if row[i] == nil {
			continue
		}
		column.Seen++
		text, isText := row[i].(string)
		if _, isNumber := display.Float(row[i]); isNumber {
			column.Numbers++
		}
		if !isText {
			continue
		}
		if column.note(text) && (counts[text] > 0 || len(counts) < most) {
			counts[text]++
			column.Repeats = column.Repeats || counts[text] > 1
		} else {
			column.Complete = false
		}
	}
	column.Values = slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	return column
}

// note counts text's shape, and reports whether it is worth keeping. Of dates,
// a few are enough to show how they are written.
func (c *Column) note(text string) bool {
	if text == "" || text[0] > '9' {
		return len(text) <= maxValueLength
	}
	if isoDate.MatchString(text) {
		day := text[:len(time.DateOnly)]
		c.Dates, c.Earliest, c.Latest = c.Dates+1, min(cmp.Or(c.Earliest, day), day), max(c.Latest, day)
		return c.Dates <= 2
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		c.Digits++
	}
	return len(text) <= maxValueLength
}

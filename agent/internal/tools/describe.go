package tools

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/internal/display"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// describe says what a statement counted, from its text and not from what its
// writer says of it.
func describe(s Statement, rows *sql.Result) *Result {
	r := &Result{DB: s.DB}
	r.Query = answer.Query{Database: s.DB.Name, Source: s.Source, SQL: s.SQL, Counted: tablesAndFilters(s.SQL, rows.Tables), Attempts: 1}
	if s.Source == answer.ByModel {
		r.Counted += metricNote(s, rows.Tables)
	}
	if s.Source == answer.ByModel && len(rows.Tables) == 0 && !s.Unreviewed {
		r.Warnings = []string{"The query reads no table, so its result comes from the model and not from your data."}
	}
	r.Warnings = append(r.Warnings, rows.Warnings...)
	for i, name := range rows.Columns {
		format := formatOf(s.DB, rows.Tables, name)
		if format != display.Ratio && isPercentage(s.SQL, rows, i) {
			format = display.Percent
		}
		r.Formats = append(r.Formats, format)
	}
	return r
}

// isPercentage reports whether a column is named as one, and runs to 100 and not to 1.
func isPercentage(statement string, rows *sql.Result, column int) bool {
	name := rows.Columns[column]
	isNamed := strings.Contains(name, "%") || slices.ContainsFunc(english.SplitName(name), func(word string) bool {
		return word == "pct" || word == "percent" || word == "percentage"
	})
	return isNamed && (sqlsyntax.Contains(statement, "100") || sqlsyntax.Contains(statement, "100.0") || slices.ContainsFunc(rows.Rows, func(row []any) bool {
		value, _ := display.Float(row[column])
		return math.Abs(value) > 1
	}))
}

func tablesAndFilters(statement string, tables []string) string {
	const longest = 300
	outer, nested := sqlsyntax.Conditions(statement)
	filters := ""
	if len(outer) > 0 {
		filters = ", where " + strings.Join(outer, "; ")
	}
	if len(nested) > 0 {
		filters += ", in part of the query where " + strings.Join(nested, "; ")
	}
	return "From " + cmp.Or(strings.Join(tables, ", "), "no table") + cmp.Or(english.Shorten(filters, longest), ", with no filter")
}

// metricNote says whether a model's calculation is the catalog's.
func metricNote(s Statement, tables []string) string {
	var followed []string
	for _, metric := range s.DB.Metrics {
		isWritten := func(text string) bool { return sqlsyntax.Contains(s.SQL, text) }
		if slices.Contains(tables, metric.Table.ID()) && xslices.All(xslices.Append(metric.Filters, metric.SQL), isWritten) {
			followed = append(followed, metric.Name)
		}
	}
	named := s.DB.MetricsIn(s.Question)
	switch {
	case len(followed) > 0:
		return "; " + english.List(followed, "and") + " as the catalog defines it"
	case len(named) > 0:
		return "; guessed by the model, not written as the catalog defines " + named[0].Name
	case sqlsyntax.Scan(s.SQL).Has("sum", "avg", "count", "total", "/"):
		return "; the calculation is the model's guess, not a catalog metric"
	}
	return ""
}

func formatOf(db *schema.Database, tables []string, name string) string {
	for _, metric := range db.Metrics {
		if english.Key(metric.Name) == english.Key(name) {
			return metric.Format
		}
	}
	for _, id := range tables {
		if table := db.Table(id); table != nil && table.Column(name) != nil {
			return db.ColumnFormat(table.Column(name))
		}
	}
	return db.Format(name)
}

package tools

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/review"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/source"
	"footnote/agent/internal/xslices"
	"footnote/internal/access"
	"footnote/internal/answer"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

const (
	// mostInputRows bounds each input of combine, and mostInputs their number.
	mostInputRows, mostInputs = 100_000, 12
	combinedName              = "combined"
)

var resultName = regexp.MustCompile(`(?i)^result_(\d{1,4})$`)

// canCombine reports whether there are two sources to join.
func canCombine(t *Tools) bool { return t.config.Combine != nil && len(t.SQL.all) > 1 }

// fetched is an input of combine: the result that is cited, and all of its rows.
type fetched struct {
	result *Result
	whole  *sql.Result
}

// combine runs SQLite over earlier results and attached tables. It reads the
// evidence, so it must not run beside other calls.
func (t *Tools) combine(ctx context.Context, c Call) output {
	inputs, names, err := fetcher{t.SQL, t.Evidence}.fetchInputs(ctx, c.SQL)
	if err != nil {
		return output{err: err}
	}
	tables := map[string]*sql.Result{}
	for name, in := range inputs {
		tables[name] = in.whole
	}
	engine, err := t.config.Combine(tables)
	if err != nil {
		return output{err: err}
	}
	db := sql.New(combinedName, engine, t.config.Guard)
	defer db.Close()
	s, err := source.New(source.Config{DB: db}, t.config.Log)
	if err != nil {
		return output{err: err}
	}
	// The inputs hold only what the asker may see, so no column of them is closed.
	question := answer.Question{Who: access.As(t.question.Who.ID, access.Role{Sensitive: true}), MaxRows: t.question.MaxRows}
	inner := New(Config{Sources: source.Set{s}, WithholdRows: t.config.WithholdRows, Log: t.config.Log}, &question, t.now, t.trace)
	view, err := s.View(ctx, question.Who, 0)
	if err != nil {
		return output{err: err}
	}
	result, err := inner.SQL.run(ctx, Statement{DB: view, SQL: c.SQL, Question: t.question.Text, Source: answer.ByModel})
	if err != nil {
		return output{err: err, text: inner.SQL.ErrorForModel(ctx, combinedName, c.SQL, err) + " " + listColumns(view)}
	}
	result.Combined = true
	for _, name := range names {
		result.Inputs = append(result.Inputs, Input{name, inputs[name].result})
	}
	result.Warnings = append(result.Warnings, unmatchedWarnings(ctx, inner.SQL, result, inputs)...)
	return outputOf(result)
}

func listColumns(db *schema.Database) string {
	var tables []string
	for _, table := range db.Tables {
		names := xslices.Map(table.Columns, func(c *schema.Column) string { return c.Name })
		tables = append(tables, table.ID()+"("+strings.Join(names, ", ")+")")
	}
	return "It has " + strings.Join(tables, "; ") + "."
}

// A fetcher gathers the inputs of combine.
type fetcher struct {
	databases *Databases
	evidence  Evidence
}

// fetchInputs returns the whole of each result and attached table that a statement names.
func (f fetcher) fetchInputs(ctx context.Context, statement string) (inputs map[string]fetched, names []string, err error) {
	inputs = map[string]fetched{}
	for _, token := range sqlsyntax.Scan(statement) {
		name := strings.ToLower(token.Value)
		if _, known := inputs[name]; known || !token.IsName() {
			continue
		}
		in, err := f.fetchInput(ctx, token.Value)
		switch {
		case err != nil:
			return nil, nil, err
		case in.result == nil:
			continue
		case in.whole.Truncated:
			return nil, nil, argumentError(fmt.Sprintf("%s is too large to combine, and a part of it would give a wrong answer; "+
				"use run_sql to filter it or group it by the key, to at most %d rows", name, mostInputRows))
		case len(names) == mostInputs:
			return nil, nil, argumentError(fmt.Sprintf("at most %d tables can be combined at once", mostInputs))
		}
		inputs[name], names = in, append(names, name)
	}
	if len(names) == 0 {
		return nil, nil, argumentError("it names no input; fetch rows with run_sql, and then name source 1 as result_1")
	}
	return inputs, names, nil
}

// fetchInput returns nothing for a name that is no input's.
func (f fetcher) fetchInput(ctx context.Context, name string) (fetched, error) {
	if number := resultName.FindStringSubmatch(name); number != nil {
		n, _ := strconv.Atoi(number[1]) // it is a few digits
		item := f.evidence.Item(n)
		if item == nil || item.Result == nil {
			return fetched{}, argumentError(fmt.Sprintf("source %d is not a result of run_sql or combine", n))
		}
		return f.refetch(ctx, item.Result)
	}
	var holders []*schema.Database
	for _, db := range f.databases.all {
		if f.databases.IsAttached(db.Name) && db.Table(name) != nil {
			holders = append(holders, db)
		}
	}
	switch len(holders) {
	case 0:
		return fetched{}, nil
	case 1:
		return f.fetchTable(ctx, holders[0], holders[0].Table(name))
	}
	return fetched{}, argumentError(fmt.Sprintf("several attached files have a table %s; fetch each with run_sql, and combine the results", name))
}

// refetch runs a query again if only its first rows were kept.
func (f fetcher) refetch(ctx context.Context, r *Result) (fetched, error) {
	if !r.Truncated || r.Combined {
		return fetched{r, &sql.Result{Columns: r.Columns, Rows: r.Rows, Truncated: r.Truncated}}, nil
	}
	whole, err := f.databases.Query(ctx, r.Database, r.SQL, mostInputRows)
	if err != nil && ctx.Err() == nil {
		return fetched{}, argumentError("an input could not be fetched whole: " + f.databases.ErrorForModel(ctx, r.Database, r.SQL, err))
	}
	return fetched{r, whole}, err
}

// fetchTable reads the columns of an attached table that the asker may see.
func (f fetcher) fetchTable(ctx context.Context, db *schema.Database, table *schema.Table) (fetched, error) {
	columns := xslices.Map(table.Columns, func(c *schema.Column) string { return db.Dialect.Ident(c.Name) })
	statement := "SELECT " + strings.Join(columns, ", ") + " FROM " + db.TableSQL(table)
	whole, err := f.databases.Query(ctx, db.Name, statement, mostInputRows)
	if err != nil {
		return fetched{}, err
	}
	result, shown := describe(Statement{DB: db, SQL: statement, Source: answer.ByModel}, whole), *whole
	if len(whole.Rows) > f.databases.question.MaxRows {
		shown.Rows, shown.Truncated = whole.Rows[:f.databases.question.MaxRows], true
	}
	f.databases.markAttached(&result.Query)
	SetRows(&result.Query, &shown)
	return fetched{result, whole}, nil
}

// unmatchedWarnings names the keys that a combined result's joins left without a partner.
func unmatchedWarnings(ctx context.Context, combined *Databases, r *Result, inputs map[string]fetched) (warnings []string) {
	all, checked := review.FindUnmatched(ctx, review.Query{
		DB: r.DB, SQL: r.SQL,
		Probe: func(ctx context.Context, statement string, maxRows int) (*sql.Result, error) {
			return combined.Query(ctx, combinedName, statement, maxRows)
		},
	})
	within := func(table string) string {
		if in, ok := inputs[strings.ToLower(table)]; ok {
			return " in " + in.result.Database
		}
		return ""
	}
	for _, u := range all {
		keys, verb := english.QuotedList(u.Keys), "has"
		if u.Count > len(u.Keys) {
			keys = fmt.Sprintf("%s and %d more", strings.Join(xslices.Map(u.Keys, strconv.Quote), ", "), u.Count-len(u.Keys))
		}
		if u.Count > 1 {
			verb = "have"
		}
		warnings = xslices.AppendMissing(warnings, fmt.Sprintf("%s%s %s no match%s.", keys, within(u.Table), verb, within(u.Other)))
	}
	if !checked {
		warnings = append(warnings, "I could not check that every key found a match in the other source.")
	}
	for _, in := range inputs {
		if limit := endingLimit.FindStringSubmatch(in.result.SQL); limit != nil && limit[1] == strconv.Itoa(len(in.whole.Rows)) {
			warnings = append(warnings, fmt.Sprintf("The query on %s takes only its first %s rows, so only those were combined.", in.result.Database, limit[1]))
		}
	}
	slices.Sort(warnings)
	return warnings
}

var endingLimit = regexp.MustCompile(`(?i)\b(?:LIMIT|FIRST)\s+(\d+)(?:\s+ROWS\s+ONLY)?[\s;]*$`)

// An Input is a result that another was combined from, and what that one's SQL calls it.
type Input struct {
	Name   string
	Result *Result
}

// WithInputs appends to results those that they were combined from.
func WithInputs(results []*Result) []*Result {
	results = slices.Clone(results)
	for i := 0; i < len(results); i++ {
		for _, in := range results[i].Inputs {
			results = xslices.AppendMissing(results, in.Result)
		}
		results = xslices.AppendMissing(results, results[i].Support...)
	}
	return results
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"footnote/internal/display"
	"footnote/internal/textfile"
	"footnote/sql"
)

type sqlCommand struct {
	JSON     bool     `help:"Print one JSON object."`
	Role     roleFlag `embed:""`
	Database string   `help:"Run it on this database. Needed when there are several." placeholder:"NAME"`
	SQL      []string `arg:"" name:"sql" help:"The statement, after --. A lone - reads it from standard input."`
}

// An sqlReport is what became of a statement.
type sqlReport struct {
	Outcome   string   `json:"outcome"`
	Reason    string   `json:"reason"`
	Code      string   `json:"code,omitempty"`
	Columns   []string `json:"columns"`
	Rows      [][]any  `json:"rows"`
	Truncated bool     `json:"truncated"`
	Warnings  []string `json:"warnings,omitempty"`
}

var sqlExitCodes = map[string]error{"ran": nil, "failed": exitCode(1), "refused": exitCode(3)}

func (c sqlCommand) Run(ctx context.Context, d *databaseSet) error {
	report := newSQLReport(c.query(ctx, d))
	var err error
	if c.JSON {
		err = d.printJSON(report)
	} else {
		err = report.print(d.stdout, d.stderr)
	}
	if err != nil {
		return err
	}
	return sqlExitCodes[report.Outcome]
}

func (c sqlCommand) query(ctx context.Context, d *databaseSet) (*sql.Result, error) {
	who, err := d.principal(c.Role.Role)
	if err != nil {
		return nil, err
	}
	db, err := c.choose(d)
	if err != nil {
		return nil, err
	}
	statement := strings.Join(c.SQL, " ")
	if statement == "-" {
		input, err := io.ReadAll(io.LimitReader(d.stdin, 1<<20)) // far past what the guard accepts
		if err != nil {
			return nil, err
		}
		statement = textfile.Input(input)
	}
	return db.Query(ctx, who, statement, d.cfg.Limits.Rows)
}

func (c sqlCommand) choose(d *databaseSet) (*sql.DB, error) {
	databases, err := d.all()
	switch {
	case err != nil:
		return nil, err
	case len(databases) == 0:
		return nil, errors.New("there is no database; name one with --db, or under databases in config.yaml")
	case c.Database == "" && len(databases) == 1:
		return databases[0], nil
	case c.Database == "":
		return nil, fmt.Errorf("there are several databases; choose one of %s with --database", databaseNames(databases))
	}
	for _, db := range databases {
		if strings.EqualFold(db.Name(), c.Database) {
			return db, nil
		}
	}
	return nil, fmt.Errorf("there is no database %q; choose one of %s", c.Database, databaseNames(databases))
}

func newSQLReport(result *sql.Result, err error) sqlReport {
	if err == nil {
		return sqlReport{Outcome: "ran", Columns: result.Columns, Rows: result.Rows, Truncated: result.Truncated, Warnings: result.Warnings}
	}
	report := sqlReport{Outcome: "failed", Reason: err.Error(), Columns: []string{}, Rows: [][]any{}}
	if fault, ok := errors.AsType[*sql.QueryError](err); ok {
		report.Code = fault.Code
		if fault.Refused() {
			report.Outcome = "refused"
		}
	}
	return report
}

func (r sqlReport) print(stdout, stderr io.Writer) error {
	if r.Outcome != "ran" {
		_, err := fmt.Fprintf(stderr, "bot: %s: %s\n", r.Outcome, display.Line(r.Reason))
		return err
	}
	for _, warning := range r.Warnings {
		fmt.Fprintln(stderr, "Warning:", display.Line(warning))
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	cells := make([]string, len(r.Columns))
	for i, name := range r.Columns {
		cells[i] = display.Line(name)
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
	for _, row := range r.Rows {
		for i, value := range row {
			if _, isNumber := display.Float(value); isNumber {
				digits, _ := json.Marshal(value) // all of them, and a finite number cannot fail
				cells[i] = string(digits)
			} else {
				cells[i] = display.Line(display.Value(value, display.Plain))
			}
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	if err := table.Flush(); err != nil || !r.Truncated {
		return err
	}
	_, err := fmt.Fprintf(stderr, "The result was cut after %d rows; limits.rows and guard.max_result_mb set the caps.\n", len(r.Rows))
	return err
}

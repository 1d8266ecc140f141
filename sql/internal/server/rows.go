package server

import (
	"context"
	stdsql "database/sql"

	"footnote/sql"
)

// Stream runs job, and decodes its rows until it wants no more. It leaves any
// others to abandon.
func Stream(ctx context.Context, abandon func(*stdsql.Rows), db querier, job sql.Job, decode func(typeName string, value any) any, args ...any) ([]string, error) {
	rows, err := db.QueryContext(ctx, job.Statement, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	columns, raw, into := make([]string, len(types)), make([]any, len(types)), make([]any, len(types))
	for i, column := range types {
		columns[i], into[i] = column.Name(), &raw[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		row := make([]any, len(raw))
		for i, value := range raw {
			if value != nil {
				row[i] = decode(types[i].DatabaseTypeName(), value)
			}
		}
		if !job.Emit(row) {
			abandon(rows)
			return columns, nil
		}
	}
	return columns, rows.Err()
}

// A querier is a pool, a connection or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*stdsql.Rows, error)
}

// Each calls use with every row of a query about the schema, as text in which
// NULL is empty. The row is reused.
func Each(ctx context.Context, db querier, query string, use func(row []string)) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	row, fields, into := make([]string, len(columns)), make([]stdsql.NullString, len(columns)), make([]any, len(columns))
	for i := range fields {
		into[i] = &fields[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		for i, field := range fields {
			row[i] = field.String
		}
		use(row)
	}
	return rows.Err()
}

package postgres

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"footnote/sql"
	"footnote/sql/internal/names"
	"footnote/sql/internal/query"
	"footnote/sql/internal/server"
)

var (
	//go:embed queries/stamp.sql
	stampQuery string
	//go:embed queries/tables.sql
	tablesQuery string
	//go:embed queries/columns.sql
	columnsQuery string
	//go:embed queries/keys.sql
	keysQuery string
	//go:embed queries/functions.sql
	functionsQuery string
	//go:embed queries/account.sql
	accountQuery string
)

// A catalog is what the guard must know of a database beyond its tables.
type catalog struct {
	searchPath string
	// These hold the names of functions: all of them, those that cannot read
	// tables, and those behind which a user's own code may stand.
	defined, pure, suspect names.Set
	rowTypes               names.Set
	elements               map[uint32]uint32 // from an array's type to its elements'
	// secured holds a warning for each table whose rows the account may not all see.
	secured      map[sql.Source]string
	invokerViews map[sql.Source]*sql.Table
}

func (e *engine) Stamp(ctx context.Context) (stamp string, err error) {
	ctx, cancel := context.WithTimeout(ctx, server.StampTimeout)
	defer cancel()
	if err := e.pool.QueryRow(ctx, stampQuery).Scan(&stamp); err != nil {
		return "", e.unreachable(err)
	}
	return stamp, nil
}

func (e *engine) Inspect(ctx context.Context) ([]*sql.Table, error) {
	in := &inspection{byOID: map[uint32]*sql.Table{}, catalog: &catalog{
		defined: names.Set{}, pure: names.Set{}, suspect: names.Set{}, rowTypes: names.Set{}, elements: map[uint32]uint32{},
		secured: map[sql.Source]string{}, invokerViews: map[sql.Source]*sql.Table{},
	}}
	err := e.readOnly(ctx, func(tx pgx.Tx) error {
		for _, read := range []func(context.Context, pgx.Tx) error{in.readSession, in.readFunctions, in.readTables, in.readColumns, in.readKeys, in.readRowSecurity} {
			if err := read(ctx, tx); err != nil {
				return fmt.Errorf("reading its schema: %w", err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	warmParser() // here, so that no statement's timeout pays for it
	for _, trace := range in.traces {
		trace()
	}
	e.catalog.Store(in.catalog)
	return in.tables, nil
}

// An inspection is a schema being read.
type inspection struct {
	*catalog
	tables []*sql.Table
	byOID  map[uint32]*sql.Table
	// traces fill in sources, once every table has its columns.
	traces []func()
}

func each(ctx context.Context, tx pgx.Tx, statement string, into []any, use func()) error {
	rows, err := tx.Query(ctx, statement)
	if err != nil {
		return err
	}
	_, err = pgx.ForEachRow(rows, into, func() error {
		use()
		return nil
	})
	return err
}

func (in *inspection) readSession(ctx context.Context, tx pgx.Tx) error {
	// The catalog's queries look costly to the planner, and are not.
	const session = `SELECT current_setting('search_path'), set_config('jit', 'off', true), set_config('standard_conforming_strings', 'on', true)`
	if err := tx.QueryRow(ctx, session).Scan(&in.searchPath, nil, nil); err != nil {
		return err
	}
	var array, element uint32
	const arrays = `SELECT typarray, CASE WHEN typtype = 'd' THEN typbasetype ELSE oid END FROM pg_type WHERE typarray <> 0 AND typdelim = ','`
	return each(ctx, tx, arrays, []any{&array, &element}, func() { in.elements[array] = element })
}

func (in *inspection) readFunctions(ctx context.Context, tx pgx.Tx) error {
	var name string
	var pure, suspect bool
	return each(ctx, tx, functionsQuery, []any{&name, &pure, &suspect}, func() {
		in.defined[name], in.pure[name], in.suspect[name] = true, pure, suspect
	})
}

func (in *inspection) readTables(ctx context.Context, tx pgx.Tx) error {
	var (
		row        sql.Table
		oid        uint32
		definition string
		parents    []uint32
	)
	into := []any{&oid, &row.Schema, &row.Name, &row.Qualify, &row.Comment, &row.View, &row.Hidden, &definition, &parents}
	return each(ctx, tx, tablesQuery, into, func() {
		t, definition, parents := new(row), definition, slices.Clone(parents)
		in.tables, in.byOID[oid] = append(in.tables, t), t
		in.rowTypes[t.Name] = !in.defined[t.Name] // a table named date does not hide the type
		in.traces = append(in.traces, func() {
			if t.View {
				query.TraceView(t, in.definition(definition), in.rules(in.tables))
			}
			for _, parent := range parents {
				inherit(t, in.byOID[parent])
			}
		})
	})
}

// inherit closes in a partition or child table what is closed in its parent.
func inherit(child, parent *sql.Table) {
	if parent == nil {
		return
	}
	child.Sources, parent.Parts = append(child.Sources, sourceOf(parent)), append(parent.Parts, sourceOf(child))
	for _, inherited := range parent.Columns {
		if c := child.Column(inherited.Name); c != nil {
			c.Sources = append(c.Sources, sql.Source{Schema: parent.Schema, Table: parent.Name, Column: inherited.Name})
		}
	}
}

func (in *inspection) readColumns(ctx context.Context, tx pgx.Tx) error {
	var (
		c                    sql.Column
		owner, typeOID       uint32
		category, expression string
	)
	into := []any{&owner, &c.Name, &c.Type, &typeOID, &category, &c.NotNull, &c.Comment, &c.Hidden, &c.Enum, &expression}
	return each(ctx, tx, columnsQuery, into, func() {
		t := in.byOID[owner]
		if t == nil {
			return
		}
		c.Kind = cmp.Or(kindsByType[typeOID], kindsByCategory[category], sql.Other)
		t.Columns = append(t.Columns, c)
		if i := len(t.Columns) - 1; expression != "" {
			definition := fmt.Sprintf("SELECT %s FROM %s", expression, pgx.Identifier{t.Schema, t.Name}.Sanitize())
			in.traces = append(in.traces, func() { query.TraceColumn(&t.Columns[i], in.definition(definition), in.rules(in.tables)) })
		}
	})
}

var (
	kindsByType = map[uint32]sql.Kind{
		pgtype.Int2OID: sql.Integer, pgtype.Int4OID: sql.Integer, pgtype.Int8OID: sql.Integer,
		pgtype.DateOID: sql.Date, pgtype.TimestampOID: sql.Timestamp, pgtype.TimestamptzOID: sql.Instant,
	}
	kindsByCategory = map[string]sql.Kind{"S": sql.Text, "E": sql.Text, "N": sql.Decimal, "B": sql.Boolean}
)

func (in *inspection) readKeys(ctx context.Context, tx pgx.Tx) error {
	var (
		owner, target       uint32
		primary             bool
		columns, refColumns []string
	)
	return each(ctx, tx, keysQuery, []any{&owner, &primary, &target, &columns, &refColumns}, func() {
		switch t := in.byOID[owner]; {
		case t == nil:
		case primary:
			t.PrimaryKey = columns
		case target == 0:
			t.Unique = append(t.Unique, columns)
		case in.byOID[target] != nil:
			t.ForeignKeys = append(t.ForeignKeys, sql.ForeignKey{Columns: columns, RefTable: in.byOID[target].ID(), RefColumns: refColumns})
		}
	})
}

func (e *engine) Account(ctx context.Context) (*sql.Account, error) {
	ctx, cancel := context.WithTimeout(ctx, server.StampTimeout)
	defer cancel()
	var (
		account  sql.Account
		database string
		schemas  []string
	)
	if err := e.pool.QueryRow(ctx, accountQuery).Scan(&database, &schemas, &account.Excess); err != nil {
		return nil, e.unreachable(err)
	}
	if c := e.catalog.Load(); c != nil {
		for _, warning := range slices.Sorted(maps.Values(c.secured)) {
			account.Notes = append(account.Notes, warning+" Give it a SELECT policy there, or BYPASSRLS.")
		}
	}
	account.Grants = []string{
		"CREATE ROLE footnote_reader LOGIN PASSWORD '...';",
		"ALTER ROLE footnote_reader SET default_transaction_read_only = on;",
		fmt.Sprintf("GRANT CONNECT ON DATABASE %s TO footnote_reader;", dialect{}.Ident(database)),
	}
	for _, schema := range schemas {
		schema = dialect{}.Ident(schema)
		account.Grants = append(account.Grants,
			fmt.Sprintf("GRANT USAGE ON SCHEMA %s TO footnote_reader;", schema),
			fmt.Sprintf("GRANT SELECT ON ALL TABLES IN SCHEMA %s TO footnote_reader;", schema))
	}
	return &account, nil
}

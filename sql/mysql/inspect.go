package mysql

import (
	"cmp"
	"context"
	"crypto/sha256"
	stdsql "database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"footnote/internal/sqlsyntax"
	"footnote/sql"
	"footnote/sql/internal/names"
	"footnote/sql/internal/query"
	"footnote/sql/internal/server"
)

// A catalog is what the guard must know of a database beyond its tables.
type catalog struct {
	database    string
	mariaDB     bool
	foldsTables bool // the server ignores case in tables' names
	knowsZone   bool
	stored      names.Set // the database's own functions
}

// An inspection is a schema being read.
type inspection struct {
	*catalog
	tables []*sql.Table
	byName map[string]*sql.Table
	// traces fill in sources, once every table has its columns.
	traces []func()
}

// A listing is a query about the schema, and the reader of its rows.
type listing struct {
	query string
	read  func(*inspection, []string)
}

var listings = []listing{
	{`SELECT routine_name FROM information_schema.routines
		WHERE routine_schema = DATABASE() AND routine_type = 'FUNCTION' ORDER BY 1`, (*inspection).addFunction},
	{`SELECT table_name, table_type, table_comment FROM information_schema.tables
		WHERE table_schema = DATABASE() AND table_type <> 'SEQUENCE' ORDER BY 1`, (*inspection).addTable},
	{`SELECT table_name, view_definition FROM information_schema.views
		WHERE table_schema = DATABASE() ORDER BY 1`, ofTable((*inspection).addView)},
	{`SELECT table_name, column_name, column_type, data_type, is_nullable, column_comment, extra, generation_expression
		FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY 1, ordinal_position`, ofTable((*inspection).addColumn)},
	{`SELECT table_name, constraint_name, ordinal_position, column_name, referenced_table_name, referenced_column_name
		FROM information_schema.key_column_usage
		WHERE table_schema = DATABASE() AND coalesce(referenced_table_schema, table_schema) = DATABASE()
		ORDER BY 1, 2, 5, 3`, ofTable((*inspection).addKeyPart)},
}

// ofTable adapts a reader to rows that start with a table's name.
func ofTable(read func(*inspection, *sql.Table, []string)) func(*inspection, []string) {
	return func(in *inspection, row []string) {
		if t := in.byName[row[0]]; t != nil {
			read(in, t, row[1:])
		}
	}
}

// Stamp reads the whole description: the server keeps no cheaper sign of change.
func (e *engine) Stamp(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, server.StampTimeout)
	defer cancel()
	conn, err := e.connect(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	hash := sha256.New()
	for _, l := range listings {
		if err := server.Each(ctx, conn, l.query, func(row []string) { fmt.Fprintln(hash, strings.Join(row, "\x00")) }); err != nil {
			return "", fmt.Errorf("reading its schema: %w", err)
		}
	}
	return string(hash.Sum(nil)), nil
}

func (e *engine) Inspect(ctx context.Context) ([]*sql.Table, error) {
	conn, err := e.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	in := &inspection{byName: map[string]*sql.Table{}}
	if in.catalog, err = e.readCatalog(ctx, conn); err != nil {
		return nil, err
	}
	for _, l := range listings {
		if err := server.Each(ctx, conn, l.query, func(row []string) { l.read(in, row) }); err != nil {
			return nil, fmt.Errorf("reading its schema: %w", err)
		}
	}
	for _, trace := range in.traces {
		trace()
	}
	e.catalog.Store(in.catalog)
	return in.tables, nil
}

func (e *engine) readCatalog(ctx context.Context, conn *stdsql.Conn) (*catalog, error) {
	c := &catalog{stored: names.Set{}}
	err := conn.QueryRowContext(ctx, `SELECT DATABASE(), VERSION() LIKE '%MariaDB%', @@lower_case_table_names <> 0,
		CONVERT_TZ('2020-01-01', '+00:00', `+dialect{}.String(e.zone.String())+`) IS NOT NULL`).
		Scan(&c.database, &c.mariaDB, &c.foldsTables, &c.knowsZone)
	if err == nil && systemDatabases[strings.ToLower(c.database)] {
		err = fmt.Errorf("%s is the server's own database; name yours in the url", c.database)
	}
	return c, err
}

func (in *inspection) addFunction(row []string) { in.stored[strings.ToLower(row[0])] = true }

func (in *inspection) addTable(row []string) {
	t := &sql.Table{Name: row[0], View: row[1] == "VIEW"}
	if t.View {
		t.Sources = []sql.Source{{}} // until its definition says more
	} else {
		t.Comment = row[2]
	}
	in.tables, in.byName[t.Name] = append(in.tables, t), t
}

func (in *inspection) addView(t *sql.Table, row []string) {
	definition := row[0] // empty without the SHOW VIEW privilege
	in.traces = append(in.traces, func() { query.TraceView(t, in.definition(definition), in.rules(in.tables)) })
}

func (in *inspection) addColumn(t *sql.Table, row []string) {
	name, fullType, baseType, nullable, comment, extra, expression := row[0], row[1], row[2], row[3], row[4], row[5], row[6]
	c := sql.Column{
		Name: name, Type: fullType, Kind: cmp.Or(kinds[baseType], sql.Other), NotNull: nullable == "NO",
		Comment: comment, Hidden: strings.Contains(extra, "INVISIBLE"),
	}
	switch {
	case fullType == "tinyint(1)" || fullType == "bit(1)":
		c.Kind = sql.Boolean
	case baseType == "enum":
		for _, label := range enumLabel.FindAllStringSubmatch(fullType, -1) {
			c.Enum = append(c.Enum, enumEscapes.Replace(label[1]))
		}
	}
	t.Columns = append(t.Columns, c)
	if i := len(t.Columns) - 1; expression != "" {
		in.traces = append(in.traces, func() { traceGenerated(t, &t.Columns[i], expression) })
	}
}

// traceGenerated looks for names in an expression that cannot be parsed, since
// the server lists it with its quotes escaped. It may use only its own row.
func traceGenerated(t *sql.Table, generated *sql.Column, expression string) {
	for _, c := range t.Columns {
		if strings.Contains(strings.ToLower(expression), strings.ToLower(names.Quote(c.Name, "`"))) {
			generated.Sources = append(generated.Sources, sql.Source{Table: t.Name, Column: c.Name})
		}
	}
}

var (
	enumLabel   = regexp.MustCompile(`'((?:[^']|'')*)'`)
	enumEscapes = strings.NewReplacer("''", "'", `\\`, `\`)

	kinds = map[string]sql.Kind{
		"char": sql.Text, "varchar": sql.Text, "tinytext": sql.Text, "text": sql.Text, "mediumtext": sql.Text,
		"longtext": sql.Text, "enum": sql.Text, "set": sql.Text,
		"tinyint": sql.Integer, "smallint": sql.Integer, "mediumint": sql.Integer, "int": sql.Integer,
		"bigint": sql.Integer, "year": sql.Integer,
		"decimal": sql.Decimal, "float": sql.Decimal, "double": sql.Decimal,
		"date": sql.Date, "datetime": sql.Timestamp, "timestamp": sql.Instant,
	}
)

func (*inspection) addKeyPart(t *sql.Table, row []string) {
	constraint, first, column, target, targetColumn := row[0], row[1] == "1", row[2], row[3], row[4]
	switch {
	case target != "":
		if first || t.ForeignKeys == nil {
			t.ForeignKeys = append(t.ForeignKeys, sql.ForeignKey{RefTable: target})
		}
		key := &t.ForeignKeys[len(t.ForeignKeys)-1]
		key.Columns, key.RefColumns = append(key.Columns, column), append(key.RefColumns, targetColumn)
	case constraint == "PRIMARY":
		t.PrimaryKey = append(t.PrimaryKey, column)
	case first || t.Unique == nil:
		t.Unique = append(t.Unique, []string{column})
	default:
		t.Unique[len(t.Unique)-1] = append(t.Unique[len(t.Unique)-1], column)
	}
}

func (e *engine) Account(ctx context.Context) (*sql.Account, error) {
	ctx, cancel := context.WithTimeout(ctx, server.StampTimeout)
	defer cancel()
	conn, err := e.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	c, err := e.readCatalog(ctx, conn)
	if err != nil {
		return nil, err
	}
	account := &sql.Account{Grants: []string{
		"CREATE USER 'footnote_reader'@'%' IDENTIFIED BY '...';",
		fmt.Sprintf("GRANT SELECT, SHOW VIEW ON %s.* TO 'footnote_reader'@'%%';", dialect{}.Ident(c.database)),
	}}
	if !c.knowsZone && e.zone.String() != "UTC" {
		account.Notes = append(account.Notes, fmt.Sprintf(
			"the server does not know the zone %s, so today's offset stands for the whole year; load its tables with mysql_tzinfo_to_sql", e.zone))
	}
	err = server.Each(ctx, conn, "SHOW GRANTS", func(row []string) { account.Excess = append(account.Excess, excess(row[0])...) })
	account.Excess = slices.Compact(account.Excess)
	const most = 6
	if len(account.Excess) > most {
		account.Excess = append(account.Excess[:most], "...")
	}
	return account, err
}

// excess lists the privileges in a GRANT that reading does not need.
func excess(grant string) (privileges []string) {
	tokens := lexical.Scan(grant)
	on := slices.IndexFunc(tokens, func(t sqlsyntax.Token) bool { return t.Is("on") })
	if on < 0 || !tokens[0].Is("grant") {
		return nil
	}
	for _, privilege := range tokens[1:on].Split(",", 0) {
		if !privilege[0].Is("select", "usage", "show") {
			privileges = append(privileges, privilege.In(grant))
		}
	}
	return privileges
}

package trino

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"footnote/sql"
	"footnote/sql/internal/names"
	"footnote/sql/internal/server"
)

// known is what the guard must know of a cluster beyond its tables.
type known struct {
	catalog             string
	catalogs, functions names.Set
	definitions         map[sql.Source]string // of views
}

// A listing is some tables as the server describes them now.
type listing struct {
	tables      []*sql.Table
	byName      map[sql.Source]*sql.Table
	definitions map[sql.Source]string
}

func nameOf(t *sql.Table) sql.Source { return sql.Source{Schema: t.Schema, Table: t.Name} }

// within is a condition on a column that holds schemas' names.
func (e *engine) within(column string) string {
	if e.schema == "" {
		return column + " <> 'information_schema'"
	}
	return column + " = " + dialect{}.String(e.schema)
}

// list describes the given tables, or all of them.
func (e *engine) list(ctx context.Context, only []*sql.Table) (*listing, error) {
	where := " WHERE " + e.within("table_schema")
	if only != nil {
		var schemas, tables []string
		for _, t := range only {
			schemas, tables = append(schemas, dialect{}.String(t.Schema)), append(tables, dialect{}.String(t.Name))
		}
		where = fmt.Sprintf(" WHERE table_schema IN (%s) AND table_name IN (%s)", strings.Join(schemas, ", "), strings.Join(tables, ", "))
	}
	l := &listing{byName: map[sql.Source]*sql.Table{}, definitions: map[sql.Source]string{}}
	query := `SELECT table_schema, table_name, column_name, data_type, is_nullable, comment, ordinal_position FROM information_schema.columns` + where +
		` UNION ALL SELECT table_schema, table_name, NULL, view_definition, NULL, NULL, 0 FROM information_schema.views` + where + ` ORDER BY 1, 2, 7`
	return l, server.Each(ctx, e.pool, query, func(row []string) {
		name := sql.Source{Schema: row[0], Table: row[1]}
		if row[2] == "" {
			l.definitions[name] = row[3]
			return
		}
		t := l.byName[name]
		if t == nil {
			t = &sql.Table{Schema: name.Schema, Name: name.Table, Qualify: name.Schema != e.schema}
			l.tables, l.byName[name] = append(l.tables, t), t
		}
		t.Columns = append(t.Columns, sql.Column{Name: row[2], Type: row[3], Kind: kindOf(row[3]), NotNull: row[4] == "NO", Comment: row[5]})
	})
}

func (e *engine) Stamp(ctx context.Context) (string, error) {
	ping, cancel := context.WithTimeout(ctx, server.StampTimeout)
	defer cancel()
	if err := server.Each(ping, e.planner, "SELECT 1", func([]string) {}); err != nil {
		return "", e.unreachable(err)
	}
	l, err := e.list(ctx, nil)
	if err != nil {
		return "", e.unreachable(err)
	}
	hash := sha256.New()
	for _, t := range l.tables {
		fmt.Fprintln(hash, *t, l.definitions[nameOf(t)])
	}
	return string(hash.Sum(nil)), nil
}

// checkCurrent returns sql.ErrStale if any of tables has changed since k.
func (e *engine) checkCurrent(ctx context.Context, k *known, tables []*sql.Table) error {
	if tables == nil {
		return nil
	}
	now, err := e.list(ctx, tables)
	if err != nil {
		return err
	}
	for _, t := range tables {
		current := now.byName[nameOf(t)]
		sameColumns := current != nil && slices.EqualFunc(t.Columns, current.Columns, func(a, b sql.Column) bool { return a.Name == b.Name })
		if !sameColumns || now.definitions[nameOf(t)] != k.definitions[nameOf(t)] {
			return sql.ErrStale
		}
	}
	return nil
}

func (e *engine) Inspect(ctx context.Context) ([]*sql.Table, error) {
	l, err := e.list(ctx, nil)
	if err != nil {
		return nil, e.unreachable(err)
	}
	k := &known{catalog: e.catalog, catalogs: names.Set{}, functions: names.Set{}, definitions: maps.Clone(l.definitions)}
	here := fmt.Sprintf(" WHERE catalog_name = %s AND %s", dialect{}.String(e.catalog), e.within("schema_name"))
	for query, read := range map[string]func([]string){
		"SHOW CATALOGS":  func(row []string) { k.catalogs[row[0]] = true },
		"SHOW FUNCTIONS": func(row []string) { k.functions[strings.ToLower(row[0])] = true },
		"SELECT schema_name, name, definition FROM system.metadata.materialized_views" + here: func(row []string) {
			l.definitions[sql.Source{Schema: row[0], Table: row[1]}] = row[2]
		},
		"SELECT schema_name, table_name, comment FROM system.metadata.table_comments" + here: func(row []string) {
			if t := l.byName[sql.Source{Schema: row[0], Table: row[1]}]; t != nil {
				t.Comment = row[2]
			}
		},
	} {
		if err := server.Each(ctx, e.pool, query, read); err != nil {
			return nil, e.unreachable(err)
		}
	}
	if err := e.traceViews(ctx, k, l); err != nil {
		return nil, err
	}
	e.known.Store(k)
	return l.tables, nil
}

func (e *engine) traceViews(ctx context.Context, k *known, l *listing) error {
	homonyms := map[string]int{}
	for _, t := range l.tables {
		homonyms[t.Name]++
	}
	// A view's bare names belong to the session that made it, which is unknown.
	unique := func(t *sql.Table) bool { return homonyms[t.Name] == 1 }
	trace := func(query string) ([]sql.Source, error) { return e.sources(ctx, k, l.tables, query, unique) }

	traced := make([]sql.Table, len(l.tables))
	var group errgroup.Group
	group.SetLimit(4)
	for i, t := range l.tables {
		traced[i] = *t
		if definition, ok := l.definitions[nameOf(t)]; ok {
			group.Go(func() error { return traceView(&traced[i], definition, trace) })
		}
	}
	err := group.Wait()
	for i, t := range l.tables {
		*t = traced[i]
	}
	return err
}

// traceView plans a view's definition. Tracing it column by column takes a plan
// for each, so that is done only where something sensitive would close it all.
func traceView(view *sql.Table, definition string, trace func(string) ([]sql.Source, error)) (err error) {
	view.View, view.Columns = true, slices.Clone(view.Columns)
	view.Sources, err = trace(definition)
	if err != nil || !slices.ContainsFunc(view.Sources, func(s sql.Source) bool { return names.Sensitive(s.Table, s.Column) }) {
		return err
	}
	from := " FROM (" + definition + "\n)"
	for i := range view.Columns {
		if view.Columns[i].Sources, err = trace("SELECT " + quote(view.Columns[i].Name) + from); err != nil {
			return err
		}
	}
	view.Sources, err = trace("SELECT 1" + from)
	return err
}

// sources lists what a query reads, or the zero Source if that is unknown.
func (e *engine) sources(ctx context.Context, k *known, tables []*sql.Table, query string, reachable func(*sql.Table) bool) ([]sql.Source, error) {
	r, err := newProbeQuery(k, tables, query, reachable)
	var usage *sql.Usage
	if err == nil {
		usage, err = e.plan(ctx, r)
	}
	if _, ok := errors.AsType[*sql.QueryError](e.classify(err)); ok {
		return []sql.Source{{}}, nil
	} else if err != nil {
		return nil, e.classify(err)
	}
	for _, t := range usage.Tables {
		usage.Columns = append(usage.Columns, nameOf(t))
	}
	return usage.Columns, nil
}

var kinds = map[string]sql.Kind{
	"varchar": sql.Text, "char": sql.Text, "boolean": sql.Boolean, "date": sql.Date, "timestamp": sql.Timestamp,
	"tinyint": sql.Integer, "smallint": sql.Integer, "integer": sql.Integer, "bigint": sql.Integer,
	"decimal": sql.Decimal, "real": sql.Decimal, "double": sql.Decimal,
}

func kindOf(typeName string) sql.Kind {
	if strings.HasPrefix(typeName, "timestamp") && strings.HasSuffix(typeName, "with time zone") {
		return sql.Instant
	}
	base, _, _ := strings.Cut(typeName, "(")
	return cmp.Or(kinds[base], sql.Other)
}

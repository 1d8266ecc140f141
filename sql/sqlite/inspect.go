package sqlite

import (
	"cmp"
	"context"
	"errors"
	"slices"

	lib "modernc.org/sqlite/lib"

	"footnote/sql"
	"footnote/sql/internal/affinity"
	"footnote/sql/internal/names"
)

func (e *engine) Inspect(ctx context.Context) (tables []*sql.Table, err error) {
	err = e.with(ctx, func(c *conn) (err error) {
		// While this statement is open, the file is locked once for all the others.
		_, lockErr := c.query("SELECT 1 FROM sqlite_schema", func([]any) bool {
			tables, err = inspect(c)
			return false
		})
		return cmp.Or(err, lockErr)
	})
	if err != nil {
		return nil, e.unreadable(err)
	}
	return tables, nil
}

func inspect(c *conn) ([]*sql.Table, error) {
	shadows, err := shadowTables(c)
	if err != nil {
		return nil, err
	}
	objects, err := c.records(`SELECT name, type, sql, rootpage FROM sqlite_schema
		WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`)
	if err != nil {
		return nil, err
	}
	var tables []*sql.Table
	derived := map[*sql.Table]string{} // the definitions of those with sources to trace
	for _, object := range objects {
		if shadows[object.text(0)] {
			continue
		}
		t := &sql.Table{Name: object.text(0), View: object.text(1) == "view"}
		generated, err := describe(c, t)
		if fault, ok := errors.AsType[*failure](err); ok && fault.code == lib.SQLITE_ERROR {
			continue // a broken view, or a virtual table whose module is absent
		} else if err != nil {
			return nil, err
		}
		tables = append(tables, t)
		if generated || object.number(3) == 0 {
			derived[t] = object.text(2)
		}
	}
	resolveForeignKeys(tables)
	traceSources(c, tables, derived)
	return tables, nil
}

// shadowTables names the tables in which virtual tables keep their data.
func shadowTables(c *conn) (map[string]bool, error) {
	list, err := c.records("PRAGMA table_list")
	shadows := map[string]bool{}
	for _, entry := range list {
		if entry.text(2) == "shadow" {
			shadows[entry.text(1)] = true
		}
	}
	return shadows, err
}

func pragma(c *conn, name, object string) ([]record, error) {
	return c.records("PRAGMA " + name + "(" + names.Quote(object, `"`) + ")")
}

// describe fills in t's columns and keys, and reports whether any column is
// generated.
func describe(c *conn, t *sql.Table) (generated bool, err error) {
	const name, declared, notNull, keyPosition, hidden = 1, 2, 3, 5, 6
	columns, err := pragma(c, "table_xinfo", t.Name)
	if err != nil {
		return false, err
	}
	for _, column := range columns {
		if column.number(hidden) != 1 {
			t.Columns = append(t.Columns, sql.Column{
				Name: column.text(name), Type: column.text(declared), Kind: affinity.KindOf(column.text(declared)),
				NotNull: column.number(notNull) != 0 || column.number(keyPosition) != 0,
			})
		}
		generated = generated || column.number(hidden) > 1
	}
	slices.SortStableFunc(columns, func(a, b record) int { return a.number(keyPosition) - b.number(keyPosition) })
	for _, column := range columns {
		if column.number(keyPosition) != 0 {
			t.PrimaryKey = append(t.PrimaryKey, column.text(name))
		}
	}
	if t.View {
		return false, nil
	}
	return generated, errors.Join(describeUnique(c, t), describeForeignKeys(c, t))
}

func describeUnique(c *conn, t *sql.Table) error {
	const name, unique, origin, partial = 1, 2, 3, 4
	indexes, err := pragma(c, "index_list", t.Name)
	if err != nil {
		return err
	}
	for _, index := range indexes {
		if index.number(unique) == 0 || index.number(partial) != 0 || index.text(origin) == "pk" {
			continue
		}
		parts, err := pragma(c, "index_info", index.text(name))
		if err != nil {
			return err
		}
		var key []string
		for _, part := range parts {
			key = append(key, part.text(2))
		}
		if !slices.Contains(key, "") { // an expression has no name
			t.Unique = append(t.Unique, key)
		}
	}
	return nil
}

func describeForeignKeys(c *conn, t *sql.Table) error {
	const position, table, from, to = 1, 2, 3, 4
	parts, err := pragma(c, "foreign_key_list", t.Name)
	for _, part := range parts {
		if part.number(position) == 0 {
			t.ForeignKeys = append(t.ForeignKeys, sql.ForeignKey{RefTable: part.text(table)})
		}
		key := &t.ForeignKeys[len(t.ForeignKeys)-1]
		key.Columns = append(key.Columns, part.text(from))
		if part.text(to) != "" {
			key.RefColumns = append(key.RefColumns, part.text(to))
		}
	}
	slices.Reverse(t.ForeignKeys) // SQLite lists the last first
	return err
}

// resolveForeignKeys spells each key's target as the target does, and drops
// keys that lead nowhere: SQLite checks neither.
func resolveForeignKeys(tables []*sql.Table) {
	byName := make(map[string]*sql.Table, len(tables))
	for _, t := range tables {
		byName[names.Fold(t.Name)] = t
	}
	for _, t := range tables {
		declared := t.ForeignKeys
		t.ForeignKeys = nil
		for _, key := range declared {
			target := byName[names.Fold(key.RefTable)]
			if target == nil {
				continue
			}
			if key.RefColumns == nil {
				key.RefColumns = target.PrimaryKey
			}
			resolved := sql.ForeignKey{Columns: key.Columns, RefTable: target.Name}
			for _, name := range key.RefColumns {
				if c := target.Column(name); c != nil {
					resolved.RefColumns = append(resolved.RefColumns, c.Name)
				}
			}
			if len(resolved.RefColumns) == len(resolved.Columns) {
				t.ForeignKeys = append(t.ForeignKeys, resolved)
			}
		}
	}
}

package tools

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/source"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// Databases are those of one question, as its readers may see them.
type Databases struct {
	*binding
	all  []*schema.Database
	down map[string]error
	// attached holds the databases that are files of the conversation, and
	// unreadable why others of its files are not sources.
	attached   map[string]bool
	unreadable map[string]error
	// timedOut holds the statements that took too long. Calls run side by side.
	timedOut sync.Map
}

// All returns those that have a table that the asker may see.
func (d *Databases) All() []*schema.Database { return d.all }

// Named returns one of All. The name of a lone one may be left out.
func (d *Databases) Named(name string) (*schema.Database, error) {
	var names []string
	for _, db := range d.all {
		if strings.EqualFold(db.Name, name) || name == "" && len(d.all) == 1 {
			return db, nil
		}
		names = append(names, db.Name)
	}
	if err := d.down[name]; err != nil {
		return nil, err
	}
	return nil, argumentError(fmt.Sprintf("there is no database %.80q; there is %.1000s", name, strings.Join(names, ", ")))
}

// Down names the databases that cannot be read, and says why the first cannot.
func (d *Databases) Down() ([]string, error) {
	names := slices.Sorted(maps.Keys(d.down))
	if len(names) == 0 {
		return nil, nil
	}
	return names, d.down[names[0]]
}

// Loading names the databases that LoadReady did not wait for.
func (d *Databases) Loading() []string {
	names, _ := d.Down()
	return slices.DeleteFunc(names, func(name string) bool { return !errors.Is(d.down[name], source.ErrLoading) })
}

// DatabaseOf returns the first of databases that has most of a statement's names as tables.
func DatabaseOf(databases []*schema.Database, statement string) *schema.Database {
	if len(databases) == 1 {
		return databases[0]
	}
	counts := make([]int, len(databases))
	for i, db := range databases {
		counts[i] = len(TablesOf(db, statement))
	}
	return databases[slices.Index(counts, slices.Max(counts))]
}

// TablesOf returns the tables whose names stand in a statement.
func TablesOf(db *schema.Database, statement string) (tables []*schema.Table) {
	for _, token := range sqlsyntax.Scan(statement) {
		if table := db.Table(token.Value); token.IsName() && table != nil && !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	return tables
}

// Check reports whether the guard would let the asker run a statement.
func (d *Databases) Check(ctx context.Context, database, statement string) error {
	s, err := d.config.Sources.Named(database)
	if err != nil {
		return err
	}
	if err := s.Check(ctx, d.question.Who, statement); err != nil {
		return s.PublicError(err)
	}
	return nil
}

// Query runs a statement through the guard, and leaves no evidence. Its error
// may be shown to the asker.
func (d *Databases) Query(ctx context.Context, database, statement string, maxRows int) (*sql.Result, error) {
	s, err := d.config.Sources.Named(database)
	if err != nil {
		return nil, err
	}
	result, err := s.Query(ctx, d.question.Who, statement, maxRows)
	if err != nil {
		return nil, s.PublicError(err)
	}
	return result, nil
}

package sheet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"footnote/sql/internal/bulk"
	"footnote/sql/internal/names"
)

const (
	maxColumns = 1999 // SQLite's own limit, less one for the name of the file
	maxTables  = 5000
)

var errEmpty = errors.New("it is empty; it needs a row of column names, then the data")

// A converter writes files' tables to one SQLite database.
type converter struct {
	options Options
	db      *bulk.Writer
	// dir takes the scratch files.
	dir    string
	tables []*table
	taken  map[string]bool
	// inFolder is set when the tables come from several files.
	inFolder bool
}

// convert fails only if no table at all can be read.
func convert(ctx context.Context, files listing, database string, options Options) (tables []*table, err error) {
	db, err := bulk.Open(database, "")
	if err != nil {
		return nil, cacheError{err}
	}
	defer func() { err = cmp.Or(err, inCache(db.Close())) }()
	c := &converter{options: options, db: db, dir: filepath.Dir(database), taken: map[string]bool{}, inFolder: files.isFolder}
	for _, path := range files.paths {
		err := c.readFile(ctx, path)
		if err != nil && files.isFolder {
			err = c.addUnreadable(stem(path), filepath.Base(path), err)
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case len(c.tables) == 0 && files.isFolder:
		return nil, errors.New("the folder holds no CSV, TSV, xlsx or Parquet file; folders within it are not read")
	case len(c.tables) == 0:
		return nil, errEmpty
	case !slices.ContainsFunc(c.tables, func(t *table) bool { return t.Problem == "" }):
		return nil, fmt.Errorf("%s: %s", c.tables[0].Origin, c.tables[0].Problem)
	}
	if err := c.addUnions(); err != nil {
		return nil, err
	}
	return c.tables, inCache(db.Commit())
}

func (c *converter) readFile(ctx context.Context, path string) (err error) {
	defer func() {
		if recover() != nil { // the Parquet library trusts a file's offsets
			err = errors.New("it is damaged; export it again")
		}
	}()
	switch kind := format(path); {
	case isUnsupported(path):
		return errors.New("its format cannot be read; save it as .xlsx or .csv")
	case isGzip(path) && (kind == ".parquet" || strings.HasPrefix(kind, ".xls")):
		return errors.New("only text is read through .gz; unpack it")
	case kind == ".parquet":
		return c.readParquet(ctx, path)
	case strings.HasPrefix(kind, ".xls"):
		return c.readWorkbook(ctx, path)
	}
	return c.readDelimited(ctx, path)
}

// readSheet adds the tables that stand one below another in a sheet.
func (c *converter) readSheet(ctx context.Context, s *rowStream, name, origin string) error {
	for s.peek(0) != nil {
		t := &table{Origin: origin, Doubts: slices.Clone(s.doubts)}
		if err := c.readTable(ctx, s, t, name); err != nil {
			return err
		}
		if s.peek(0) != nil {
			t.doubt("line %d starts a second table, which was read as a table of its own", s.peek(0).line)
		}
	}
	return s.err
}

// readTable makes two passes: one that learns how the cells are to be read and
// sets the rows of data aside, and one that stores them.
func (c *converter) readTable(ctx context.Context, s *rowStream, t *table, name string) error {
	head, err := readHeader(s, t)
	if err != nil {
		return cmp.Or(s.err, err)
	}
	kept, err := newSpool(c.dir)
	if err != nil {
		return err
	}
	defer kept.close()
	b := newBody(s, t, head, kept)
	if err := b.read(ctx); err != nil {
		return err
	}
	columns := b.columns()
	if len(columns) > maxColumns {
		return fmt.Errorf("it has more than %d columns; remove some, or turn them into rows", maxColumns)
	}
	typeColumns(columns, s.delimiter, c.options)
	findFillDown(columns, b.rows)
	if beside := tableBeside(columns); beside != nil {
		t.doubt("the columns from %s on may be a second table, whose rows have nothing to do with those beside them", beside.name)
	}
	for _, column := range columns {
		t.Columns = append(t.Columns, column.field(head.scale))
	}
	return c.store(t, name, func(insert *bulk.Insert) error {
		return kept.each(ctx, b.skipFirst, func(r *row) error {
			for _, column := range columns {
				column.store(insert, r)
			}
			return inCache(insert.EndRow())
		})
	})
}

// store creates t under a free name, and has fill insert its rows.
func (c *converter) store(t *table, name string, fill func(*bulk.Insert) error) error {
	if len(c.tables) >= maxTables {
		return fmt.Errorf("there are more than %d tables; put some together", maxTables)
	}
	t.Name = uniqueName(name, "sheet", c.taken)
	columns := make([]bulk.Column, len(t.Columns))
	for i, f := range t.Columns {
		columns[i] = bulk.Column{Name: f.Name, Type: f.Type}
	}
	insert, err := c.db.Create(t.Name, columns)
	if err != nil {
		return cacheError{err}
	}
	isWhole := false
	defer func() {
		if !isWhole { // also after a panic
			delete(c.taken, strings.ToLower(t.Name))
			insert.Abandon()
		}
	}()
	if err := fill(insert); err != nil {
		return err
	}
	if err := insert.Finish(); err != nil {
		return cacheError{err}
	}
	c.tables, isWhole = append(c.tables, t), true
	return nil
}

// addUnreadable keeps a place for a file or sheet that failed, so that a
// question about it gets the cause.
func (c *converter) addUnreadable(name, origin string, cause error) error {
	if stopsAll(cause) {
		return cause
	}
	t := &table{Origin: origin, Problem: reason(cause), Columns: []field{{Name: "unreadable", Type: "TEXT"}}}
	t.Comment = "It cannot be read: " + t.Problem
	return c.store(t, name, func(*bulk.Insert) error { return nil })
}

var reservedPrefix = regexp.MustCompile(`(?i)^(sqlite)_`)

// uniqueName makes a name that SQLite accepts and an access pattern can match.
func uniqueName(name, fallback string, taken map[string]bool) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	name = strings.ReplaceAll(strings.TrimRight(strings.Join(words, " "), "."), ". ", " ")
	name = reservedPrefix.ReplaceAllString(strings.ReplaceAll(name, ".", "_"), "$1 ")
	return names.Unique(cmp.Or(name, fallback), taken)
}

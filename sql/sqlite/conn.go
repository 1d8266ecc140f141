package sqlite

import (
	"bytes"
	"context"
	"database/sql/driver"
	"errors"
	"net/url"
	"time"

	"modernc.org/libc"
	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"

	"footnote/internal/sqlitefile"
	"footnote/sql/internal/values"
)

const (
	maxValueBytes = 8 << 20
	lockWait      = 3 * time.Second
	pointerSize   = 8
)

// A conn is a read-only connection, for one goroutine at a time.
//
// The driver opens it, but statements go through SQLite's own interface: the
// driver runs every statement in a string, turns text that looks like a date
// into a time, and cannot interrupt the search for a row after the first.
type conn struct {
	driver driver.Conn
	handle uintptr
	tls    *libc.TLS
	// observe, if set, is told what each statement touches as it is prepared.
	observe func(touch)
}

// A touch is one call to the authorizer.
type touch struct {
	action sqlite.AuthorizerActionCode
	table  string
	name   string // of a column or a function
	within string // the innermost view or WITH query
}

// A failure is an error from SQLite.
type failure struct {
	code    int32
	message string
}

func (f *failure) Error() string { return f.message }

func connect(path, vfs string) (*conn, error) {
	options := url.Values{"mode": {"ro"}, "_dqs": {"0"}, "_defensive": {"1"}, "_query_only": {"1"}}
	if vfs != "" {
		options.Set("vfs", vfs)
	}
	uri, err := sqlitefile.URI(path, options)
	if err != nil {
		return nil, err
	}
	opened, err := readDriver().Open(uri)
	if err != nil {
		return nil, err
	}
	c := &conn{driver: opened, handle: sqlitefile.Handle(opened), tls: libc.NewTLS()}
	lib.Xsqlite3_limit(c.tls, c.handle, lib.SQLITE_LIMIT_ATTACHED, 0)
	lib.Xsqlite3_limit(c.tls, c.handle, lib.SQLITE_LIMIT_LENGTH, maxValueBytes)
	lib.Xsqlite3_busy_timeout(c.tls, c.handle, int32(lockWait.Milliseconds()))
	if err := opened.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(c.authorize); err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

// scanIndexes says whether SQLite may scan an index in place of its table,
// which gives rows in the order of a column that the statement need not name.
func (c *conn) scanIndexes(allowed bool) {
	var disabled uint32
	if !allowed {
		disabled = lib.SQLITE_CoverIdxScan
	}
	const size = 2 * pointerSize
	arguments := c.tls.Alloc(size)
	defer c.tls.Free(size)
	lib.Xsqlite3_test_control(c.tls, lib.SQLITE_TESTCTRL_OPTIMIZATIONS, libc.VaList(arguments, c.handle, disabled))
}

func (c *conn) close() error {
	c.tls.Close()
	return c.driver.Close()
}

// authorize is on for the connection's whole life, and lets it do nothing but
// read. Which tables it may read is judged from what observe is told.
func (c *conn) authorize(action sqlite.AuthorizerActionCode, arg1, arg2, _, within string) sqlite.AuthorizerReturnCode {
	switch action {
	case sqlite.AuthSelect, sqlite.AuthRead, sqlite.AuthFunction, sqlite.AuthRecursive:
		if c.observe != nil {
			c.observe(touch{action: action, table: arg1, name: arg2, within: within})
		}
		return sqlite.AuthorizerOK
	case sqlite.AuthPragma:
		if describingPragmas[arg1] || arg2 == "" && statusPragmas[arg1] {
			return sqlite.AuthorizerOK
		}
	}
	return sqlite.AuthorizerDeny
}

// interruptOn stops whatever c is doing once ctx ends, until release is called.
func (c *conn) interruptOn(ctx context.Context) (release func()) {
	released, stopped := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(stopped)
		tls := libc.NewTLS()
		defer tls.Close()
		for { // SQLite forgets an interrupt that comes between two statements
			lib.Xsqlite3_interrupt(tls, c.handle)
			select {
			case <-released:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	})
	return func() {
		close(released)
		if !stop() {
			<-stopped
		}
	}
}

func (c *conn) failure(code int32) error {
	return &failure{code: code & 0xff, message: libc.GoString(lib.Xsqlite3_errmsg(c.tls, c.handle))}
}

// A stmt is a prepared statement.
type stmt struct {
	*conn
	pointer uintptr
}

// prepare compiles the first statement in text, and never looks at the rest.
func (c *conn) prepare(text string) (stmt, error) {
	source, err := libc.CString(text)
	if err != nil {
		return stmt{}, err
	}
	defer libc.Xfree(c.tls, source)
	out := c.tls.Alloc(pointerSize)
	defer c.tls.Free(pointerSize)
	if code := lib.Xsqlite3_prepare_v2(c.tls, c.handle, source, -1, out, 0); code != lib.SQLITE_OK {
		return stmt{}, c.failure(code)
	}
	return stmt{c, libc.AtomicLoadPUintptr(out)}, nil
}

func (s stmt) finalize() { lib.Xsqlite3_finalize(s.tls, s.pointer) }

func (s stmt) readOnly() bool { return lib.Xsqlite3_stmt_readonly(s.tls, s.pointer) != 0 }

func (s stmt) columns() []string {
	columns := make([]string, lib.Xsqlite3_column_count(s.tls, s.pointer))
	for i := range columns {
		columns[i] = libc.GoString(lib.Xsqlite3_column_name(s.tls, s.pointer, int32(i)))
	}
	return columns
}

func (s stmt) value(i int32) any {
	switch lib.Xsqlite3_column_type(s.tls, s.pointer, i) {
	case lib.SQLITE_INTEGER:
		return lib.Xsqlite3_column_int64(s.tls, s.pointer, i)
	case lib.SQLITE_FLOAT:
		return values.Float(lib.Xsqlite3_column_double(s.tls, s.pointer, i))
	case lib.SQLITE_TEXT:
		return string(s.borrow(lib.Xsqlite3_column_text(s.tls, s.pointer, i), i))
	case lib.SQLITE_BLOB:
		return bytes.Clone(s.borrow(lib.Xsqlite3_column_blob(s.tls, s.pointer, i), i))
	}
	return nil
}

// borrow returns column i's bytes, which stay SQLite's.
func (s stmt) borrow(data uintptr, i int32) []byte {
	size := int(lib.Xsqlite3_column_bytes(s.tls, s.pointer, i))
	if size == 0 {
		return []byte{}
	}
	return libc.GoBytes(data, size)
}

// query passes each row to emit until it wants no more.
func (c *conn) query(text string, emit func(row []any) bool) (columns []string, err error) {
	s, err := c.prepare(text)
	if err != nil {
		return nil, err
	}
	defer s.finalize()
	for {
		code := lib.Xsqlite3_step(c.tls, s.pointer)
		if code == lib.SQLITE_DONE {
			return s.columns(), nil
		}
		if code != lib.SQLITE_ROW {
			return nil, c.failure(code)
		}
		row := make([]any, lib.Xsqlite3_column_count(c.tls, s.pointer))
		for i := range row {
			row[i] = s.value(int32(i))
		}
		if !emit(row) {
			return s.columns(), nil
		}
	}
}

// A record is a row about the schema.
type record []any

func (r record) text(i int) string {
	text, _ := r[i].(string)
	return text
}

func (r record) number(i int) int {
	number, _ := r[i].(int64)
	return int(number)
}

func (c *conn) records(text string) ([]record, error) {
	var records []record
	_, err := c.query(text, func(row []any) bool {
		records = append(records, row)
		return true
	})
	return records, err
}

// touches prepares a statement, and returns what it would touch and the names
// of its columns.
func (c *conn) touches(text string) (touches []touch, columns []string, err error) {
	c.observe = func(t touch) { touches = append(touches, t) }
	defer func() { c.observe = nil }()
	s, err := c.prepare(text)
	if err != nil {
		return nil, nil, err
	}
	defer s.finalize()
	if !s.readOnly() {
		return nil, nil, &failure{code: lib.SQLITE_AUTH, message: "not authorized"}
	}
	return touches, s.columns(), nil
}

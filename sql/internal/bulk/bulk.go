// Package bulk fills a new SQLite database quickly. It binds values through
// SQLite's own interface, since the driver allocates for each of them.
package bulk

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"modernc.org/libc"
	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"

	"footnote/internal/sqlitefile"
	"footnote/sql/internal/names"
)

// One statement inserts up to batchValues values, which saves starting one for each row.
const batchValues = 500

// A Writer writes one database, in one transaction with no journal.
type Writer struct {
	driver driver.Conn
	handle uintptr
	tls    *libc.TLS
}

// Open opens the database at path. vfs is "" for a file, or "memdb".
func Open(path, vfs string) (*Writer, error) {
	options := url.Values{"_pragma": {"page_size(16384)", "journal_mode(off)", "synchronous(off)"}}
	if vfs != "" {
		options.Set("vfs", vfs)
	}
	uri, err := sqlitefile.URI(path, options)
	if err != nil {
		return nil, err
	}
	opened, err := new(sqlite.Driver).Open(uri)
	if err != nil {
		return nil, err
	}
	w := &Writer{driver: opened, handle: sqlitefile.Handle(opened), tls: libc.NewTLS()}
	if err := w.Exec("BEGIN"); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Commit makes what was written visible to readers.
func (w *Writer) Commit() error { return w.Exec("COMMIT") }

// Close releases the connection.
func (w *Writer) Close() error {
	w.tls.Close()
	return w.driver.Close()
}

// Exec runs one statement.
func (w *Writer) Exec(text string) error {
	statement, err := w.prepare(text)
	if err != nil {
		return err
	}
	defer lib.Xsqlite3_finalize(w.tls, statement)
	return w.step(statement)
}

func (w *Writer) prepare(text string) (uintptr, error) {
	const pointerSize = 8
	source, err := libc.CString(text)
	if err != nil {
		return 0, err
	}
	defer libc.Xfree(w.tls, source)
	out := w.tls.Alloc(pointerSize)
	defer w.tls.Free(pointerSize)
	if lib.Xsqlite3_prepare_v2(w.tls, w.handle, source, -1, out, 0) != lib.SQLITE_OK {
		return 0, w.failure()
	}
	return libc.AtomicLoadPUintptr(out), nil
}

func (w *Writer) step(statement uintptr) error {
	defer lib.Xsqlite3_reset(w.tls, statement)
	if lib.Xsqlite3_step(w.tls, statement) != lib.SQLITE_DONE {
		return w.failure()
	}
	return nil
}

func (w *Writer) failure() error {
	return errors.New(libc.GoString(lib.Xsqlite3_errmsg(w.tls, w.handle)))
}

// A Column is a name and a declared type.
type Column struct{ Name, Type string }

// Create makes a table. Its Insert must end with Finish or Abandon.
func (w *Writer) Create(name string, columns []Column) (*Insert, error) {
	definitions := make([]string, len(columns))
	for i, c := range columns {
		definitions[i] = names.Quote(c.Name, `"`) + " " + c.Type
	}
	in := &Insert{writer: w, table: names.Quote(name, `"`), width: len(columns)}
	return in, w.Exec(fmt.Sprintf("CREATE TABLE %s (%s)", in.table, strings.Join(definitions, ", ")))
}

// An Insert takes a table's values, row by row from left to right.
type Insert struct {
	// TextWritten counts the bytes of all its texts.
	TextWritten int64

	writer *Writer
	table  string
	width  int

	pending   []value
	textBytes int
	// statement inserts a full batch, and buffer holds its texts where SQLite can read them.
	statement, buffer uintptr
	bufferSize        int
}

type value struct {
	kind    int32
	integer int64
	real    float64
	text    string
}

// Null adds a NULL.
func (in *Insert) Null() { in.pending = append(in.pending, value{kind: lib.SQLITE_NULL}) }

// Int adds an integer.
func (in *Insert) Int(n int64) {
	in.pending = append(in.pending, value{kind: lib.SQLITE_INTEGER, integer: n})
}

// Bool adds 1 or 0.
func (in *Insert) Bool(b bool) {
	if b {
		in.Int(1)
	} else {
		in.Int(0)
	}
}

// Float adds a number. SQLite stores NaN as NULL.
func (in *Insert) Float(f float64) {
	in.pending = append(in.pending, value{kind: lib.SQLITE_FLOAT, real: f})
}

// Text adds a text.
func (in *Insert) Text(text string) {
	in.pending = append(in.pending, value{kind: lib.SQLITE_TEXT, text: text})
	in.textBytes += len(text)
	in.TextWritten += int64(len(text))
}

// EndRow follows each row's last value.
func (in *Insert) EndRow() error {
	if len(in.pending)+in.width <= batchValues {
		return nil
	}
	return in.flush()
}

// Finish writes the last rows.
func (in *Insert) Finish() error {
	in.release() // they are fewer than the statement takes
	defer in.release()
	if len(in.pending) == 0 {
		return nil
	}
	return in.flush()
}

// Abandon removes the table.
func (in *Insert) Abandon() {
	in.release()
	_ = in.writer.Exec("DROP TABLE " + in.table) // a database that fails here fails the next Create too
}

func (in *Insert) release() {
	lib.Xsqlite3_finalize(in.writer.tls, in.statement)
	libc.Xfree(in.writer.tls, in.buffer)
	in.statement, in.buffer, in.bufferSize = 0, 0, 0
}

func (in *Insert) flush() (err error) {
	tls := in.writer.tls
	if in.statement == 0 {
		rows := strings.Repeat(",(?"+strings.Repeat(",?", in.width-1)+")", len(in.pending)/in.width)
		if in.statement, err = in.writer.prepare("INSERT INTO " + in.table + " VALUES " + rows[1:]); err != nil {
			return err
		}
	}
	if in.textBytes >= in.bufferSize {
		libc.Xfree(tls, in.buffer)
		in.bufferSize = 2*in.textBytes + 1
		in.buffer = libc.Xmalloc(tls, libc.Tsize_t(in.bufferSize))
		if in.buffer == 0 {
			return errors.New("out of memory")
		}
	}
	buffer, used := libc.GoBytes(in.buffer, in.bufferSize), 0
	for i, v := range in.pending {
		place := int32(i + 1)
		switch v.kind {
		case lib.SQLITE_INTEGER:
			lib.Xsqlite3_bind_int64(tls, in.statement, place, v.integer)
		case lib.SQLITE_FLOAT:
			lib.Xsqlite3_bind_double(tls, in.statement, place, v.real)
		case lib.SQLITE_TEXT:
			lib.Xsqlite3_bind_text(tls, in.statement, place, in.buffer+uintptr(used), int32(len(v.text)), lib.SQLITE_STATIC)
			used += copy(buffer[used:], v.text)
		default:
			lib.Xsqlite3_bind_null(tls, in.statement, place)
		}
	}
	in.pending, in.textBytes = in.pending[:0], 0
	return in.writer.step(in.statement)
}

// Package sqlitefile opens the SQLite files in which Footnote keeps its own
// data, and brings their format up to date.
package sqlitefile

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"
)

// ApplicationID marks a file as Footnote's own, in SQLite's header, so that
// it can be refused as a source wherever it is moved. It spells "Ftnt".
const ApplicationID = 0x46746e74

const lockWait = 15 * time.Second

var waitForLock = fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds())

// URI returns the driver's name for the file at path, with the given options.
func URI(path string, options url.Values) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	abs = "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/") // Windows paths start with a drive
	return (&url.URL{Scheme: "file", Path: abs, RawQuery: options.Encode()}).String(), nil
}

// Handle returns SQLite's own handle of a connection, which the driver keeps private.
func Handle(conn driver.Conn) uintptr {
	return uintptr(reflect.ValueOf(conn).Elem().FieldByName("db").Uint())
}

// Open opens or creates the file at path. The format's version is the number
// of files migrations/*.sql, which are applied in order of name. Several
// processes may open one file at once; a commit survives a power cut.
func Open(ctx context.Context, path string, migrations fs.FS, pragmas ...string) (*sql.DB, error) {
	db, err := open(path, pragmas)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w; check that data_dir is a folder you can write to", path, err)
	}
	if err := migrateWhenFree(ctx, db, migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", path, Explain(err)), db.Close())
	}
	return db, nil
}

func open(path string, pragmas []string) (*sql.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	uri, err := URI(path, url.Values{
		"_txlock": {"immediate"},
		"_pragma": append([]string{waitForLock, "journal_mode(wal)", "foreign_keys(on)"}, pragmas...),
	})
	if err != nil {
		return nil, err
	}
	base, err := sqlite.NewConnector(uri)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector{base}), nil
}

// Explain says what to do about a full disk, and returns other errors as they are.
func Explain(err error) error {
	fault, ok := errors.AsType[*sqlite.Error](err)
	if ok && (fault.Code() == lib.SQLITE_FULL || fault.Code() == lib.SQLITE_IOERR_SHMSIZE) {
		return fmt.Errorf("the disk that holds data_dir is full; free some space, and nothing saved so far is lost (%w)", err)
	}
	return err
}

// migrateWhenFree waits by itself because SQLite ignores busy_timeout while
// another process is switching a new file to WAL.
func migrateWhenFree(ctx context.Context, db *sql.DB, migrations fs.FS) error {
	for deadline := time.Now().Add(lockWait); ; time.Sleep(10 * time.Millisecond) {
		err := migrate(ctx, db, migrations)
		var fault *sqlite.Error
		if !errors.As(err, &fault) || fault.Code()&0xff != lib.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

func migrate(ctx context.Context, db *sql.DB, migrations fs.FS) error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var version int
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil || version == len(names) {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	// Another process may have migrated while this one waited for the lock.
	if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version < 0 || version > len(names) {
		return fmt.Errorf("it has format %d and this release reads up to format %d; upgrade Footnote", version, len(names))
	}
	for _, name := range names[version:] {
		script, err := fs.ReadFile(migrations, name)
		if err != nil {
			return err
		}
		if err := apply(ctx, tx, string(script)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	stamp := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", ApplicationID, len(names))
	if _, err := tx.ExecContext(ctx, stamp); err != nil {
		return err
	}
	return tx.Commit()
}

// apply runs a migration. One that starts "-- Skip if: SELECT …" can recognise
// a file that has its changes already, under the number before.
func apply(ctx context.Context, tx *sql.Tx, script string) error {
	first, _, _ := strings.Cut(script, "\n")
	if query, ok := strings.CutPrefix(first, "-- Skip if:"); ok {
		var skip bool
		if err := tx.QueryRowContext(ctx, query).Scan(&skip); err != nil || skip {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, script)
	return err
}

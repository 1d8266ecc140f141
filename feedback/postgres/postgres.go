// Package postgres keeps answers, ratings and verified queries in PostgreSQL,
// where replicas share them.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"footnote/feedback"
	"footnote/feedback/internal/sqlstore"
	"footnote/internal/storeschema"
)

//go:embed migrations
var migrations embed.FS

// migrationLock is the advisory lock that replicas take in turn. It spells "Ftnt".
const migrationLock = 0x46746e74

// Open connects to the database at a postgres:// URL, and creates or updates
// the store's schema in it. Stores with different suffixes are kept apart.
func Open(ctx context.Context, url, suffix string) (feedback.Store, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil { // which can quote the password
		return nil, errors.New("store.url is not understood; write postgres://user:password@host:5432/database, and percent-encode special characters in the password")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // named statements do not survive a pooler
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "footnote")
	pool := func(size int) *sql.DB {
		db := stdlib.OpenDB(*config)
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		db.SetConnMaxIdleTime(5 * time.Minute)
		return db
	}
	db, schema := pool(8), storeschema.Name+suffix
	if err := migrate(ctx, db, schema); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the store at %s:%d: %w", config.Host, config.Port, explain(err, schema)), db.Close())
	}
	return sqlstore.New(db, pool(2), pgx.Identifier{schema}.Sanitize()), nil
}

func explain(err error, schema string) error {
	fault, refused := errors.AsType[*pgconn.PgError](err)
	connect, unreached := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case refused && unreached:
		return fmt.Errorf("%s; check store.url", fault.Message)
	case unreached:
		cause, _, _ := strings.Cut(connect.Unwrap().Error(), "\n") // each attempt has a line
		return fmt.Errorf("%s; start PostgreSQL, or correct store.url", cause)
	case refused && fault.Code == "42501":
		return fmt.Errorf("%s; let the account create a schema, or make it the owner of one named %s", fault.Message, schema)
	}
	return err
}

// migrate applies, in one transaction, the files that the schema has not had.
// The format's version is their number.
func migrate(ctx context.Context, db *sql.DB, schema string) error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	// A stricter default would hide the work of the replica that this one waited for.
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	version, err := enter(ctx, tx, schema)
	if err != nil || version == len(names) {
		return err
	}
	if version < 0 || version > len(names) {
		return fmt.Errorf("it has format %d and this release reads up to format %d; upgrade Footnote", version, len(names))
	}
	for _, name := range names[version:] {
		script, err := migrations.ReadFile(name)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, string(script)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if _, err := tx.ExecContext(ctx, `UPDATE format SET version = $1`, len(names)); err != nil {
		return err
	}
	return tx.Commit()
}

// enter takes the lock, makes schema the transaction's own, and returns its
// version. It creates only what is missing, since IF NOT EXISTS would need the
// right to create.
func enter(ctx context.Context, tx *sql.Tx, schema string) (version int, err error) {
	quoted := pgx.Identifier{schema}.Sanitize()
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, migrationLock); err != nil {
		return 0, err
	}
	var hasSchema, hasFormat bool
	if err := tx.QueryRowContext(ctx, `
		SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1), EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'format')`,
		schema).Scan(&hasSchema, &hasFormat); err != nil {
		return 0, err
	}
	script := "SET LOCAL search_path = " + quoted
	if !hasSchema {
		script = "CREATE SCHEMA " + quoted + "; " + script
	}
	if !hasFormat {
		script += "; CREATE TABLE format (version INTEGER NOT NULL); INSERT INTO format VALUES (0)"
	}
	if _, err := tx.ExecContext(ctx, script); err != nil {
		return 0, err
	}
	err = tx.QueryRowContext(ctx, `SELECT version FROM `+quoted+`.format`).Scan(&version)
	return version, err
}

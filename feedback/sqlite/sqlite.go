// Package sqlite keeps answers, ratings and verified queries in one SQLite file.
package sqlite

import (
	"context"
	"embed"
	"errors"

	"footnote/feedback"
	"footnote/feedback/internal/sqlstore"
	"footnote/internal/sqlitefile"
)

//go:embed migrations
var migrations embed.FS

// A log is mostly appended to, so a larger cache would only keep old answers in memory.
const smallCache = "cache_size(64)" // pages

// Open opens or creates the store at path.
func Open(ctx context.Context, path string) (feedback.Store, error) {
	db, err := sqlitefile.Open(ctx, path, migrations, smallCache)
	if err != nil {
		return nil, err
	}
	// Writers queue here in turn; inside SQLite they would sleep and poll.
	db.SetMaxOpenConns(1)
	if err := sqlstore.FillKeys(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	reports, err := sqlitefile.Open(ctx, path, migrations, smallCache)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	reports.SetMaxOpenConns(4)
	return sqlstore.New(sqlitefile.NewCommitter(db), reports, ""), nil
}

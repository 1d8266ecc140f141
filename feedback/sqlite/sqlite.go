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

// Open opens or creates the store at path.
func Open(ctx context.Context, path string) (feedback.Store, error) {
	db, err := sqlitefile.Open(ctx, path, migrations)
	if err != nil {
		return nil, err
	}
	// Writers queue here in turn; inside SQLite they would sleep and poll.
	db.SetMaxOpenConns(1)
	if err := sqlstore.FillKeys(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	reports, err := sqlitefile.Open(ctx, path, migrations)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	reports.SetMaxOpenConns(4)
	return sqlstore.New(sqlitefile.NewCommitter(db), reports, ""), nil
}

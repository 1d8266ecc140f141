package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
)

// Copy writes a file as it is at one moment, while others go on using it. It
// leaves the format as it is, and leaves nothing at to if it fails.
func Copy(ctx context.Context, from, to string) error {
	uri, err := URI(from, url.Values{"mode": {"rw"}, "_pragma": {waitForLock}})
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", uri)
	if err != nil {
		return err
	}
	defer db.Close()
	draft, err := os.CreateTemp(filepath.Dir(to), ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	target, err := URI(draft.Name(), nil)
	if err == nil {
		_, err = db.ExecContext(ctx, "VACUUM INTO ?", target)
	}
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), to)
}

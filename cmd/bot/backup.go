package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"footnote/internal/sqlitefile"
)

type backupCommand struct {
	Folder string `arg:"" help:"A new or empty folder for the copies."`
}

func (c backupCommand) Run(ctx context.Context, e *env) error {
	if entries, err := os.ReadDir(c.Folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", c.Folder)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	copied := 0
	// The state goes first, so that every answer that it names is in the copy.
	for _, name := range []string{stateFile, answersFile, documentsFile} {
		from, to := filepath.Join(e.cfg.DataDir, name), filepath.Join(c.Folder, name)
		if _, err := os.Stat(from); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := os.MkdirAll(c.Folder, 0o700); err != nil {
			return err
		}
		if err := sqlitefile.Copy(ctx, from, to); err != nil {
			return fmt.Errorf("the backup is incomplete, since %s could not be copied to %s: %w", from, to, err)
		}
		copied++
		fmt.Fprintln(e.stdout, "Wrote", to)
	}
	if e.cfg.Store.URL != "" {
		fmt.Fprintln(e.stderr, "Answers, ratings and verified queries are in PostgreSQL, and not in this backup; use pg_dump, as docs/storage.md shows.")
	}
	if copied == 0 {
		return fmt.Errorf("there is nothing to back up in %s", e.cfg.DataDir)
	}
	_, err := fmt.Fprintf(e.stdout, "To restore, stop the bot, move %s aside, and put a copy of %s in its place.\n", e.cfg.DataDir, c.Folder)
	return err
}

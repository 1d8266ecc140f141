// Package demo makes the sample music store and briefs that the bot serves
// when nothing is configured. All of it is generated or written for the demo.
package demo

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"footnote/internal/safefile"
)

// Notice goes with every answer from the demo.
const Notice = "This answer comes from the built-in demo. List your own sources in config.yaml, or pass --db or --docs."

// Name is the name of the demo's database, and of its catalog file.
const Name = "store"

//go:embed files
var files embed.FS

// Suite holds model-labelled evaluation cases for the demo, one a line.
//
//go:embed suite.jsonl
var Suite string

// Paths says where the demo's sources are.
type Paths struct {
	Database, CatalogDir, Briefs string
}

// Install puts the demo in dir, unless it is there already.
func Install(ctx context.Context, dir string) (Paths, error) {
	// The number changes with the generator, so that an old file is not reused.
	paths := Paths{Database: filepath.Join(dir, Name+"-2.sqlite"), CatalogDir: dir, Briefs: filepath.Join(dir, "briefs")}
	err := copyFiles(dir)
	if _, missing := os.Stat(paths.Database); err == nil && missing != nil {
		err = createStore(ctx, paths.Database)
	}
	if err != nil {
		return Paths{}, fmt.Errorf("cannot set up the demo: %w; check that data_dir is a folder you can write to", err)
	}
	return paths, nil
}

func copyFiles(dir string) error {
	names, err := fs.Glob(files, "files/briefs/*")
	if err := errors.Join(err, os.MkdirAll(filepath.Join(dir, "briefs"), 0o700)); err != nil {
		return err
	}
	for _, name := range append(names, "files/"+Name+".yaml") {
		data, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		path := filepath.Join(dir, filepath.FromSlash(name[len("files/"):]))
		if present, _ := os.ReadFile(path); !bytes.Equal(present, data) {
			if err := safefile.Write(path, data, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

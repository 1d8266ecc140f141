package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"footnote"
	"footnote/internal/config"
)

type initCommand struct{}

func (initCommand) needsNoConfig() {}

// Run writes config.yaml, with any sources given by --db and --docs, and .env.
func (initCommand) Run(e *env, flags config.Flags) error {
	path := cmp.Or(flags.File, "config.yaml")
	dir := filepath.Dir(path)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already; edit it, or name another file with --config", path)
	}
	settings, variables, err := config.Starter(footnote.Starter, dir, flags)
	if err != nil {
		return err
	}
	if err := cmp.Or(os.MkdirAll(dir, 0o750), create(path, settings, 0o644)); err != nil {
		return err
	}
	fmt.Fprintln(e.stdout, "Wrote", path)

	env := filepath.Join(dir, ".env")
	example, err := footnote.Starter.ReadFile(".env.example")
	if err == nil {
		err = create(env, strings.Join(append([]string{string(example)}, variables...), "\n")+"\n", 0o600)
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		fmt.Fprintln(e.stdout, "Left", env, "as it was")
		for _, assignment := range variables {
			name, _, _ := strings.Cut(assignment, "=")
			fmt.Fprintf(e.stdout, "Add %s to it, with the database's URL\n", name)
		}
	case err != nil:
		return err
	default:
		fmt.Fprintln(e.stdout, "Wrote", env+", for keys and tokens; keep it out of version control")
	}
	fmt.Fprintln(e.stdout, `Next: fill them in, check with "bot doctor", and start "bot serve".`)
	return nil
}

// create writes a file that does not exist yet.
func create(path, text string, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

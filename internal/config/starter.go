package config

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Starter returns the config.yaml of files as it should be written to dir:
// with the sources of flags in place of the commented example. A server's URL
// may hold a password, so it is returned apart, as a line for .env.
func Starter(files fs.FS, dir string, flags Flags) (settings string, variables []string, err error) {
	template, err := fs.ReadFile(files, defaultFile)
	c := Config{Overridden: len(flags.Databases)+len(flags.Documents) > 0}
	if err != nil || !c.Overridden {
		return string(template), nil, err
	}
	if err := c.override(flags); err != nil {
		return "", nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", nil, err
	}
	var databases, documents string
	for _, db := range c.Databases {
		location := "${DATABASE_URL}"
		if len(variables) > 0 {
			location = fmt.Sprintf("${DATABASE_URL_%d}", len(variables)+1)
		}
		if strings.Contains(db.URL, "://") {
			variables = append(variables, fmt.Sprintf(`%s="%s"`, strings.Trim(location, "${}"), strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(db.URL)))
		} else if location, err = pathFrom(dir, db.URL); err != nil {
			return "", nil, err
		}
		databases += fmt.Sprintf("  - name: %q\n    url: %s\n", db.Name, location)
	}
	for _, docs := range c.Documents {
		location, err := pathFrom(dir, docs.Path)
		if err != nil {
			return "", nil, err
		}
		documents += fmt.Sprintf("  - path: %s\n    roles: []           # who may read it; empty is everyone\n", location)
	}
	example := regexp.MustCompile(`# While neither list.*\n(#.*\n)+`)
	return example.ReplaceAllLiteralString(string(template), "databases:\n"+databases+"documents:\n"+documents), variables, nil
}

// pathFrom writes the path of something that exists as a file in dir would.
func pathFrom(dir, path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s cannot be found; check the path given to --db or --docs", path)
	}
	if below, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(below) {
		path = below
	}
	return fmt.Sprintf("%q", filepath.ToSlash(path)), nil
}

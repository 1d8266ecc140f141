package config

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// locateSources makes each source's path absolute and gives it a name.
func (c *Config) locateSources(dir string) error {
	var names []string
	for i := range c.Databases {
		db := &c.Databases[i]
		if db.URL == "" && !c.Overridden {
			return fmt.Errorf("database %s has no url; set one, or the variable that it names", cmp.Or(db.Name, fmt.Sprint(i+1)))
		}
		if isConnectionString(dir, db.URL) && !c.Overridden {
			return fmt.Errorf("the url of database %s %s", cmp.Or(db.Name, fmt.Sprint(i+1)), notAURL)
		}
		db.URL = databaseLocation(dir, db.URL)
		db.Name = cmp.Or(db.Name, databaseName(db.URL))
		if strings.ContainsAny(db.Name, `./\*`) {
			return fmt.Errorf("the database name %q is used in patterns and file names; write it without . / \\ or *", db.Name)
		}
		if taken(names, db.Name) {
			return fmt.Errorf("two databases are named %q; give each a name of its own", db.Name)
		}
		names = append(names, db.Name)
	}
	names = nil
	for i := range c.Documents {
		docs := &c.Documents[i]
		if docs.Path == "" && !c.Overridden {
			return fmt.Errorf("entry %d of documents has no path; set one, or the variable that it names", i+1)
		}
		if taken(names, docs.Name) {
			return fmt.Errorf("two document sources are named %q; give each a name of its own", docs.Name)
		}
		docs.Path = absolute(dir, docs.Path)
		docs.Name = unused(names, cmp.Or(docs.Name, filepath.Base(docs.Path)))
		names = append(names, docs.Name)
	}
	return nil
}

// override replaces both lists with the command line's. A source at a
// configured location keeps its settings, so its name and rights still apply.
func (c *Config) override(flags Flags) error {
	if !c.Overridden {
		return nil
	}
	if slices.Contains(flags.Databases, "") || slices.Contains(flags.Documents, "") {
		return fmt.Errorf("--db or --docs is empty; give it a path or a URL")
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(flags.Databases, func(location string) bool { return isConnectionString(dir, location) }) {
		return fmt.Errorf("--db %s", notAURL)
	}
	c.Databases = overrideDatabases(c.Databases, dir, flags.Databases)
	c.Documents = overrideDocuments(c.Documents, dir, flags.Documents)
	return nil
}

func overrideDatabases(configured []Database, dir string, locations []string) (databases []Database) {
	var names []string
	for _, location := range locations {
		location = databaseLocation(dir, location)
		here := func(db Database) bool { return db.URL == location }
		if slices.ContainsFunc(databases, here) {
			continue
		}
		db := Database{Name: databaseName(location), URL: location}
		if i := slices.IndexFunc(configured, here); i >= 0 {
			db = configured[i]
		}
		db.Name = unused(names, db.Name)
		databases, names = append(databases, db), append(names, db.Name)
	}
	return databases
}

func overrideDocuments(configured []Documents, dir string, paths []string) (sources []Documents) {
	var names []string
	add := func(docs Documents) {
		if !slices.ContainsFunc(sources, func(d Documents) bool { return d.Path == docs.Path }) {
			docs.Name = unused(names, docs.Name)
			sources, names = append(sources, docs), append(names, docs.Name)
		}
	}
	for _, location := range paths {
		location = absolute(dir, location)
		docs, enclosing := Documents{Name: filepath.Base(location), Path: location}, ""
		for _, known := range configured {
			switch {
			case contains(location, known.Path):
				add(known)
			case contains(known.Path, location) && len(known.Path) > len(enclosing):
				docs.Roles, enclosing = known.Roles, known.Path
			}
		}
		add(docs)
	}
	return sources
}

func contains(folder, path string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

const notAURL = "looks like a connection string; write it as a URL, such as postgres://user:password@host:5432/database"

var connectionString = regexp.MustCompile(`(?i)(?:^|[ ;])(?:host|server|dbname|password|pwd)\s*=|^[^/\\:]+:[^/\\].*@`)

// isConnectionString knows the forms that other programs take. Taken for a path,
// one would be quoted in errors with its password.
func isConnectionString(dir, location string) bool {
	if strings.Contains(location, "://") || !connectionString.MatchString(location) {
		return false
	}
	_, err := os.Stat(absolute(dir, location))
	return err != nil
}

func databaseLocation(dir, location string) string {
	if strings.Contains(location, "://") {
		return location
	}
	return absolute(dir, location)
}

// databaseName is a file's stem, or the name of the database in a URL.
func databaseName(location string) string {
	name := strings.TrimSuffix(filepath.Base(location), ".gz")
	name = strings.TrimSuffix(name, filepath.Ext(name))
	if strings.Contains(location, "://") {
		name = "" // a URL that does not parse may hold a password anywhere
		if u, err := url.Parse(location); err == nil {
			name = cmp.Or(strings.Trim(path.Base(u.Path), "./"), u.Query().Get("catalog"), u.Scheme)
		}
	}
	return cmp.Or(strings.NewReplacer(".", "_", "*", "_", `\`, "_").Replace(name), "database")
}

func taken(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func unused(names []string, name string) string {
	candidate := name
	for n := 2; taken(names, candidate); n++ {
		candidate = fmt.Sprintf("%s_%d", name, n)
	}
	return candidate
}

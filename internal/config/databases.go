package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"footnote/internal/access"
	"footnote/internal/textfile"
)

// A Database is a source that is queried with SQL.
type Database struct {
	Name string `yaml:"name"`
	// URL is a server's URL, or the absolute path of a file.
	URL string `yaml:"url"`
	// Tables, if set, are the only ones that anyone may read: [schema.]table.
	Tables []string `yaml:"tables"`
	// These settle what a spreadsheet leaves ambiguous.
	TextColumns []string `yaml:"text_columns"`
	DateOrder   string   `yaml:"date_order"`
	DecimalMark string   `yaml:"decimal_mark"`
	Encoding    string   `yaml:"encoding"`

	TablePatterns []access.Pattern `yaml:"-"`
}

// Guard extends or narrows what statements may do.
type Guard struct {
	AllowFunctions []string `yaml:"allow_functions"`
	DenyFunctions  []string `yaml:"deny_functions"`
	// Sensitive marks columns whose names do not give them away.
	Sensitive   []string `yaml:"sensitive"`
	MaxCost     float64  `yaml:"max_cost"`
	MaxResultMB int      `yaml:"max_result_mb"`

	SensitivePatterns []access.Pattern `yaml:"-"`
}

func (c *Config) defaultDatabases() {
	c.Guard = Guard{MaxCost: 1e9, MaxResultMB: 32}
}

func (c *Config) checkDatabases() (err error) {
	for i := range c.Databases {
		if err := c.Databases[i].check(); err != nil {
			return fmt.Errorf("database %s: %w", c.Databases[i].Name, err)
		}
	}
	if c.Guard.SensitivePatterns, err = parsePatterns(c.Guard.Sensitive); err != nil {
		return fmt.Errorf("guard.sensitive: %w", err)
	}
	return cmp.Or(
		within("guard.max_cost", c.Guard.MaxCost, 0, 1e18),
		within("guard.max_result_mb", c.Guard.MaxResultMB, 1, 1024),
	)
}

func (db *Database) check() error {
	if !slices.Contains([]string{"", "dmy", "mdy"}, db.DateOrder) {
		return fmt.Errorf("date_order is %q; write dmy for day first or mdy for month first", db.DateOrder)
	}
	if !slices.Contains([]string{"", ".", ","}, db.DecimalMark) {
		return fmt.Errorf(`decimal_mark is %q; write "." or ","`, db.DecimalMark)
	}
	if _, err := textfile.Named(db.Encoding); err != nil {
		return err
	}
	if db.Tables != nil && len(db.Tables) == 0 {
		return fmt.Errorf("tables is empty; list some, or remove the key to read them all")
	}
	for _, table := range db.Tables {
		pattern, err := access.ParsePattern("*." + table)
		if err != nil || strings.Count(table, ".") > 1 {
			return fmt.Errorf("tables holds %q; write table or schema.table, with * for any name", table)
		}
		db.TablePatterns = append(db.TablePatterns, pattern)
	}
	return nil
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"footnote/internal/access"
	"footnote/internal/config"
	"footnote/sql"
	"footnote/sql/mysql"
	"footnote/sql/postgres"
	"footnote/sql/sheet"
	"footnote/sql/sqlite"
	"footnote/sql/trino"
)

// A databaseSet is the configured databases.
type databaseSet struct {
	*env
	all func() ([]*sql.DB, error)
}

// openAll returns every configured database. None is connected yet.
func (d *databaseSet) openAll() ([]*sql.DB, error) {
	databases := make([]*sql.DB, len(d.cfg.Databases))
	for i, source := range d.cfg.Databases {
		var err error
		if databases[i], err = d.open(source); err != nil {
			return nil, fmt.Errorf("database %s: %w", source.Name, err)
		}
	}
	return databases, nil
}

func (d *databaseSet) open(source config.Database) (*sql.DB, error) {
	engine, err := d.engine(source)
	if err != nil {
		return nil, err
	}
	options := d.guardOptions()
	options.Tables = source.TablePatterns
	db := sql.New(source.Name, engine, options)
	d.onClose(db.Close)
	return db, nil
}

func (d *databaseSet) guardOptions() sql.Options {
	guard := d.cfg.Guard
	return sql.Options{
		Timeout:        d.cfg.Limits.QueryTimeout,
		MaxBytes:       guard.MaxResultMB << 20,
		MaxCost:        guard.MaxCost,
		AllowFunctions: guard.AllowFunctions,
		DenyFunctions:  guard.DenyFunctions,
		Sensitive:      guard.SensitivePatterns,
		Logger:         d.log,
	}
}

func (d *databaseSet) engine(source config.Database) (sql.Engine, error) {
	scheme, _, isURL := strings.Cut(source.URL, "://")
	if !isURL {
		return d.fileEngine(source)
	}
	switch scheme {
	case "postgres", "postgresql":
		return postgres.Open(source.URL, d.cfg.Location)
	case "mysql", "mariadb":
		return mysql.Open(source.URL, d.cfg.Location)
	case "trino":
		return trino.Open(source.URL, d.cfg.Location)
	}
	return nil, errors.New("its url must be a file's path, or start with postgres://, mysql:// or trino://")
}

func (d *databaseSet) fileEngine(source config.Database) (sql.Engine, error) {
	info, err := os.Stat(source.URL)
	isText := slices.Contains([]string{".txt", ".gz"}, strings.ToLower(filepath.Ext(source.URL)))
	if isFolder := err == nil && info.IsDir(); !isFolder && !isText && !sheet.IsTable(source.URL) {
		return sqlite.Open(source.URL)
	}
	return sheet.Open(source.URL, sheet.Options{
		DateOrder: source.DateOrder, DecimalMark: source.DecimalMark, TextColumns: source.TextColumns, Encoding: source.Encoding,
		Location: d.cfg.Location, CacheDir: filepath.Join(d.cfg.DataDir, "cache"),
	})
}

// inspector is the principal through which the bot looks at whole schemas.
var inspector = access.As("footnote:check", access.Role{Sensitive: true})

// An inspection is one database's schema, or why it could not be read.
type inspection struct {
	db     *sql.DB
	schema *sql.Schema
	err    error
}

// inspectAll reads the schemas concurrently, so that databases which are down
// cost one timeout in all.
func inspectAll(ctx context.Context, databases []*sql.DB) []inspection {
	inspections := make([]inspection, len(databases))
	var group errgroup.Group
	group.SetLimit(32)
	for i, db := range databases {
		group.Go(func() error {
			schema, err := db.Schema(ctx, inspector)
			inspections[i] = inspection{db, schema, err}
			return nil
		})
	}
	_ = group.Wait() // each inspection holds its own error
	return inspections
}

// checkRoles fails on a deny that closes nothing: it is most likely a
// misspelling, which leaves open what it was meant to close.
func (d *databaseSet) checkRoles(ctx context.Context, directory *access.Directory) error {
	databases, err := d.all()
	if err != nil {
		return err
	}
	for _, role := range directory.Roles() {
		for _, pattern := range role.Deny {
			if err := checkPattern(ctx, databases, pattern); err != nil {
				return fmt.Errorf("access.roles.%s.deny: %w", role.Name, err)
			}
		}
		if err := checkRowRules(ctx, databases, role); err != nil {
			return err
		}
	}
	return nil
}

// unusedSensitivePatterns names the entries of guard.sensitive that close nothing.
// They only warn, since one such as *.*.salary may be there for the future.
func (d *databaseSet) unusedSensitivePatterns(ctx context.Context) (findings []string) {
	databases, err := d.all()
	if err != nil {
		return nil // it is reported with the databases
	}
	for _, pattern := range d.cfg.Guard.SensitivePatterns {
		if err := checkPattern(ctx, databases, pattern); err != nil {
			findings = append(findings, err.Error())
		}
	}
	return findings
}

// namedBy returns the databases that a pattern concerns, and fails if there is none.
func namedBy(pattern access.Pattern, databases []*sql.DB) ([]*sql.DB, error) {
	named := slices.DeleteFunc(slices.Clone(databases), func(db *sql.DB) bool { return !pattern.MatchesDatabase(db.Name()) })
	if len(named) == 0 {
		return nil, fmt.Errorf("%s names no database in use; start it with one of %s", pattern, databaseNames(databases))
	}
	return named, nil
}

func checkPattern(ctx context.Context, databases []*sql.DB, pattern access.Pattern) error {
	named, err := namedBy(pattern, databases)
	if err != nil {
		return err
	}
	for _, found := range inspectAll(ctx, named) {
		if found.err != nil || found.matches(pattern) {
			return nil
		}
	}
	return fmt.Errorf("%s matches no table or column; correct its spelling, or remove it", pattern)
}

func (s inspection) matches(pattern access.Pattern) bool {
	return slices.ContainsFunc(s.schema.Tables, func(t *sql.Table) bool {
		return slices.ContainsFunc(t.Columns, func(c sql.Column) bool {
			return pattern.Matches(access.Object{Database: s.db.Name(), Schema: t.Schema, Table: t.Name, Column: c.Name})
		})
	})
}

func databaseNames(databases []*sql.DB) string {
	const most = 10
	var names []string
	for _, db := range databases[:min(len(databases), most)] {
		names = append(names, db.Name())
	}
	if len(databases) > most {
		names = append(names, "...")
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func (d *databaseSet) check(ctx context.Context, report *checkReport) {
	var databases []*sql.DB
	for _, source := range d.cfg.Databases {
		if db, err := d.open(source); err != nil {
			report.fail("database "+source.Name, err)
		} else {
			databases = append(databases, db)
		}
	}
	for _, found := range inspectAll(ctx, databases) {
		if found.err == nil && found.db.ScanValues(ctx) == nil {
			found.schema, found.err = found.db.Schema(ctx, inspector)
		}
		found.check(ctx, report)
		d.checkTables(found, report)
	}
	if len(databases) == len(d.cfg.Databases) {
		if err := d.checkRoles(ctx, d.cfg.Directory); err != nil {
			report.fail("roles", err)
		}
		for _, finding := range d.unusedSensitivePatterns(ctx) {
			report.warn("guard.sensitive", finding)
		}
	}
}

// checkTables names the entries of a database's tables that open nothing.
func (d *databaseSet) checkTables(found inspection, report *checkReport) {
	for _, source := range d.cfg.Databases {
		for i, pattern := range source.TablePatterns {
			if source.Name == found.db.Name() && found.err == nil && !found.matches(pattern) {
				report.warn("database "+source.Name, fmt.Sprintf("tables lists %s, which matches no table; correct its spelling, or remove it", source.Tables[i]))
			}
		}
	}
}

func (s inspection) check(ctx context.Context, report *checkReport) {
	subject := "database " + s.db.Name()
	if s.err != nil {
		report.fail(subject, errors.Unwrap(s.err))
		return
	}
	if len(s.schema.Tables) == 0 {
		report.warn(subject, "it has no tables that this account can read")
	} else {
		report.ok(subject, s.summary())
	}
	account, err := s.db.Account(ctx)
	if err != nil {
		report.warn(subject, "cannot tell what the account may do: "+errors.Unwrap(err).Error())
		return
	}
	for _, note := range account.Notes {
		report.warn(subject, note)
	}
	if len(account.Excess) > 0 {
		const indent = "\n        "
		report.warn(subject, fmt.Sprintf("the account can write or do more than read (%s); use one that cannot:%s",
			strings.Join(account.Excess, ", "), indent+strings.Join(account.Grants, indent)))
	}
}

func (s inspection) summary() string {
	var sensitive []string
	for _, t := range s.schema.Tables {
		for _, c := range t.Columns {
			if c.Sensitive {
				sensitive = append(sensitive, t.ID()+"."+c.Name)
			}
		}
	}
	summary := fmt.Sprintf("%s; tables and views: %d", s.db.Dialect().Name(), len(s.schema.Tables))
	return summary + "; sensitive: " + cmp.Or(strings.Join(sensitive, ", "), "no column looks so")
}

// Package catalog reads and writes the YAML files in which people describe a
// database: what its tables mean, how they join, and how metrics are defined.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"footnote/internal/catalog/dbt"
	"footnote/internal/textfile"
	"footnote/internal/yamlfile"
)

const (
	version     = 1
	maxFileSize = 32 << 20
)

// A File describes one database. Every part is optional.
type File struct {
	Version     int               `yaml:"version"`
	Description string            `yaml:"description"`
	Currency    string            `yaml:"currency"`
	Metrics     map[string]Metric `yaml:"metrics"`
	// Joins are written "orders.customer_id = customers.id".
	Joins []string `yaml:"joins"`
	// InferredJoins is only written, for people to look over. NotJoins are never inferred.
	InferredJoins []string          `yaml:"inferred_joins"`
	NotJoins      []string          `yaml:"not_joins"`
	Glossary      map[string]string `yaml:"glossary"`
	Schemas       Schemas           `yaml:"schemas"`
	// Manifest is the path of dbt's manifest.json, and Project what it holds.
	Manifest string           `yaml:"dbt"`
	Project  dbt.Project      `yaml:"-"`
	Tables   map[string]Table `yaml:"tables"`

	path, text string
	document   *yaml.Node
}

// Schemas holds patterns, in which * stands for any text.
type Schemas struct {
	Hidden    []string `yaml:"hidden"`
	Preferred []string `yaml:"preferred"`
}

// Hides reports whether a schema is kept out of routing and prompts.
func (s Schemas) Hides(schema string) bool { return matches(s.Hidden, schema) }

// Prefers reports whether a schema's tables win over others on the same subject.
func (s Schemas) Prefers(schema string) bool { return matches(s.Preferred, schema) }

func matches(patterns []string, schema string) bool {
	return schema != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(strings.TrimSuffix(pattern, ".*")), strings.ToLower(schema))
		return matched
	})
}

// A Table describes a table or view.
type Table struct {
	Description string   `yaml:"description"`
	Synonyms    []string `yaml:"synonyms"`
	// Hidden keeps the table out of routing and prompts. It is not a right:
	// roles close tables.
	Hidden bool `yaml:"hidden"`
	// Label holds the columns that name a row.
	Label []string `yaml:"label"`
	// Date is the column that "last month" refers to.
	Date string `yaml:"date"`
	// Filters are standing conditions on the table's rows. They also reach the
	// rows that belong to these by a many-to-one join.
	Filters  []string          `yaml:"filters"`
	Snapshot Snapshot          `yaml:"snapshot"`
	Columns  map[string]Column `yaml:"columns"`
}

// A Snapshot says that a table repeats its subjects on each date, so that only
// the latest rows count. A bare text is its Date.
type Snapshot struct {
	// Date is a column, or NoSnapshot.
	Date string `yaml:"date" shorthand:""`
	// Per holds the columns for which the latest date is found apart.
	Per []string `yaml:"per"`
	// Flows holds the columns that do add up over dates. Nil leaves that to their names.
	Flows []string `yaml:"flows"`
}

// NoSnapshot is written for a table that only looks like one of snapshots.
const NoSnapshot = "false"

// A Column describes a column. A bare text is its description.
type Column struct {
	Description string   `yaml:"description" shorthand:""`
	Synonyms    []string `yaml:"synonyms"`
	Format      string   `yaml:"format"`
}

// A Metric is a figure with one agreed definition. A bare text is its SQL.
type Metric struct {
	// SQL is an aggregate expression over table.column names.
	SQL         string   `yaml:"sql" shorthand:""`
	Description string   `yaml:"description"`
	Synonyms    []string `yaml:"synonyms"`
	// Table is the table whose rows are aggregated, where SQL leaves it open.
	Table string `yaml:"table"`
	// Filters are conditions that always apply.
	Filters []string `yaml:"filters"`
	Date    string   `yaml:"date"`
	// During makes the metric a level, which is read at the end of a period.
	During During `yaml:"during"`
	Format string `yaml:"format"`
}

// During names the date columns between which a row counts towards a level,
// such as MRR or headcount. A row counts from From, and no longer from Until.
type During struct {
	From string `yaml:"from"`
	// Until is empty where rows never end, as in a ledger of stock movements.
	Until string `yaml:"until"`
}

// Path returns where the catalog of the named database is kept.
func Path(dir, database string) string { return filepath.Join(dir, database+".yaml") }

// Load reads the file at path. One that does not exist is empty.
func Load(path string) (*File, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the catalog: %w", err)
	}
	f := &File{path: path, text: text}
	if f.document, err = yamlfile.Parse(text); err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	// A newer format may have keys that would be reported as misspelt.
	if _, v := yamlfile.Find(f.document, "version"); v != nil && v.Value != fmt.Sprint(version) {
		return nil, f.Fault(fmt.Errorf("this release reads catalog version %d only; upgrade Footnote, or set version: %[1]d", version), "version")
	}
	if err := yamlfile.Decode(f.document, f); err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	if err := f.check(); err != nil || f.Manifest == "" {
		return f, err
	}
	if !filepath.IsAbs(f.Manifest) {
		f.Manifest = filepath.Join(filepath.Dir(path), f.Manifest)
	}
	project, err := dbt.Load(f.Manifest)
	if err != nil {
		return f, f.Fault(err, "dbt")
	}
	f.Project = *project
	return f, nil
}

// MetricNames returns the metrics in the file's order, the most important first.
func (f *File) MetricNames() []string {
	return slices.SortedFunc(maps.Keys(f.Metrics), func(a, b string) int {
		return cmp.Or(yamlfile.Line(f.document, "metrics", a)-yamlfile.Line(f.document, "metrics", b), strings.Compare(a, b))
	})
}

// Fault places err at the line of the given key path.
func (f *File) Fault(err error, keys ...string) error {
	return fmt.Errorf("%s, line %d: %w", f.path, yamlfile.Line(f.document, keys...), err)
}

var (
	currencyCode = regexp.MustCompile(`^([A-Z]{3})?$`)
	format       = regexp.MustCompile(`^(number|plain|percent|ratio|money(:[A-Z]{3})?)?$`)
	errFormat    = errors.New("format must be number, plain, percent, ratio, money, or money with a currency, as in money:EUR")
)

func (f *File) check() error {
	if !currencyCode.MatchString(f.Currency) {
		return f.Fault(errors.New("currency must be a code of three capitals, such as USD"), "currency")
	}
	for _, pattern := range slices.Concat(f.Schemas.Hidden, f.Schemas.Preferred) {
		if _, err := path.Match(pattern, ""); err != nil || strings.Contains(strings.TrimSuffix(pattern, ".*"), ".") {
			return f.Fault(fmt.Errorf("%q is no pattern for schemas; write one name, with * for any text, as in dbt_*", pattern), "schemas")
		}
	}
	for name, metric := range f.Metrics {
		if strings.TrimSpace(metric.SQL) == "" {
			return f.Fault(fmt.Errorf("metric %s has no sql; give it one, such as SUM(orders.amount)", name), "metrics", name)
		}
		if metric.During.From == "" && metric.During.Until != "" {
			return f.Fault(errors.New("during has no from; name the column that says when a row starts to count"), "metrics", name, "during")
		}
		if !format.MatchString(metric.Format) {
			return f.Fault(errFormat, "metrics", name, "format")
		}
	}
	for table, entry := range f.Tables {
		if entry.Snapshot.Date == "" && len(entry.Snapshot.Per)+len(entry.Snapshot.Flows) > 0 {
			return f.Fault(errors.New("snapshot has no date; name the column that says when each was taken"), "tables", table, "snapshot")
		}
		for name, column := range entry.Columns {
			if !format.MatchString(column.Format) {
				return f.Fault(errFormat, "tables", table, "columns", name, "format")
			}
		}
	}
	return nil
}

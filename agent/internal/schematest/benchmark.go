package schematest

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"footnote/sql"
)

// heldOut were not looked at while the checks and the inference of joins were written.
var heldOut = strings.Fields(`bike_1 county_public_safety employee_hire_evaluation formula_1 inn_1 mountain_photos pets_1
	storm_record tracking_share_transactions wine_1 atis restaurants yelp`)

// A GoldQuery is a question and the SQL that answers it.
type GoldQuery struct{ Question, SQL string }

// A Benchmark is one database of Spider or Defog, with its gold queries.
type Benchmark struct {
	set, Name string
	Gold      []GoldQuery
	// Load makes a new copy, and runs a script on it.
	Load func(t testing.TB, script string) View
}

// Group is the row of a report that d counts in.
func (d Benchmark) Group() string {
	if slices.Contains(heldOut, d.Name) {
		return d.set + " held-out"
	}
	return d.set + " studied"
}

var quotedText = regexp.MustCompile(`'[^']*'|"[^"]*"`)

// Benchmarks returns the databases of the sets "spider" and "defog".
func Benchmarks(t testing.TB, sets ...string) (databases []*Benchmark) {
	for _, set := range sets {
		load := loader(t, set)
		for line := range strings.Lines(SharedText(t, "data/"+set+"/cases.jsonl")) {
			var c struct {
				Question, Database string
				SQL                []string `json:"gold_sql"`
			}
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				t.Fatal(err)
			}
			at := slices.IndexFunc(databases, func(d *Benchmark) bool { return d.Name == c.Database })
			if at < 0 {
				at, databases = len(databases), append(databases, &Benchmark{
					set: set, Name: c.Database, Load: func(t testing.TB, script string) View { return Load(t, load(t, c.Database, script), Options{}) },
				})
			}
			for _, statement := range c.SQL {
				if set == "spider" { // which puts text in double quotes
					statement = quotedText.ReplaceAllStringFunc(statement, func(quoted string) string {
						if quoted[0] == '\'' {
							return quoted
						}
						return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], "'", "''") + "'"
					})
				}
				databases[at].Gold = append(databases[at].Gold, GoldQuery{c.Question, strings.TrimRight(statement, "; ")})
			}
		}
	}
	return databases
}

func loader(t testing.TB, set string) func(t testing.TB, name, script string) *sql.DB {
	if set == "spider" {
		return func(t testing.TB, name, script string) *sql.DB {
			return SharedSQLite(t, "data/spider/databases/"+name+".sqlite", script)
		}
	}
	engine, copies := Postgres(t), 0
	return func(t testing.TB, name, script string) *sql.DB {
		copies++
		return engine.Create(t, fmt.Sprint(name, copies), SharedText(t, "data/defog/databases/"+name+".sql")+";\nRESET search_path;"+script)
	}
}

// A Tally counts by row and column.
type Tally map[string]map[string]int

// Add counts one more.
func (t Tally) Add(row, column string) {
	if t[row] == nil {
		t[row] = map[string]int{}
	}
	t[row][column]++
}

// Share returns the part of all counts in the given columns that is in the first.
func (t Tally) Share(columns ...string) float64 {
	var part, whole int
	for _, row := range t {
		part += row[columns[0]]
		for _, column := range columns {
			whole += row[column]
		}
	}
	return float64(part) / float64(max(whole, 1))
}

// AtLeast logs a share, and fails the test if it is too low.
func AtLeast(t *testing.T, what string, got, least float64) {
	t.Helper()
	if t.Logf("%s: %.2f%%", what, 100*got); got < least {
		t.Errorf("%s must be at least %.0f%%", what, 100*least)
	}
}

func (t Tally) String() string {
	var lines strings.Builder
	for _, row := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&lines, "\n%-36s %v", row, strings.TrimPrefix(fmt.Sprint(t[row]), "map"))
	}
	return lines.String()
}

package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/atlas"
	"footnote/agent/internal/review"
	"footnote/internal/testenv"
	"footnote/sql"
)

// The measurements run on the databases that FOOTNOTE_TEST_MEASURE names:
// "studied", "held-out" or "all".

// heldOut were not looked at while the checks and the inference of joins were written.
var heldOut = strings.Fields(`bike_1 county_public_safety employee_hire_evaluation formula_1 inn_1 mountain_photos pets_1
	storm_record tracking_share_transactions wine_1 atis restaurants yelp`)

type goldQuery struct{ question, sql string }

// A benchmarkDatabase is one database of Spider or Defog, with its gold queries.
type benchmarkDatabase struct {
	set, name string
	gold      []goldQuery
	// load makes a new copy, and runs a script on it.
	load func(t *testing.T, script string) Database
}

// group is the row of a report that d counts in.
func (d benchmarkDatabase) group() string {
	if slices.Contains(heldOut, d.name) {
		return d.set + " held-out"
	}
	return d.set + " studied"
}

var quotedText = regexp.MustCompile(`'[^']*'|"[^"]*"`)

func benchmarkDatabases(t *testing.T, sets ...string) (databases []*benchmarkDatabase) {
	wanted := testenv.OptIn(t, "FOOTNOTE_TEST_MEASURE")
	for _, set := range sets {
		load := loader(t, set)
		for line := range strings.Lines(sharedText(t, "data/"+set+"/cases.jsonl")) {
			var c struct {
				Question, Database string
				SQL                []string `json:"gold_sql"`
			}
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				t.Fatal(err)
			}
			at := slices.IndexFunc(databases, func(d *benchmarkDatabase) bool { return d.name == c.Database })
			if at < 0 {
				at, databases = len(databases), append(databases, &benchmarkDatabase{
					set: set, name: c.Database, load: func(t *testing.T, script string) Database { return load(t, c.Database, script) },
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
				databases[at].gold = append(databases[at].gold, goldQuery{c.Question, strings.TrimRight(statement, "; ")})
			}
		}
	}
	return slices.DeleteFunc(databases, func(d *benchmarkDatabase) bool { return wanted != "all" && !strings.HasSuffix(d.group(), wanted) })
}

func loader(t *testing.T, set string) func(t *testing.T, name, script string) Database {
	if set == "spider" {
		return func(t *testing.T, name, script string) Database {
			path := writeFile(t, name+".sqlite", sharedText(t, "data/spider/databases/"+name+".sqlite"))
			return openDatabase(t, createDatabase(t, path, "SELECT 1;"+script), "")
		}
	}
	s, copies := startPostgres(t), 0
	return func(t *testing.T, name, script string) Database {
		copies++
		return s.create(t, fmt.Sprint(name, copies), sharedText(t, "data/defog/databases/"+name+".sql")+";\nRESET search_path;"+script)
	}
}

// A bench is one loaded database, on which statements are run and reviewed.
type bench struct {
	t *testing.T
	*Agent
	db *atlas.Database
}

func newBench(t *testing.T, db Database) bench {
	a, err := New(Options{Databases: []Database{db}})
	if err != nil {
		t.Fatal(err)
	}
	v, err := a.survey(t.Context(), admin, "")
	if err != nil || len(v.databases) == 0 {
		t.Fatal(err, v.down)
	}
	return bench{t, a, v.databases[0]}
}

// run returns nil for a statement that fails.
func (b bench) run(statement string) *sql.Result {
	result, _ := b.sources[0].Query(b.t.Context(), admin, statement, 100)
	return result
}

func (b bench) examine(q goldQuery, result *sql.Result) ([]review.Finding, error) {
	return review.Examine(b.t.Context(), review.Subject{
		DB: b.db, Question: q.question, SQL: q.sql, Result: result, Now: time.Now().UTC(), Probe: b.sources[0].prober(admin, new([]string)),
	})
}

// A tally counts by row and column.
type tally map[string]map[string]int

func (t tally) add(row, column string) {
	if t[row] == nil {
		t[row] = map[string]int{}
	}
	t[row][column]++
}

func (t tally) String() string {
	var lines strings.Builder
	for _, row := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&lines, "\n%-36s %v", row, strings.TrimPrefix(fmt.Sprint(t[row]), "map"))
	}
	return lines.String()
}

// TestMeasureWarningsOnGold logs every warning, so that each can be judged.
func TestMeasureWarningsOnGold(t *testing.T) {
	counts := tally{}
	for _, d := range benchmarkDatabases(t, "spider", "defog") {
		b, logged := newBench(t, d.load(t, "")), map[string]bool{}
		for _, q := range d.gold {
			result := b.run(q.sql)
			if result == nil {
				t.Errorf("%s: %s fails", d.name, q.sql)
				continue
			}
			findings, err := b.examine(q, result)
			if counts.add(d.group(), "queries"); err != nil {
				t.Errorf("%s: %v", q.sql, err)
			}
			if len(findings) > 0 {
				counts.add(d.group(), "with a warning")
			}
			for _, f := range findings {
				if counts.add(d.group(), string(f.Kind)); !logged[q.sql+f.Warning] {
					t.Logf("%s | %s | %s | %s | %s", f.Kind, d.name, q.question, q.sql, f.Warning)
				}
				logged[q.sql+f.Warning] = true
			}
		}
	}
	t.Log(counts)
}

// TestMeasureReviewTime times each direct answer, and then its review alone.
func TestMeasureReviewTime(t *testing.T) {
	var whole, reviews []time.Duration
	for _, d := range benchmarkDatabases(t, "spider") {
		b := newBench(t, d.load(t, ""))
		for _, q := range d.gold {
			started := time.Now()
			answer := b.Ask(t.Context(), Question{Text: q.question, Who: admin})
			if elapsed := time.Since(started); len(answer.Queries) == 1 {
				q.sql = answer.Queries[0].SQL
				result := b.run(q.sql)
				started = time.Now()
				if _, err := b.examine(q, result); err != nil {
					t.Errorf("%s: %v", q.sql, err)
				}
				whole, reviews = append(whole, elapsed), append(reviews, time.Since(started))
			}
		}
	}
	slices.Sort(whole)
	slices.Sort(reviews)
	n := len(whole)
	t.Logf("%d direct answers: median %v, p95 %v; their reviews: median %v, p95 %v", n, whole[n/2], whole[n*95/100], reviews[n/2], reviews[n*95/100])
}

// TestMeasureInferredJoins takes Spider's foreign keys away, and then its primary keys too.
func TestMeasureInferredJoins(t *testing.T) {
	counts := tally{}
	for _, d := range benchmarkDatabases(t, "spider") {
		from := newBench(t, d.load(t, "")).sources[0].drawn(admin).from
		var declared []string
		for _, table := range from.Whole.Tables {
			for _, key := range table.ForeignKeys {
				declared = append(declared, strings.ToLower(fmt.Sprint(table.ID(), key.Columns, key.RefTable, key.RefColumns)))
			}
		}
		for _, variant := range []string{"", ", no primary keys"} {
			bare := &sql.Schema{}
			for _, table := range from.Whole.Tables {
				stripped := *table
				if stripped.ForeignKeys = nil; variant != "" {
					stripped.PrimaryKey, stripped.Unique = nil, nil
				}
				bare.Tables = append(bare.Tables, &stripped)
			}
			without := from
			without.Whole, without.Visible = bare, bare
			inferred := joinsOf(atlas.Build(without))
			for _, join := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(declared, inferred)))) {
				verdict := cmp.Or(map[[2]bool]string{{true, true}: "found", {true, false}: "missed"}[[2]bool{slices.Contains(declared, join), slices.Contains(inferred, join)}], "undeclared")
				if counts.add(d.group()+variant, verdict); verdict != "found" && variant == "" {
					t.Log(verdict, d.name, join)
				}
			}
		}
	}
	t.Log(counts)
}

func joinsOf(db *atlas.Database) (joins []string) {
	names := func(columns []*atlas.Column) (names []string) {
		for _, column := range columns {
			names = append(names, column.Name)
		}
		return names
	}
	for _, table := range db.Tables {
		for _, join := range table.Parents {
			joins = append(joins, strings.ToLower(fmt.Sprint(table.ID(), names(join.From), join.Parent().ID(), names(join.To))))
		}
	}
	return joins
}

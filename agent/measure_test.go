package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/review"
	"footnote/agent/internal/schema"
	"footnote/internal/testkit/testenv"
	"footnote/sql"
)

// longRuns turns on the measurements that take minutes.
const longRuns = "FOOTNOTE_TEST_MEASURE"

// heldOut were not looked at while the checks and the inference of joins were written.
var heldOut = strings.Fields(`bike_1 county_public_safety employee_hire_evaluation formula_1 inn_1 mountain_photos pets_1
	storm_record tracking_share_transactions wine_1 atis restaurants yelp`)

type goldQuery struct{ question, sql string }

// A benchmarkDatabase is one database of Spider or Defog, with its gold queries.
type benchmarkDatabase struct {
	set, name string
	gold      []goldQuery
	// load makes a new copy, and runs a script on it.
	load func(t testing.TB, script string) Database
}

// group is the row of a report that d counts in.
func (d benchmarkDatabase) group() string {
	if slices.Contains(heldOut, d.name) {
		return d.set + " held-out"
	}
	return d.set + " studied"
}

var quotedText = regexp.MustCompile(`'[^']*'|"[^"]*"`)

func benchmarkDatabases(t testing.TB, sets ...string) (databases []*benchmarkDatabase) {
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
					set: set, name: c.Database, load: func(t testing.TB, script string) Database { return load(t, c.Database, script) },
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
	return databases
}

func loader(t testing.TB, set string) func(t testing.TB, name, script string) Database {
	if set == "spider" {
		return func(t testing.TB, name, script string) Database {
			path := writeFile(t, name+".sqlite", sharedText(t, "data/spider/databases/"+name+".sqlite"))
			return openDatabase(t, createDatabase(t, path, "SELECT 1;"+script), "")
		}
	}
	s, copies := startPostgres(t), 0
	return func(t testing.TB, name, script string) Database {
		copies++
		return s.create(t, fmt.Sprint(name, copies), sharedText(t, "data/defog/databases/"+name+".sql")+";\nRESET search_path;"+script)
	}
}

// A bench is one loaded database, on which statements are run and reviewed.
type bench struct {
	t testing.TB
	*Agent
	db *schema.Database
}

func newBench(t testing.TB, db Database) bench {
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

// run returns nil for a statement that fails, or runs away as a cross join can.
func (b bench) run(statement string) *sql.Result {
	ctx, cancel := context.WithTimeout(b.t.Context(), 10*time.Second)
	defer cancel()
	result, _ := b.sources[0].Query(ctx, admin, statement, 100)
	return result
}

func (b bench) examine(q goldQuery, result *sql.Result) ([]review.Finding, error) {
	return review.Check(b.t.Context(), review.Query{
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

// share returns the part of all counts in the given columns that is in the first.
func (t tally) share(columns ...string) float64 {
	var part, whole int
	for _, row := range t {
		part += row[columns[0]]
		for _, column := range columns {
			whole += row[column]
		}
	}
	return float64(part) / float64(max(whole, 1))
}

func atLeast(t *testing.T, what string, got, least float64) {
	t.Helper()
	if t.Logf("%s: %.2f%%", what, 100*got); got < least {
		t.Errorf("%s must be at least %.0f%%", what, 100*least)
	}
}

func (t tally) String() string {
	var lines strings.Builder
	for _, row := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&lines, "\n%-36s %v", row, strings.TrimPrefix(fmt.Sprint(t[row]), "map"))
	}
	return lines.String()
}

// TestMeasureWarningsOnGold logs every warning, so that each can be judged. A
// tie or a near value is a fact about the rows; any other may be false.
func TestMeasureWarningsOnGold(t *testing.T) {
	testenv.OptIn(t, longRuns)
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
			if err != nil {
				t.Errorf("%s: %v", q.sql, err)
			}
			if counts.add(d.group(), "queries"); len(findings) > 0 {
				counts.add(d.group(), "with a warning")
			}
			if slices.ContainsFunc(findings, func(f review.Finding) bool { return f.Kind != review.Tie && f.Kind != review.NearValue }) {
				counts.add(d.group(), "arguable")
			} else {
				counts.add(d.group(), "plain")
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
	atLeast(t, "queries with no arguable warning", counts.share("plain", "arguable"), 0.97)
}

// BenchmarkReview times each of Spider's direct answers, and then its review alone.
func BenchmarkReview(b *testing.B) {
	databases := benchmarkDatabases(b, "spider")
	var benches []bench
	for _, d := range databases {
		benches = append(benches, newBench(b, d.load(b, "")))
	}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for i, on := range benches {
			for _, q := range databases[i].gold {
				started := time.Now()
				answer := on.Ask(b.Context(), Question{Text: q.question, Who: admin})
				if elapsed := time.Since(started); len(answer.Queries) == 1 {
					q.sql = answer.Queries[0].SQL
					result := on.run(q.sql)
					started = time.Now()
					if _, err := on.examine(q, result); err != nil {
						b.Errorf("%s: %v", q.sql, err)
					}
					times["review"], times["answer"] = append(times["review"], time.Since(started)), append(times["answer"], elapsed)
				}
			}
		}
	}
	b.ReportMetric(float64(len(times["answer"])/b.N), "answers")
	for name, list := range times {
		slices.Sort(list)
		b.ReportMetric(1000*list[len(list)/2].Seconds(), name+"-median-ms")
		b.ReportMetric(1000*list[len(list)*95/100].Seconds(), name+"-p95-ms")
	}
}

// TestInferredJoinsOnSpider takes Spider's foreign keys away, and then its primary keys too.
func TestInferredJoinsOnSpider(t *testing.T) {
	t.Parallel()
	counts, keyless := tally{}, tally{}
	for _, d := range benchmarkDatabases(t, "spider") {
		from := newBench(t, d.load(t, "")).sources[0].drawn(admin).from
		var declared []string
		for _, table := range from.Whole.Tables {
			for _, key := range table.ForeignKeys {
				declared = append(declared, strings.ToLower(fmt.Sprint(table.ID(), key.Columns, key.RefTable, key.RefColumns)))
			}
		}
		for primaryKeys, counts := range map[bool]tally{true: counts, false: keyless} {
			bare := &sql.Schema{}
			for _, table := range from.Whole.Tables {
				stripped := *table
				if stripped.ForeignKeys = nil; !primaryKeys {
					stripped.PrimaryKey, stripped.Unique = nil, nil
				}
				bare.Tables = append(bare.Tables, &stripped)
			}
			without := from
			without.Whole, without.Visible = bare, bare
			inferred := joinsOf(schema.Build(without))
			for _, join := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(declared, inferred)))) {
				verdict := cmp.Or(map[[2]bool]string{{true, true}: "found", {true, false}: "missed"}[[2]bool{slices.Contains(declared, join), slices.Contains(inferred, join)}], "undeclared")
				if counts.add(d.group(), verdict); verdict != "found" && primaryKeys {
					t.Log(verdict, d.name, join)
				}
			}
		}
	}
	t.Log(counts, "\nwithout primary keys:", keyless)
	atLeast(t, "recall", counts.share("found", "missed"), 0.85)
	atLeast(t, "precision", counts.share("found", "undeclared"), 0.95)
}

func joinsOf(db *schema.Database) (joins []string) {
	names := func(columns []*schema.Column) (names []string) {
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

package review_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"footnote/agent/internal/review"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/schematest"
	"footnote/agent/internal/sqltree"
	"footnote/internal/testkit/testenv"
	"footnote/sql"
)

// A mutant is a statement with a fault put in. It counts only if its rows are
// not those of sound, which shows, without the review, that the fault bites.
type mutant struct{ faulty, sound string }

// An original is a gold query to be mutated.
type original struct {
	bench
	*sqltree.Query
	text   string
	random *rand.Rand
}

// A mutation introduces one kind of fault. Some need a change to each table's data first.
type mutation struct {
	kind    review.Kind
	mutate  func(original) []mutant
	prepare func(bench, *schema.Table) string
}

var mutations = []mutation{
	{kind: review.FanOut, mutate: original.joinChild},
	{kind: review.CrossJoin, mutate: original.dropCondition},
	{kind: review.Tie, mutate: original.cutAtTie},
	{kind: review.IntegerDivision, mutate: original.divideIntegers},
	{kind: review.NearValue, mutate: original.misspell},
	{kind: review.PartialPeriod, mutate: func(o original) []mutant { return o.filterYear(0) }},
	{kind: review.PastTheData, mutate: func(o original) []mutant { return o.filterYear(1) }},
	{kind: review.Namesakes, mutate: original.groupByName, prepare: shareNames},
	{kind: review.Snapshots, mutate: original.readSnapshots, prepare: takeSnapshots},
	{kind: review.MixedStatuses, mutate: func(o original) []mutant { return o.mix("status", "'paid'", nil) }, prepare: addColumn("status", "paid", "cancelled")},
	{kind: review.MixedCurrencies, mutate: func(o original) []mutant { return o.mix("currency", "'USD'", money) }, prepare: addColumn("currency", "USD", "EUR")},
}

func TestMeasureMutations(t *testing.T) {
	testenv.OptIn(t, schematest.LongRuns)
	byKind, byGroup := schematest.Tally{}, schematest.Tally{}
	for _, d := range schematest.Benchmarks(t, "spider", "defog") {
		t.Run(d.Name, func(t *testing.T) {
			plain := bench{t, d.Load(t, "")}
			for _, m := range mutations {
				t.Run(string(m.kind), func(t *testing.T) {
					for _, verdict := range m.try(t, d, plain) {
						byKind.Add(string(m.kind)+", "+strings.Fields(d.Group())[1], verdict)
						byGroup.Add(d.Group(), verdict)
					}
				})
			}
		})
	}
	t.Log(byKind, byGroup)
	schematest.AtLeast(t, "caught", byKind.Share("caught", "missed"), 0.9)
}

// try returns a verdict for each of d's queries that can take the fault.
func (m mutation) try(t *testing.T, d *schematest.Benchmark, b bench) (verdicts []string) {
	if m.prepare != nil {
		var script strings.Builder
		for _, table := range b.db.Tables {
			script.WriteString(m.prepare(b, table))
		}
		b = bench{t, d.Load(t, script.String())}
	}
	random, seen := rand.New(rand.NewPCG(1, 9)), map[string]bool{}
	for _, q := range d.Gold {
		tree, err := sqltree.Parse(q.SQL)
		if err != nil || seen[q.SQL] {
			continue
		}
		seen[q.SQL] = true
		faulty, result := b.firstThatBites(m.mutate(original{b, tree, q.SQL, random}), random)
		if result == nil {
			continue
		}
		findings, _ := b.examine(q.Question, faulty, result)
		verdict := "caught"
		if !slices.ContainsFunc(findings, func(f review.Finding) bool { return f.Kind == m.kind }) {
			verdict = "missed"
			t.Log("missed:", faulty)
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts
}

func (b bench) firstThatBites(mutants []mutant, random *rand.Rand) (string, *sql.Result) {
	random.Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
	rows := func(result *sql.Result) (lines []string) {
		for _, row := range result.Rows {
			lines = append(lines, fmt.Sprint(row...))
		}
		return slices.Sorted(slices.Values(lines))
	}
	for _, m := range mutants {
		faulty := b.run(m.faulty)
		if faulty == nil {
			continue
		}
		if sound := b.run(m.sound); sound != nil && (faulty.Truncated != sound.Truncated || !slices.Equal(rows(faulty), rows(sound))) {
			return m.faulty, faulty
		}
	}
	return "", nil
}

func (o original) replace(span sqltree.Span, with string) string {
	return o.text[:span.Start] + with + o.text[span.End:]
}

func (o original) afterTables(text string) string {
	return o.replace(sqltree.Span{Start: o.Tables.End, End: o.Tables.End}, text)
}

func (o original) filtered(condition string) string {
	if o.Where == nil {
		return o.afterTables(" WHERE " + condition)
	}
	return o.replace(o.Where.Span, "("+o.Where.In(o.text)+") AND "+condition)
}

// A use is a stored table in the outermost FROM.
type use struct {
	*sqltree.Relation
	table *schema.Table
	name  string
}

func (o original) uses() (uses []use) {
	for _, r := range o.From {
		if n := len(r.Table); n > 0 && o.db.Table(r.Table[n-1].Text) != nil {
			u := use{r, o.db.Table(r.Table[n-1].Text), r.Alias.Text}
			if u.name == "" {
				u.name = r.Table[n-1].Text
			}
			uses = append(uses, u)
		}
	}
	return uses
}

func (o original) owner(e *sqltree.Expr) (use, *schema.Column) {
	for _, u := range o.uses() {
		if n := len(e.Name); e.Kind == sqltree.Column && (n == 1 || strings.EqualFold(e.Name[n-2].Text, u.name)) && u.table.Column(e.Name[n-1].Text) != nil {
			return u, u.table.Column(e.Name[n-1].Text)
		}
	}
	return use{}, nil
}

// added calls visit for each column that one of the given aggregates takes whole.
func (o original) added(visit func(use, *schema.Column), aggregates ...string) {
	for e := range o.Exprs() {
		if e.Is(aggregates...) && len(e.Args) == 1 {
			if u, column := o.owner(e.Args[0]); column != nil {
				visit(u, column)
			}
		}
	}
}

func (o original) joinChild() (mutants []mutant) {
	o.added(func(u use, _ *schema.Column) {
		for _, join := range u.table.Children {
			child, key := o.db.TableSQL(join.Child()), u.name+"."+join.To[0].Name
			condition := "extra." + join.From[0].Name + " = " + key
			mutants = append(mutants, mutant{o.afterTables(" JOIN " + child + " extra ON " + condition), o.filtered("EXISTS (SELECT 1 FROM " + child + " extra WHERE " + condition + ")")})
		}
		for _, join := range u.table.Parents { // and to the rows that share its parent
			for _, sibling := range join.Parent().Children {
				rows := o.db.TableSQL(sibling.Child()) + " extra"
				condition := "extra." + sibling.From[0].Name + " = " + u.name + "." + join.From[0].Name
				mutants = append(mutants, mutant{o.afterTables(" JOIN " + rows + " ON " + condition), o.filtered("EXISTS (SELECT 1 FROM " + rows + " WHERE " + condition + ")")})
			}
		}
	}, "SUM", "AVG")
	return mutants
}

func (o original) dropCondition() (mutants []mutant) {
	for _, r := range o.From {
		if r.On.Is("=") {
			left := r.On.Args[0].In(o.text)
			mutants = append(mutants, mutant{o.replace(r.On.Span, []string{"1 = 1", left + " = " + left}[o.random.IntN(2)]), o.text})
		}
	}
	return mutants
}

// cutAtTie moves the cut. It is at a tie if the rows depend on how ties are broken.
func (o original) cutAtTie() (mutants []mutant) {
	if len(o.OrderBy) != 1 || len(o.Items) == 0 {
		return nil
	}
	ranking := o.text[:o.Body.End]
	for limit := 1; limit <= 5; limit++ {
		up, down := ranking, ranking
		for i := range o.Items {
			up, down = fmt.Sprint(up, ", ", i+1), fmt.Sprint(down, ", ", i+1, " DESC")
		}
		cut := fmt.Sprint(" LIMIT ", limit)
		if _, result := o.firstThatBites([]mutant{{up + cut, down + cut}}, o.random); result != nil {
			return []mutant{{ranking + cut, ranking}}
		}
	}
	return nil
}

var toFloat = regexp.MustCompile(`(?i)::(?:float|numeric|decimal)|\* *1\.0\b|\b1\.0 *\*`)

func (o original) divideIntegers() (mutants []mutant) {
	if whole := toFloat.ReplaceAllString(o.text, ""); strings.Contains(whole, "/") {
		mutants = append(mutants, mutant{whole, o.text})
	}
	for e := range o.Exprs() {
		if e.Is("AVG") {
			spelt := fmt.Sprintf("SUM(%s) / COUNT(%[1]s)", e.Args[0].In(o.text))
			mutants = append(mutants, mutant{o.replace(e.Span, "("+spelt+")"), o.replace(e.Span, "(1.0 * "+spelt+")")})
		}
		if e.Is("/") && e.Args[0].Kind == sqltree.Cast {
			mutants = append(mutants, mutant{o.replace(e.Args[0].Span, "("+e.Args[0].Args[0].In(o.text)+")"), o.text})
		}
	}
	// Other digits after the point are no fault.
	return slices.DeleteFunc(mutants, func(m mutant) bool {
		result := o.run(m.faulty)
		return result == nil || slices.ContainsFunc(result.Rows, func(row []any) bool { return strings.Contains(fmt.Sprint(row[len(row)-1]), ".") })
	})
}

var hasLetters = regexp.MustCompile(`^\pL{2}`)

func (o original) misspell() (mutants []mutant) {
	for e := range o.Exprs() {
		if !e.Is("=", "<>", "IN") || e.Args[1].Kind != sqltree.String || !hasLetters.MatchString(e.Args[1].Text) {
			continue
		}
		text := e.Args[1].Text
		letters := []rune(text)
		at := 1 + o.random.IntN(len(letters)-1)
		swapped := slices.Clone(letters)
		swapped[at-1], swapped[at] = swapped[at], swapped[at-1]
		for _, wrong := range []string{
			strings.ToLower(text), strings.ToUpper(text), text + "s", strings.ReplaceAll(text, " ", "_"), string(swapped), string(slices.Delete(letters, at, at+1)),
		} {
			mutants = append(mutants, mutant{o.replace(e.Args[1].Span, o.db.Dialect.String(wrong)), o.text})
		}
	}
	return mutants
}

// filterYear asks for the year in which the data ends, if that is before October, or for a later one.
func (o original) filterYear(later int) (mutants []mutant) {
	adds := slices.ContainsFunc(slices.Collect(o.Exprs()), func(e *sqltree.Expr) bool { return e.Is("SUM", "COUNT") })
	for _, u := range o.uses() {
		if date := u.table.Date; adds && date != nil && date.IsDate() {
			latest := fmt.Sprint(o.run("SELECT MAX(" + o.db.ColumnSQL(date) + ") FROM " + o.db.TableSQL(u.table)).Rows[0][0])
			year, err := strconv.Atoi(latest[:4])
			if err != nil || later == 0 && latest[5:7] >= "10" || o.Where != nil && strings.Contains(strings.ToLower(o.Where.In(o.text)), strings.ToLower(date.Name)) {
				continue
			}
			name := u.name + "." + date.Name
			condition := []string{
				fmt.Sprintf("%s >= '%d-01-01' AND %[1]s < '%[3]d-01-01'", name, year+later, year+later+1),
				fmt.Sprintf("%s BETWEEN '%d-01-01' AND '%[2]d-12-31'", name, year+later),
				fmt.Sprintf("%s = '%d'", o.db.Dialect.Period(name, sql.Year, date.DateKind(), sql.Calendar{Zone: "UTC"}), year+later),
			}[o.random.IntN(3)]
			mutants = append(mutants, mutant{o.filtered(condition), o.text})
		}
	}
	return mutants
}

var nameColumn = regexp.MustCompile(`(?i)(name|title)$`)

// shareNames gives the first two rows one name.
func shareNames(b bench, table *schema.Table) (script string) {
	for _, column := range table.Columns {
		if len(table.PrimaryKey) == 1 && nameColumn.MatchString(column.Name) && !column.IsKey() && !slices.ContainsFunc(table.Unique, func(key []string) bool { return slices.Contains(key, column.Name) }) {
			script += fmt.Sprintf("UPDATE %s SET %s = (SELECT %[2]s FROM %[1]s ORDER BY %[3]s LIMIT 1) WHERE %[3]s IN (SELECT %[3]s FROM %[1]s ORDER BY %[3]s LIMIT 2);",
				b.db.TableSQL(table), b.db.Dialect.Ident(column.Name), b.db.Dialect.Ident(table.PrimaryKey[0]))
		}
	}
	return script
}

func (o original) groupByName() (mutants []mutant) {
	if len(o.GroupBy) == 0 || len(o.From) < 2 {
		return nil
	}
	var names []string
	var named use
	for _, item := range o.Items {
		if u, column := o.owner(item.Expr); column != nil && nameColumn.MatchString(column.Name) && len(u.table.PrimaryKey) == 1 && !column.IsKey() {
			names, named = append(names, item.In(o.text)), u
		}
	}
	if len(names) == 0 {
		return nil
	}
	groups, byName := sqltree.Span{Start: o.GroupBy[0].Start, End: o.GroupBy[len(o.GroupBy)-1].End}, strings.Join(names, ", ")
	m := mutant{o.replace(groups, byName), o.replace(groups, named.name+"."+named.table.PrimaryKey[0]+", "+byName)}
	// A tie alone can change what a cut keeps, so the groups must differ without it too.
	cut := o.text[o.Body.End:]
	if _, result := o.firstThatBites([]mutant{{strings.TrimSuffix(m.faulty, cut), strings.TrimSuffix(m.sound, cut)}}, o.random); result == nil {
		return nil
	}
	return []mutant{m}
}

// snapshotNames are ways to name a table of snapshots, and its date.
var snapshotNames = [][2]string{{"_snapshots", "taken_on"}, {"_daily", "as_of_date"}, {"_history", "snapshot_date"}}

func snapshotsOf(db schematest.View, table *schema.Table) (name, date string) {
	names := snapshotNames[len(table.Name)%len(snapshotNames)]
	return db.TableSQL(table) + names[0], names[1]
}

func takeSnapshots(b bench, table *schema.Table) string {
	name, date := snapshotsOf(b.db, table)
	if strings.Contains(name, `"`) || table.Column(date) != nil {
		return ""
	}
	return fmt.Sprintf("CREATE TABLE %s AS SELECT t.*, d.%s FROM %s t, (SELECT date('2025-01-31') AS %[2]s UNION SELECT date('2025-02-28')) d;", name, date, b.db.TableSQL(table))
}

func (o original) readSnapshots() (mutants []mutant) {
	o.added(func(u use, _ *schema.Column) {
		name, _ := snapshotsOf(o.db, u.table)
		mutants = append(mutants, mutant{o.replace(u.Span, name+" "+u.name), o.text})
	}, "SUM")
	return mutants
}

// addColumn gives about every third row the odd value.
func addColumn(name, usual, odd string) func(bench, *schema.Table) string {
	return func(b bench, table *schema.Table) string {
		if table.Column(name) != nil {
			return ""
		}
		row := "rowid"
		if table.Schema != "" {
			row = "CAST(CAST(CAST(ctid AS text) AS point) <-> point(0, 0) AS integer)"
		}
		return fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s TEXT; UPDATE %[1]s SET %[2]s = CASE WHEN %[3]s %% 3 = 0 THEN '%[4]s' ELSE '%[5]s' END;", b.db.TableSQL(table), name, row, odd, usual)
	}
}

var money = regexp.MustCompile(`(?i)amount|price|cost|sales|profit|earnings|spent|value|charge|revenue|commission|salary`)

// mix leaves the query as it is: the fault is in the data that it now adds up.
func (o original) mix(column, usual string, applies *regexp.Regexp) (mutants []mutant) {
	o.added(func(u use, added *schema.Column) {
		if c := u.table.Column(column); c != nil && slices.Contains(c.Sample.Values, strings.Trim(usual, "'")) && (applies == nil || applies.MatchString(added.Name)) {
			mutants = append(mutants, mutant{o.text, o.filtered(u.name + "." + column + " = " + usual)})
		}
	}, "SUM")
	return mutants
}

package direct_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/schematest"
	"footnote/sql"
)

const club = `
	CREATE TABLE members (id INTEGER PRIMARY KEY, name VARCHAR(20), city VARCHAR(20), is_test BOOLEAN, created_at DATE);
	INSERT INTO members VALUES (1, 'Ada', 'Oslo', FALSE, '2025-01-05'), (2, 'Bo', 'Rome', FALSE, '2025-03-05'), (3, 'Cy', 'Rome', TRUE, '2025-03-06');
	CREATE TABLE passes (id INTEGER PRIMARY KEY, member_id INTEGER, status VARCHAR(9), term VARCHAR(9), fee INTEGER, starts_on DATE, ends_on DATE,
		FOREIGN KEY (member_id) REFERENCES members (id));
	INSERT INTO passes VALUES (1, 1, 'active', 'annual', 30, '2025-01-10', NULL), (2, 2, 'ended', 'monthly', 50, '2025-02-20', '2025-04-30'),
		(3, 3, 'active', 'annual', 7, '2025-03-01', NULL), (4, NULL, 'active', 'monthly', 5, '2025-05-01', NULL), (5, 1, 'draft', 'annual', 900, '2025-01-01', NULL)`

func TestDoubtfulQuestionsArePassedOn(t *testing.T) {
	type twins struct{ script, doubtful, sure, rows string }
	for kind, c := range map[string]twins{
		"a table or a column": {
			`CREATE TABLE visits (id INTEGER PRIMARY KEY, day DATE); CREATE TABLE stats (day DATE, visits INTEGER, spend INTEGER); INSERT INTO stats VALUES ('2025-01-01', 9, 4)`,
			"total visits", "total spend", "4.00",
		},
		"rows that are tallies": {
			`CREATE TABLE downloads (day DATE, downloads INTEGER); INSERT INTO downloads VALUES ('2025-01-01', 9), ('2025-01-02', 4)`, "how many downloads", "total downloads", "13",
		},
		"single rows or totals": {
			`CREATE TABLE daily (shop TEXT, guests INTEGER); INSERT INTO daily VALUES ('a', 6), ('a', 6), ('b', 9)`, "which shop had the most guests", "highest guests", "9",
		},
		"a month of several years": {
			`CREATE TABLE daily (year INTEGER, month INTEGER, guests INTEGER); INSERT INTO daily VALUES (2024, 1, 6), (2024, 1, 6), (2024, 2, 9), (2025, 2, 9)`,
			"which month had the most guests", "which month had the most guests in 2024", "1 12",
		},
		"several dates": {
			`CREATE TABLE stays (id INTEGER PRIMARY KEY, created_at DATE, arrival DATE); INSERT INTO stays VALUES (1, '2025-01-01', '2025-03-02')`,
			"how many stays in March 2025", "how many stays created in January 2025", "1",
		},
		"a state and several dates": {
			`CREATE TABLE jobs (status TEXT, created_at DATE, ended_at DATE); INSERT INTO jobs VALUES ('done', '2025-02-01', '2025-03-02')`,
			"how many done jobs in March 2025", "how many jobs in February 2025", "1",
		},
		"a part of a name": {
			`CREATE TABLE goals (income_goal INTEGER); CREATE TABLE parcels (shipping_cost INTEGER); INSERT INTO parcels VALUES (3)`, "total cost", "total shipping cost", "3.00",
		},
		"a plan for a fact":     {`CREATE TABLE budget (income INTEGER); INSERT INTO budget VALUES (3)`, "total income", "total budget income", "3.00"},
		"a stem":                {`CREATE TABLE bills (id INTEGER PRIMARY KEY); INSERT INTO bills VALUES (3)`, "total billing", "how many bills", "1"},
		"a dropped verb":        {club, "how many passes are held", "how many members live in Rome", "2"},
		"an amount":             {club, "how much are the passes", "how much is the fee of pass 2", "50.00"},
		"a dropped asker":       {club, "how many passes do I have", "how many passes do we have", "5"},
		"a value or a period":   {club, "total fee of annual passes", "how many passes with term annual", "3"},
		"new or all there were": {club, "how many members in March 2025", "how many members created in March 2025", "2"},
		"a state in a period":   {club, "how many passes were active in March 2025", "how many passes are active", "3"},
		"a farther table": {
			club + `; CREATE TABLE scans (id INTEGER PRIMARY KEY, pass_id INTEGER REFERENCES passes (id), day DATE); INSERT INTO scans VALUES (1, 1, '2025-03-02')`,
			"how many passes were active in March 2025", "how many scans in March 2025", "1",
		},
		"a ranking then a filter": {club, "which of the top 2 members by total fee are in Rome", "top 1 member by total fee in Rome", "Bo 50.00"},
		"zeros":                   {club, "which term has the fewest ended passes", "which city had the fewest members created in March 2025", "Oslo 0"},
		"a unit": {
			`CREATE TABLE tolls (id INTEGER PRIMARY KEY, amount_cents INTEGER); INSERT INTO tolls VALUES (1, 250)`, "how many tolls with amount over 2", "total amount", "2.50",
		},
	} {
		t.Run(kind, func(t *testing.T) {
			db := load(t, c.script, "")
			abstains(t, db, c.doubtful)
			schematest.Equal(t, c.sure, rows(t, db, c.sure), c.rows)
		})
	}
}

func TestExportsAreReadByTheirGrain(t *testing.T) {
	db := load(t, `CREATE TABLE receipts (receipt_no TEXT, item TEXT, urgency TEXT);
		INSERT INTO receipts VALUES ('R1', 'tea', '1 - Urgent'), ('R1', 'bun', '1 - Urgent'), ('R2', 'tea', '2 - Routine')`, "")
	for question, want := range map[string]string{
		"how many receipts": "2", "how many rows": "3", "count by item": "tea 2; bun 1", "how many urgent receipts": "1",
		"hey team, whats the number of receipts? thx 🙏": "2", ":wave: how many receipts arent urgent pls": "1",
	} {
		schematest.Equal(t, question, rows(t, db, question), want)
	}
}

func TestRulesHold(t *testing.T) {
	const catalog = `
metrics:
  mrr: {sql: SUM(passes.fee), during: {from: passes.starts_on, until: passes.ends_on}}
tables:
  members: {filters: [members.is_test = false]}
  passes: {filters: ["status <> 'draft'"]}`
	schematest.OnEachEngine(t, func(t *testing.T, engine schematest.Engine) {
		if strings.HasSuffix(t.Name(), "Trino") {
			t.Skip("the fixture needs keys")
		}
		db := schematest.Load(t, engine.Create(t, "club", club), schematest.Options{Catalog: catalog})
		for question, want := range map[string]string{
			"how many members":      "2",
			"how many test members": "1",
			"how many passes":       "3",
			"how many draft passes": "1",
			"mrr":                   "35",
			"mrr in March 2025":     "80",
			"mrr in April 2025":     "30",
			"mrr as of 2025-04-29":  "80",
			"mrr by month":          "2025-01 30; 2025-02 80; 2025-03 80; 2025-04 30; 2025-05 35",
			"mrr by city in Q1":     "Rome 50; Oslo 30",
			"quarterly mrr in 2025": "2025-Q1 80; 2025-Q2 35",
		} {
			schematest.Equal(t, question, rows(t, db, question), want)
			schematest.Equal(t, question+" warns", warnings(t, db, question), "")
		}
		abstains(t, db, "mrr next year", "mrr since March 2025", "how many passes as of March 2025", "mrr of active passes in March 2025")
	})
}

func TestALevelWithNoRuleHasNoPeriod(t *testing.T) {
	db := load(t, club, `metrics: {mrr: {sql: SUM(passes.fee), date: passes.starts_on, filters: ["passes.status = 'active'"]}}`)
	abstains(t, db, "mrr in March 2025", "mrr by month")
	schematest.Equal(t, "today", rows(t, db, "mrr"), "42")
	db = load(t, club, `metrics: {holders: {sql: COUNT(passes.id), date: starts_on, filters: [ends_on IS NULL]}, sold: {sql: COUNT(passes.id), date: starts_on}}`)
	abstains(t, db, "holders in March 2025")
	schematest.Equal(t, "a flow", rows(t, db, "sold in March 2025"), "1")
}

func TestGlossaryNotesStopWhatCannotHonourThem(t *testing.T) {
	const notes = `
metrics: {takings: SUM(passes.fee)}
glossary:
  trial members: Members with is_test set. Never count them in takings.
  lapsed: Has had no passes for a year.
  active passes: Used in the last 30 days.
`
	db := load(t, club, notes)
	for _, question := range []string{"takings", "total fee", "how many active passes"} {
		_, err := direct.Compile(db.Database, request(question))
		if doubt, ok := errors.AsType[*direct.Doubt](err); !ok || doubt.Note == nil || doubt.Draft == "" {
			t.Errorf("%q gives %v", question, err)
		}
	}
	schematest.Equal(t, "another figure", rows(t, db, "how many passes"), "5")
	schematest.Equal(t, "with the rule", rows(t, load(t, club, notes+"tables: {members: {filters: [is_test = false]}}"), "takings"), "985")
}

func TestZonedTextIsCutInTheTeamsZone(t *testing.T) {
	db := load(t, `CREATE TABLE calls (called_at TEXT);
		INSERT INTO calls VALUES ('2025-01-01T05:30:00Z'), ('2025-04-01T04:30:00Z'), ('2025-04-01 07:30:00+02:00')`, "")
	zone, err := time.LoadLocation("America/Chicago")
	if err != nil {
		t.Fatal(err)
	}
	for question, want := range map[string][][]any{
		"calls by month":               {{"2024-12", int64(1)}, {"2025-03", int64(1)}, {"2025-04", int64(1)}},
		"how many calls in March 2025": {{int64(1)}},
	} {
		reading, err := direct.Compile(db.Database, direct.Request{Text: question, Now: schematest.Today.In(zone)})
		if err != nil {
			t.Fatal(err)
		}
		result, err := db.Query(t.Context(), reading.SQL, 10)
		if err != nil {
			t.Fatal(err)
		}
		schematest.Equal(t, question, result.Rows, want)
	}
}

func TestAMetricIsWrittenUnderAllRules(t *testing.T) {
	db := load(t, club, `
metrics:
  mrr: {sql: SUM(passes.fee), during: {from: starts_on, until: ends_on}, filters: ["status <> 'draft'"]}
tables: {members: {filters: [is_test = false]}}`)
	may := calendar.Calendar{}.Around(schematest.Today, sql.Month)
	statement := db.MetricSQL(schema.MetricQuery{Metric: db.Metrics[0], Period: may, Zone: time.UTC})
	result, err := db.Query(t.Context(), statement, 10)
	if err != nil {
		t.Fatal(err)
	}
	schematest.Equal(t, statement, result.Rows, [][]any{{int64(35)}})
}

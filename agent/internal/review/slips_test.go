package review_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/review"
	"footnote/agent/internal/schematest"
	"footnote/sql"
)

const gym = `
	CREATE TABLE members (id INTEGER PRIMARY KEY, name VARCHAR(20), is_test BOOLEAN, joined_on VARCHAR(10), profile JSON);
	INSERT INTO members VALUES (1, 'Ada', FALSE, '31/01/2025', '{"tier": "gold"}'), (2, 'Bo', FALSE, '15/02/2024', '{"tier": "basic"}'), (3, 'QA', TRUE, '20/03/2025', '{"tier": "gold"}');
	CREATE TABLE passes (id INTEGER PRIMARY KEY, member_id INTEGER, fee INTEGER, starts_on DATE, ends_on DATE, FOREIGN KEY (member_id) REFERENCES members (id));
	INSERT INTO passes VALUES (1, 1, 30, '2025-01-10', NULL), (2, 2, 50, '2025-01-20', '2025-04-15'), (3, 3, 7, '2025-03-01', NULL), (4, NULL, 5, '2025-05-13', NULL);
	CREATE TABLE visits (id INTEGER PRIMARY KEY, room VARCHAR(9), minutes INTEGER, entered_at TIMESTAMP, scanned_at BIGINT, deleted_at DATE);
	INSERT INTO visits VALUES (1, 'pool', 40, '2025-03-01 09:00:00', 1740819600000, NULL), (2, 'sauna', 20, '2025-03-31 18:00:00', 1743444000000, NULL),
		(3, 'yard', 9, '2025-05-13 18:00:00', 1747159200000, '2025-05-14');
	CREATE TABLE footfall (site VARCHAR(9), zone VARCHAR(9), heads INTEGER);
	INSERT INTO footfall VALUES ('North', 'a', 110), ('South', 'b', 240), ('East', 'c', 75), ('All sites', 'Summe', 425);
	CREATE TABLE receipts (receipt_id INTEGER, item VARCHAR(9), price INTEGER, tip INTEGER);
	INSERT INTO receipts VALUES (1, 'tea', 2, 3), (1, 'bun', 4, 3), (2, 'tea', 2, 1)`

const gymCatalog = `
metrics:
  dues: {sql: SUM(passes.fee), during: {from: passes.starts_on, until: passes.ends_on}}
tables:
  members: {filters: [members.is_test = false]}`

const (
	realPasses  = " FROM passes p LEFT JOIN members m ON m.id = p.member_id WHERE (NOT m.is_test OR m.id IS NULL)"
	keptVisits  = " FROM visits WHERE deleted_at IS NULL"
	realMembers = " FROM members WHERE is_test = false"
)

// everyEngine runs on SQLite, PostgreSQL and MySQL.
var everyEngine = []reviewCase{{
	name: "a standing filter left out", faulty: "SELECT COUNT(*) FROM members m",
	warning: "standing filter members.is_test = false", repair: "(m.is_test = false)",
	sound: []string{
		"SELECT COUNT(*) FROM members WHERE NOT is_test", "SELECT COUNT(*) FROM members WHERE id < 3",
		"SELECT is_test, COUNT(*) FROM members GROUP BY is_test",
		"WITH everyone AS (SELECT id, is_test FROM members) SELECT COUNT(*) FROM everyone WHERE is_test = false",
	},
}, {
	name: "a standing filter that reaches through a join", faulty: "SELECT AVG(fee) FROM passes",
	warning: "standing filter", repair: "NOT EXISTS (SELECT 1 FROM members WHERE members.id = passes.member_id",
	sound: []string{"SELECT AVG(fee)" + realPasses, "SELECT AVG(fee) FROM passes WHERE member_id IN (SELECT id" + realMembers + ")"},
}, {
	name: "a standing filter that the question asks for", question: "members without the test ones", faulty: "SELECT COUNT(*) FROM members",
	warning: "standing filter", repair: "is_test",
}, {
	name: "a level as what began in a period", question: "dues in March 2025",
	faulty:  "SELECT SUM(fee)" + realPasses + " AND starts_on >= '2025-03-01' AND starts_on < '2025-04-01'",
	warning: "dues is a level", repair: "passes.starts_on < END",
	sound: []string{"SELECT SUM(fee)" + realPasses + " AND starts_on < '2025-04-01' AND (ends_on IS NULL OR ends_on >= '2025-04-01')"},
}, {
	name: "a level with rows that have ended", question: "our dues", faulty: "SELECT SUM(fee)" + realPasses,
	warning: "dues is a level", repair: "ends_on", sound: []string{"SELECT SUM(fee)" + realPasses + " AND ends_on IS NULL"},
}, {
	name: "soft deletes", faulty: "SELECT SUM(minutes) FROM visits", warning: "marked by visits.deleted_at",
	sound: []string{"SELECT SUM(minutes)" + keptVisits, "SELECT SUM(minutes) FROM visits WHERE room = 'pool'"},
}, {
	name: "a lost last day", faulty: "SELECT COUNT(*)" + keptVisits + " AND entered_at BETWEEN '2025-03-01' AND '2025-03-31'",
	warning: "first moment of 2025-03-31", repair: "the day after the last",
	sound: []string{
		"SELECT COUNT(*)" + keptVisits + " AND entered_at BETWEEN '2025-03-01' AND '2025-03-31 23:59:59'",
		"SELECT COUNT(*)" + keptVisits + " AND DATE(entered_at) <= '2025-03-31'",
		"SELECT COUNT(*)" + realPasses + " AND starts_on <= '2025-01-20'",
	},
}, {
	name: "an epoch in the wrong unit", faulty: "SELECT COUNT(*)" + keptVisits + " AND scanned_at >= 1743000000",
	warning: "Unix time in milliseconds", repair: "Convert",
	sound: []string{"SELECT COUNT(*)" + keptVisits + " AND scanned_at / 1000 >= 1743000000", "SELECT COUNT(*)" + keptVisits + " AND scanned_at >= 1743000000000"},
}, {
	name: "dates as text", faulty: "SELECT name" + realMembers + " AND joined_on >= '2025-01-01'", warning: "in the form DD/MM/YYYY", repair: "Convert",
	sound: []string{"SELECT name" + realMembers + " AND SUBSTR(joined_on, 7, 4) >= '2025'", "SELECT name" + realMembers + " AND joined_on = '31/01/2025'"},
}, {
	name: "a constant for a column", faulty: "SELECT COUNT(DISTINCT 'room')" + keptVisits, warning: "where the column visits.room was meant", repair: "Write room",
	sound: []string{"SELECT 'minutes' AS measure, SUM(minutes)" + keptVisits},
}, {
	name: "a total among its parts", faulty: "SELECT SUM(heads) FROM footfall WHERE zone <> 'a'", warning: `"All sites" look like the total`, repair: "Leave them out",
	sound: []string{"SELECT SUM(heads) FROM footfall WHERE site <> 'All sites'", "SELECT SUM(heads) FROM footfall WHERE site = 'All sites'"},
}, {
	name: "a total that goes by another name", faulty: "SELECT site, SUM(heads) FROM footfall GROUP BY site", warning: `"Summe" look like the total`, repair: "Leave them out",
}, {
	name: "an amount that each line repeats", faulty: "SELECT SUM(tip) FROM receipts", warning: "the same tip on every row", repair: "take it once",
	sound: []string{"SELECT SUM(price) FROM receipts"},
}, {
	name: "a value that does not exist", faulty: "SELECT COUNT(*)" + keptVisits + " AND room = 'lobby'", warning: `No row at all has "lobby"`, repair: "'pool'",
	sound: []string{"SELECT COUNT(*)" + keptVisits + " AND room = 'yard'", "SELECT COUNT(*)" + keptVisits + " AND room IN ('pool', 'lobby')"},
}}

func dialectCases(dialect string) []reviewCase {
	tier, level, toTime := "profile ->> '$.tier'", "profile ->> '$.level'", "FROM_UNIXTIME(%s)"
	var cases []reviewCase
	switch dialect {
	case "PostgreSQL":
		tier, level, toTime = "profile ->> 'tier'", "profile ->> 'level'", "to_timestamp(%s)"
	case "MySQL":
		cases = append(cases, reviewCase{
			name: "double quotes", faulty: `SELECT SUM("minutes")` + keptVisits, warning: "where the column visits.minutes was meant", repair: "Write minutes",
			sound: []string{`SELECT SUM(minutes)` + keptVisits + ` AND room = "pool"`},
		})
	case "SQLite":
		toTime = "date(%s, 'unixepoch')"
		cases = append(cases, reviewCase{
			name: "no GROUP BY", faulty: "SELECT room, COUNT(*)" + keptVisits, warning: "just one of them", repair: "Group by it",
			sound: []string{"SELECT room, MAX(minutes)" + keptVisits, "SELECT room, COUNT(*)" + keptVisits + " AND room = 'pool'"},
		})
	}
	return append(cases, reviewCase{
		name: "milliseconds as seconds", faulty: "SELECT " + fmt.Sprintf(toTime, "scanned_at") + " IS NULL, id" + keptVisits, warning: "milliseconds", repair: "Convert",
		sound: []string{"SELECT " + fmt.Sprintf(toTime, "scanned_at / 1000") + keptVisits},
	}, reviewCase{
		name: "a JSON key that does not exist", faulty: "SELECT COUNT(*)" + realMembers + " AND " + level + " = 'gold'", warning: "No row has the key", repair: "$.tier",
		sound: []string{"SELECT COUNT(*)" + realMembers + " AND " + tier + " = 'gold'"},
	}, reviewCase{
		name: "a JSON value that does not exist", faulty: "SELECT COUNT(*)" + realMembers + " AND " + tier + " = 'silver'", warning: `"silver"`, repair: "'gold'",
		sound: []string{"SELECT COUNT(*)" + realMembers + " AND id = 2 AND " + tier + " = 'gold'"},
	})
}

func TestSlipsAreFoundAndSoundTwinsPass(t *testing.T) {
	schematest.OnEachEngine(t, func(t *testing.T, engine schematest.Engine) {
		if strings.HasSuffix(t.Name(), "Trino") {
			t.Skip("the fixture needs keys and JSON")
		}
		db := schematest.Load(t, engine.Create(t, "gym", gym), schematest.Options{Catalog: gymCatalog})
		for _, c := range append(dialectCases(db.Dialect.Name()), everyEngine...) {
			t.Run(c.name, func(t *testing.T) { c.test(t, db) })
		}
		schematest.Equal(t, "asked for", check(t, db, "How many members, counting test ones?", "SELECT COUNT(*) FROM members"), nil)
	})
}

func TestAFilterThatTheRoleCannotApplyIsReported(t *testing.T) {
	for _, closed := range []string{"gym.members.is_test", "gym.members"} {
		db := schematest.Load(t, schematest.SQLite.Create(t, "gym", gym), schematest.Options{Catalog: gymCatalog, Deny: closed})
		got := fmt.Sprint(check(t, db, "", "SELECT AVG(fee) FROM passes"))
		schematest.Contains(t, got, "could not be applied")
		schematest.Lacks(t, got, "is_test", "members")
	}
}

func TestDaysAreTakenInTheTeamsZone(t *testing.T) {
	db := schematest.Load(t, schematest.SQLite.Create(t, "log", `CREATE TABLE calls (at TEXT); INSERT INTO calls VALUES ('2025-04-01T01:00:00Z')`), schematest.Options{})
	zone, err := time.LoadLocation("America/Chicago")
	if err != nil {
		t.Fatal(err)
	}
	for statement, want := range map[string]int{"SELECT date(at) FROM calls": 1, "SELECT date(local_time(at, 'America/Chicago')) FROM calls": 0, "SELECT MAX(at) FROM calls": 0} {
		found, _ := review.Check(t.Context(), review.Query{DB: db.Database, SQL: statement, Result: &sql.Result{}, Now: schematest.Today.In(zone), Probe: db.Query})
		schematest.Equal(t, statement, len(found), want)
	}
}

func TestAQueryThatIsNotReviewedSaysSo(t *testing.T) {
	db := schematest.SQLite.Shop(t, schematest.Options{})
	slow := func(context.Context, string, int) (*sql.Result, error) {
		return nil, &sql.QueryError{Cause: sql.TimedOut}
	}
	for statement, want := range map[string]string{
		"SELECT COUNT(*) FROM orders NOT INDEXED": "could not be reviewed",
		"SELECT SUM(shipping_cost) FROM orders":   "only in part",
	} {
		found, _ := review.Check(t.Context(), review.Query{DB: db.Database, SQL: statement, Result: &sql.Result{}, Now: schematest.Today, Probe: slow})
		schematest.Contains(t, fmt.Sprint(found), want)
	}
}

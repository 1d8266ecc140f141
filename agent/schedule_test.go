package agent

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"footnote/internal/access"
	"footnote/internal/schedule"
	"footnote/llm/llmtest"
	"footnote/sql/sqlite"
)

// dailySales has 30 rows a day for each region, up to the end of May 2025.
const dailySales = `
	CREATE TABLE sales (id INTEGER PRIMARY KEY, sold_on DATE, region TEXT, owner TEXT, amount REAL);
	WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 120 * 120 - 1)
	INSERT INTO sales SELECT i, date('2025-05-31', '-' || (i / 120) || ' days'),
		CASE i % 4 WHEN 0 THEN 'North' WHEN 1 THEN 'South' WHEN 2 THEN 'East' ELSE 'West' END,
		CASE i % 4 WHEN 0 THEN 'test:rep' ELSE 'test:other' END, 100 + i * 7919 % 11 FROM n;
	CREATE TABLE later AS SELECT * FROM sales WHERE sold_on >= '2025-05-14';
	DELETE FROM sales WHERE sold_on >= '2025-05-14';
	CREATE TABLE seats (id INTEGER PRIMARY KEY, plan TEXT, quantity INTEGER);
	INSERT INTO seats VALUES (1, 'team', 60), (2, 'solo', 40);`

// A scheduler runs one schedule as the days pass.
type scheduler struct {
	bot
	path string
	who  access.Principal
	s    schedule.Schedule
}

func startScheduler(t *testing.T, options Options) *scheduler {
	path := createDatabase(t, filepath.Join(t.TempDir(), "shop.sqlite"), dailySales)
	// The rows of the days to come wait in another file.
	createDatabase(t, path, "ATTACH '"+path+".later' AS other; CREATE TABLE other.later AS SELECT * FROM later; DROP TABLE main.later")
	options.Databases = append(options.Databases, openDatabase(t, path, ""))
	return &scheduler{bot: startBot(t, options), path: path, who: admin}
}

func (c *scheduler) exec(statements string) { createDatabase(c.t, c.path, statements) }

// begin asks a question today, and schedules its answer.
func (c *scheduler) begin(question, when string) error {
	c.t.Helper()
	r, _ := schedule.ParseWhen(when)
	a := c.put(Question{Text: question, Who: c.who, OneFigure: r.IsAlert()}).is(Answered)
	c.s = schedule.Schedule{Subject: schedule.SubjectOf(a.Answer, today), Condition: r.Condition}
	trial, err := c.RunSchedule(c.t.Context(), c.who, c.s)
	if err == nil {
		c.s.Begin(schedule.Timing{Unit: schedule.Day, Every: 1}.Begin(today, time.UTC), trial, today)
		c.s.ID = "id"
	}
	return err
}

func (c *scheduler) mustBegin(question, when string) {
	c.t.Helper()
	same(c.t, "the trial's error", c.begin(question, when), nil)
}

// load adds the rows of the days before a day of May.
func (c *scheduler) load(day int) {
	c.exec("ATTACH '" + c.path + ".later' AS other; INSERT OR IGNORE INTO sales SELECT * FROM other.later WHERE sold_on < '" + may(day).Format(time.DateOnly) + "'")
}

func may(day int) time.Time { return today.AddDate(0, 0, day-today.Day()) }

func (c *scheduler) try(day int) (schedule.Run, error) {
	c.options.Now = func() time.Time { return may(day) }
	stored, err := json.Marshal(c.s)
	same(c.t, "storing", errors.Join(err, json.Unmarshal(stored, &c.s)), nil)
	return c.RunSchedule(c.t.Context(), c.who, c.s)
}

// on returns what the run on a day of May posts, which is blank if it is quiet.
func (c *scheduler) on(day int) reply {
	c.t.Helper()
	run, err := c.try(day)
	same(c.t, "the run's error", err, nil)
	c.s.Memory = run.Memory
	if run.Quiet {
		return reply{t: c.t}
	}
	return reply{run.Answer, c.t}.tookCalls(0)
}

func (c *scheduler) isQuietOn(day int) { c.t.Helper(); same(c.t, "the message", c.on(day).Text, "") }

func isObstacle(t *testing.T, err error, words string) {
	t.Helper()
	obstacle, _ := errors.AsType[schedule.Obstacle](err)
	contains(t, string(obstacle), words)
}

const collapse = "UPDATE sales SET amount = amount / 10 WHERE region = 'South' AND sold_on = '2025-05-15'"

func TestAnUnusualRunComesWithItsExplanation(t *testing.T) {
	c := startScheduler(t, Options{})
	c.mustBegin("total amount of sales yesterday", "daily")
	c.load(15)
	lacks(t, c.on(15).says("Since last time").Text, "unusual")
	c.load(16)
	c.exec(collapse)
	r := c.on(16).says("it is down", "is unusual", "South", "[2]")
	same(t, "the second query has a waterfall", r.Queries[1].N == 2 && r.Queries[1].View.Waterfall != nil, true)
	lacks(t, c.on(18).says("stale", "end on 2025-05-15").Text, "down")
	c.load(19)
	c.on(19).says("Since last time, it is up")
}

func TestAnAlertOnASeries(t *testing.T) {
	for _, when := range []string{"when it is unusual", "when it drops more than 10%", "when it is below 11,000 a day"} {
		t.Run(when, func(t *testing.T) {
			c := startScheduler(t, Options{})
			c.mustBegin("total amount of sales by day in the last 7 days", when)
			c.load(15)
			c.isQuietOn(15)
			c.load(17)
			c.exec(collapse + " OR region = 'South' AND sold_on = '2025-05-16'")
			c.on(16).says("Alert started", "South")
			c.isQuietOn(17)
			lacks(t, c.on(18).says("stale").Text, "Alert")
			c.isQuietOn(19)
			c.load(20)
			c.on(20).says("Alert ended")
			c.isQuietOn(20)
		})
	}
}

func TestAnAlertOnAFigureWithoutDates(t *testing.T) {
	c := startScheduler(t, Options{})
	c.mustBegin("total quantity of seats", "when it drops more than 10%")
	for _, step := range [][2]string{{"80", ""}, {"70", ""}, {"60", "down 20 (16.7%) from its highest, 120"}, {"50", ""}, {"75", "Alert ended"}} {
		c.exec("UPDATE seats SET quantity = " + step[0] + " WHERE plan = 'team'")
		same(t, "quiet at "+step[0], c.on(14).says(step[1]).Text == "", step[1] == "")
	}
	c.mustBegin("total quantity of seats by plan", "when it falls below 30")
	c.isQuietOn(14)
	c.exec("UPDATE seats SET quantity = 29 WHERE plan = 'solo'")
	c.on(14).says("Alert started", "It holds for solo (29)")
	isObstacle(t, c.begin("total quantity of seats", "when it is unusual"), "cannot be followed over time")
	isObstacle(t, c.begin("total quantity of seats", "when it passes 5%"), "not a percentage")
}

func TestAnExplanationIsScheduled(t *testing.T) {
	for _, day := range []string{"yesterday", "on 2025-05-12"} {
		c := startScheduler(t, Options{})
		c.mustBegin("why did the total amount of sales change "+day+"?", "daily")
		c.load(16)
		c.exec(collapse)
		contains(t, c.on(16).says("South").Question, "change")
	}
}

func TestCombinedResultsAreRunAgain(t *testing.T) {
	targets := createDatabase(t, filepath.Join(t.TempDir(), "plans.sqlite"), "CREATE TABLE targets (region TEXT, goal REAL); INSERT INTO targets VALUES ('South', 3000), ('North', 3000)")
	c := startScheduler(t, Options{Databases: []Database{openDatabase(t, targets, "")}, Combine: sqlite.FromResults, Model: llmtest.Script(
		`{"kind": "tools", "tools": [{"tool": "run_sql", "database": "shop", "sql": "SELECT count(*) FROM seats"},
			{"tool": "run_sql", "database": "plans", "sql": "SELECT region, goal FROM targets"},
			{"tool": "run_sql", "database": "shop", "sql": "SELECT region, SUM(amount) AS sold FROM sales WHERE sold_on = '2025-05-13' GROUP BY region"}]}`,
		`{"kind": "tools", "tools": [{"tool": "combine", "sql": "SELECT region, sold FROM result_3 JOIN (SELECT region AS r, goal FROM result_2) ON r = region WHERE sold < goal"}]}`,
		`{"kind": "answer", "answer": "None did [4].", "show": 4}`,
	)})
	c.mustBegin("Which regions missed their goal yesterday?", "daily")
	c.load(16)
	c.exec(collapse)
	r := c.on(16).says("South is new", "combines shop [2] and plans [3]")
	contains(t, r.Queries[1].SQL, "2025-05-15")
}

func TestDatesThatCannotMoveAreRefused(t *testing.T) {
	c := startScheduler(t, Options{Model: llmtest.Script(`{"kind": "sql", "sql": "SELECT SUM(amount) AS amount FROM sales WHERE sold_on >= '2025-04-20'"}`)})
	isObstacle(t, c.begin("How much have we made since Easter?", "daily"), "the date 2025-04-20")
}

func TestADatabaseThatIsDownIsNoObstacle(t *testing.T) {
	c := startScheduler(t, Options{})
	c.mustBegin("total quantity of seats", "daily")
	same(t, "moving the file", os.Rename(c.path, c.path+".away"), nil)
	_, err := c.try(15)
	if _, lasts := errors.AsType[schedule.Obstacle](err); err == nil || lasts {
		t.Errorf("got %#v", err)
	}
}

func underRule(t *testing.T, condition string) access.Principal {
	rule, err := access.ParseRowRule("shop.sales", condition)
	same(t, "the rule's error", err, nil)
	return access.As("test:rep", access.Role{Name: "rep", Rows: []access.RowRule{rule}})
}

func TestASchedulePostsOnlyItsOwnersRows(t *testing.T) {
	c := startScheduler(t, Options{})
	c.who = underRule(t, "owner = :asker")
	c.mustBegin("number of sales by region", "daily")
	same(t, "rows", c.on(14).says("same as last time").warns("only part").rows(), "North 3,060")

	c.exec("UPDATE sales SET owner = CASE region WHEN 'East' THEN 'test:rep' END WHERE sold_on > '2025-05-11' OR region = 'North'")
	r := c.on(14).says("not compared")
	same(t, "rows", r.rows(), "East 60")
	lacks(t, r.Text, "North", "3,060", "3,000")

	// An earlier period is read afresh, without the rows that were handed over.
	c.mustBegin("number of sales yesterday", "daily")
	c.load(15)
	c.exec("UPDATE sales SET owner = NULL WHERE sold_on = '2025-05-13' AND id % 120 >= 40")
	c.on(15).says("up 20 (200%), from 10")
}

func TestNothingIsComparedAcrossAChangeOfRights(t *testing.T) {
	c := startScheduler(t, Options{})
	c.who = underRule(t, "region <> 'West'")
	c.mustBegin("number of sales by region", "daily")
	c.load(15)
	c.on(15).says("Since last time", "is up 30")
	c.who = underRule(t, "region = 'East'")
	lacks(t, c.on(15).says("East").Text, "North", "last time")
	c.load(16)
	c.on(16).says("Since last time, it is up 30")
}

package agent

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/change"
	"footnote/agent/internal/schematest"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/internal/schedule"
	"footnote/internal/testkit/testsales"
	"footnote/llm/llmtest"
	"footnote/rag/ragtest"
	"footnote/sql"
)

func day(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

const whyApril = "Why did turnover drop in April 2025?"

// wholesaler has rows up to yesterday. plant, if set, holds for those of April.
func wholesaler(seed uint64, plant func(*testsales.Shipment) float64) testsales.Business {
	return testsales.Business{Seed: seed, From: day(2024, 10, 1), To: day(2025, 5, 14), PerDay: 80, Plant: func(s *testsales.Shipment) float64 {
		if plant == nil || s.At.Month() != time.April {
			return 1
		}
		return plant(s)
	}}
}

func times(factor float64, holds bool) float64 {
	if holds {
		return factor
	}
	return 1
}

func fewerByAir(s *testsales.Shipment) float64 { return times(0.3, s.Carrier == "air") }

func startWholesaler(t *testing.T, options Options, b testsales.Business, more string) bot {
	t.Helper()
	path := createDatabase(t, filepath.Join(t.TempDir(), "firm.sqlite"), "BEGIN;"+b.Script("DATETIME")+more+"COMMIT;")
	options.Databases = []Database{openDatabase(t, path, writeCatalog(t, testsales.Catalog))}
	return startSampled(t, options)
}

// found writes the finding and its drivers, as "segments map[clients.tier:plus]".
func (r reply) found() string {
	r.t.Helper()
	if r.is(Answered).Change == nil {
		r.t.Fatalf("%q explains no change: %s", r.Question, r.Text)
	}
	text := string(r.Change.Finding)
	for _, d := range r.Change.Drivers {
		text += fmt.Sprint(" ", d.Segment)
	}
	return text
}

// then asks a follow-up.
func (b bot) then(earlier reply, text string) reply {
	return b.put(Question{Text: text, Who: admin, Conversation: []Exchange{{Answer: earlier.Answer, Asker: admin.ID, Rights: admin.Rights()}}})
}

func TestEachKindOfChangeIsFound(t *testing.T) {
	t.Parallel()
	type shipment = testsales.Shipment
	for name, c := range map[string]struct {
		plant                      func(*shipment) float64
		more, question, want, says string
	}{
		"one value":            {plant: fewerByAir, want: "segments map[shipments.carrier:air]", says: "mostly volume"},
		"a territory, no town": {plant: func(s *shipment) float64 { return times(0.3, s.Territory == "Austria") }, want: "segments map[clients.territory:Austria]"},
		"a town, no territory": {plant: func(s *shipment) float64 { return times(0.1, s.Town == "Cork") }, want: "segments map[clients.town:Cork]"},
		"a pair": {
			plant: func(s *shipment) float64 { return times(0.1, s.Tier == "plus" && s.Carrier == "rail") },
			want:  "segments map[clients.tier:plus shipments.carrier:rail]",
		},
		"two values": {
			plant: func(s *shipment) float64 { return times(0.3, s.Carrier == "road" || s.Family == "seeds") },
			want:  "segments map[shipments.carrier:road] map[shipments.family:seeds]", says: "outside",
		},
		"price": {
			plant: func(s *shipment) float64 { s.Value *= times(0.5, s.Family == "paint"); return 1 },
			want:  "segments map[shipments.family:paint]", says: "not volume",
		},
		"mix": {
			plant: fewerByAir, more: "UPDATE shipments SET net_value = 5 * net_value WHERE carrier = 'air';",
			question: "why did basket size fall in April 2025", want: "mix map[shipments.carrier:air]", says: "mix",
		},
		"rate": {
			plant:    func(s *shipment) float64 { s.Value *= times(0.5, s.Family == "paint"); return 1 },
			question: "why did basket size fall in April 2025", want: "segments map[shipments.family:paint]",
		},
		"no value": {plant: fewerByAir, more: "UPDATE shipments SET carrier = NULL WHERE carrier = 'air';", want: "segments map[shipments.carrier:(none)]"},
		"a value with a quote and a marker": {
			plant: fewerByAir, more: "UPDATE shipments SET carrier = 'o''air [7]' WHERE carrier = 'air';", want: "segments map[shipments.carrier:o'air [7]]",
		},
		"a count":      {plant: fewerByAir, question: "why were shipments down last month?", want: "segments map[shipments.carrier:air]"},
		"broad":        {plant: func(*shipment) float64 { return 0.45 }, want: "broad"},
		"nothing":      {want: "noise", says: "nothing unusual"},
		"missing days": {plant: func(s *shipment) float64 { return times(0, s.At.Day() > 20) }, want: "missing_data", says: "2025-04-21 to 2025-04-30"},
		"a huge row":   {more: "INSERT INTO shipments VALUES (999999, 50, '2025-03-03 10:00:00', 'paint', 'air', 900000);", want: "outlier", says: "2025-03-03"},
		"a column that only names the month": {
			more: "ALTER TABLE shipments ADD batch TEXT; UPDATE shipments SET batch = 'B' || strftime('%m', booked_at);", want: "noise",
		},
		"different clients": {
			plant:    func(s *shipment) float64 { return times(0, s.Territory == "Austria") },
			question: "why did active clients drop in April 2025", want: "segments map[clients.territory:Austria]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.question == "" {
				c.question = whyApril
			}
			got := startWholesaler(t, Options{}, wholesaler(1, c.plant), c.more).ask(c.question)
			same(t, got.Text, got.found(), c.want)
			lacks(t, got.says(c.says).Text, "[7]")
			bars, sum := got.Queries[0].View.Waterfall.Bars, 0.0
			for _, bar := range bars[:len(bars)-1] {
				sum += bar.Value
			}
			same(t, "the waterfall adds up", math.Abs(sum/got.Change.After-1) < 1e-9, true)
			same(t, "few statements", len(got.steps("sql")) <= 10, true)
		})
	}
}

func TestRowsThatComeTogetherAreNoEvidence(t *testing.T) {
	t.Parallel()
	business := testsales.Business{Seed: 3, From: day(2025, 3, 1), To: day(2025, 5, 1), PerDay: 20, Plant: func(*testsales.Shipment) float64 { return 12 }}
	same(t, "drivers", len(startWholesaler(t, Options{}, business, "").ask(whyApril).Change.Drivers), 0)
}

func TestSteadyRowsAreJudgedByTheirHistory(t *testing.T) {
	t.Parallel()
	const totals = `CREATE TABLE takings (booked_on DATE, region TEXT, product TEXT, amount REAL);
		INSERT INTO takings WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 12 * %d - 1)
		SELECT date('%s', (i / 12) || ' %s'), 'region ' || (i %% 4), 'product ' || (i %% 3), (100 + 70 * (i %% 12)) * (1 + (i * i * 7919 %% 1009) / 2e4) FROM n;`
	daily, monthly := fmt.Sprintf(totals, 133, "2025-01-01", "days"), fmt.Sprintf(totals, 12, "2024-05-01", "months")
	const cut = "UPDATE takings SET amount = amount * 0.7 WHERE booked_on LIKE '%s' "
	for _, c := range []struct{ script, period, want string }{
		{daily, "yesterday", "noise"},
		{monthly, "in April", "noise"},
		{daily + fmt.Sprintf(cut, "2025-05-13") + "AND region = 'region 2'", "yesterday", "segments map[takings.region:region 2]"},
		{daily + fmt.Sprintf(cut, "2025-05-13"), "yesterday", "broad"},
		{monthly + fmt.Sprintf(cut, "2025-04%") + "AND product = 'product 1'", "in April", "segments map[takings.product:product 1]"},
		{monthly + "DELETE FROM takings WHERE booked_on > '2025-03-31' AND region = 'region 3' AND product = 'product 2'", "in April", "segments map[takings.product:product 2 takings.region:region 3]"},
	} {
		got := startOn(t, Options{}, c.script, "").ask("why did the total amount drop " + c.period)
		same(t, got.Text, got.found(), c.want)
	}
}

func TestARecoveryIsNotHiddenByTheDropBeforeIt(t *testing.T) {
	t.Parallel()
	business := wholesaler(1, nil)
	business.Plant = func(s *testsales.Shipment) float64 {
		return times(0.2, s.Carrier == "air" && s.At.Month() == time.March)
	}
	same(t, "finding", startWholesaler(t, Options{}, business, "").ask("why did turnover rise in April?").found(), "segments map[shipments.carrier:air]")
}

func TestThePremiseAndThePeriodAreChecked(t *testing.T) {
	t.Parallel()
	b := startWholesaler(t, Options{}, wholesaler(1, fewerByAir), "")
	b.ask("Why did turnover rise in April?").says("did not rise: it fell")
	partial := b.ask("why is turnover down this month?").says("not over")
	same(t, "days", []answer.Days{partial.Change.BeforeDays, partial.Change.AfterDays}, []answer.Days{{First: "2025-04-01", Last: "2025-04-13"}, {First: "2025-05-01", Last: "2025-05-13"}})
	b.ask("why did turnover drop in March 2019?").is(NoData).says("no rows", "March 2019")
	b.ask("why did turnover rise in October 2024?").is(NoData).says("nothing to compare")
	b.ask("why did turnover drop today?").is(NoData).says("no whole day")
	b.ask("why did morale drop in April?").is(NoData)
	b.ask("why did turnover drop in April because of the strike?").is(NeedsModel).says("could not read", "strike")
	for _, question := range []string{
		"why did turnover drop?", "what changed last month?", "What drove the decline in turnover in April?", "explain the drop in turnover from March to April",
		"how come turnover was lower in April 2025 than in March 2025", "hey, why's turnover down last month vs March?",
	} {
		same(t, question, b.ask(question).found(), "segments map[shipments.carrier:air]")
	}
	same(t, "last week", b.ask("what changed last week?").Change.AfterDays, answer.Days{First: "2025-05-05", Last: "2025-05-11"})
}

func TestWhyFollowsAnAnswerAndIsFollowedUp(t *testing.T) {
	t.Parallel()
	b := startWholesaler(t, Options{}, wholesaler(1, fewerByAir), "")
	const air = "segments map[shipments.carrier:air]"
	april := b.ask("turnover for Norway in April 2025")
	why := b.then(april, "why?")
	same(t, "after a figure", why.found(), air)
	same(t, "question", why.Question, "Why did turnover for Norway change in April 2025?")
	same(t, "the same figure", why.Change.After, april.Queries[0].Rows[0][0].(float64))
	same(t, "after a series", b.then(b.ask("turnover by month"), "why did it drop?").found(), air)
	same(t, "a month of a series", b.then(b.ask("turnover by month in 2024"), "why did it change in December?").Change.AfterDays.First, "2024-12-01")

	same(t, "another period", b.then(why, "and in February?").Question, "Why did turnover for Norway change in February 2025?")
	same(t, "another value", b.then(why, "and for Austria?").Change.Metric, "turnover for Austria")
	same(t, "deeper", b.then(b.ask(whyApril), "why in Ireland?").Change.Metric, "turnover for Ireland")
	table := b.then(why, "by carrier").is(Answered)
	same(t, "both months of three carriers", table.Queries[0].RowCount, 6)
	contains(t, table.Queries[0].SQL, "Norway")
	same(t, "a new question", b.then(why, "how many clients?").rows(), "200")
	b.then(why, "why?").is(NeedsModel)
	b.then(b.ask("top 3 clients by turnover"), "why?").is(NeedsModel)
}

func TestWhyKeepsTheFiltersOfAnyQuery(t *testing.T) {
	t.Parallel()
	b := startWholesaler(t, Options{}, wholesaler(1, fewerByAir), "")
	own := func(statement string) reply {
		return b.put(Question{Text: "Sundays in April 2025", Who: admin, Database: "firm", SQL: statement}).is(Answered)
	}
	sundays := own("SELECT SUM(net_value) AS sunday_sales FROM shipments s WHERE strftime('%w', booked_at) = '0' AND (family = 'paint' OR family = 'tools') AND booked_at LIKE '2025-04%'")
	why := b.then(sundays, "why?").is(Answered)
	same(t, "figure", why.Change.After, sundays.Queries[0].Rows[0][0].(float64))
	b.then(why, "and for Austria?").is(NeedsModel) // its name alone would lose the filters
	b.then(own("SELECT MAX(net_value) FROM shipments WHERE booked_at LIKE '2025-04%'"), "why?").is(NeedsModel)
	b.then(own("SELECT SUM(net_value) FROM shipments WHERE booked_at LIKE '2025-04%' OR carrier = 'air'"), "why?").is(NeedsModel)
}

func TestClosedColumnsAreNeverDimensions(t *testing.T) {
	t.Parallel()
	b := startWholesaler(t, Options{}, wholesaler(1, fewerByAir), "")
	got := b.put(Question{Text: whyApril, Who: denied(t, "firm.shipments.carrier")}).is(Answered)
	whole, _ := json.Marshal(got.Answer)
	lacks(t, string(whole), "carrier", `'air'`)

	others := Question{Who: analyst, Conversation: []Exchange{{Answer: b.ask(whyApril).Answer, Rights: admin.Rights()}}}
	recalled, _ := json.Marshal(b.newTask(others).Tools.Rights.Recall(t.Context(), others.Conversation))
	contains(t, string(recalled), "SUM(shipments.net_value)")
	lacks(t, string(recalled), "air", "waterfall")
}

func TestAModelCallsExplainChange(t *testing.T) {
	t.Parallel()
	call := func(metric, after string) tools.Call {
		return tools.Call{Tool: tools.ExplainChange, Metric: metric, After: after}
	}
	model := llmtest.Script(
		toolsReply(call("morale", "April 2025"), call("turnover", "spring"), call("SELECT MAX(net_value) FROM shipments", "April 2025"), call("SELECT SUM(nett) FROM shipments", "April 2025")),
		toolsReply(call("SELECT SUM(net_value) AS sales FROM shipments WHERE family <> 'lamps'", "2025-04-01 to 2025-04-30")),
		`{"kind": "answer", "answer": "The fall is in shipments by air [1]."}`,
	)
	got := startWholesaler(t, Options{Model: model}, wholesaler(1, fewerByAir), "").ask("Leaving lamps aside, what is going on with our spring?")
	contains(t, everythingSent(model), `no metric "morale"`, "basket size", `after is "spring"`, "not a sum", "nett", "Found by statistics: Sales fell")
	same(t, "change", got.found(), "segments map[shipments.carrier:air]")
	same(t, "queries", len(got.Queries), 2)
	same(t, "bars", len(got.Queries[0].View.Waterfall.Bars), 4)
}

func TestDocumentsThatBearOnAChangeAreQuoted(t *testing.T) {
	t.Parallel()
	const strike = "Air freight handlers were on strike for most of April 2025."
	library := ragtest.Library(t, map[string]string{"notes.md": "# Operations\n\n" + strike + " Turnover will suffer."})
	start := func(quote string, withhold bool) bot {
		model := llmtest.Script(fmt.Sprintf(`{"quotes": [{"n": 1, "quote": %q}]}`, quote))
		return startWholesaler(t, Options{Model: model, Library: library, WithholdRows: withhold}, wholesaler(1, fewerByAir), "")
	}
	b := start(strike, false)
	b.put(Question{Text: whyApril, Who: admin, NoModel: true}).is(Answered).tookCalls(0)
	got := b.ask(whyApril).tookCalls(1).says(strike + "” [3]")
	same(t, "citation", got.Citations[0].Document, "notes.md")
	same(t, "an invented quote", len(start("A rival cut its prices.", false).ask(whyApril).is(Answered).Citations), 0)
	start(strike, true).ask(whyApril).is(Answered).tookCalls(0)
}

func TestAChangeIsTheSameOnEachEngine(t *testing.T) {
	t.Parallel()
	business := wholesaler(2, func(s *testsales.Shipment) float64 { return times(0.1, s.Tier == "plus" && s.Carrier == "rail") })
	business.From = day(2025, 1, 1)
	results := func(b bot) (all []string) {
		for _, question := range []string{whyApril, "why did basket size change in April 2025", "why did active clients change in April 2025", "what changed last week?"} {
			got := b.ask(question)
			all = append(all, got.found(), got.Text)
		}
		for _, unit := range []sql.Unit{"day", "week"} {
			latest, err := b.latest(Question{Who: admin}, b.ask("turnover").Queries[0], unit)
			latest.Recent = "" // it is in the engine's dialect
			all = append(all, fmt.Sprintf("%+v %v", latest, err))
		}
		alert := schedule.Schedule{Subject: schedule.SubjectOf(b.ask("turnover").Answer, today), Condition: schedule.Condition{Kind: schedule.Above, Amount: 1, Per: schedule.Week}}
		run, err := b.RunSchedule(t.Context(), admin, alert)
		contains(b.t, run.Answer.Text, "so far this week")
		return append(all, fmt.Sprint(run.Answer.Text, err))
	}
	want := results(startWholesaler(t, Options{}, business, ""))
	same(t, "on SQLite", want[0], "segments map[clients.tier:plus shipments.carrier:rail]")
	schematest.OnEachEngine(t, func(t *testing.T, engine schematest.Engine) {
		db := Database{DB: engine.Create(t, "firm", business.Script(engine.Timestamp())), Catalog: writeCatalog(t, testsales.Catalog+"joins: [shipments.client_id = clients.id]\n")}
		for i, got := range results(startSampled(t, Options{Databases: []Database{db}})) {
			same(t, "result", got, want[i])
		}
	})
}

func TestALargeTableIsSearchedInASampleAndCountedWhole(t *testing.T) {
	t.Parallel()
	const visits = `CREATE TABLE visits (id INTEGER PRIMARY KEY, seen_on DATE, page TEXT);
		INSERT INTO visits WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 459999)
		SELECT i, date('2025-03-01', (i / 7541) || ' days'), 'page ' || (i % 4) FROM n WHERE i < 233771 OR i % 8 > 0;`
	got := startOn(t, Options{}, visits, "").ask("why did visits drop in April 2025?").says("sample")
	same(t, "drivers", got.Change.Drivers, []Driver{{Segment: map[string]string{"visits.page": "page 0"}, Before: 58443, After: 28279}})
}

func TestALevelIsComparedAtTheEndOfEachPeriod(t *testing.T) {
	t.Parallel()
	const subscriptions = `CREATE TABLE subscriptions (id INTEGER PRIMARY KEY, plan TEXT, region TEXT, fee REAL, started_on DATE, ended_on DATE);
		INSERT INTO subscriptions WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
		SELECT i, 'plan ' || (i % 4), 'region ' || (i % 7), 10 + i % 30, date('2023-01-01', (i * 37 % 860) || ' days'),
			CASE WHEN i % 4 = 1 AND i % 3 = 0 AND i * 37 % 860 < 800 THEN '2025-04-15' END FROM n;`
	b := startOn(t, Options{}, subscriptions, "version: 1\nmetrics:\n  mrr: {sql: SUM(subscriptions.fee), during: {from: subscriptions.started_on, until: subscriptions.ended_on}}")
	got := b.ask("why did mrr drop in April 2025?")
	same(t, "finding", got.found(), "segments map[subscriptions.plan:plan 1]")
	same(t, "figure", fmt.Sprint(got.Change.After), fmt.Sprint(b.ask("mrr in April 2025").Queries[0].Rows[0][0]))
	same(t, "a follow-up", b.then(got, "and in February?").found(), "noise")
	latest, err := b.latest(Question{Who: admin}, b.ask("mrr").Queries[0], "month")
	same(t, "latest", fmt.Sprint(latest.Value, latest.Unusual, err), fmt.Sprint(got.Change.After, true, nil))
}

func TestLatestTellsADropFromALateLoad(t *testing.T) {
	t.Parallel()
	const ordinary, unusual, stale = "ordinary", "unusual", "stale"
	for name, c := range map[string]struct{ more, question, want string }{
		"as usual":               {"", "turnover yesterday", ordinary},
		"a drop":                 {"DELETE FROM shipments WHERE booked_at >= '2025-05-13' AND id % 4 > 0;", "turnover yesterday", unusual},
		"no rows for days":       {"DELETE FROM shipments WHERE booked_at >= '2025-05-10';", "turnover last week", stale},
		"a load that broke off":  {"DELETE FROM shipments WHERE booked_at >= '2025-05-13 08';", "turnover by day", stale},
		"a segment falls silent": {"DELETE FROM shipments WHERE booked_at >= '2025-05-13' AND carrier = 'road';", "number of shipments for road yesterday", unusual},
		"never open on that day": {"DELETE FROM shipments WHERE strftime('%w', booked_at) = '2';", "turnover yesterday", ordinary},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := startWholesaler(t, Options{}, wholesaler(1, nil), c.more)
			latest, err := b.latest(Question{Text: c.question, Who: admin}, b.ask(c.question).is(Answered).Queries[0], "")
			got := map[[2]bool]string{{false, false}: ordinary, {true, false}: unusual, {false, true}: stale}[[2]bool{latest.Unusual, latest.Stale}]
			same(t, fmt.Sprintf("%+v %v", latest, err), got, c.want)
			same(t, "known", latest.Known, true)
			same(t, "a week", latest.Unit == "week", strings.Contains(c.question, "week"))
		})
	}
}

func TestLatestIsExplainedUnderPresentRights(t *testing.T) {
	t.Parallel()
	b := startWholesaler(t, Options{}, wholesaler(1, fewerByAir), "")
	q := Question{Text: "turnover by month", Who: admin}
	query := b.put(q).Queries[0]
	same(t, "explanation", reply{b.change.ExplainLatest(t.Context(), b.loaded(q), query, ""), t}.found(), "segments map[shipments.carrier:air]")
	_, err := b.latest(q, b.ask("how many clients?").Queries[0], "")
	same(t, "no dates", change.IsUnfit(err), true)
	q.Who = denied(t, "firm.shipments.net_value")
	reply{b.change.ExplainLatest(t.Context(), b.loaded(q), query, ""), t}.is(Refused)
}

func (b bot) loaded(q Question) *task.Task {
	b.t.Helper()
	t := b.newTask(q)
	if err := t.Tools.Load(b.t.Context()); err != nil {
		b.t.Fatal(err)
	}
	return t
}

func (b bot) latest(q Question, query Query, unit sql.Unit) (change.Latest, error) {
	return b.change.Latest(b.t.Context(), b.loaded(q), query, unit)
}

func TestAmongFewRowsNoMoveIsCalledBroad(t *testing.T) {
	t.Parallel()
	script := "CREATE TABLE rents (id INTEGER PRIMARY KEY, created_at DATE, amount INTEGER);"
	for month := range 16 {
		for _, amount := range []int{400, 500, 900} {
			script += fmt.Sprintf("INSERT INTO rents (created_at, amount) VALUES ('%s', %d);", day(2024, time.Month(1+month), 5).Format(time.DateOnly), amount)
		}
	}
	explain := func(update string) reply {
		path := createDatabase(t, filepath.Join(t.TempDir(), "flats.sqlite"), script+update+" AND created_at > '2025-04-01'")
		return startSampled(t, Options{Databases: []Database{openDatabase(t, path, "")}}).ask("Why did the total amount change in April 2025?")
	}
	same(t, "one row", explain("UPDATE rents SET amount = 1300 WHERE amount = 900").says("One row of 1,300", "all of the change").found(), "outlier")
	explain("UPDATE rents SET amount = amount + 150 WHERE amount < 900").says("too few rows to tell where")
}

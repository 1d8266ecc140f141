package agent

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"footnote/llm/llmtest"
	"footnote/rag/ragtest"
	"footnote/sql"
	"footnote/sql/sqlite"
)

func startOn(t *testing.T, options Options, script, catalog string) bot {
	t.Helper()
	path := createDatabase(t, filepath.Join(t.TempDir(), "firm.sqlite"), script)
	options.Databases = []Database{openDatabase(t, path, writeCatalog(t, catalog))}
	return startBot(t, options)
}

func TestNamesBeyondTheSampleAreLookedUp(t *testing.T) {
	const firms = `CREATE TABLE clients (id INTEGER PRIMARY KEY, name TEXT, seats INTEGER);
		INSERT INTO clients WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000)
		SELECT i, CASE i WHEN 5 THEN 'Quill Press' WHEN 6 THEN 'Tarn North' WHEN 11000 THEN 'Quill' WHEN 11001 THEN 'Tarn South' ELSE 'Client ' || i END, i FROM n`
	b := startOn(t, Options{}, firms, "")
	for name, want := range map[string]string{"Quill": "11,000", "quill press": "5", "Client 11999": "11,999"} {
		same(t, name, b.ask("total seats for "+name).rows(), want)
	}
	same(t, "options", b.ask("total seats for Tarn").is(Clarify).Options, []string{"Tarn North (client)", "Tarn South (client)"})
	b.ask("total seats for Wold").is(NeedsModel).says(`"Wold"`)

	model := llmtest.Script("SELECT 1 FROM clients LIMIT 1")
	startOn(t, Options{Model: model}, firms, "").ask("median seats for Quill")
	messages := model.Requests()[0].Messages
	lacks(t, messages[len(messages)-1].Content, "= 'Quill Press'")
}

func TestOnlyPlainQuestionsSpareTheModel(t *testing.T) {
	model := llmtest.Script("SELECT status, SUM(shipping_cost) FROM orders GROUP BY status")
	b := startBot(t, Options{Model: model}, "shop")
	b.ask("How many customers are in Spain?").is(Answered).tookCalls(0)
	b.ask("shipping cost by status").is(Answered).tookCalls(1)
	messages := model.Requests()[0].Messages
	contains(t, messages[len(messages)-1].Content, "may be wrong", "SUM(shipping_cost)")
}

func TestRefusalsGiveTheTrueReason(t *testing.T) {
	b := startBot(t, Options{}, "shop")
	b.ask("How many punters are in Spain?").is(NeedsModel).says(`"punters"`)
	b.ask("How much did we make last month?").is(NeedsModel)
	b.ask("Who owes us?").is(NeedsModel).says(`"owes"`)
	b.ask("How many blends in Q3?").is(NeedsModel).says(`understand "blends".`)
	b.ask("Remove refunds and show revenue").is(NeedsModel)
	b.ask("How many volcanoes erupted?").is(NoData)
	b.ask("Drop the orders table").is(Refused)

	last := b.ask("hi! whats revenue by country? thx :pray:").is(Answered)
	same(t, "rows", b.put(Question{Text: "drop Spain", Who: admin, History: []Turn{last.Turn()}}).rows(), "Germany €100.10")
}

func TestAPassageIsQuotedOnlyIfItAnswers(t *testing.T) {
	filing := map[string]string{"filing.md": "# Console maker\n\nOur customers bought 9 million consoles. Churn among staff was low.\n\nThe warranty lasts 24 months.\n"}
	b := startBot(t, Options{Library: ragtest.Library(t, filing)}, "shop")
	same(t, "citations", len(b.ask("how many customers churned").is(NeedsModel).Citations), 0)
	b.ask("How many months does the warranty last?").is(Answered).says("24 months")
}

func TestSlipsInQuotingNeedNoSecondCall(t *testing.T) {
	const script = `CREATE TABLE "order" ("group" TEXT, amount INTEGER); INSERT INTO "order" VALUES ('O''Neil', 4), ('b', 5)`
	for _, reply := range []string{
		`SELECT SUM(amount) FROM order WHERE group <> 'b' GROUP BY group`,
		`SELECT SUM(amount) FROM "order" WHERE "group"='O\'Neil'`,
		`Query: "SELECT SUM(\"amount\") FROM \"order\" WHERE \"group\" <> 'b'"`,
		`{"sql": "SELECT SUM(amount) FROM \"order\""} No, rather: {"sql": "SELECT MIN(amount) FROM \"order\""}`,
	} {
		same(t, reply, startOn(t, Options{Model: llmtest.Script(reply), NoDirect: true}, script, "").ask("amount of an order").tookCalls(1).rows(), "4")
	}
}

func TestRulesReachTheModelAndAreProposed(t *testing.T) {
	const script = `CREATE TABLE teams (id INTEGER PRIMARY KEY, is_deleted BOOLEAN); INSERT INTO teams VALUES (1, 0), (2, 1)`
	model := llmtest.Script("SELECT COUNT(*) FROM teams", "SELECT COUNT(*) FROM teams WHERE NOT is_deleted")
	b := startOn(t, Options{Model: model, NoDirect: true}, script, "tables: {teams: {filters: [is_deleted = false]}}\nglossary: {squad: Any of the teams.}")
	same(t, "rows", b.ask("How many teams?").tookCalls(2).rows(), "1")
	contains(t, model.Requests()[0].Messages[0].Content, "always keep only those where (teams.is_deleted = false)", "Any of the teams.")

	b = startOn(t, Options{}, script, "")
	b.ask("How many teams?").warns("teams.is_deleted")
	for _, want := range []bool{true, false} {
		changed, err := b.WriteCatalog(t.Context(), "firm")
		same(t, "changed", changed && err == nil, want)
	}
	text, err := os.ReadFile(b.options.Databases[0].Catalog)
	same(t, "error", err, nil)
	contains(t, string(text), `# filters: ["teams.is_deleted = false"]`)
	same(t, "warnings", startOn(t, Options{}, script, "tables: {teams: {filters: []}}").ask("How many teams?").Warnings, []string{})
}

func TestAStatementThatTimedOutIsNotRunAgain(t *testing.T) {
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT MAX(i) FROM n"
	engine, err := sqlite.Open(createDatabase(t, filepath.Join(t.TempDir(), "slow.sqlite"), "CREATE TABLE runs (id INTEGER)"))
	if err != nil {
		t.Fatal(err)
	}
	db := sql.New("slow", engine, sql.Options{Timeout: time.Second, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { db.Close() })
	model := llmtest.Script(endless, strings.ToLower(endless)+" ;", "SELECT COUNT(*) FROM runs")
	same(t, "rows", startBot(t, Options{Databases: []Database{{DB: db}}, Model: model, NoDirect: true}).ask("How many runs?").rows(), "0")
	messages := model.Requests()[2].Messages
	contains(t, messages[len(messages)-1].Content, "was not run again")
}

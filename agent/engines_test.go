package agent

import (
	"log/slog"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"footnote/internal/testkit/testdb"
	"footnote/internal/testkit/testenv"
	"footnote/sql"
	"footnote/sql/mysql"
	"footnote/sql/postgres"
	"footnote/sql/trino"
)

// A server is a running engine, on which tests make databases.
type server struct {
	*testdb.Server
	open     func(string, *time.Location) (sql.Engine, error)
	datetime string
}

func startPostgres(t testing.TB) server {
	return server{testdb.Postgres(t), postgres.Open, "TIMESTAMP"}
}
func startMySQL(t testing.TB) server { return server{testdb.MySQL(t), mysql.Open, "DATETIME"} }

var (
	keys       = regexp.MustCompile(` PRIMARY KEY| NOT NULL| REFERENCES \w+ \(id\)`)
	days       = regexp.MustCompile(`'\d{4}-\d\d-\d\d'`)
	timestamps = regexp.MustCompile(`'\d{4}-\d\d-\d\d [\d:]+'`)
)

func typedDates(text string) string {
	return timestamps.ReplaceAllString(days.ReplaceAllString(text, "DATE $0"), "TIMESTAMP $0")
}

func (s server) create(t testing.TB, name, script string) Database {
	t.Helper()
	url, bare := s.Create(t, name), s.Open(t, name)
	defer bare.Close()
	statements := []string{script}
	if strings.HasPrefix(url, "trino:") { // which has no keys, and takes one statement at a time
		script = typedDates(keys.ReplaceAllString(strings.ReplaceAll(script, " TEXT", " VARCHAR"), ""))
		statements = strings.Split(strings.TrimSuffix(script, ";\n"), ";\n")
	}
	for _, statement := range statements {
		if _, err := bare.ExecContext(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	engine, err := s.open(url, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	db := sql.New(name, engine, sql.Options{Timeout: time.Minute, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { db.Close() })
	return Database{DB: db}
}

func (s server) fixture(t testing.TB, name string) Database {
	t.Helper()
	db := s.create(t, name, strings.NewReplacer("DATETIME", s.datetime, "REAL", "DECIMAL(8, 2)").Replace(script(t, name)))
	db.Catalog = "testdata/" + name + ".yaml"
	return db
}

func sharedText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// startSampled starts a bot that has its samples, however busy the server is.
func startSampled(t *testing.T, options Options) bot {
	t.Helper()
	b := startBot(t, options)
	for _, s := range b.sources {
		if _, err := s.fullAtlas(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return b
}

// testServer asks an engine what TestDirectAnswers and TestReview ask SQLite.
func testServer(t *testing.T, s server) {
	shop, wallet := s.fixture(t, "shop"), s.fixture(t, "wallet")
	testDirectAnswers(startSampled(t, Options{Databases: []Database{shop}}))
	testReview(startSampled(t, Options{Databases: []Database{shop, wallet}}))
	testFiscalAnswers(startSampled(t, Options{Databases: []Database{shop}, FiscalYearStart: time.April, WeekStart: 7}))
	wallet.Catalog = writeCatalog(t, "tables: {daily_balances: {snapshot: {date: updated_at, per: account_id}}}")
	same(t, "latest balances", startSampled(t, Options{Databases: []Database{wallet}}).ask("Total balance of daily balances").rows(), "38.00")
}

// chinookScript is the PostgreSQL edition, without the part that makes its database.
func chinookScript(t *testing.T) string {
	_, script, _ := strings.Cut(sharedText(t, "data/chinook/chinook.postgres.sql"), `\c chinook;`)
	return script
}

func TestOnPostgreSQL(t *testing.T) {
	t.Parallel()
	s := startPostgres(t)
	testServer(t, s)
	t.Run("Chinook", func(t *testing.T) {
		testChinookFaults(startSampled(t, Options{Databases: []Database{s.create(t, "chinook", chinookScript(t))}}), strings.NewReplacer())
	})
	t.Run("dbt", func(t *testing.T) { testBakery(t, s) })
	t.Run("catalog", func(t *testing.T) { testWholeNamesInCatalog(t, s) })
	t.Run("ewallet", func(t *testing.T) {
		const question = "What is the total user balance?"
		db := s.create(t, "ewallet", sharedText(t, "data/defog/databases/ewallet.sql"))
		b := startSampled(t, Options{Databases: []Database{db}})
		b.ask(question).is(NeedsModel)
		contains(t, b.critique(admin, "ewallet", "SELECT SUM(balance) FROM consumer_div.wallet_user_balance_daily").repair, "latest updated_at for each user_id")
		db.Catalog = writeCatalog(t, `
metrics: {user balance: SUM(wallet_user_balance_daily.balance)}
tables: {consumer_div.wallet_user_balance_daily: {snapshot: {date: updated_at, per: user_id}}}`)
		same(t, "rows", startSampled(t, Options{Databases: []Database{db}}).ask(question).rows(), "8,868.31")
	})
}

func TestOnMySQL(t *testing.T) {
	t.Parallel()
	s := startMySQL(t)
	testServer(t, s)
	t.Run("Chinook", func(t *testing.T) {
		script := strings.NewReplacer("TIMESTAMP", "DATETIME", `\`, `\\`).Replace(chinookScript(t))
		testChinookFaults(startSampled(t, Options{Databases: []Database{s.create(t, "chinook", script)}}), strings.NewReplacer())
	})
}

func TestOnTrino(t *testing.T) {
	testenv.OptIn(t, longRuns)
	testServer(t, server{testdb.Trino(t), trino.Open, "TIMESTAMP"})
}

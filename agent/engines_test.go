package agent

import (
	"testing"

	"footnote/agent/internal/schematest"
)

// A server is a running engine, on which tests make databases.
type server struct{ schematest.Engine }

func startPostgres(t testing.TB) server { return server{schematest.Postgres(t)} }

func (s server) create(t testing.TB, name, script string) Database {
	t.Helper()
	return Database{DB: s.Create(t, name, script)}
}

func (s server) fixture(t testing.TB, name string) Database {
	t.Helper()
	return Database{DB: s.Fixture(t, name), Catalog: "testdata/" + name + ".yaml"}
}

// startSampled starts a bot that has its samples, however busy the server is.
func startSampled(t *testing.T, options Options) bot {
	t.Helper()
	b := startBot(t, options)
	for _, db := range options.Databases {
		if _, err := b.CheckCatalog(t.Context(), db.Name()); err != nil { // which waits for them
			t.Fatal(err)
		}
	}
	return b
}

func TestOnEachEngine(t *testing.T) {
	t.Parallel()
	schematest.OnEachEngine(t, func(t *testing.T, engine schematest.Engine) {
		b := startSampled(t, Options{Databases: []Database{server{engine}.fixture(t, "shop"), server{engine}.fixture(t, "wallet")}})
		same(t, "rows", b.ask("Tea revenue in 2024").rows(), "€50.00")
		b.ask("Number of transfers by month").is(Answered).warns("The last month is incomplete")
	})
}

func TestOnPostgreSQL(t *testing.T) {
	t.Parallel()
	s := startPostgres(t)
	t.Run("dbt", func(t *testing.T) { testBakery(t, s) })
	t.Run("catalog", func(t *testing.T) { testWholeNamesInCatalog(t, s) })
	t.Run("ewallet", func(t *testing.T) {
		const question = "What is the total user balance?"
		db := s.create(t, "ewallet", schematest.SharedText(t, "data/defog/databases/ewallet.sql"))
		b := startSampled(t, Options{Databases: []Database{db}})
		b.ask(question).is(NeedsModel)
		db.Catalog = writeCatalog(t, `
metrics: {user balance: SUM(wallet_user_balance_daily.balance)}
tables: {consumer_div.wallet_user_balance_daily: {snapshot: {date: updated_at, per: user_id}}}`)
		same(t, "rows", startSampled(t, Options{Databases: []Database{db}}).ask(question).rows(), "8,868.31")
	})
}

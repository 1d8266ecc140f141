package agent

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"footnote/agent/internal/schematest"
	"footnote/internal/testkit/testenv"
	"footnote/internal/testkit/testsales"
)

// TestQuietMonthsGetNoDriver explains every month of businesses in which nothing was planted.
func TestQuietMonthsGetNoDriver(t *testing.T) {
	testenv.OptIn(t, schematest.LongRuns)
	const firstSeed, businesses = 101, 8
	findings := schematest.Tally{}
	for seed := range uint64(businesses) {
		business := testsales.Business{Seed: firstSeed + seed, From: day(2023, 11, 1), To: day(2025, 5, 1), PerDay: []float64{40, 100, 100, 200}[seed%4]}
		b := startWholesaler(t, Options{}, business, "")
		for month := business.From.AddDate(0, 3, 0); month.Before(business.To); month = month.AddDate(0, 1, 0) {
			got := b.ask("why did turnover change in " + month.Format("January 2006")).is(Answered)
			findings.Add(fmt.Sprint(business.PerDay, " a day"), string(got.Change.Finding))
		}
	}
	t.Log(findings)
	schematest.AtLeast(t, "months with no driver", 1-findings.Share("segments", "noise", "broad", "outlier", "missing_data"), 0.95)
}

func BenchmarkExplainChange(b *testing.B) {
	business := wholesaler(1, fewerByAir)
	business.PerDay = 165 // 36,000 rows
	path := createDatabase(b, filepath.Join(b.TempDir(), "firm.sqlite"), "BEGIN;"+business.Script("DATETIME")+"COMMIT;")
	a := sampledAgent(b, openDatabase(b, path, writeFile(b, "firm.yaml", testsales.Catalog)))
	for b.Loop() {
		explainOrFail(b, a, "map[shipments.carrier:air]")
	}
}

// BenchmarkExplainChangeOnPostgreSQL sets an explanation over 5 million rows and ten
// dimensions against one GROUP BY over them. With two months, all rows are compared.
func BenchmarkExplainChangeOnPostgreSQL(b *testing.B) {
	const script = `SELECT setseed(0.5);
		CREATE TABLE clients AS SELECT i AS id, 'town ' || i %% 40 AS town, 'territory ' || i %% 40 / 5 AS territory, 'tier ' || i %% 3 AS tier, 'trade ' || i %% 11 AS trade
			FROM generate_series(0, 9999) i;
		ALTER TABLE clients ADD PRIMARY KEY (id);
		CREATE UNLOGGED TABLE shipments AS SELECT id, floor(random() * 10000)::int AS client_id, TIMESTAMP '2025-05-01' - random() * INTERVAL '%d days' AS booked_at,
			'carrier ' || floor(random() * 4) AS carrier, 'family ' || floor(random() * 12) AS family, 'depot ' || floor(random() * 6) AS depot,
			'payment ' || floor(random() * 5) AS payment, 'device ' || floor(random() * 3) AS device, 'campaign ' || floor(random() * 8) AS campaign,
			(10 + random() * 500)::numeric(12, 2) AS net_value FROM generate_series(1, 5000000) id;
		UPDATE shipments SET net_value = net_value / 2 FROM clients
			WHERE clients.id = client_id AND booked_at >= '2025-04-01' AND tier = 'tier 1' AND depot = 'depot 2';
		ANALYZE`
	server := schematest.Postgres(b)
	for name, days := range map[string]int{"a year": 365, "two months": 61} {
		b.Run(name, func(b *testing.B) {
			db := Database{DB: server.Create(b, fmt.Sprint("firm", days), fmt.Sprintf(script, days))}
			db.Catalog = writeFile(b, "firm.yaml", testsales.Catalog+"joins: [shipments.client_id = clients.id]\n")
			a := sampledAgent(b, db)
			scan := func() time.Duration {
				result, err := db.Query(b.Context(), admin, "SELECT family, SUM(net_value) FROM shipments GROUP BY 1", 100)
				if err != nil {
					b.Fatal(err)
				}
				return result.Elapsed
			}
			scan() // the first one also writes hint bits
			var scanning, explaining, quiet time.Duration
			for b.Loop() {
				scanning += scan()
				got := explainOrFail(b, a, "map[clients.tier:tier 1 shipments.depot:depot 2]")
				scanning += scan()
				calm := a.Ask(b.Context(), Question{Text: "why did shipments change in April 2025?", Who: admin})
				if calm.Change == nil || calm.Change.Finding != "noise" {
					b.Fatal(calm.Text)
				}
				quiet += time.Duration(calm.ElapsedMS) * time.Millisecond
				explaining += time.Duration(got.ElapsedMS) * time.Millisecond
			}
			b.ReportMetric(2*float64(explaining)/float64(scanning), "scans")
			b.ReportMetric(2*float64(quiet)/float64(scanning), "scans-if-quiet")
			b.ReportMetric(scanning.Seconds()/2/float64(b.N), "s/scan")
		})
	}
}

func sampledAgent(b *testing.B, db Database) *Agent {
	a, err := New(Options{Databases: []Database{db}, Now: func() time.Time { return today }, Timeout: time.Hour})
	if err != nil {
		b.Fatal(err)
	}
	if _, err := a.CheckCatalog(b.Context(), db.Name()); err != nil {
		b.Fatal(err)
	}
	return a
}

func explainOrFail(b *testing.B, a *Agent, segment string) Answer {
	got := a.Ask(b.Context(), Question{Text: whyApril, Who: admin})
	if got.Change == nil || len(got.Change.Drivers) != 1 || fmt.Sprint(got.Change.Drivers[0].Segment) != segment {
		b.Fatal(got.Text)
	}
	return got
}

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
	const firstSeed, businesses = 1, 8
	findings := schematest.Tally{}
	for seed := range uint64(businesses) {
		business := testsales.Business{Seed: firstSeed + seed, From: day(2023, 11, 1), To: day(2025, 5, 1), PerDay: []float64{40, 100, 100, 300}[seed%4]}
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

package review_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/review"
	"footnote/agent/internal/schematest"
	"footnote/agent/internal/xslices"
	"footnote/internal/testkit/testenv"
	"footnote/sql"
)

// A bench is one loaded database, on which statements are run and reviewed.
type bench struct {
	t  testing.TB
	db schematest.View
}

// run returns nil for a statement that fails, or runs away as a cross join can.
func (b bench) run(statement string) *sql.Result {
	ctx, cancel := context.WithTimeout(b.t.Context(), 10*time.Second)
	defer cancel()
	result, _ := b.db.Query(ctx, statement, 100)
	return result
}

func (b bench) examine(question, statement string, result *sql.Result) ([]review.Finding, error) {
	return review.Check(b.t.Context(), review.Query{
		DB: b.db.Database, Question: question, SQL: statement, Result: result, Now: time.Now().UTC(), Probe: b.db.Query,
	})
}

// TestMeasureWarningsOnGold logs every warning, so that each can be judged. A
// tie, or a near or absent value, is a fact about the rows; any other may be false.
func TestMeasureWarningsOnGold(t *testing.T) {
	testenv.OptIn(t, schematest.LongRuns)
	counts := schematest.Tally{}
	for _, d := range schematest.Benchmarks(t, "spider", "defog") {
		b, logged := bench{t, d.Load(t, "")}, map[string]bool{}
		for _, q := range d.Gold {
			result := b.run(q.SQL)
			if result == nil {
				t.Errorf("%s: %s fails", d.Name, q.SQL)
				continue
			}
			findings, err := b.examine(q.Question, q.SQL, result)
			if err != nil {
				t.Errorf("%s: %v", q.SQL, err)
			}
			if counts.Add(d.Group(), "queries"); len(findings) > 0 {
				counts.Add(d.Group(), "with a warning")
			}
			if slices.ContainsFunc(findings, func(f review.Finding) bool {
				return f.Kind != review.Tie && f.Kind != review.NearValue && f.Kind != review.NoSuchValue
			}) {
				counts.Add(d.Group(), "arguable")
			} else {
				counts.Add(d.Group(), "plain")
			}
			for _, f := range findings {
				if counts.Add(d.Group(), string(f.Kind)); !logged[q.SQL+f.Warning] {
					t.Logf("%s | %s | %s | %s | %s", f.Kind, d.Name, q.Question, q.SQL, f.Warning)
				}
				logged[q.SQL+f.Warning] = true
			}
		}
	}
	t.Log(counts)
	schematest.AtLeast(t, "queries with no arguable warning", counts.Share("plain", "arguable"), 0.97)
}

// BenchmarkReview times the review of each of Spider's direct answers.
func BenchmarkReview(b *testing.B) {
	databases := schematest.Benchmarks(b, "spider")
	benches := xslices.Map(databases, func(d *schematest.Benchmark) bench { return bench{b, d.Load(b, "")} })
	var times []time.Duration
	for b.Loop() {
		for i, on := range benches {
			for _, q := range databases[i].Gold {
				reading, err := direct.Compile(on.db.Database, direct.Request{Text: q.Question, Now: schematest.Today})
				if err != nil {
					continue
				}
				result, started := on.run(reading.SQL), time.Now()
				if _, err := on.examine(q.Question, reading.SQL, result); err != nil {
					b.Errorf("%s: %v", reading.SQL, err)
				}
				times = append(times, time.Since(started))
			}
		}
	}
	slices.Sort(times)
	b.ReportMetric(float64(len(times)/b.N), "answers")
	b.ReportMetric(1000*times[len(times)/2].Seconds(), "review-median-ms")
	b.ReportMetric(1000*times[len(times)*95/100].Seconds(), "review-p95-ms")
}

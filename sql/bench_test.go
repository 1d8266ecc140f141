package sql_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"footnote/internal/access"
	"footnote/sql"
)

// BenchmarkGuard judges the acceptance cases, one in each operation.
func BenchmarkGuard(b *testing.B) {
	for _, e := range []target{onSQLite, onPostgres, onMySQL} {
		b.Run(e.name, func(b *testing.B) {
			f, cases := acceptance(b, e.started(b))
			must(f.Schema(b.Context(), admin))
			for i := 0; b.Loop(); i++ {
				c := cases[i%len(cases)]
				if err := f.Check(b.Context(), c.who(), c.SQL); (err == nil) != (c.Expect == "allow") {
					b.Fatal(c.SQL, err)
				}
			}
		})
	}
}

// tenMillionRows makes a table named big, or finds one.
func tenMillionRows(b *testing.B, e target) (db *sql.DB, statement string) {
	if e.name == "trino" {
		return e.connect(b, strings.Replace(e.server.URL("sf100"), "memory", "tpch", 1), time.UTC, sql.Options{}), "SELECT * FROM customer"
	}
	f := e.create(b, `CREATE TABLE d (n INTEGER);
		INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
		CREATE TABLE big`+map[string]string{"mysql": " ENGINE = MyISAM"}[e.dialect]+` AS
		SELECT a.n, b.n AS m, 'some text to fill the row' AS t FROM d a, d b, d c, d e, d f, d g, d h`)
	return f.DB, "SELECT * FROM big"
}

// BenchmarkLimits reports how long a runaway query outlives its timeout, here
// and on the server, and all the memory allocated for SELECT * over ten million rows.
func BenchmarkLimits(b *testing.B) {
	for _, e := range []target{onSQLite, onPostgres, onMySQL, onMariaDB, onTrino} {
		b.Run(e.name, func(b *testing.B) {
			const timeout = 2 * time.Second
			e := e.started(b)
			shop := e.shop(b)
			limited := shop.reopen(b, sql.Options{Timeout: timeout})
			big, everything := tenMillionRows(b, e)
			expect(b, shop.DB, admin, "SELECT id FROM sales", "ran")
			shop.running(b, "") // the first look is slow
			must(limited.Schema(b.Context(), admin))
			must(big.Schema(b.Context(), admin))

			var late, gone time.Duration
			var allocated uint64
			for b.Loop() {
				start := time.Now()
				expect(b, limited, admin, e.runaway(), "timed_out")
				late = max(late, time.Since(start)-timeout)
				eventually(b, "the query is gone", func() bool { return shop.running(b, "runaway") == 0 })
				gone = max(gone, time.Since(start)-timeout)

				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				expect(b, big, admin, everything, "ran")
				runtime.ReadMemStats(&after)
				allocated = max(allocated, after.TotalAlloc-before.TotalAlloc)
			}
			b.ReportMetric(float64(late.Milliseconds()), "ms-late")
			b.ReportMetric(float64(gone.Milliseconds()), "ms-until-seen-gone")
			b.ReportMetric(float64(allocated)/1e6, "MB")
		})
	}
}

// BenchmarkSchema reads 300 SQLite files of 17 tables each.
func BenchmarkSchema(b *testing.B) {
	var script strings.Builder
	for i := range 17 {
		fmt.Fprintf(&script, `CREATE TABLE table_%d (id INTEGER PRIMARY KEY, parent_id INTEGER REFERENCES table_0, name TEXT UNIQUE,
			email TEXT, created_at DATETIME, unit_price REAL, quantity INTEGER, status TEXT);`, i)
	}
	fixtures := make([]*fixture, 300)
	for i := range fixtures {
		fixtures[i] = onSQLite.create(b, script.String())
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			var group sync.WaitGroup
			for _, f := range fixtures {
				group.Go(func() {
					db := f.reopen(b, sql.Options{})
					defer db.Close()
					must(db.Schema(b.Context(), analyst))
				})
			}
			group.Wait()
		}
	})
	b.Run("role", func(b *testing.B) {
		for _, f := range fixtures {
			must(f.Schema(b.Context(), admin))
		}
		for i := 0; b.Loop(); i++ {
			who := access.As("test", access.Role{Name: fmt.Sprint("role", i)})
			for _, f := range fixtures {
				must(f.Schema(b.Context(), who))
			}
		}
	})
	b.Run("warm", func(b *testing.B) {
		for _, f := range fixtures {
			must(f.Schema(b.Context(), analyst))
		}
		for b.Loop() {
			for _, f := range fixtures {
				must(f.Schema(b.Context(), analyst))
			}
		}
	})
}

package agent

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"footnote/internal/testdb"
	"footnote/sql"
	"footnote/sql/mysql"
	"footnote/sql/postgres"
)

// TestDirectAnswersOnServers asks each engine what TestDirectAnswers asks SQLite.
func TestDirectAnswersOnServers(t *testing.T) {
	for name, engine := range map[string]struct {
		start    func(testing.TB) *testdb.Server
		open     func(string, *time.Location) (sql.Engine, error)
		datetime string
	}{
		"PostgreSQL": {testdb.Postgres, postgres.Open, "TIMESTAMP"},
		"MySQL":      {testdb.MySQL, mysql.Open, "DATETIME"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := engine.start(t)
			url, bare := server.Create(t, "shop"), server.Open(t, "shop")
			script := strings.NewReplacer("DATETIME", engine.datetime, "REAL", "DECIMAL(8, 2)").Replace(script(t, "shop"))
			for statement := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(script), ";"), ";") {
				if _, err := bare.ExecContext(t.Context(), statement); err != nil {
					t.Fatal(err)
				}
			}
			opened, err := engine.open(url, time.UTC)
			if err != nil {
				t.Fatal(err)
			}
			db := sql.New("shop", opened, sql.Options{Timeout: time.Minute, Logger: slog.New(slog.DiscardHandler)})
			defer db.Close()
			testDirectAnswers(startBot(t, Options{Databases: []Database{{DB: db, Catalog: "testdata/shop.yaml"}}}))
		})
	}
}

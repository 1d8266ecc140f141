package eval

import (
	"encoding/json"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"footnote/agent"
	"footnote/internal/access"
	"footnote/internal/demo"
	"footnote/llm"
	"footnote/llm/llmtest"
	"footnote/sql"
	"footnote/sql/sqlite"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openDatabase(t *testing.T, name, path string) agent.Database {
	db := sql.New(name, must(sqlite.Open(path)), sql.Options{Timeout: 2 * time.Minute, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { db.Close() })
	return agent.Database{DB: db}
}

// demoRunner answers from the demo's database, whose file it also returns.
func demoRunner(t *testing.T, options agent.Options) (Runner, string) {
	paths := must(demo.Install(t.Context(), t.TempDir()))
	db := openDatabase(t, demo.Name, paths.Database)
	db.Catalog = filepath.Join(paths.CatalogDir, demo.Name+".yaml")
	options.Databases = append(options.Databases, db)
	return Runner{Agent: must(agent.New(options)), Who: access.Admin("test"), Parallel: 2}, paths.Database
}

// writes returns a model that answers every request with one statement.
func writes(statement string) *llmtest.Model {
	return llmtest.Func(func(req llm.Request) (string, error) {
		if req.Name == "standard" {
			return "```sql\n" + statement + "\n```", nil
		}
		return string(must(json.Marshal(map[string]string{"kind": "sql", "sql": statement}))), nil
	})
}

func sqlCase(question, gold string) Case {
	return Case{ID: question, Question: question, Route: wantSQL, GoldSQL: []string{gold}}
}

func verdicts(results []Result) string {
	var list []string
	for _, r := range results {
		list = append(list, string(r.Verdict))
	}
	return strings.Join(list, " ")
}

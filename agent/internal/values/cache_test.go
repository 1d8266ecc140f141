package values

import (
	"context"
	stdsql "database/sql"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"footnote/sql"
	"footnote/sql/sqlite"
)

// A stalling engine holds back the statements that have word, until open is closed.
type stalling struct {
	sql.Engine
	word string
	open chan struct{}
}

func (e stalling) Run(ctx context.Context, job sql.Job) ([]string, error) {
	if strings.Contains(job.Statement, e.word) {
		select {
		case <-e.open:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return e.Engine.Run(ctx, job)
}

// parcels has a status that its first rows lack.
func parcels(t *testing.T) sql.Engine {
	t.Helper()
	path := filepath.Join(t.TempDir(), "post.sqlite")
	bare, err := stdsql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer bare.Close()
	if _, err := bare.ExecContext(t.Context(), `CREATE TABLE parcels (status TEXT);
		INSERT INTO parcels WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10010)
		SELECT CASE WHEN i <= 10000 THEN 'delivered' ELSE 'lost' END FROM n`); err != nil {
		t.Fatal(err)
	}
	engine, err := sqlite.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func TestASlowDatabaseIsSampledInTheBackground(t *testing.T) {
	for _, slow := range []string{"SELECT", "DISTINCT"} {
		t.Run(slow, func(t *testing.T) {
			t.Parallel()
			engine, dir, log := stalling{parcels(t), slow, make(chan struct{})}, t.TempDir(), slog.New(slog.DiscardHandler)
			db := sql.New("post", engine, sql.Options{Timeout: time.Minute, Logger: log})
			defer db.Close()
			knowsLost := func(k *Cache) bool {
				index, err := k.Index(t.Context(), "1")
				if err != nil {
					t.Fatal(err)
				}
				return len(index.Exact("lost")) > 0
			}
			// The second starts from the partial sample that the first has saved.
			first, second := NewCache(db, dir, log), NewCache(db, dir, log)
			if slices.ContainsFunc([]*Cache{first, first, second}, knowsLost) {
				t.Error("a value is known before the database has given it")
			}
			close(engine.open)
			for i, k := range []*Cache{first, second, NewCache(db, dir, log)} {
				if err := k.Wait(t.Context()); err != nil || !knowsLost(k) || k.current.Partial {
					t.Errorf("cache %d lacks the whole sample: %v", i, err)
				}
			}
		})
	}
}

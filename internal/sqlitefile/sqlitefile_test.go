package sqlitefile

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

func TestMigrations(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#% name", "data.sqlite")
	first := fstest.MapFS{"migrations/1.sql": {Data: []byte("CREATE TABLE t (a); INSERT INTO t VALUES (1)")}}
	second := fstest.MapFS{"migrations/1.sql": first["migrations/1.sql"], "migrations/2.sql": {Data: []byte("INSERT INTO t VALUES (10)")}}
	openAndSum := func(migrations fstest.MapFS, want int) {
		db, err := Open(t.Context(), path, migrations)
		if err != nil {
			t.Error(err)
			return
		}
		defer db.Close()
		var sum int
		if err := db.QueryRowContext(t.Context(), "SELECT SUM(a) FROM t").Scan(&sum); err != nil || sum != want {
			t.Errorf("the sum is %d, %v; want %d", sum, err, want)
		}
	}
	var together sync.WaitGroup
	for range 6 {
		together.Go(func() { openAndSum(first, 1) })
	}
	together.Wait()
	openAndSum(second, 11)
	if _, err := Open(t.Context(), path, first); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("a newer format gives %v", err)
	}
}

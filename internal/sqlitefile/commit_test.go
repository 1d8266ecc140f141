package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

func numbers(t *testing.T) *Committer {
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "data.sqlite"), fstest.MapFS{"migrations/1.sql": {Data: []byte("CREATE TABLE t (n, filler)")}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)
	return NewCommitter(db)
}

func expect(t *testing.T, c *Committer, query, want string) {
	t.Helper()
	var got string
	if err := c.QueryRowContext(t.Context(), query).Scan(&got); err != nil || got != want {
		t.Errorf("%s gives %s, %v; want %s", query, got, err, want)
	}
}

func TestWritesThatShareACommitFailAlone(t *testing.T) {
	c, odd := numbers(t), errors.New("odd")
	var together sync.WaitGroup
	for n := range 200 {
		together.Go(func() {
			var want error
			if n%2 == 1 {
				want = odd
			}
			if err := c.Write(t.Context(), func(ctx context.Context, tx *sql.Tx) error {
				_, err := tx.ExecContext(ctx, "INSERT INTO t (n) VALUES (?)", n)
				return errors.Join(err, want)
			}); !errors.Is(err, want) {
				t.Errorf("write %d gives %v", n, err)
			}
		})
	}
	together.Wait()
	expect(t, c, "SELECT count(*) || ' ' || sum(n) FROM t", "100 9900")
}

func TestAFullDiskIsNamedAndKeepsWhatWasSaved(t *testing.T) {
	c := numbers(t)
	expect(t, c, "PRAGMA max_page_count = 20", "20")
	var saved sync.Map
	var together sync.WaitGroup
	insert := func(n int) error {
		_, err := c.ExecContext(t.Context(), "INSERT INTO t VALUES (?, zeroblob(3000))", n)
		if err == nil {
			saved.Store(n, true)
		}
		return err
	}
	for n := range 100 {
		together.Go(func() {
			if err := insert(n); err != nil && !strings.Contains(err.Error(), "disk that holds data_dir is full") {
				t.Error(err)
			}
		})
	}
	together.Wait()
	expect(t, c, "PRAGMA max_page_count = 1000", "1000")
	if err := insert(100); err != nil {
		t.Error(err)
	}
	count := 0
	for range saved.Range {
		count++
	}
	if count > 20 {
		t.Errorf("%d pages were saved in room for 20", count)
	}
	expect(t, c, "SELECT count(*) FROM t", strconv.Itoa(count))
	expect(t, c, "PRAGMA integrity_check", "ok")
}

func TestAQueryCanRunWithinItsOwnRows(t *testing.T) {
	tx, err := numbers(t).BeginTx(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tx.Rollback()
	var sum func(list string) int
	sum = func(list string) (total int) {
		rows, err := tx.QueryContext(t.Context(), "SELECT value FROM json_each(?)", list)
		if err != nil {
			t.Fatal(err)
		}
		defer rows.Close()
		for value := ""; rows.Next() && rows.Scan(&value) == nil; {
			n, err := strconv.Atoi(value)
			if err != nil {
				n = sum(value)
			}
			total += n
		}
		if err := rows.Err(); err != nil {
			t.Fatal(err)
		}
		return total
	}
	if got := sum("[1]") + sum("[10, [100, 1000], 10000]"); got != 11111 {
		t.Errorf("got %d", got)
	}
}

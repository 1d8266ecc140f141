package sqlite

import (
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/sqlitefile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inFormat1 writes a file of format 1 from the given migrations and rows, and opens it.
func inFormat1(t *testing.T, rows string, names ...string) feedback.Store {
	var script []byte
	for _, name := range names {
		part, err := migrations.ReadFile("migrations/" + name)
		must(t, err)
		script = append(script, part...)
	}
	path := filepath.Join(t.TempDir(), "answers.sqlite")
	db, err := sqlitefile.Open(t.Context(), path, fstest.MapFS{"migrations/1.sql": {Data: append(script, rows...)}})
	must(t, err)
	must(t, db.Close())
	store, err := Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { store.Close() })
	return store
}

func TestFormat1GainsThreadsAndQuestionKeys(t *testing.T) {
	ctx := t.Context()
	store := inFormat1(t, `
		INSERT INTO answers VALUES
			('a', 1, 'slack:U1', '[]', 0, 'and pay?', 'hr', 'no_data', 'none', 0, 0, 0, '{"id": "a", "question": "What is the pay?", "conversation": "slack:C1/17.5"}'),
			('b', 2, 'slack:U1', '[]', 0, 'Other?', '', 'no_data', 'none', 0, 0, 0, '{"id": "b", "question": "Other?", "conversation": "slack:C1/@U1"}');
		INSERT INTO messages VALUES ('slack:C1/18', 'a'), ('slack:C1/19', 'b');
		INSERT INTO votes VALUES ('a', 'slack:U1', '+1', 'up', '', 0, 3);`, "001_answers.sql")
	for key, thread := range map[string]string{"slack:C1/18": "17.5", "slack:C1/19": ""} {
		if m, err := store.Linked(ctx, key); err != nil || m.Thread != thread {
			t.Errorf("%s is %+v, %v", key, m, err)
		}
	}
	if entry, err := store.Entry(ctx, "a"); err != nil || entry.Database != "hr" || entry.Asked != "and pay?" {
		t.Errorf("got %+v, %v", entry, err)
	}
	must(t, store.Save(ctx, feedback.Entry{Answer: agent.Answer{ID: "c", Outcome: agent.NoData, Question: "what is the pay, please?"}}))
	if summary, err := store.Summary(ctx, time.Unix(0, 0)); err != nil || len(summary.NoData) != 2 || summary.NoData[0].Times != 2 || summary.Up != 1 {
		t.Errorf("got %+v, %v", summary, err)
	}
	if n, err := store.Purge(ctx, time.Unix(1, 0)); err != nil || n != 2 {
		t.Errorf("purged %d, %v", n, err)
	}
	if _, err := store.Linked(ctx, "slack:C1/18"); err == nil {
		t.Error("a message outlived its answer")
	}
}

// Some builds between two releases wrote format 2 under the number 1.
func TestFormat2UnderTheOldNumber(t *testing.T) {
	must(t, inFormat1(t, "", "001_answers.sql", "002_verified.sql").Ping(t.Context()))
}

package feedback_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"footnote/feedback/postgres"
	"footnote/internal/testkit/testdb"
	"footnote/sql"
	source "footnote/sql/postgres"
)

func replicasMigrateOnce(t *testing.T, server *testdb.Server) {
	url := server.Create(t, "together")
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			store, err := postgres.Open(t.Context(), url, "")
			if err != nil {
				return err
			}
			return errors.Join(store.Ping(t.Context()), store.Close())
		})
	}
	must(t, group.Wait())
	db := server.Open(t, "together")
	var rows int
	must(t, db.QueryRowContext(t.Context(), `SELECT count(*) FROM footnote_store.format, footnote_store.register`).Scan(&rows))
	same(t, "rows", rows, 1)

	_, err := db.ExecContext(t.Context(), `UPDATE footnote_store.format SET version = 99`)
	must(t, err)
	if _, err = postgres.Open(t.Context(), url, ""); err == nil || !strings.Contains(err.Error(), "format 99") {
		t.Errorf("a newer format: %v", err)
	}
}

func anOwnSchemaIsEnough(t *testing.T, server *testdb.Server) {
	url := strings.Replace(server.Create(t, "modest"), "//postgres@", "//keeper:secret@", 1)
	db := server.Open(t, "modest")
	_, err := db.ExecContext(t.Context(), `CREATE ROLE keeper LOGIN`)
	must(t, err)
	if _, err = postgres.Open(t.Context(), url, ""); err == nil || !strings.Contains(err.Error(), "owner of one named footnote_store") || strings.Contains(err.Error(), "secret") {
		t.Errorf("without rights: %v", err)
	}
	_, err = db.ExecContext(t.Context(), `CREATE SCHEMA footnote_store AUTHORIZATION keeper`)
	must(t, err)
	store, err := postgres.Open(t.Context(), url, "")
	must(t, err)
	must(t, errors.Join(store.Save(t.Context(), sample()), store.Close()))
}

func noQuestionReachesTheStore(t *testing.T, server *testdb.Server) {
	url := server.Create(t, "mixed")
	store, err := postgres.Open(t.Context(), url, "")
	must(t, err)
	must(t, errors.Join(store.Save(t.Context(), sample()), store.Close()))
	_, err = server.Open(t, "mixed").ExecContext(t.Context(), `CREATE TABLE public.orders (id int); ALTER DATABASE "mixed" SET search_path = footnote_store, public`)
	must(t, err)

	engine, err := source.Open(url, time.UTC)
	must(t, err)
	db := sql.New("mixed", engine, sql.Options{Timeout: time.Minute, Logger: slog.New(slog.DiscardHandler)})
	defer db.Close()
	schema, err := db.Schema(t.Context(), admin)
	must(t, err)
	same(t, "tables", []any{len(schema.Tables), schema.Tables[0].Name}, "[1 orders]")
	for _, statement := range []string{
		"SELECT asked FROM answers", "SELECT count(*) FROM footnote_store.ratings", "SELECT (SELECT max(query) FROM footnote_store.verified) FROM orders",
	} {
		_, err := db.Query(t.Context(), admin, statement, 1)
		if fault, ok := errors.AsType[*sql.QueryError](err); !ok || !fault.Refused() {
			t.Errorf("%s: %v", statement, err)
		}
	}
}

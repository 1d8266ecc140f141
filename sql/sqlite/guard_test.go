package sqlite

import (
	"context"
	stdsql "database/sql"
	"errors"
	"path/filepath"
	"testing"

	"footnote/sql"
	"footnote/sql/internal/guardtest"
)

func FuzzGuard(f *testing.F) {
	path := filepath.Join(f.TempDir(), "shop.sqlite")
	bare, err := stdsql.Open("sqlite", path+"?_pragma=synchronous(off)")
	if err != nil {
		f.Fatal(err)
	}
	_, err = bare.ExecContext(f.Context(), guardtest.Shop)
	if err := errors.Join(err, bare.Close()); err != nil {
		f.Fatal(err)
	}
	e := &engine{path: path}
	defer e.Close()
	tables, err := e.Inspect(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	guardtest.Fuzz(f, "sqlite", func(statement string) error {
		_, err := e.Analyze(context.Background(), &sql.Schema{Tables: tables}, statement)
		return err
	})
}

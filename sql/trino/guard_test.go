package trino

import (
	"testing"

	"footnote/sql"
	"footnote/sql/internal/guardtest"
	"footnote/sql/internal/names"
)

// FuzzGuard covers all that is done before the server is asked.
func FuzzGuard(f *testing.F) {
	k, tables := &known{catalog: "memory", catalogs: names.NewSet("memory system tpch")}, guardtest.Tables("shop")
	guardtest.Fuzz(f, "trino", func(statement string) error {
		r, err := newProbeQuery(k, tables, statement, func(*sql.Table) bool { return true })
		if err == nil {
			_, err = r.usage(r.text())
		}
		return err
	})
}

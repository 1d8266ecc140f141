package mysql

import (
	"testing"

	"footnote/sql/internal/guardtest"
)

func FuzzGuard(f *testing.F) {
	tables := guardtest.Tables("")
	guardtest.Fuzz(f, "mysql", func(statement string) error {
		_, err := analyze(&catalog{database: "shop"}, tables, statement)
		return err
	})
}

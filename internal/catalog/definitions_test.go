package catalog

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"footnote/internal/answer"
)

func TestAnExportReadsAsTheOverlayDoes(t *testing.T) {
	definitions := []answer.Definition{
		{Kind: answer.TermDefinition, Name: "active", Meaning: "Has an order: in the last 30 days. # really", Table: "customers", Author: "Ana\nLee"},
		{Kind: answer.MetricDefinition, Name: "Revenue", Meaning: "Net of refunds", Table: "orders", SQL: "SUM(orders.total - orders.refund)", Condition: "orders.status = 'paid'"},
		{Kind: answer.MetricDefinition, Name: "yes", Meaning: "Orders", SQL: "COUNT(orders.id)"},
		{Kind: answer.FilterDefinition, Meaning: "No tests", Table: "customers", Condition: "customers.is_test = false"},
	}
	for _, text := range []string{"", "# Ours\n", "# Ours\nmetrics:\n  revenue: SUM(orders.total)\ntables:\n  Customers:\n    filters: customers.id > 0\n"} {
		path := filepath.Join(t.TempDir(), "shop.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		load := func() *File {
			f, err := Load(path)
			if err != nil {
				t.Fatal(err)
			}
			return f
		}
		want := load().With(definitions...)
		for range 2 {
			if err := load().Adopt(definitions...); err != nil {
				t.Fatal(err)
			}
		}
		got := load()
		if !reflect.DeepEqual([]any{got.Glossary, got.Metrics, got.Tables}, []any{want.Glossary, want.Metrics, want.Tables}) {
			t.Errorf("got %+v, want %+v", got.Metrics, want.Metrics)
		}
		if strings.Count(got.text, "# Taught by Ana Lee.") != 1 || strings.Contains(text, "# Ours") != strings.Contains(got.text, "# Ours") {
			t.Errorf("the comments are wrong in:\n%s", got.text)
		}
	}
}

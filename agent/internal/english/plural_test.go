package english

import "testing"

func TestSingularAndPlural(t *testing.T) {
	for singular, plural := range map[string]string{
		"movie": "movies", "category": "categories", "status": "statuses", "warehouse": "warehouses", "person": "people",
		"order line": "order lines", "sales data": "sales data", "staff": "staff", "sku": "skus", "price_index": "price_indexes",
	} {
		got := [4]string{Singular(singular), Singular(plural), Plural(singular), Plural(plural)}
		if got != [4]string{singular, singular, plural, plural} {
			t.Errorf("%s, %s: got %q", singular, plural, got)
		}
	}
}

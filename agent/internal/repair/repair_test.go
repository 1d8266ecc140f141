package repair_test

import (
	"testing"

	"footnote/agent/internal/repair"
	"footnote/agent/internal/schematest"
)

func TestMistakesWithOneFixAreRewritten(t *testing.T) {
	db := schematest.SQLite.Shop(t, schematest.Options{}).Database
	const joined = " FROM orders o JOIN customers c ON o.customer_id = c.id"
	for written, want := range map[string]string{
		"SELECT c.country FROM orders o JOIN customers c ON c.customer_id = o.customer_id": "SELECT c.country" + joined,
		"SELECT c.status" + joined:       "SELECT o.status" + joined,
		"SELECT x.status" + joined:       "SELECT o.status" + joined,
		"SELECT customers.name" + joined: "SELECT c.name" + joined,
		"SELECT 'c.status', c.status FROM customers c, orders WHERE c.id = customer_id": "SELECT 'c.status', orders.status FROM customers c, orders WHERE c.id = customer_id",
		"SELECT id FROM orders JOIN customers ON orders.id = customers.id":              "SELECT orders.id FROM orders JOIN customers ON orders.id = customers.id",
		"SELECT (SELECT MAX(c.status)" + joined + ")":                                   "SELECT (SELECT MAX(o.status)" + joined + ")",
	} {
		schematest.Equal(t, written, repair.Rewrite(db, written), want)
	}
}

func TestNoLookAlikeIsPutInPlace(t *testing.T) {
	db := schematest.SQLite.Shop(t, schematest.Options{}).Database
	for _, written := range []string{
		"SELECT o.name FROM orders o JOIN customers c ON o.customer_id = c.id",      // products have names too
		"SELECT c.name FROM orders o JOIN customers c ON o.approved_by = c.id",      // not the key that there is
		"SELECT id FROM orders JOIN customers ON orders.customer_id = customers.id", // either id
		"SELECT country FROM orders",
		"SELECT s.status FROM (SELECT id FROM customers) s JOIN orders o ON o.customer_id = s.id",
		"SELECT a.b.c.d, . FROM (((",
	} {
		schematest.Equal(t, written, repair.Rewrite(db, written), written)
	}
}

func TestAdvice(t *testing.T) {
	db := schematest.SQLite.Shop(t, schematest.Options{}).Database
	for written, want := range map[string]string{
		"SELECT country FROM orders":                 "For country, read customers.country.",
		"SELECT o.id FROM orders o, order_lines o":   "o stands for two tables; write the tables' names instead.",
		"SELECT country FROM (SELECT 1 AS n) counts": "",
		"SELECT status FROM orders":                  "",
	} {
		schematest.Equal(t, written, repair.Advice(db, db.Tables, written), want)
	}
}

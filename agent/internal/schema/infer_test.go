package schema_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/schematest"
	"footnote/sql"
)

// TestInferredJoinsOnSpider takes Spider's foreign keys away, and then its primary keys too.
func TestInferredJoinsOnSpider(t *testing.T) {
	t.Parallel()
	counts, keyless := schematest.Tally{}, schematest.Tally{}
	for _, d := range schematest.Benchmarks(t, "spider") {
		from := d.Load(t, "").Inputs
		var declared []string
		for _, table := range from.Whole.Tables {
			for _, key := range table.ForeignKeys {
				declared = append(declared, strings.ToLower(fmt.Sprint(table.ID(), key.Columns, key.RefTable, key.RefColumns)))
			}
		}
		for primaryKeys, counts := range map[bool]schematest.Tally{true: counts, false: keyless} {
			bare := &sql.Schema{}
			for _, table := range from.Whole.Tables {
				stripped := *table
				if stripped.ForeignKeys = nil; !primaryKeys {
					stripped.PrimaryKey, stripped.Unique = nil, nil
				}
				bare.Tables = append(bare.Tables, &stripped)
			}
			without := from
			without.Whole, without.Visible = bare, bare
			inferred := joinsOf(schema.Build(without))
			for _, join := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(declared, inferred)))) {
				verdict := cmp.Or(map[[2]bool]string{{true, true}: "found", {true, false}: "missed"}[[2]bool{slices.Contains(declared, join), slices.Contains(inferred, join)}], "undeclared")
				if counts.Add(d.Group(), verdict); verdict != "found" && primaryKeys {
					t.Log(verdict, d.Name, join)
				}
			}
		}
	}
	t.Log(counts, "\nwithout primary keys:", keyless)
	schematest.AtLeast(t, "recall", counts.Share("found", "missed"), 0.85)
	schematest.AtLeast(t, "precision", counts.Share("found", "undeclared"), 0.95)
}

func joinsOf(db *schema.Database) (joins []string) {
	names := func(columns []*schema.Column) (names []string) {
		for _, column := range columns {
			names = append(names, column.Name)
		}
		return names
	}
	for _, table := range db.Tables {
		for _, join := range table.Parents {
			joins = append(joins, strings.ToLower(fmt.Sprint(table.ID(), names(join.From), join.Parent().ID(), names(join.To))))
		}
	}
	return joins
}

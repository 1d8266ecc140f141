package direct

import (
	"slices"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
)

// Examples returns questions about tables, the most telling first. Not all of
// them compile.
func Examples(db *schema.Database, tables []*schema.Table) (questions []string) {
	const mostTables = 12
	tables = slices.DeleteFunc(slices.Clone(tables[:min(len(tables), mostTables)]), (*schema.Table).IsBridge)
	for _, metric := range db.Metrics[:min(len(db.Metrics), 1)] {
		name := metric.Names[0].Text
		questions = append(questions, "What is the "+name+" by year?")
		for _, join := range metric.Table.Parents {
			if len(join.Parent().Label) > 0 {
				questions = append(questions, "What are the top 5 "+english.Plural(join.Parent().Noun())+" by "+name+"?")
			}
		}
	}
	for _, table := range tables {
		if by := category(table); by != "" {
			questions = append(questions, "How many "+english.Plural(table.Noun())+" are there per "+by+"?")
		}
	}
	for _, table := range tables {
		questions = append(questions, "How many "+english.Plural(table.Noun())+" are there?")
	}
	return questions
}

// category returns what a table's rows fall into few groups by, or "".
func category(table *schema.Table) string {
	const few = 30
	for _, column := range table.Columns {
		if n := len(column.Sample.Values); column.IsText() && column.Sample.Repeats && n > 1 && n <= few && !column.IsLabel() {
			return column.Noun()
		}
	}
	for _, join := range table.Parents {
		if parent := join.Parent(); len(parent.Label) == 1 && len(parent.Label[0].Sample.Values) <= few {
			return english.Singular(parent.Noun())
		}
	}
	return ""
}

package schema

// TableIDs returns the ID of each table.
func TableIDs(tables []*Table) []string {
	ids := make([]string, len(tables))
	for i, table := range tables {
		ids[i] = table.ID()
	}
	return ids
}

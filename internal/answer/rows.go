package answer

import "encoding/json"

// FirstRows returns as many rows as fit in budget bytes of JSON.
func FirstRows(rows [][]any, budget int) [][]any {
	for n, row := range rows {
		encoded, err := json.Marshal(row)
		budget -= len(encoded)
		if err != nil || budget < 0 {
			return rows[:n]
		}
	}
	return rows
}

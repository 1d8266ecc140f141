package message

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"footnote/agent"
	"footnote/internal/display"
)

// CSV writes a result for a spreadsheet, with exact values. It stops before
// the row that would take the file past maxBytes, and says how many it wrote.
func CSV(q agent.Query, maxBytes int) (file File, rows int) {
	// Without a byte order mark, Excel misreads accents.
	data := bytes.NewBufferString("\ufeff")
	w := csv.NewWriter(data)
	write := func(record []string) {
		// Writing to memory cannot fail.
		_ = w.Write(record)
		w.Flush()
		if len(record) == 1 && record[0] == "" { // readers skip a blank line
			data.Truncate(data.Len() - 1)
			data.WriteString("\"\"\n")
		}
	}
	record := make([]string, len(q.Columns))
	for i, name := range q.Columns {
		record[i] = escapeFormula(name)
	}
	write(record)
	for _, row := range q.Rows {
		record = record[:0]
		for _, value := range row {
			record = append(record, field(value))
		}
		before := data.Len()
		write(record)
		if data.Len() > maxBytes {
			data.Truncate(before)
			break
		}
		rows++
	}
	return File{
		Name: fmt.Sprintf("result-%d.csv", q.N), Title: fmt.Sprintf("Result [%d]", q.N),
		MediaType: "text/csv; charset=utf-8", Data: data.Bytes(),
	}, rows
}

func field(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case int, int64, json.Number:
		return fmt.Sprint(v)
	case []byte:
		return escapeFormula(base64.StdEncoding.EncodeToString(v))
	}
	return escapeFormula(display.Value(value, ""))
}

// escapeFormula puts an apostrophe before text that a spreadsheet would run. Where
// the separator is a semicolon or a tab, a cell may also start after one.
func escapeFormula(text string) string {
	const formula = "=+-@＝＋－＠"
	if !strings.ContainsAny(text, formula) {
		return text
	}
	var safe strings.Builder
	starts := true
	for _, r := range text {
		if starts && strings.ContainsRune(formula, r) {
			safe.WriteByte('\'')
		}
		starts = r == ';' || unicode.IsControl(r) || starts && (r == '"' || unicode.IsSpace(r))
		safe.WriteRune(r)
	}
	return safe.String()
}

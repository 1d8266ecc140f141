package sql

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"
)

const maxStatementBytes = 64 << 10

// checkText refuses what a parser and a server might read differently.
func checkText(statement string) error {
	switch {
	case strings.TrimSpace(statement) == "":
		return &QueryError{Cause: Invalid, Hint: "The statement is empty; write one SELECT."}
	case len(statement) > maxStatementBytes:
		return &QueryError{Cause: Forbidden, Hint: fmt.Sprintf("The statement is longer than %d KiB; write a shorter one.", maxStatementBytes>>10)}
	case strings.ContainsRune(statement, 0) || !utf8.ValidString(statement):
		return &QueryError{Cause: Forbidden, Hint: "The statement holds a NUL or bytes that are not UTF-8; write it as plain text."}
	}
	return nil
}

// A collector keeps whole rows until a cap is reached. No limit is added to
// the statement, so a cap cannot change what the rows mean.
type collector struct {
	maxRows   int
	room      int // bytes left
	rows      [][]any
	truncated bool
}

func (c *collector) add(row []any) (more bool) {
	if len(c.rows) < c.maxRows {
		c.room -= sizeOf(row)
	}
	if len(c.rows) == c.maxRows || c.room < 0 {
		c.truncated = true
		return false
	}
	c.rows = append(c.rows, row)
	return true
}

func (c *collector) result(columns, tables []string) (*Result, error) {
	if len(c.rows) == 0 && c.room < 0 {
		return nil, &QueryError{Cause: Invalid, Hint: "The first row alone is larger than a result may be; select fewer or shorter columns."}
	}
	if c.rows == nil {
		c.rows = [][]any{}
	}
	return &Result{Columns: columns, Rows: c.rows, Truncated: c.truncated, Tables: tables}, nil
}

// sizeOf estimates the memory that a value takes.
func sizeOf(value any) int {
	size := 24
	switch v := value.(type) {
	case string:
		size += len(v)
	case json.Number:
		size += len(v)
	case []byte:
		size += len(v)
	case json.RawMessage:
		size += len(v)
	case []any:
		for _, element := range v {
			size += sizeOf(element)
		}
	}
	return size
}

package sqlite

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"

	"footnote/sql"
	"footnote/sql/internal/bulk"
	"footnote/sql/internal/names"
)

// memoryVFS keeps a database in memory, where connections share it by name.
const memoryVFS = "memdb"

// A memoryEngine's database lasts while its writer is open.
type memoryEngine struct {
	*engine
	writer *bulk.Writer
}

// FromResults returns an engine in memory, with each result as the table of that name.
func FromResults(tables map[string]*sql.Result) (sql.Engine, error) {
	path := "/" + rand.Text()
	writer, err := bulk.Open(path, memoryVFS)
	if err != nil {
		return nil, err
	}
	for name, result := range tables {
		if err := storeResult(writer, name, result); err != nil {
			return nil, errors.Join(err, writer.Close())
		}
	}
	if err := writer.Commit(); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	return memoryEngine{&engine{path: path, vfs: memoryVFS}, writer}, nil
}

func (e memoryEngine) Close() error { return errors.Join(e.engine.Close(), e.writer.Close()) }

func storeResult(writer *bulk.Writer, name string, result *sql.Result) error {
	columns, taken := make([]bulk.Column, len(result.Columns)), names.Set{}
	for i, column := range result.Columns {
		columns[i] = bulk.Column{Name: names.Unique(column, taken), Type: declaredType(result.Rows, i)}
	}
	insert, err := writer.Create(name, columns)
	if err != nil {
		return err
	}
	for _, row := range result.Rows {
		for _, cell := range row {
			switch value := storable(cell).(type) {
			case int64:
				insert.Int(value)
			case float64:
				insert.Float(value)
			case string:
				insert.Text(value)
			default:
				insert.Null()
			}
		}
		if err := insert.EndRow(); err != nil {
			insert.Abandon()
			return err
		}
	}
	return insert.Finish()
}

// storable turns a result's value into nil, an int64, a float64 or a string.
func storable(cell any) any {
	switch value := cell.(type) {
	case nil, int64, float64, string:
		return value
	case bool:
		if value {
			return int64(1)
		}
		return int64(0)
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		number, _ := value.Float64() // a result's numbers are well formed
		return number
	case []byte:
		return hex.EncodeToString(value)
	}
	text, _ := json.Marshal(cell) // and so are its lists and documents
	return string(text)
}

// declaredType returns the type that fits all of a column's values, or "".
func declaredType(rows [][]any, i int) (declared string) {
	for _, row := range rows {
		own := declared
		switch value := storable(row[i]).(type) {
		case int64:
			own = "INTEGER"
		case float64:
			own = "REAL"
		case string:
			own = "TEXT"
			if _, err := time.Parse(time.DateOnly, value); err == nil {
				own = "DATE"
			}
		}
		switch pair := min(own, declared) + " " + max(own, declared); {
		case declared == "" || own == declared:
			declared = own
		case pair == "INTEGER REAL":
			declared = "REAL"
		case pair == "DATE TEXT":
			declared = "TEXT"
		default:
			return ""
		}
	}
	return declared
}

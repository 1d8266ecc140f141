package trino

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"footnote/sql/internal/values"
)

var timeLayouts = map[string]string{
	"DATE":                time.DateOnly,
	"TIME":                "15:04:05.999999999",
	"TIME WITH TIME ZONE": "15:04:05.999999999-07:00",
	"TIMESTAMP":           "2006-01-02T15:04:05.999999999",
}

// decode reads a value of the named type. The driver leaves an array's elements
// as the server's JSON had them.
func decode(typeName string, value any) any {
	switch v := value.(type) {
	case float64:
		return values.Float(v)
	case json.Number:
		if typeName == "DOUBLE" || typeName == "REAL" {
			return values.ParseFloat(v.String())
		}
		return values.Integer(v.String())
	case time.Time:
		if layout, ok := timeLayouts[typeName]; ok {
			return v.Format(layout)
		}
		return values.Instant(v)
	case string:
		return decodeText(typeName, v)
	case []any:
		element := strings.TrimSuffix(strings.TrimPrefix(typeName, "ARRAY("), ")")
		array := make([]any, len(v))
		for i := range v {
			array[i] = decode(element, v[i])
		}
		return array
	case map[string]any:
		return object(v)
	case trino.Row:
		fields := map[string]any{}
		for i := range v.Len() {
			fields[v.Name(i)] = v.Value(i)
		}
		return object(fields)
	case nil, bool, int64, []byte:
		return v
	}
	return fmt.Sprint(value)
}

func decodeText(typeName, text string) any {
	switch base, _, _ := strings.Cut(typeName, "("); {
	case base == "DECIMAL":
		return values.Decimal(text)
	case base == "JSON":
		return values.JSON(text)
	case base == "TIMESTAMP" && !strings.HasSuffix(typeName, "ZONE"):
		return values.Timestamp(text)
	}
	return text
}

// object writes a map or a row as JSON.
func object(fields map[string]any) any {
	decoded := make(map[string]any, len(fields))
	for name, value := range fields {
		decoded[name] = decode("", value)
	}
	text, err := json.Marshal(decoded)
	if err != nil {
		return fmt.Sprint(fields)
	}
	return json.RawMessage(text)
}

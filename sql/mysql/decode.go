package mysql

import (
	"fmt"
	"math/big"
	"strings"
	"time"

	"footnote/sql/internal/values"
)

// decode reads a value that is not NULL, from a session in the given zone.
func decode(typeName string, value any, zone *time.Location) any {
	switch v := value.(type) {
	case uint64:
		return values.Integer(fmt.Sprint(v))
	case float32, float64:
		return values.ParseFloat(fmt.Sprint(v)) // a FLOAT's 0.1 stays 0.1
	case []byte:
		return decodeBytes(typeName, v, zone)
	}
	return value
}

func decodeBytes(typeName string, data []byte, zone *time.Location) any {
	switch {
	case strings.HasSuffix(typeName, "INT"):
		return values.Integer(string(data))
	case typeName == "BIT":
		return values.Integer(new(big.Int).SetBytes(data).String())
	case strings.HasSuffix(typeName, "BLOB"), strings.HasSuffix(typeName, "BINARY"), typeName == "GEOMETRY", typeName == "VECTOR":
		return data
	}
	text := string(data)
	switch typeName {
	case "DECIMAL":
		return values.Decimal(text)
	case "JSON":
		return values.JSON(text)
	case "TIMESTAMP":
		if instant, err := time.ParseInLocation(time.DateTime, text, zone); err == nil {
			return values.Instant(instant)
		}
		return values.Timestamp(text) // the zero date
	case "DATETIME", "TIME":
		return values.Timestamp(text)
	}
	return text
}

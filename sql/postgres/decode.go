package postgres

import (
	"encoding/hex"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"footnote/sql/internal/values"
)

var (
	dollars     = regexp.MustCompile(`^-?\$[\d,]+\.\d\d$`)
	wholeHour   = regexp.MustCompile(`[+-]\d\d$`)
	dollarMarks = strings.NewReplacer("$", "", ",", "")
)

// decode reads a value from the server's text for it, which loses nothing.
func (c *catalog) decode(typeOID uint32, text string) any {
	switch typeOID {
	case pgtype.BoolOID:
		return text == "t"
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID:
		return values.Integer(text)
	case pgtype.Float4OID, pgtype.Float8OID:
		return values.ParseFloat(text)
	case pgtype.NumericOID:
		return values.Decimal(text)
	case moneyOID:
		if dollars.MatchString(text) { // other locales' money stays text
			return values.Decimal(dollarMarks.Replace(text))
		}
	case pgtype.JSONOID, pgtype.JSONBOID:
		return values.JSON(text)
	case pgtype.ByteaOID:
		if blob, err := hex.DecodeString(strings.TrimPrefix(text, `\x`)); err == nil {
			return blob
		}
	case pgtype.TimestampOID:
		return values.Timestamp(text)
	case pgtype.TimestamptzOID, pgtype.TimetzOID:
		if wholeHour.MatchString(text) {
			text += ":00"
		}
		return strings.Replace(text, " ", "T", 1)
	}
	if element, ok := c.elements[typeOID]; ok {
		// Bounds, as in [0:1]={a,b}, are dropped.
		array, _ := c.decodeArray(element, text[max(strings.IndexByte(text, '{'), 0):])
		return array
	}
	return text
}

const moneyOID = 790

// decodeArray reads the {...} that starts text, and returns what follows it.
func (c *catalog) decodeArray(element uint32, text string) (array []any, rest string) {
	array, rest = []any{}, strings.TrimPrefix(text, "{")
	for rest != "" && rest[0] != '}' {
		var value any
		switch rest[0] {
		case '{':
			value, rest = c.decodeArray(element, rest)
		case '"':
			var item string
			item, rest = unquote(rest)
			value = c.decode(element, item)
		default:
			end := strings.IndexAny(rest, ",}")
			if end < 0 {
				end = len(rest)
			}
			if item := rest[:end]; item != "NULL" {
				value = c.decode(element, item)
			}
			rest = rest[end:]
		}
		array, rest = append(array, value), strings.TrimPrefix(rest, ",")
	}
	return array, strings.TrimPrefix(rest, "}")
}

func unquote(text string) (item, rest string) {
	var b strings.Builder
	i := 1
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String(), text[min(i+1, len(text)):]
}

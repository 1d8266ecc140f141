// Package values turns what servers send into the values of a sql.Result, and
// tells which of them look sensitive.
package values

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
)

// Integer reads a whole number of any size.
func Integer(text string) any {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	return Decimal(text)
}

// Decimal keeps every digit of a number. NaN and the infinities stay text.
func Decimal(text string) any {
	digits := text
	for len(digits) > 1 && digits[0] == '0' && digits[1] != '.' { // as ZEROFILL pads
		digits = digits[1:]
	}
	if strings.IndexAny(digits, "-0123456789") != 0 || !json.Valid([]byte(digits)) {
		return text
	}
	return json.Number(digits)
}

// ParseFloat reads a floating-point number.
func ParseFloat(text string) any {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return text
	}
	return Float(f)
}

// Float spells out what JSON has no number for.
func Float(f float64) any {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	return f
}

// JSON keeps a document as it is written, or as text if it is malformed.
func JSON(text string) any {
	if !json.Valid([]byte(text)) {
		return text
	}
	return json.RawMessage(text)
}

// Timestamp writes "2025-01-27 10:00:00.500" as "2025-01-27T10:00:00.5".
func Timestamp(text string) string {
	if strings.Contains(text, ".") && !strings.HasSuffix(text, "BC") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return strings.Replace(text, " ", "T", 1)
}

// Instant writes a time with its offset from UTC.
func Instant(t time.Time) string { return t.Format("2006-01-02T15:04:05.999999999-07:00") }

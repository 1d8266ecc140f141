// Package display writes result values for people to read. Sentences, tables
// and charts all use it, so a figure looks the same wherever it appears.
package display

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

// The formats of a column. Money may name its currency, as in "money:USD".
const (
	Number  = "number"  // 1,297.5
	Plain   = "plain"   // years and ids, as they are: 2019
	Percent = "percent" // 4.8 is 4.8%
	Ratio   = "ratio"   // 0.048 is 4.8%
	Money   = "money"   // 1,297.50
)

var currencySigns = map[string]string{"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}

// Value writes one value of a result in the given format.
func Value(value any, format string) string {
	if exact, ok := rational(value); ok {
		return number(exact, format)
	}
	switch v := value.(type) {
	case nil:
		return "NULL"
	case string:
		return v
	case []byte:
		return fmt.Sprintf("(%d bytes)", len(v))
	case json.RawMessage:
		return string(v)
	}
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(text)
}

// Line puts text on one line, from which it can neither break a table nor
// steer a terminal.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}

// Float returns value as a float64, if it is a number.
func Float(value any) (float64, bool) {
	switch v := value.(type) {
	case int:
		return float64(v), true
	case int64:
		return float64(v), true
	case float64:
		return v, !math.IsNaN(v) && !math.IsInf(v, 0)
	case json.Number:
		f, err := v.Float64()
		return f, err == nil
	}
	return 0, false
}

// rational keeps the digits that a float64 would lose, and rounds 2.675 as
// people read it rather than as it is stored.
func rational(value any) (*big.Rat, bool) {
	if _, ok := Float(value); !ok {
		return nil, false
	}
	return new(big.Rat).SetString(fmt.Sprint(value))
}

func number(n *big.Rat, format string) string {
	kind, currency, _ := strings.Cut(format, ":")
	switch kind {
	case Plain:
		return trimZeros(n.FloatString(10))
	case Ratio:
		return rounded(n.Mul(n, big.NewRat(100, 1))) + "%"
	case Percent:
		return rounded(n) + "%"
	case Money:
		return money(n, currency)
	}
	return rounded(n)
}

func money(n *big.Rat, currency string) string {
	text := grouped(n.FloatString(2))
	if strings.Trim(text, "-0.") == "" && n.Sign() != 0 {
		text = rounded(n) // a fraction of a cent is not nothing
	}
	sign, known := currencySigns[currency]
	switch {
	case known && n.Sign() < 0:
		return "-" + sign + text[1:]
	case known:
		return sign + text
	case currency != "":
		return text + " " + currency
	}
	return text
}

// rounded keeps two decimals, or three significant digits below one.
func rounded(n *big.Rat) string {
	decimals := 2
	if f, _ := n.Float64(); f != 0 && math.Abs(f) < 1 {
		decimals = 2 - int(math.Floor(math.Log10(math.Abs(f))))
		if decimals > 12 {
			return strconv.FormatFloat(f, 'g', 3, 64)
		}
	}
	return grouped(trimZeros(n.FloatString(decimals)))
}

func trimZeros(decimal string) string {
	return strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
}

func grouped(decimal string) string {
	start := len(decimal) - len(strings.TrimPrefix(decimal, "-"))
	end := strings.IndexByte(decimal+".", '.')
	for i := end - 3; i > start; i -= 3 {
		decimal = decimal[:i] + "," + decimal[i:]
	}
	return decimal
}

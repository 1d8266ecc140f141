package display

import (
	"encoding/json"
	"testing"
)

func TestValue(t *testing.T) {
	for _, c := range []struct {
		value        any
		format, want string
	}{
		{int64(1297), Number, "1,297"},
		{int64(2019), Plain, "2019"},
		{-123456.789, Number, "-123,456.79"},
		{0.00012345, Number, "0.000123"},
		{json.Number("12345678901234567890.5"), Number, "12,345,678,901,234,567,890.5"},
		{2.675, "money:USD", "$2.68"},
		{-1000.0, "money:EUR", "-€1,000.00"},
		{5.0, "money:CHF", "5.00 CHF"},
		{0.0, "money:USD", "$0.00"},
		{0.002, "money:USD", "$0.002"},
		{0.048, Ratio, "4.8%"},
		{nil, Money, "NULL"},
		{"007", Number, "007"},
		{[]any{int64(1), "a"}, Number, `[1,"a"]`},
	} {
		if got := Value(c.value, c.format); got != c.want {
			t.Errorf("%v as %s: got %q, want %q", c.value, c.format, got, c.want)
		}
	}
}

func TestLine(t *testing.T) {
	if got := Line("a\tb\n\x1b[2J\u009bc\u202ed\u2028é"); got != "a b  [2J c d é" {
		t.Errorf("got %q", got)
	}
}

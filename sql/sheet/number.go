package sheet

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// A number is a cell that holds one, without its unit and separators.
type number struct {
	digits string // as Go would write it
	unit   string // a currency, or %
	// shownUnit is one that a workbook's format adds. Its % is a hundredth.
	shownUnit string
	code      bool // it would lose something as a number: 007, +4930123456
}

func (n number) whole() bool { return !strings.ContainsAny(n.digits, ".eE") }

func (n number) float() float64 {
	f, _ := strconv.ParseFloat(n.digits, 64)
	return f
}

const currency = `[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|kr\.?|zł|Kč|Rs\.?|Fr\.`

var (
	// numberWithUnit matches a sign, a unit, a sign, the digits, a unit and a sign.
	numberWithUnit = regexp.MustCompile(`^([-+(]?) *(` + currency + `)? *([-+(]?) *([.,]?\d[\d.,' ]*?(?:[eE][-+]?\d{1,2})?) *\)? *(%|` + currency + `)? *([-)]?)$`)
	// accountingZero matches $ -, as the accounting format writes nothing owed.
	accountingZero = regexp.MustCompile(`^(?:(?:` + currency + `) *-|- +(?:` + currency + `))$`)
	// digitsByMark matches the digits, given their decimal mark. India groups by twos.
	digitsByMark = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(\.\d+)?([eE].*)?$`),
		',': regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(,\d+)?([eE].*)?$`),
	}
	// footnoteMark matches what follows a figure that has a note, as in 120* or 120 [p].
	footnoteMark = regexp.MustCompile(` ?(?:[*†‡]+|[\[(][a-z][\])])$`)
	plainMarks   = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "−", "-", "–", "-")
	noGrouping   = strings.NewReplacer(",", "", ".", "", "'", "", " ", "")
)

func isNumber(cell string) bool {
	_, byPoint := parseNumber(cell, '.')
	_, byComma := parseNumber(cell, ',')
	return byPoint || byComma
}

// parseNumber reads a cell, given its decimal mark.
func parseNumber(cell string, mark byte) (number, bool) {
	if digits, unit, ok := cutExact(cell); ok {
		return number{digits: digits, shownUnit: unit}, true
	}
	if len(cell) > 60 {
		return number{}, false
	}
	digits := countDigits(cell)
	if digits == 0 {
		if strings.Contains(cell, "-") && accountingZero.MatchString(cell) {
			return parseNumber(strings.Replace(cell, "-", "0", 1), mark)
		}
		return number{}, false
	}
	if n, ok, isPlain := parsePlain(cell, digits, mark); isPlain {
		return n, ok
	}
	if hasLongWord(cell) {
		return number{}, false
	}
	cell = footnoteMark.ReplaceAllString(cell, "")
	m := numberWithUnit.FindStringSubmatch(plainMarks.Replace(cell))
	if m == nil || m[2] != "" && m[5] != "" || strings.Count(cell, "(") != strings.Count(cell, ")") {
		return number{}, false
	}
	parts := digitsByMark[mark].FindStringSubmatch(m[4])
	sign := strings.TrimSuffix(m[1]+m[3]+m[6], ")")
	if parts == nil || len(sign) > 1 {
		return number{}, false
	}
	n := assemble(sign, noGrouping.Replace(parts[1]), noGrouping.Replace(parts[2]), parts[3])
	n.unit = m[2] + m[5]
	return n, true
}

// parsePlain quickly reads what most numbers are: digits, with at most a minus
// before them and a decimal mark between them.
func parsePlain(cell string, digits int, mark byte) (n number, ok, isPlain bool) {
	const safeDigits = 18 // fit an int64
	unsigned := strings.TrimPrefix(cell, "-")
	if digits == len(unsigned) && digits <= safeDigits {
		return number{digits: cell, code: digits > 1 && unsigned[0] == '0'}, true, true
	}
	at := max(strings.IndexByte(unsigned, '.'), strings.IndexByte(unsigned, ','))
	switch {
	case digits != len(unsigned)-1 || at < 1 || at == digits:
		return number{}, false, false
	case unsigned[at] == mark:
		return number{digits: strings.Replace(cell, ",", ".", 1)}, true, true
	}
	return number{}, false, digits-at != 3 // else the other mark may group thousands
}

// hasLongWord reports whether a cell has more letters in a row than any currency.
func hasLongWord(cell string) bool {
	run := 0
	for i := 0; i < len(cell) && run <= 3; i++ {
		run++
		if letter := cell[i] | ' '; letter < 'a' || letter > 'z' {
			run = 0
		}
	}
	return run > 3
}

func assemble(sign, whole, fraction, exponent string) number {
	const phoneDigits = 8
	n := number{digits: cmp.Or(whole, "0")}
	if sign == "-" || sign == "(" {
		n.digits = "-" + n.digits
	}
	if fraction != "" {
		n.digits += "." + fraction
	} else {
		_, err := strconv.ParseInt(n.digits, 10, 64)
		n.code = err != nil || len(whole) > 1 && whole[0] == '0' || sign == "+" && len(whole) >= phoneDigits
	}
	n.digits += exponent
	// Programs write an exponent with a sign, so 12E3 is a code.
	n.code = n.code || fraction == "" && exponent != "" && !strings.ContainsAny(exponent, "+-")
	return n
}

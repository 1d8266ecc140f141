package check

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A figure is a number as someone wrote it.
type figure struct {
	text  string
	start int
	// readings holds two where separators are ambiguous, as in "1.297".
	readings []reading
	scale    float64 // 1e6 for "million"
	percent  bool
	currency currencies
	negative bool
	// rank is set after "top" or "#".
	rank bool
	// bound is 1 after "more than" and -1 after "less than".
	bound int
	// hedged is set after "about", when trailing zeros are not exact.
	hedged  bool
	spelled bool
	// label is set for digits inside a word, as in Q3 or FY2024.
	label bool
	// shortYear is set for the last two digits of FY22, '22 or 2021/22.
	shortYear bool
}

// A reading is a value without its sign or scale, and its last digit's place.
type reading struct{ value, precision float64 }

var (
	numeral = regexp.MustCompile(`(?i)(\d{1,3}(?:[\x{a0}\x{202f}]\d{3})+(?:,\d+)?|\d+(?:[.,]\d+)*|\B\.\d+|\b(?:` + strings.Join(slices.Sorted(maps.Keys(spelled)), "|") + `)\b(?:-(?:one|two|three|four|five|six|seven|eight|nine)\b)?)` +
		`\)?(?:[ \n\x{a0}\x{202f}]?(%|percent(?:age[ -]points?)?\b|per cent\b|pp\b|ppts?\b|basis[ -]points?\b|bps?\b|lakhs?\b|crores?\b|(?-i:MM)\b|thousand\b|million(?:s|es)?\b|billions?\b|trillions?\b|bn\b|mn\b)|([kmbt])\b)?`)
	hedge   = regexp.MustCompile(`(?i)(about|around|roughly|nearly|almost|approximately|some|over|above|under|below|(?:more|greater|less|fewer) than|at least|close to|~|≈)\s*\S{0,3}$`)
	bounds  = map[string]int{"over": 1, "above": 1, "more than": 1, "greater than": 1, "at least": 1, "under": -1, "below": -1, "less than": -1, "fewer than": -1}
	century = regexp.MustCompile(`(?i)(?:['’]|\b(?:fy|cy|fiscal) ?|\b20\d\d[-–/])$`)
	ranking = regexp.MustCompile(`(?i)(?:top|bottom|first|last|no\.|number|#)\s*$`)
	minus   = regexp.MustCompile(`(?:^|[\s(|:$€£])[-−][$€£]?$`)
	scales  = map[string]float64{
		"thousand": 1e3, "k": 1e3, "lakh": 1e5, "million": 1e6, "m": 1e6, "mm": 1e6, "mn": 1e6, "crore": 1e7,
		"billion": 1e9, "b": 1e9, "bn": 1e9, "trillion": 1e12, "t": 1e12,
	}
	spelled = map[string]float64{
		"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10, "eleven": 11,
		"twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16, "seventeen": 17, "eighteen": 18, "nineteen": 19,
		"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90, "hundred": 100,
	}
)

func figuresIn(text string) (figures []figure) {
	for _, m := range numeral.FindAllStringSubmatchIndex(text, -1) {
		digits, before := strings.ToLower(text[m[2]:m[3]]), text[max(0, m[0]-24):m[0]]
		f := figure{start: m[0], scale: 1}
		f.readContext(before)
		f.text = strings.TrimSuffix(text[m[0]:m[1]], ")")
		f.shortYear = len(f.text) == 2 && century.MatchString(before)
		if f.currency == 0 {
			f.currency = currenciesIn(currencyAfter.FindString(text[m[1]:]))
		}
		f.label = before != "" && isLetter(before[len(before)-1])
		f.setUnit(strings.ToLower(strings.Trim(text[m[3]:m[1]], ") \n\u00a0\u202f")))
		f.spelled = isLetter(digits[0])
		if f.spelled {
			tens, ones, _ := strings.Cut(digits, "-")
			f.readings = []reading{{spelled[tens] + spelled[ones], 1}}
			figures = append(figures, f)
			continue
		}
		f.readings = readingsOf(digits)
		if f.readings != nil {
			figures = append(figures, f)
			continue
		}
		for piece := range strings.FieldsFuncSeq(digits, func(r rune) bool { return r == '.' || r == ',' }) { // "1,2,3" or "31.12.2025"
			if readings := readingsOf(piece); readings != nil { // or it is too long for a number
				figures = append(figures, figure{text: piece, start: m[0], scale: 1, readings: readings})
			}
		}
	}
	return figures
}

func (f *figure) readContext(before string) {
	f.negative, f.rank = minus.MatchString(before), ranking.MatchString(before)
	f.currency = currenciesIn(currencyBefore.FindString(before))
	if m := hedge.FindStringSubmatch(before); m != nil {
		f.hedged, f.bound = true, bounds[strings.ToLower(m[1])]
	}
}

func (f figure) isYear() bool {
	return f.isPlain() && len(f.text) == 4 && isYear(f.readings[0].value)
}

func isYear(n float64) bool { return n >= 1900 && n < 2100 && n == math.Trunc(n) }

func (f figure) isPlain() bool { return f.scale == 1 && !f.percent && f.currency == 0 }

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

func (f *figure) setUnit(unit string) {
	switch {
	case strings.HasPrefix(unit, "basis"), strings.HasPrefix(unit, "bp"):
		f.percent, f.scale = true, 0.01
	case unit == "%", strings.HasPrefix(unit, "p"):
		f.percent = true
	case unit != "":
		f.scale = scaleOf(unit)
	}
}

// scaleOf returns what a word such as "millions" or "bn" multiplies by.
func scaleOf(word string) float64 {
	return scales[strings.TrimSuffix(strings.Replace(word, "millione", "million", 1), "s")]
}

var (
	pointStyle = regexp.MustCompile(`^(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?$`)
	commaStyle = regexp.MustCompile(`^(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?$`)
	unspaced   = strings.NewReplacer("\u00a0", "", "\u202f", "")
)

// readingsOf prefers the English reading, and gives the other one second.
func readingsOf(digits string) (readings []reading) {
	digits = unspaced.Replace(digits)
	add := func(thousands, point string) {
		whole, fraction, _ := strings.Cut(strings.ReplaceAll(digits, thousands, ""), point)
		if value, err := strconv.ParseFloat(whole+"."+fraction+"0", 64); err == nil {
			readings = append(readings, reading{value, math.Pow10(-len(fraction))})
		}
	}
	if pointStyle.MatchString(digits) {
		add(",", ".")
	}
	if commaStyle.MatchString(digits) && strings.ContainsAny(digits, ".,") {
		add(".", ",")
	}
	return readings
}

// states reports whether f is value, allowing for the rounding that f shows.
func (f figure) states(value float64) bool {
	return slices.ContainsFunc(f.readings, func(r reading) bool {
		precision := r.precision
		for f.hedged && precision >= 1 && r.value >= 10*precision && math.Mod(r.value, 10*precision) == 0 {
			precision *= 10
		}
		if f.bound == 0 { // "about 40" may stand for 38.7, but not for 36
			precision = max(r.precision, min(precision, r.value/10))
		}
		const slack = 1 + 1e-9 // for binary fractions
		gap := (math.Abs(value) - r.value*f.scale) / (precision * f.scale)
		if beyond := gap * float64(f.bound); beyond > 0 {
			return beyond < 1
		}
		return math.Abs(gap) <= slack/2
	})
}

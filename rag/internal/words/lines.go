package words

import (
	"strings"
	"unicode"
)

// IsFigure reports whether field is a number as tables write it, such as
// (1,577), $4.8 or 12%.
func IsFigure(field string) bool {
	return strings.ContainsFunc(field, unicode.IsDigit) && !strings.ContainsFunc(field, unicode.IsLetter)
}

// IsRow reports whether line reads as a row of a table: cells between bars,
// or a label followed by figures.
func IsRow(line string) bool {
	if strings.Contains(line, " | ") {
		return true
	}
	line = strings.TrimSpace(line)
	if strings.HasSuffix(line, ".") || strings.HasSuffix(line, ",") {
		return false
	}
	figures := 0
	for line != "" && figures < 2 {
		cut := strings.LastIndexByte(line, ' ')
		field := line[cut+1:]
		if strings.ContainsFunc(field, unicode.IsLetter) || strings.HasSuffix(field, ",") {
			break
		}
		if IsFigure(field) || field == "—" || field == "–" {
			figures++
		}
		line = line[:max(cut, 0)]
	}
	return figures >= 2
}

// IsHeading reports whether line is short, starts like a title and does not
// end like a sentence.
func IsHeading(line string) bool {
	first := strings.IndexFunc(line, unicode.IsLetter)
	if first < 0 || len(line) > 100 || strings.Count(line, " ") > 12 || IsRow(line) {
		return false
	}
	if strings.Count(strings.TrimSpace(line[:first]), " ") >= 2 { // figures, then words: a row
		return false
	}
	startsLow := strings.IndexFunc(line, unicode.IsLower) == first
	endsSentence := strings.ContainsAny(line[len(line)-1:], ".,;") || strings.HasSuffix(line, "。")
	return !startsLow && (!endsSentence || line == strings.ToUpper(line))
}

// Squeeze trims text and turns each run of white space into one space.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// Clip cuts text to at most limit bytes, between words where it can.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if cut := strings.LastIndexAny(text[:limit+1], " \n"); cut > limit/2 {
		return text[:cut]
	}
	for limit > 0 && text[limit]&0xc0 == 0x80 {
		limit--
	}
	return text[:limit]
}

// NamesPeriods reports whether line heads columns of figures with their years.
func NamesPeriods(line string) bool {
	years, others := 0, 0
	for word := range Split(line) {
		if IsYear(word) {
			years++
		} else {
			others++
		}
	}
	return years >= 2 && others <= 4+4*years && !strings.HasSuffix(line, ".")
}

// IsHeader reports whether a line of a table names its columns: it has words or
// years, and no other figure outside a date.
func IsHeader(line string) bool {
	fields := strings.Fields(line)
	for i, field := range fields {
		isDay := i > 0 && len(field) <= 3 && strings.HasSuffix(field, ",")
		if field == "—" || IsFigure(field) && !isDay && !IsYear(strings.TrimRight(field, "*⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾")) {
			return false
		}
	}
	return len(fields) > 0
}

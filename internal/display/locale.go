package display

import (
	"regexp"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Language returns a BCP 47 tag in its usual form, or "" for English and for
// what is no tag.
func Language(tag string) string {
	parsed, err := language.Parse(tag)
	if base, sure := parsed.Base(); err != nil || sure != language.Exact || base.String() == "en" {
		return ""
	}
	return parsed.String()
}

// A Locale writes numbers as a language does. The zero Locale is English.
type Locale struct{ separators *strings.Replacer }

var sample = regexp.MustCompile(`^1(\D)234\D567(\D)5$`)

// LocaleOf returns English for a language that has other digits or other groups.
func LocaleOf(tag string) Locale {
	if tag == "" {
		return Locale{}
	}
	marks := sample.FindStringSubmatch(message.NewPrinter(language.Make(tag)).Sprintf("%.1f", 1234567.5))
	if marks == nil {
		return Locale{}
	}
	return Locale{strings.NewReplacer(",", marks[1], ".", marks[2])}
}

// Value is [Value] with the locale's separators.
func (l Locale) Value(value any, format string) string {
	text := Value(value, format)
	if _, isNumber := Float(value); !isNumber || l.separators == nil {
		return text
	}
	return l.separators.Replace(text)
}

// Package names judges identifiers: which look sensitive, and which need quotes.
package names

import (
	"strconv"
	"strings"
)

// A Set is a set of words.
type Set map[string]bool

// NewSet returns the set of the words in text.
func NewSet(text string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// Plain reports whether name is only ASCII letters, digits and underscores,
// and does not start with a digit.
func Plain(name string) bool {
	for i, c := range []byte(name) {
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_'; !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
}

// Quote puts text between two marks, and doubles the mark within it.
func Quote(text, mark string) string {
	return mark + strings.ReplaceAll(text, mark, mark+mark) + mark
}

// Fold lowers ASCII letters only, as SQLite and PostgreSQL do.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// Unique returns name, with a number if it is taken in any case, and adds that
// to taken in lower case.
func Unique(name string, taken Set) string {
	unique := name
	for n := 2; taken[strings.ToLower(unique)]; n++ {
		unique = name + "_" + strconv.Itoa(n)
	}
	taken[strings.ToLower(unique)] = true
	return unique
}

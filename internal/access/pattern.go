package access

import (
	"fmt"
	"slices"
	"strings"
)

// An Object is a table or, when Column is set, one of its columns.
type Object struct {
	Database, Schema, Table, Column string
}

// A Pattern matches objects: db.[schema.]table[.column], where * stands for
// any run of characters within one part. Case is ignored.
type Pattern struct {
	text  string
	parts []string
}

// ParsePattern reads a pattern.
func ParsePattern(text string) (Pattern, error) {
	parts := strings.Split(strings.ToLower(text), ".")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	if len(parts) < 2 || len(parts) > 4 || slices.Contains(parts, "") {
		return Pattern{}, fmt.Errorf("%q is not a pattern: write db.table, db.table.column or db.schema.table.column, with * for any name", text)
	}
	return Pattern{text: text, parts: parts}, nil
}

func (p Pattern) String() string { return p.text }

// MatchesDatabase reports whether p concerns the named database.
func (p Pattern) MatchesDatabase(name string) bool { return glob(p.parts[0], name) }

// NamesDatabase reports whether p concerns the named database, and no other.
func (p Pattern) NamesDatabase(name string) bool { return p.parts[0] == strings.ToLower(name) }

// Matches reports whether p covers object. A pattern for a table covers its
// columns too. Three parts can mean schema.table or table.column; both
// readings apply.
func (p Pattern) Matches(object Object) bool {
	if !p.MatchesDatabase(object.Database) {
		return false
	}
	rest := p.parts[1:]
	if len(rest) <= 2 && coversTable(rest, object) {
		return true
	}
	return len(rest) >= 2 && object.Schema != "" && glob(rest[0], object.Schema) && coversTable(rest[1:], object)
}

// coversTable matches table[.column].
func coversTable(parts []string, object Object) bool {
	if !glob(parts[0], object.Table) {
		return false
	}
	return len(parts) == 1 || parts[1] == "*" || object.Column != "" && glob(parts[1], object.Column)
}

func anyMatches(patterns []Pattern, object Object) bool {
	return slices.ContainsFunc(patterns, func(p Pattern) bool { return p.Matches(object) })
}

// glob is used instead of path.Match because table names may hold [, ? and /.
func glob(pattern, name string) bool {
	name = strings.ToLower(name)
	prefix, pattern, wild := strings.Cut(pattern, "*")
	name, ok := strings.CutPrefix(name, prefix)
	if !ok || !wild {
		return ok && name == ""
	}
	for {
		piece, rest, more := strings.Cut(pattern, "*")
		if !more {
			return strings.HasSuffix(name, piece)
		}
		_, name, ok = strings.Cut(name, piece)
		if !ok {
			return false
		}
		pattern = rest
	}
}

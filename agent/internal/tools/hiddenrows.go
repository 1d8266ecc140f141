package tools

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
)

// RowRules is a digest of all of the readers' row rules, and empty if they have none.
func (r Rights) RowRules() string {
	var rules []string
	for _, s := range r.config.Sources {
		for _, role := range r.question.Who.RowRules(s.Name()) {
			for _, rule := range role.Rules {
				rules = append(rules, fmt.Sprintf("%q", rule))
				if rule.IsPersonal() {
					rules = append(rules, fmt.Sprintf("%q %t", r.question.Who.ID, role.Audience))
				}
			}
		}
	}
	if rules == nil {
		return ""
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, xslices.SortedSet(rules))))
}

// getsSameRows compares the digest of the row rules under which something was
// read with the readers' own. An admin who has none reviews everyone's answers.
func (r Rights) getsSameRows(read, own string) bool {
	return read == own || own == "" && r.question.Who.IsAdmin()
}

// MayHoldHiddenValues reports whether someone else's statement has a value that
// could have come from a row that is hidden from the readers. A value is safe
// if it is among words that they have seen, or in the sample of their own rows.
func (r Rights) MayHoldHiddenValues(ctx context.Context, database, statement, seen string) bool {
	s, err := r.config.Sources.Named(database)
	if err != nil || len(r.question.Who.RowRules(s.Name())) == 0 {
		return false
	}
	db, err := r.databases.Named(database)
	if err != nil {
		db, err = s.View(ctx, r.question.Who, 0)
	}
	if err != nil {
		return true
	}
	tokens, words := sqlsyntax.Scan(statement), english.Fields(seen)
	isSeen := func(value string) bool {
		return !slices.ContainsFunc(english.Fields(value), func(word string) bool { return !slices.Contains(words, word) })
	}
	for i, t := range tokens {
		switch {
		case t.Kind == sqlsyntax.Number && isComparedWithKey(db, tokens, i) && !isSeen(t.Value):
			return true
		case isText(db, tokens, i) && !isSyntax(tokens, i) && !isSeen(t.Value) && !isSampled(db, t.Value):
			return true
		}
	}
	return false
}

// isText also holds for "Acme" as a value, which MySQL allows.
func isText(db *schema.Database, tokens sqlsyntax.Tokens, i int) bool {
	t := tokens[i]
	if t.Kind != sqlsyntax.Quoted {
		return t.Kind == sqlsyntax.String
	}
	isAlias := false
	for j, other := range tokens {
		isAlias = isAlias || other.Value == t.Value && tokens.At(j-1).Is("as")
	}
	isColumn := anyColumn(db, t.Value, func(*schema.Column) bool { return true })
	return !isAlias && !isColumn && db.Table(t.Value) == nil && !tokens.At(i+1).Is(".")
}

func isSampled(db *schema.Database, text string) bool {
	key := english.Key(text)
	return len(db.Values(key)) > 0 || strings.Contains(text, "%") && len(db.ValuesContaining(english.Fields(text))) > 0
}

var (
	dayLiteral = regexp.MustCompile(`^\d{4}(-\d\d){0,2}([ T][\d:.]+)?%?$`)
	// dateCall matches the functions whose arguments are formats, units and zones.
	dateCall = regexp.MustCompile(`date|time|^to_char$|^julianday$|^convert_tz$`)
)

// isSyntax reports whether the text at i is a date, a format, a path or a label,
// and so no stored value.
func isSyntax(tokens sqlsyntax.Tokens, i int) bool {
	t, before := tokens[i], tokens.At(i-1)
	isPath := strings.HasPrefix(t.Value, "$.") || before.Is(">") && tokens.At(i-2).Is("-", ">")
	if isPath || dayLiteral.MatchString(t.Value) || before.Is("interval", "zone", "then", "else") {
		return true
	}
	open := i
	for open >= 0 && tokens[open].Depth >= t.Depth {
		open--
	}
	return before.Is("(", ",") && tokens.At(i+1).Is(",", ")") && dateCall.MatchString(tokens.At(open-1).Text)
}

// isComparedWithKey reports whether the number at i has a key on either side of
// its comparison, list or range.
func isComparedWithKey(db *schema.Database, tokens sqlsyntax.Tokens, i int) bool {
	isOperator := func(at int) bool { return tokens.At(at).Is("=", "!", "<", ">", "(", "in", "not", "between", "when") }
	isInList := func(at int) bool {
		return tokens.At(at).Kind == sqlsyntax.Number || tokens.At(at).Is(",", "and") && tokens.At(at-1).Kind == sqlsyntax.Number
	}
	left, right := i-1, i+1
	for isOperator(left) || isInList(left) {
		left--
	}
	for isOperator(right) || tokens.At(right).Is(".") || tokens.At(right+1).Is(".") {
		right++
	}
	isKey := func(c *schema.Column) bool { return c.Join != nil || slices.Contains(c.Table.Key, c) }
	return tokens[i].Value != "0" && (anyColumn(db, tokens.At(left).Value, isKey) || anyColumn(db, tokens.At(right).Value, isKey))
}

func anyColumn(db *schema.Database, name string, holds func(*schema.Column) bool) bool {
	return slices.ContainsFunc(db.Tables, func(t *schema.Table) bool {
		c := t.Column(name)
		return c != nil && holds(c)
	})
}

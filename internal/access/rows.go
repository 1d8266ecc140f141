package access

import (
	"errors"
	"slices"
	"strings"
)

// AskerName stands, after a colon in a row rule, for the ID of whoever asks.
const AskerName = "asker"

// A RowRule limits the tables that a pattern matches to the rows for which a
// condition holds.
type RowRule struct {
	Table     Pattern
	Condition string // in the database's SQL
}

// ParseRowRule reads an entry of a role's rows. Only the database can tell
// whether the condition is valid.
func ParseRowRule(table, condition string) (RowRule, error) {
	pattern, err := ParsePattern(table)
	if err != nil {
		return RowRule{}, err
	}
	if strings.TrimSpace(condition) == "" {
		return RowRule{}, errors.New(`the rule for ` + table + ` is empty; write a condition such as "region = 'EMEA'"`)
	}
	return RowRule{Table: pattern, Condition: strings.TrimSpace(condition)}, nil
}

// IsPersonal reports whether r may give each asker other rows.
func (r RowRule) IsPersonal() bool {
	return strings.Contains(strings.ToLower(r.Condition), ":"+AskerName)
}

func (r Role) isPersonal() bool { return slices.ContainsFunc(r.Rows, RowRule.IsPersonal) }

// RowRules are those that one of a principal's roles has for a database.
type RowRules struct {
	Role  string
	Rules []RowRule
	// Audience is set when the role is that of the readers, and not the asker's own.
	Audience bool
}

// RowRules returns the rules of each of p's roles that has some for a database.
func (p Principal) RowRules(database string) (all []RowRules) {
	for i, role := range p.roles {
		rules := slices.DeleteFunc(slices.Clone(role.Rows), func(r RowRule) bool { return !r.Table.MatchesDatabase(database) })
		if len(rules) > 0 {
			all = append(all, RowRules{Role: role.Name, Rules: rules, Audience: i > 0})
		}
	}
	return all
}

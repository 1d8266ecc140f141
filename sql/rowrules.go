package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"footnote/internal/access"
	"footnote/internal/sqlsyntax"
	"footnote/sql/internal/rewrite"
)

// maxFilteredBytes bounds a statement once the rules are written into it.
const maxFilteredBytes = 1 << 20

// anyAsker is the asker of a rule that is only being checked.
const anyAsker = "footnote:check"

// A rewritable dialect is one in which row rules can be applied.
type rewritable interface{ Rewriting() rewrite.Syntax }

// A ruleWriter writes row rules as SQL, for one asker.
type ruleWriter struct {
	engine Engine
	policy *policy
	syntax rewrite.Syntax
	asker  string
}

func newRuleWriter(engine Engine, policy *policy, asker string) (ruleWriter, error) {
	dialect, ok := engine.Dialect().(rewritable)
	if !ok {
		return ruleWriter{}, &QueryError{Cause: Closed, Hint: "This kind of database cannot apply row rules, so it is closed to a role that has any for it."}
	}
	return ruleWriter{engine, policy, dialect.Rewriting(), asker}, nil
}

// from writes the FROM and WHERE that give the open rows of t. within holds the
// tables whose rules are being written, which those rules read whole.
func (w ruleWriter) from(ctx context.Context, t *Table, only bool, roles []roleRules, within []*Table) (string, error) {
	var conditions []string
	from := w.wholeName(t)
	if only {
		from = "ONLY " + from
	}
	for _, role := range roles {
		for _, rule := range role.byTable[t.source("")] {
			if conditions == nil && rule.owner != t {
				from += " AS " + w.engine.Dialect().Ident(rule.owner.Name) // the name that the rule knows
			}
			condition, err := w.condition(ctx, role, rule, append(slices.Clip(within), t, rule.owner))
			if err == nil {
				err = w.validate(ctx, from, rule, role.role)
			}
			if err != nil {
				return "", err
			}
			if !slices.Contains(conditions, condition) {
				conditions = append(conditions, condition)
			}
		}
	}
	slices.Sort(conditions)
	return " FROM " + from + " WHERE " + strings.Join(conditions, " AND "), nil
}

func (w ruleWriter) wholeName(t *Table) string {
	schema := t.Schema
	if schema == "" {
		schema = w.syntax.Schema
	}
	return w.engine.Dialect().Ident(schema) + "." + w.engine.Dialect().Ident(t.Name)
}

// condition writes a rule so that it means the same inside any statement. The
// tables that it reads are filtered by the role's other rules.
func (w ruleWriter) condition(ctx context.Context, role roleRules, rule tableRule, within []*Table) (string, error) {
	text, err := w.bindAsker(rule.Condition, w.asker)
	if err != nil {
		return "", ruleFault{rule.RowRule, role.role, err}
	}
	tokens := w.syntax.Scan(text)
	var edits []rewrite.Edit
	for _, r := range w.syntax.References(tokens) {
		t := w.policy.find(r)
		switch {
		case t == nil: // validate reports it
		case role.byTable[t.source("")] != nil && !slices.Contains(within, t):
			from, err := w.from(ctx, t, r.Only, []roleRules{role}, within)
			if err != nil {
				return "", err
			}
			edits = append(edits, replacement(text, tokens, r, "SELECT "+w.columns(t, func(c Column) bool { return !c.Hidden })+from+" "+w.syntax.Fence))
		case r.Schema == "":
			edits = append(edits, rewrite.Edit{Start: tokens[r.Last].Start, End: tokens[r.Last].End, Text: w.wholeName(t)})
		}
	}
	text = rewrite.Apply(text, edits)
	if len(text) > maxFilteredBytes {
		return "", errFilteredTooLong
	}
	return text, nil
}

// bindAsker returns a condition in parentheses, with the asker's ID as text.
func (w ruleWriter) bindAsker(condition, asker string) (string, error) {
	text := "(" + condition + "\n)" // it may end in a comment
	tokens := w.syntax.Scan(text)
	if len(tokens) < 3 || tokens.Closing(0) != len(tokens)-1 || tokens.Has(";") {
		return "", &QueryError{Cause: Invalid, Hint: "It must be one condition, with its quotes and parentheses closed."}
	}
	edits := []rewrite.Edit{{Start: tokens[len(tokens)-2].End, End: len(text), Text: ")"}}
	for i, t := range tokens {
		if next := tokens.At(i + 1); t.Is(":") && next.Is(access.AskerName) && next.Start == t.End {
			edits = append(edits, rewrite.Edit{Start: t.Start, End: next.End, Text: "(" + w.engine.Dialect().String(asker) + ")"})
		}
	}
	text = rewrite.Apply(text, edits)
	return text, checkText(text)
}

// A ruleUse is a condition on a FROM clause.
type ruleUse struct{ from, condition string }

// validate has the engine read a rule on its own. A name that did not resolve
// there could be given a meaning by the statement around it.
func (w ruleWriter) validate(ctx context.Context, from string, rule tableRule, role string) error {
	use := ruleUse{from, rule.Condition}
	if _, ok := w.policy.rows.valid.Load(use); ok {
		return nil
	}
	condition, _ := w.bindAsker(rule.Condition, anyAsker) // it has been bound before
	statement := "SELECT 1 FROM " + from + " WHERE " + condition + " LIMIT 0"
	usage, err := w.engine.Analyze(ctx, w.policy.schema, statement)
	if err == nil {
		_, err = w.policy.judge(&Usage{Functions: usage.Functions})
	}
	if err == nil { // only the server knows its types
		_, err = w.engine.Run(ctx, Job{Statement: statement, Emit: func([]any) bool { return false }})
	}
	if _, ok := errors.AsType[*QueryError](err); ok && ctx.Err() == nil {
		return ruleFault{rule.RowRule, role, err}
	}
	if err == nil {
		w.policy.rows.valid.Store(use, true)
	}
	return err
}

// columns writes t's select list, with nothing in the columns that are not
// kept. They keep their places, since a list of aliases goes by position.
func (w ruleWriter) columns(t *Table, keep func(Column) bool) string {
	var list []string
	for _, c := range t.Columns {
		name := w.engine.Dialect().Ident(c.Name)
		switch {
		case keep(c):
			list = append(list, name)
		case !c.Hidden:
			list = append(list, w.null(c)+" AS "+name)
		}
	}
	return strings.Join(list, ", ")
}

func (w ruleWriter) null(c Column) string {
	if w.syntax.Null == nil {
		return "NULL"
	}
	return w.syntax.Null(c.Type)
}

// replacement puts a query in the place of r.
func replacement(text string, tokens sqlsyntax.Tokens, r rewrite.Reference, query string) rewrite.Edit {
	e := rewrite.Edit{Start: tokens[r.First].Start, End: tokens[r.Last].End, Text: "(" + query + ")"}
	if r.Alias == r.Last {
		e.Text += " AS " + tokens[r.Last:r.Last+1].In(text)
	}
	if r.Whole {
		e.Text = "SELECT * FROM " + e.Text
	}
	return e
}

// find returns the table that r names, or nil. Case counts only where two
// tables differ in nothing else.
func (s *snapshot) find(r rewrite.Reference) (found *Table) {
	for _, t := range s.schema.Tables {
		inReach := r.Schema == "" && !t.Qualify || r.Schema != "" && (t.Schema == "" || strings.EqualFold(t.Schema, r.Schema))
		switch {
		case !inReach || !strings.EqualFold(t.Name, r.Name):
		case t.Name == r.Name && (t.Schema == r.Schema || t.Schema == "" || r.Schema == ""):
			return t
		default:
			found = t
		}
	}
	return found
}

// A ruleFault is a mistake in a rule. Its text is for an admin, since the cause
// may name what is closed.
type ruleFault struct {
	rule  access.RowRule
	role  string
	cause error
}

func (f ruleFault) Error() string {
	return fmt.Sprintf("access.roles.%s.rows: %s: %v", f.role, f.rule.Table, f.cause)
}

// CheckRowRules returns the first mistake in role's rules for db's tables. The
// error is for an admin. A database that cannot be reached has no mistakes.
func (db *DB) CheckRowRules(ctx context.Context, role access.Role) error {
	snap, err := db.watch.current(ctx, db.engine.Freshness().Describe)
	if err != nil {
		return nil //nolint:nilerr // its rules are checked when they are used
	}
	policy := snap.policy(access.As("", role))
	for _, rules := range policy.rows.roles {
		w, err := newRuleWriter(db.engine, policy, anyAsker)
		if err != nil {
			return err
		}
		for _, t := range snap.schema.Tables {
			own := rules.byTable[t.source("")]
			if t.Hidden || !slices.ContainsFunc(own, func(rule tableRule) bool { return rule.owner == t }) {
				continue
			}
			limited, cancel := context.WithTimeout(ctx, db.options.Timeout)
			_, err := w.from(limited, t, false, []roleRules{rules}, nil)
			cancel()
			if fault, ok := errors.AsType[ruleFault](err); ok {
				return fault
			}
		}
	}
	return nil
}

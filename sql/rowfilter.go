package sql

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"footnote/internal/sqlsyntax"
	"footnote/sql/internal/rewrite"
)

// A filtered statement has, in the place of each table with a row rule, a
// subquery that gives only the open rows.
type filtered struct {
	original, text string
	edits          []rewrite.Edit
	// from holds the FROM and WHERE of those subqueries, by their tables' IDs.
	from     map[string]string
	roles    []string
	warnings []string
}

var errFilteredTooLong = &QueryError{Cause: Forbidden, Hint: "The statement names tables with row rules too many times; name each once, in a WITH query."}

// filterRows applies the policy's row rules to a statement that it has allowed.
func filterRows(ctx context.Context, engine Engine, p *policy, asker, statement string, usage *Usage) (*filtered, error) {
	f := &filtered{original: statement, text: statement, warnings: usage.Warnings}
	if !slices.ContainsFunc(usage.Tables, p.rows.filters) {
		return f, nil
	}
	w, err := newRuleWriter(engine, p, asker)
	if err != nil {
		return nil, err
	}
	r := rewriter{ruleWriter: w, filtered: f, tokens: w.syntax.Scan(statement), usage: usage}
	err = r.rewrite(ctx)
	if fault, ok := errors.AsType[ruleFault](err); ok {
		return nil, &QueryError{Cause: Closed, Hint: fmt.Sprintf(
			`The row rule of the role %s for %s cannot be applied, so those rows are closed; "bot doctor" says why.`, fault.role, fault.rule.Table)}
	}
	return f, err
}

// A rewriter filters one statement.
type rewriter struct {
	ruleWriter
	filtered *filtered
	tokens   sqlsyntax.Tokens
	usage    *Usage
}

func (r rewriter) rewrite(ctx context.Context) error {
	f, references := r.filtered, r.syntax.References(r.tokens)
	common, err := r.unqualifyColumns(references)
	if err != nil {
		return err
	}
	var standIns []rewrite.Edit
	f.from = map[string]string{}
	size := len(f.original)
	for _, reference := range references {
		t := r.policy.find(reference)
		if t == nil || !r.policy.rows.filters(t) {
			continue
		}
		from, err := r.from(ctx, t, reference.Only, r.policy.rows.roles, nil)
		if err != nil {
			return err
		}
		query := "SELECT " + r.columns(t, r.isRead(t)) + from + " " + r.syntax.Fence
		size += len(query)
		if size > maxFilteredBytes {
			return errFilteredTooLong
		}
		f.edits = append(f.edits, replacement(f.original, r.tokens, reference, query))
		standIns = append(standIns, replacement(f.original, r.tokens, reference, r.standIn(t)))
		common = append(common, r.widenGrouping(reference, t)...)
		f.note(t, from, r.policy.rows.roles)
	}
	if err := r.checkBooleans(); err != nil {
		return err
	}
	f.edits = append(f.edits, common...)
	f.text = rewrite.Apply(f.original, f.edits)
	return r.prove(ctx, rewrite.Apply(f.original, append(standIns, common...)))
}

// isRead tells the columns of t that the guard saw the statement read, and allowed.
func (r rewriter) isRead(t *Table) func(Column) bool {
	return func(c Column) bool { return slices.Contains(r.usage.Columns, t.source(c.Name)) }
}

// standIn is a query with the columns of t's subquery, and no table.
func (r rewriter) standIn(t *Table) string {
	var list []string
	for _, c := range t.Columns {
		if !c.Hidden || r.isRead(t)(c) {
			list = append(list, r.null(c)+" AS "+r.engine.Dialect().Ident(c.Name))
		}
	}
	return "SELECT " + strings.Join(list, ", ") + " " + r.syntax.NoTable
}

// prove has the engine read the statement with stand-ins for the subqueries.
// If that still reads a table with a rule, a name was missed.
func (r rewriter) prove(ctx context.Context, withStandIns string) error {
	rest, err := r.engine.Analyze(ctx, r.policy.schema, withStandIns)
	_, isFault := errors.AsType[*QueryError](err)
	if err != nil && !isFault {
		return err
	}
	if isFault || slices.ContainsFunc(rest.Tables, r.policy.rows.filters) {
		return r.unprovable()
	}
	// Doubts about a filtered table may be about its hidden rows, so only these stay.
	r.filtered.warnings = rest.Warnings
	_, err = r.policy.judge(&Usage{Tables: rest.Tables, Columns: rest.Columns})
	return err
}

func (r rewriter) unprovable() error {
	t := r.usage.Tables[slices.IndexFunc(r.usage.Tables, r.policy.rows.filters)]
	return &QueryError{Cause: Forbidden, Hint: fmt.Sprintf("A row rule applies to %s, and cannot be applied to this statement for sure; "+
		"name tables plainly after FROM or JOIN, each with an alias, and give no WITH query a table's name.", t.ID())}
}

// unqualifyColumns shortens sales.orders.total to orders.total, since a
// subquery has no schema.
func (r rewriter) unqualifyColumns(references []rewrite.Reference) (edits []rewrite.Edit, err error) {
	for _, q := range rewrite.Qualifiers(r.tokens, references) {
		t := r.policy.find(q)
		if t == nil || !r.policy.rows.filters(t) {
			continue
		}
		isNamesake := func(other rewrite.Reference) bool {
			return strings.EqualFold(r.tokens[other.Alias].Value, t.Name) && r.policy.find(other) != t
		}
		if slices.ContainsFunc(references, isNamesake) {
			return nil, r.unprovable()
		}
		edits = append(edits, rewrite.Edit{Start: r.tokens[q.First].Start, End: r.tokens[q.Last].Start})
	}
	return edits, nil
}

// comparableTypes are the common ones of kind Other that can be grouped by.
var comparableTypes = []string{"uuid", "jsonb", "interval", "bytea", "inet", "text[]", "integer[]", "time without time zone"}

// widenGrouping adds t's other columns to a GROUP BY that holds its key. The
// groups stay as they were, and the columns can still be selected.
func (r rewriter) widenGrouping(reference rewrite.Reference, t *Table) []rewrite.Edit {
	if !r.syntax.GroupsByKey {
		return nil
	}
	last, ok := rewrite.KeyGrouping(r.tokens, reference, t.PrimaryKey)
	if !ok {
		return nil
	}
	edit := rewrite.Edit{Start: r.tokens[last].End, End: r.tokens[last].End}
	alias := r.tokens[reference.Alias : reference.Alias+1].In(r.filtered.original)
	for _, c := range t.Columns {
		if r.isRead(t)(c) && (c.Kind != Other || slices.Contains(comparableTypes, c.Type)) {
			edit.Text += ", " + alias + "." + r.engine.Dialect().Ident(c.Name)
		}
	}
	return []rewrite.Edit{edit}
}

// checkBooleans refuses a statement that could change what TRUE means in a rule.
func (r rewriter) checkBooleans() error {
	if !r.syntax.NamedBooleans || !rewrite.MayNameBoolean(r.tokens) {
		return nil
	}
	for _, from := range r.filtered.from {
		if slices.ContainsFunc(r.syntax.Scan(from), rewrite.IsBoolean) {
			return &QueryError{Cause: Forbidden, Hint: "A row rule applies, so nothing may be named true or false; write 1 or 0 for the values."}
		}
	}
	return nil
}

func (f *filtered) note(t *Table, from string, roles []roleRules) {
	f.from[t.ID()] = from
	for _, r := range roles {
		if r.byTable[t.source("")] != nil && !slices.Contains(f.roles, r.role) {
			f.roles = append(f.roles, r.role)
		}
	}
}

// describe completes the statement's result.
func (f *filtered) describe(result *Result) {
	result.Warnings = f.warnings
	if len(f.from) == 0 {
		return
	}
	for i, name := range result.Columns {
		result.Columns[i] = rewrite.Undo(name, f.original, f.edits)
	}
	roles := "the role " + f.roles[0]
	if len(f.roles) > 1 {
		roles = "the roles " + strings.Join(f.roles, " and ")
	}
	result.Warnings = append(result.Warnings, fmt.Sprintf("This covers only part of the data: the rows of %s that are open to %s.",
		strings.Join(slices.Sorted(maps.Keys(f.from)), ", "), roles))
	result.RowRules = fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", f.from)))
}

// explain hides an error that a rule itself raised, which may quote a hidden row.
func (f *filtered) explain(ctx context.Context, engine Engine, err error) error {
	if fault, ok := errors.AsType[*QueryError](err); !ok || fault.Cause != Invalid {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(f.from)) {
		_, failure := engine.Run(ctx, Job{Statement: "SELECT count(*)" + f.from[id], Emit: func([]any) bool { return true }})
		if _, ok := errors.AsType[*QueryError](failure); ok {
			return &QueryError{Cause: Closed, Hint: fmt.Sprintf("The row rule for %s fails on the database; whoever runs me must correct it.", id)}
		}
		if failure != nil {
			return failure
		}
	}
	return err
}

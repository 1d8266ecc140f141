package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/values"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
)

// checkJSON finds a key that no document has, and an empty result from a value that none holds.
func (r valueCheck) checkJSON(ctx context.Context, b *bind.Block) {
	for e := range b.Exprs() {
		if document := r.documentOf(e); document != nil {
			r.checkKey(ctx, e, document)
		}
		if !e.Is("=", "IN") || e.Negated || !r.isEmpty() {
			continue
		}
		if document := r.documentOf(e.Args[0]); document != nil && xslices.All(e.Args[1:], func(arg *sqltree.Expr) bool { return arg.Kind == sqltree.String }) {
			r.checkJSONValue(ctx, e, document)
		}
	}
}

// documentOf returns the stored column that e takes a part of, or nil.
func (r valueCheck) documentOf(e *sqltree.Expr) *bind.Field {
	isAccess := e.Is("->", "->>", "#>", "#>>", "JSON_EXTRACT", "JSON_EXTRACT_SCALAR", "JSON_VALUE", "JSON_EXTRACT_PATH_TEXT", "JSONB_EXTRACT_PATH_TEXT")
	if e.Is("JSON_UNQUOTE") && len(e.Args) == 1 {
		return r.documentOf(e.Args[0])
	}
	fields := r.FieldsIn(e)
	if !isAccess || len(e.Args) < 2 || len(fields) != 1 || fields[0].Relation.Stored == nil || fields[0].Column == nil {
		return nil
	}
	return fields[0]
}

// inTable reads all of a document's table, under the name that the statement gives it.
func (r valueCheck) inTable(ctx context.Context, document *bind.Field, selection, condition string, limit int) ([][]any, bool) {
	return r.probe(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE %s LIMIT %d", selection, document.Relation.In(r.SQL), condition, limit), limit)
}

func (r valueCheck) checkKey(ctx context.Context, e *sqltree.Expr, document *bind.Field) {
	keys := xslices.Map(document.Column.Sample.Profile.JSONKeys, func(key values.JSONKey) string { return key.Path })
	path := e.Args[len(e.Args)-1].Text
	if r.Fields[e.Args[0]] != nil && (slices.Contains(keys, path) || slices.Contains(keys, "$."+path)) && !r.isEmpty() {
		return
	}
	if rows, ok := r.inTable(ctx, document, "1", "("+r.text(e)+") IS NOT NULL", 1); ok && len(rows) == 0 {
		f := Finding{Kind: NoSuchValue, Warning: fmt.Sprintf("No row has the key %.60q in %s.", path, document), Quotes: len(keys) > 0}
		f.Repair = fmt.Sprintf("No row has a value at %s.", r.quote(e))
		if len(keys) > 0 {
			f.Repair += " The common keys are " + strings.Join(keys, ", ") + "."
		}
		r.report(f)
	}
}

func (r valueCheck) checkJSONValue(ctx context.Context, test *sqltree.Expr, document *bind.Field) {
	if rows, ok := r.inTable(ctx, document, "1", r.text(test), 1); !ok || len(rows) > 0 {
		return
	}
	part := r.text(test.Args[0])
	rows, ok := r.inTable(ctx, document, "DISTINCT "+part, "("+part+") IS NOT NULL", mostListed)
	if ok && len(rows) == 0 {
		return // the key itself is missing
	}
	stored := xslices.Map(rows, func(row []any) string { return fmt.Sprintf("%.60s", display.Value(row[0], display.Plain)) })
	r.reportAbsent(test.Args[1].Text, r.quote(test.Args[0]), stored)
}

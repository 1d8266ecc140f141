package review

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/spelling"
	"footnote/sql"
)

type valueCheck struct{ *reviewer }

// checkValues finds a text in a filter that no row holds, if one nearly like it
// is there or the result is empty.
func (r valueCheck) checkValues(ctx context.Context, b *bind.Block) {
	for e := range b.Exprs() {
		if !e.Is("=", "<>", "IN", "LIKE", "ILIKE") {
			continue
		}
		subject, literals := e.Args[0], e.Args[1:]
		if subject.Kind == sqltree.String && e.Is("=", "<>") {
			subject, literals = e.Args[1], e.Args[:1]
		}
		for _, literal := range literals {
			isPattern := e.Is("LIKE", "ILIKE") && strings.ContainsAny(literal.Text, "%_")
			if text, ok := r.literal(literal); ok && !isPattern && text != "" {
				r.checkValue(ctx, e, subject, text)
			}
		}
	}
}

// literal also takes a quoted name that names nothing, which MySQL reads as text.
func (r valueCheck) literal(e *sqltree.Expr) (string, bool) {
	if e.Kind == sqltree.Column && r.Fields[e] == nil && strings.HasPrefix(r.text(e), `"`) {
		return e.Name[0].Text, true
	}
	return e.Text, e.Kind == sqltree.String && !strings.Contains(e.Text, `\`)
}

func (r valueCheck) checkValue(ctx context.Context, test, subject *sqltree.Expr, text string) {
	column, wrap, spell := r.Column(subject), "%s", func(value string) string { return value }
	if subject.Is("LOWER", "UPPER") && len(subject.Args) == 1 {
		column, wrap, spell = r.Column(subject.Args[0]), subject.Text+"(%s)", strings.ToLower
		if subject.Is("UPPER") {
			spell = strings.ToUpper
		}
	}
	if column == nil || column.Kind != sql.Text && !column.IsText() || column.IsDate() ||
		slices.ContainsFunc(column.Sample.Values, func(value string) bool { return spell(value) == text }) {
		return
	}
	near, sure := nearest(column, text)
	dialect, from := r.DB.Dialect, " FROM "+r.DB.TableSQL(column.Table)+" WHERE "
	name := dialect.Ident(column.Name)
	if !sure && !column.Sample.Complete && r.isEmpty() {
		rows, _ := r.probe(ctx, fmt.Sprintf("SELECT %s%sLOWER(TRIM(%[1]s)) = LOWER(TRIM(%[3]s)) LIMIT 1", name, from, dialect.String(text)), 1)
		if len(rows) > 0 {
			near, sure = fmt.Sprint(rows[0][0]), true
		}
	}
	near = spell(near)
	explainsEmpty := r.isEmpty() && !test.Negated && !test.Is("<>") && !slices.Contains(column.Enum, text)
	if near == "" && !explainsEmpty || near != "" && strings.Contains(r.SQL, dialect.String(near)) {
		return
	}
	// The sample may be old or partial, and the engine may ignore case.
	operator := " = "
	if test.Is("LIKE", "ILIKE") {
		operator = " " + test.Text + " "
	}
	if rows, ok := r.probe(ctx, "SELECT 1"+from+fmt.Sprintf(wrap, name)+operator+dialect.String(text)+" LIMIT 1", 1); !ok || len(rows) > 0 {
		return
	}
	if near == "" {
		var stored []string
		if column.Sample.Complete && len(column.Sample.Values) <= mostListed {
			stored = column.Sample.Values
		}
		r.reportAbsent(text, column.String(), stored)
		return
	}
	f := Finding{Kind: NearValue, Warning: fmt.Sprintf("No row has %.60q in %s, but some have %.60q.", text, column, near)}
	// Iceland is one letter from Ireland, so the asker's own word is not swapped for a guess.
	if sure || !strings.Contains(english.Key(r.Question), english.Key(text)) {
		f.Repair, f.Quotes = fmt.Sprintf("No row has %s, because %s spells it %s.", dialect.String(text), column, dialect.String(near)), true
	}
	r.report(f)
}

// mostListed is the most stored values that a finding names.
const mostListed = 12

// reportAbsent explains an empty result. With the stored values at hand, a model may do better.
func (r valueCheck) reportAbsent(text, place string, stored []string) {
	f := Finding{Kind: NoSuchValue, Warning: fmt.Sprintf("No row at all has %.60q in %s, which may be why nothing was found.", text, place)}
	if len(stored) > 0 {
		f.Repair = fmt.Sprintf("No row has %s in %s, whose values include %s.", r.DB.Dialect.String(text), place, strings.Join(xslices.Map(stored, r.DB.Dialect.String), ", "))
		f.Quotes = true
	}
	r.report(f)
}

// nearest returns the sampled value that text is most likely meant for. It is
// sure when they differ only in form, or text is a part of that value alone.
func nearest(column *schema.Column, text string) (near string, sure bool) {
	key, fields := english.Key(text), english.Fields(text)
	if key == "" {
		return "", false
	}
	phrase, stem := english.Spaced(fields), english.Stem(key)
	const lettersPerEdit = 10
	edits := min(2, 1+len(key)/lettersPerEdit)
	var longer []string
	for _, value := range column.Sample.Values {
		parts := english.Fields(value)
		other := strings.Join(parts, "")
		switch gap := max(len(other)-len(key), len(key)-len(other)); {
		case other == key:
			return value, true
		case digits(other) != digits(key):
		case gap <= 3 && strings.HasPrefix(other, stem[:len(stem)-1]) && len(stem) > 3 && english.Stem(other) == stem:
			near, sure, edits = value, true, 0
		case gap <= edits && !areDifferentShortWords(key, other) && spelling.Distance(key, other) <= edits:
			near, edits = value, spelling.Distance(key, other)-1
		case near == "" && (abbreviates(value, fields) || abbreviates(text, parts)):
			near = value
		case len(key) > 2 && strings.HasPrefix(english.Spaced(parts), phrase):
			longer = append(longer, value)
		}
	}
	if near == "" && len(longer) == 1 && column.Sample.Complete {
		return longer[0], true
	}
	return near, sure
}

// abbreviates holds for NY and New York, and for USA and United States, with or without "of America".
func abbreviates(short string, long []string) bool {
	var initials strings.Builder
	for _, word := range long {
		if !english.Function[word] {
			fmt.Fprintf(&initials, "%.1s", word)
		}
	}
	rest, ok := strings.CutPrefix(english.Key(short), initials.String())
	return ok && initials.Len() > 1 && len(rest) < 2 && short == strings.ToUpper(short)
}

// areDifferentShortWords holds for NY and NJ, where another letter makes another word.
func areDifferentShortWords(a, b string) bool {
	const shortestTypo = 5
	return b == "" || len(a) == len(b) && len(a) < shortestTypo && !slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// digits tells apart codes such as A101 and A102, which are no misspellings of each other.
func digits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

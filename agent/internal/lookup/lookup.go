// Package lookup finds how a database spells a text: in another case, with
// accents, inside a longer value, or with a typo.
package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

const (
	defaultBudget = 3 * time.Second
	longestText   = 200
	// A live search reads at most this many candidates of a column.
	maxCandidates = 500
	// A result holds at most maxValues, and maxPerColumn of one column unless no other has any.
	maxValues, maxPerColumn = 20, 5
)

// A Request is a text to look for.
type Request struct {
	DB   *schema.Database
	Text string
	// Column is where to look. With none, every column of text is searched.
	Column *schema.Column
	// Whole wants only the values that hold the text's words, and none that is merely near.
	Whole bool
	// Budget bounds the whole search. Zero means three seconds.
	Budget time.Duration
	// Query runs a statement through the guard, as the asker. Calls do not overlap.
	Query func(ctx context.Context, statement string, maxRows int) (*sql.Result, error)
}

// A Result is what was found.
type Result struct {
	// Values come nearest first. More counts the matches that were left out.
	Values []schema.Value
	More   int
	// Unsearched holds the columns that were not searched to the end, so that
	// finding nothing in them proves nothing.
	Unsearched []*schema.Column

	db *schema.Database
}

type match struct {
	schema.Value
	distance int
}

// Values searches the sample, and then the database for each column whose sample
// is incomplete. Running out of time is no error. A request that cannot be
// searched for gives a *sql.QueryError.
func Values(ctx context.Context, req Request) (Result, error) {
	if english.Key(req.Text) == "" || utf8.RuneCountInString(req.Text) > longestText {
		return Result{}, &sql.QueryError{Cause: sql.Invalid, Hint: fmt.Sprintf("Give a text with letters or digits, of at most %d characters.", longestText)}
	}
	if req.Column != nil && !holdsText(req.Column) {
		return Result{}, &sql.QueryError{Cause: sql.Invalid, Hint: req.Column.String() + " does not hold text; query it instead."}
	}
	budget := cmp.Or(req.Budget, defaultBudget)
	limited, cancel := context.WithTimeout(ctx, budget)
	defer cancel()

	want, result := newTarget(req.Text), Result{db: req.DB}
	var matches []match
	var incomplete []*schema.Column
	for _, column := range req.columns() {
		if limited.Err() != nil {
			result.Unsearched = append(result.Unsearched, column)
			continue
		}
		matches = append(matches, want.matches(column, slices.Concat(column.Enum, column.Sample.Values))...)
		if !column.Sample.Complete && len(column.Enum) == 0 {
			incomplete = append(incomplete, column)
		}
	}
	if len(incomplete) > 1 {
		budget /= 2 // for each query, so that one slow table leaves time for others
	}
	for _, column := range incomplete {
		candidates, complete, err := req.candidates(limited, column, budget)
		if err != nil {
			return Result{}, err
		}
		found := want.matches(column, candidates)
		matches = append(matches, found...)
		if !complete && !slices.ContainsFunc(found, func(m match) bool { return m.distance <= sameKey }) {
			result.Unsearched = append(result.Unsearched, column)
		}
	}
	if req.Whole {
		matches = slices.DeleteFunc(matches, func(m match) bool { return m.distance > holdsWords })
	}
	result.Values, result.More = nearest(matches)
	return result, ctx.Err()
}

func holdsText(c *schema.Column) bool { return c.Kind == sql.Text || c.IsText() || len(c.Enum) > 0 }

// columns returns where to look, the likeliest first since time may run out.
func (req Request) columns() []*schema.Column {
	if req.Column != nil {
		return []*schema.Column{req.Column}
	}
	var labels, others, intermediate []*schema.Column
	for _, table := range req.DB.Tables {
		for _, column := range table.Columns {
			switch {
			case !holdsText(column) || column.IsDate():
			case table.IsIntermediate():
				intermediate = append(intermediate, column)
			case column.IsLabel():
				labels = append(labels, column)
			default:
				others = append(others, column)
			}
		}
	}
	return slices.Concat(labels, others, intermediate)
}

// candidates asks the database for the values that could be near the text, the likeliest first.
func (req Request) candidates(ctx context.Context, column *schema.Column, timeout time.Duration) (texts []string, complete bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if ctx.Err() != nil {
		return nil, false, nil
	}
	name := req.DB.Dialect.Ident(column.Name)
	tests := xslices.Map(likePatterns(req.Text, !req.Whole), func(pattern string) string { return "LOWER(" + name + ") LIKE " + req.DB.Dialect.String(pattern) })
	statement := fmt.Sprintf("SELECT %s FROM %s WHERE %s GROUP BY %[1]s ORDER BY CASE WHEN %[4]s THEN 0 ELSE 1 END, ABS(LENGTH(%[1]s) - %[5]d), %[1]s LIMIT %[6]d",
		name, req.DB.TableSQL(column.Table), strings.Join(tests, " OR "), tests[0], utf8.RuneCountInString(req.Text), maxCandidates)
	result, err := req.Query(ctx, statement, maxCandidates)
	if err != nil {
		if _, refused := errors.AsType[*sql.QueryError](err); refused || ctx.Err() != nil {
			return nil, false, nil
		}
		return nil, false, fmt.Errorf("search %s: %w", column, err)
	}
	for _, row := range result.Rows {
		if text, ok := row[0].(string); ok {
			texts = append(texts, text)
		}
	}
	return texts, len(result.Rows) < maxCandidates && !result.Truncated, nil
}

func nearest(matches []match) (kept []schema.Value, more int) {
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(a.distance-b.distance, len(a.Text)-len(b.Text)) })
	severalColumns := slices.ContainsFunc(matches, func(m match) bool { return m.Column != matches[0].Column })
	seen, perColumn := map[schema.Value]bool{}, map[*schema.Column]int{}
	for _, m := range matches {
		switch {
		case seen[m.Value]:
		case len(kept) == maxValues || severalColumns && perColumn[m.Column] == maxPerColumn:
			more++
		default:
			kept = append(kept, m.Value)
			perColumn[m.Column]++
		}
		seen[m.Value] = true
	}
	return kept, more
}

// String writes r for a model, with one value on each line.
func (r Result) String() string {
	const longestShown, mostNamed = 200, 10
	var lines []string
	for _, value := range r.Values {
		verb, text := " = ", value.Text
		if utf8.RuneCountInString(text) > longestShown {
			verb, text = " has a long text that starts ", fmt.Sprintf("%.*s", longestShown, text)
		}
		lines = append(lines, r.db.ColumnSQL(value.Column)+verb+oneLine.Replace(r.db.Dialect.String(text)))
	}
	if len(lines) == 0 {
		lines = append(lines, "No value near that text was found.")
	}
	if r.More > 0 {
		lines = append(lines, fmt.Sprintf("At least %d more match; give more of the text, or a column.", r.More))
	}
	if n := len(r.Unsearched); n > 0 {
		names := xslices.Map(r.Unsearched[:min(n, mostNamed)], r.db.ColumnSQL)
		if n > mostNamed {
			names = append(names, fmt.Sprintf("and %d more columns", n-mostNamed))
		}
		lines = append(lines, "The search was cut short, so the text may still be in "+strings.Join(names, ", ")+".")
	}
	return strings.Join(lines, "\n")
}

var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`)

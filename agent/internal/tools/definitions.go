package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/internal/sqlsyntax"
)

const longestName, longestDefinition = 60, 1000

// VetDefinition tidies a definition, and checks that it works for the asker. Its
// error may be shown to them.
func (ap Approved) VetDefinition(ctx context.Context, d answer.Definition) (answer.Definition, error) {
	d.Name, d.Meaning = english.OneLine(d.Name), english.OneLine(d.Meaning)
	d.SQL, d.Condition = strings.TrimSpace(d.SQL), strings.TrimSpace(d.Condition)
	switch d.Kind {
	case answer.TermDefinition:
		d.SQL, d.Condition = "", ""
	case answer.FilterDefinition:
		d.Name, d.SQL = "", ""
	}
	if err := checkParts(d); err != nil {
		return d, err
	}
	s, err := ap.config.Sources.Named(d.Database)
	if err != nil {
		return d, err
	}
	db, err := s.View(ctx, ap.question.Who, 0)
	if err != nil {
		return d, s.PublicError(err)
	}
	d.Database = db.Name
	if table := db.Table(d.Table); table != nil {
		d.Table = table.ID()
	} else if d.Table != "" {
		return d, fmt.Errorf("the database %s has no table %.80q", db.Name, d.Table)
	}
	if !ap.rights.mayReadDefinition(ctx, d) {
		return d, errors.New("it speaks of data that is not open here")
	}
	if err := s.TryDefinition(ctx, ap.question.Who, d); err != nil {
		return d, err
	}
	if d.Kind == answer.FilterDefinition { // one that cannot run would break every question on its table
		_, err = ap.databases.Query(ctx, db.Name, "SELECT 1 FROM "+db.TableSQL(db.Table(d.Table))+" WHERE ("+d.Condition+") AND 1 = 0", 1)
	}
	return d, err
}

func checkParts(d answer.Definition) error {
	switch {
	case !slices.Contains([]string{answer.TermDefinition, answer.MetricDefinition, answer.FilterDefinition}, d.Kind):
		return errors.New("its kind must be term, metric or filter")
	case d.Meaning == "":
		return errors.New("it needs a meaning")
	case d.Kind != answer.FilterDefinition && len(english.Stems(d.Name)) == 0:
		return errors.New("it needs a name")
	case d.Kind == answer.MetricDefinition && d.SQL == "":
		return errors.New("a metric needs sql")
	case d.Kind == answer.FilterDefinition && (d.Table == "" || d.Condition == ""):
		return errors.New("a filter needs a table and a condition")
	case len([]rune(d.Name)) > longestName || len([]rune(d.Meaning+d.SQL+d.Condition)) > longestDefinition:
		return fmt.Errorf("a name may have %d characters, and the rest %d", longestName, longestDefinition)
	}
	return nil
}

// UsesTaughtTerm reports whether text has a word that someone has defined in
// words, which only a model can read.
func (ap Approved) UsesTaughtTerm(text string) bool {
	return slices.ContainsFunc(ap.config.Verified.Definitions(), func(d answer.Definition) bool {
		db, err := ap.databases.Named(d.Database)
		return err == nil && d.Kind == answer.TermDefinition &&
			slices.ContainsFunc(db.NotesFor(text), func(note schema.Note) bool { return note.Term == d.Name })
	})
}

// DefinitionsIn returns the approved definitions that shaped an answer.
func (ap Approved) DefinitionsIn(ctx context.Context, a answer.Answer) (used []answer.Definition) {
	for _, d := range ap.config.Verified.Definitions() {
		isNamed := d.Name != "" && english.Uses(ap.question.Text, d.Name)
		inQuery := slices.ContainsFunc(a.Queries, func(q answer.Query) bool {
			return q.Database == d.Database && q.Source != answer.Verified && q.Source != answer.ByPerson &&
				(isNamed || d.Kind != answer.TermDefinition && sqlsyntax.Contains(q.SQL, d.SQL) && hasNamesOf(q.SQL, d.Condition))
		})
		isCited := isNamed && slices.ContainsFunc(a.Citations, func(c answer.Citation) bool { return c.Document == catalogOf+d.Database })
		if (inQuery || isCited) && ap.rights.mayReadDefinition(ctx, d) {
			used = append(used, d)
		}
	}
	return used
}

// hasNamesOf reports whether a statement has all the words of a condition, in any order.
func hasNamesOf(statement, condition string) bool {
	outline := sqlsyntax.Outline(statement)
	return xslices.All(strings.Fields(sqlsyntax.Outline(condition)), func(word string) bool { return strings.Contains(outline, " "+word+" ") })
}

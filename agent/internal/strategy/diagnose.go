package strategy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"footnote/agent/internal/change"
	"footnote/agent/internal/compose"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/internal/answer"
	"footnote/rag"
)

// This file says what an unanswered question lacks, for those who could supply it.

// isUnanswered leaves out what was refused whatever the data: a write, or what the screen stopped.
func isUnanswered(a answer.Answer) bool {
	if a.Outcome == answer.Refused {
		return a.Route != answer.RouteNone && a.Text != compose.ReadOnly().Text
	}
	return a.Outcome == answer.NoData || a.Outcome == answer.NeedsModel
}

// MissingTerms returns the Missing of t's answer: a closed column that the question
// names, else its unknown nouns, else the nouns that were only guessed at, else its
// other unknown words.
func MissingTerms(t *task.Task, a answer.Answer) []string {
	if !isUnanswered(a) {
		return nil
	}
	if column := closedColumn(t); column != nil {
		return []string{column.Noun()}
	}
	nouns, words := unknownWords(t)
	// A guess is enough for a model, unless a definition was asked for.
	if len(nouns) == 0 && (a.Outcome == answer.NeedsModel || english.AsksMeaning.Subject(english.Tidy(t.Text)) != "") {
		nouns = guessedNouns(t)
	}
	if len(nouns) > 0 {
		words = nouns
	}
	return phrases(t.Text, words)
}

func closedColumn(t *task.Task) *schema.Column {
	if len(t.Candidates()) == 0 {
		return nil
	}
	return schema.ClosedIn(t.Text, t.Candidates()[0].Likeliest(nearestTables))
}

// unknownWords returns what the likeliest database does not account for.
func unknownWords(t *task.Task) (nouns, all []string) {
	if len(t.Candidates()) == 0 {
		nouns = route.Nouns(t.Text)
		return nouns, nouns
	}
	best := t.Candidates()[0]
	all = slices.Clone(best.Unknown) // which has no periods, unlike Missing
	if figure := changedFigure(t); figure != "" {
		all = slices.DeleteFunc(all, func(word string) bool { return !english.Uses(figure, word) })
	}
	return slices.DeleteFunc(slices.Clone(best.Missing), func(word string) bool { return !slices.Contains(all, word) }), all
}

// changedFigure returns what a question about a change is about, and nothing for any other.
func changedFigure(t *task.Task) string {
	if q, asks := change.ParseQuestion(t.Candidates()[0].DB.Calendar, t.Text, t.Now); asks {
		return q.Subject
	}
	return ""
}

// guessedNouns returns those that matched only as a synonym, a prefix or a typo.
func guessedNouns(t *task.Task) []string {
	if len(t.Candidates()) == 0 {
		return nil
	}
	best := t.Candidates()[0]
	return slices.DeleteFunc(route.Nouns(t.Text), func(noun string) bool {
		isValue := slices.ContainsFunc(best.Values, func(v schema.Value) bool { return english.Uses(v.Text, noun) })
		return isValue || !slices.Contains(best.Found, noun) || len(best.DB.Terms(english.Stem(english.Fold(noun)))) > 0
	})
}

// phrases joins those of words that stand together in text.
func phrases(text string, words []string) []string {
	const most, longest = 5, 60
	text = english.Tidy(text)
	found, tokens := []string{}, english.Tokenize(text)
	isWord := func(i int) bool { return i < len(tokens) && slices.Contains(words, tokens[i].Raw) }
	for i := 0; i < len(tokens) && len(found) < most; i++ {
		if !isWord(i) {
			continue
		}
		start := tokens[i].Start
		for isWord(i+1) || isWord(i+2) && tokens[i+1].Text == "-" {
			i++
		}
		phrase := text[start:tokens[i].End]
		if start == 0 && phrase != strings.ToUpper(phrase) { // its capital only opens the sentence
			phrase = strings.ToLower(phrase)
		}
		if utf8.RuneCountInString(phrase) <= longest && !slices.Contains(found, phrase) {
			found = append(found, phrase)
		}
	}
	return found
}

// A Diagnoser foresees what the strategies would do, without running a query.
type Diagnoser struct {
	Verified Verified
	Router   *plan.Router
}

// Diagnose takes one question under the rights of its asker and of a reviewer.
func (s Diagnoser) Diagnose(ctx context.Context, asker, reviewer *task.Task, earlier answer.Answer) answer.Diagnosis {
	if !isUnanswered(earlier) || s.hasShortcut(ctx, asker, earlier) {
		return answer.Diagnosis{}
	}
	d := answer.Diagnosis{Cause: answer.CauseMissing, Missing: earlier.Missing}
	_, down := asker.Tools.SQL.Down()
	if down == nil {
		d.Missing = MissingTerms(asker, earlier)
	}
	supplied := down == nil && isSupplied(asker, earlier.Missing)
	if supplied {
		d.Missing = earlier.Missing
	}
	hasSameRights := asker.Who.Rights() == reviewer.Who.Rights()
	switch {
	case s.Router.HasModel && (supplied || earlier.Outcome == answer.NeedsModel), s.hasNewPassage(ctx, asker, earlier):
		return answer.Diagnosis{}
	case supplied:
		d.Cause = answer.CauseNeedsModel
	case earlier.Outcome == answer.Refused, !hasSameRights && down == nil && s.hasMore(ctx, reviewer, asker, earlier):
		d.Cause = answer.CauseDenied
	case earlier.Outcome == answer.NeedsModel:
		d.Cause = answer.CauseNeedsModel
	}
	if candidates := reviewer.Candidates(); len(candidates) > 0 {
		d.Database = candidates[0].DB.Name
	}
	return d
}

// isSupplied reports whether some terms were missing, and now neither they nor any noun is.
func isSupplied(t *task.Task, terms []string) bool {
	nouns, words := unknownWords(t)
	isStillUnknown := func(word string) bool {
		return slices.ContainsFunc(terms, func(term string) bool { return english.Uses(term, word) })
	}
	return len(terms) > 0 && len(nouns) == 0 && !slices.ContainsFunc(slices.Concat(words, guessedNouns(t)), isStillUnknown) && closedColumn(t) == nil
}

// hasShortcut reports whether a verified query, the catalog or the compiler would answer.
func (s Diagnoser) hasShortcut(ctx context.Context, t *task.Task, earlier answer.Answer) bool {
	if queries := s.Verified.usable(ctx, t); len(queries) > 0 {
		return t.Tools.SQL.Check(ctx, queries[0].db.Name, queries[0].statement) == nil
	}
	term := english.AsksMeaning.Subject(english.Tidy(t.Text))
	if len(lookUp(t, term, (*schema.Database).Define, func(e schema.Entry) bool { return e.Defined })) > 0 {
		return true
	}
	if s.Router.NoDirect || len(t.Candidates()) == 0 || t.Tools.Approved.UsesTaughtTerm(t.Text) {
		return false
	}
	text := t.Text
	// A change is explained once its figure compiles, unless it was the periods that had no data.
	if earlier.Outcome == answer.NeedsModel || len(earlier.Missing) > 0 {
		text = cmp.Or(changedFigure(t), text)
	}
	reading, err := direct.Compile(t.Candidates()[0].DB, t.DirectRequest(text))
	if ambiguity, ok := errors.AsType[*direct.Ambiguity](err); ok {
		return ambiguity.Plain || !s.Router.HasModel
	}
	return err == nil && (reading.Plain || !s.Router.HasModel)
}

// hasNewPassage reports whether a document that was not read before plainly answers.
func (s Diagnoser) hasNewPassage(ctx context.Context, t *task.Task, earlier answer.Answer) bool {
	if !t.Tools.Docs.Exist() {
		return false
	}
	p := s.Router.Plan(ctx, t)
	return p.Route() == answer.RouteDocs && slices.ContainsFunc(quotable(t, p.Parts[0]), func(passage rag.Passage) bool {
		return !slices.Contains(earlier.Consulted, answer.Consulted{Source: passage.Source, Document: passage.Document})
	})
}

// hasMore reports whether the reviewer has what the question needs and its asker lacks.
func (s Diagnoser) hasMore(ctx context.Context, reviewer, asker *task.Task, earlier answer.Answer) bool {
	lacked, _ := unknownWords(asker)
	return isSupplied(reviewer, lacked) || namesClosedTable(reviewer, asker) || s.hasShortcut(ctx, reviewer, earlier) || s.hasNewPassage(ctx, reviewer, earlier)
}

func namesClosedTable(reviewer, asker *task.Task) bool {
	if len(reviewer.Candidates()) == 0 {
		return false
	}
	best := reviewer.Candidates()[0]
	own, err := asker.Tools.SQL.Named(best.DB.Name)
	return slices.ContainsFunc(best.Likeliest(nearestTables), func(table *schema.Table) bool {
		return table.IsNamedIn(asker.Text) && (err != nil || own.Table(table.ID()) == nil)
	})
}

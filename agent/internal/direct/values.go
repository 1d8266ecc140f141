package direct

import (
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
)

// This file links words to the values that a database holds.

func (l *links) linkValues(start int) {
	first := l.tokens[start]
	if first.Kind == english.Mark {
		return
	}
	key, content := "", false
	for end := start + 1; end <= min(len(l.tokens), start+longestValue); end++ {
		t := l.tokens[end-1]
		if t.Kind == english.Mark && !l.isMinus(end-1) {
			continue
		}
		key += english.Key(t.Text)
		content = content || l.emphasized[end-1] || t.Kind != english.Number && (t.Kind != english.Word || !english.Function[t.Text])
		if (content || end == start+1 && t.Kind == english.Number) && !l.isMinus(end) {
			l.linkValue(start, end, key)
		}
		if first.Kind == english.Quoted {
			return
		}
	}
}

func (l *links) linkValue(start, end int, key string) {
	found, prefix := xslices.AppendMissing(l.db.Values(key), l.live(func(text string) bool { return english.Key(text) == key })...), false
	if len(found) == 0 && len(key) > 3 {
		// Williams is no plural of William.
		found = slices.DeleteFunc(l.db.Values(strings.TrimSuffix(key, "s")), func(v schema.Value) bool { return v.Column.IsLabel() && l.tokens[end-1].Capital() })
	}
	said := english.Fold(unquoted(l.typed(start, end)))
	found = slices.DeleteFunc(found, func(v schema.Value) bool { return signs(v.Text) != signs(said) })
	if phrase := english.Fields(l.typed(start, end)); len(found) == 0 && len(key) > 3 && end-start <= 3 && l.mayBePrefix(start, end) {
		begins := func(text string) bool {
			words := english.Fields(text)
			return len(words) > len(phrase) && slices.Equal(words[:len(phrase)], phrase)
		}
		// An incomplete sample cannot show that no other value begins so.
		found, prefix = slices.DeleteFunc(l.db.ValuesContaining(phrase), func(v schema.Value) bool {
			return !v.Column.IsText() || !begins(v.Text) || !v.Column.Sample.Complete
		}), true
		found = append(found, l.live(begins)...)
		if len(found) > maxPrefixMatches {
			return
		}
	}
	type spelling struct {
		column *schema.Column
		plain  string
	}
	places := map[spelling]int{}
	for _, value := range found {
		id := spelling{value.Column, english.Fold(strings.TrimSpace(value.Text))}
		if i, ok := places[id]; ok {
			l.values[start][i].values = append(l.values[start][i].values, value.Text)
			continue
		}
		r := ref{start: start, end: end, table: value.Column.Table, column: value.Column, values: []string{value.Text}, prefix: prefix}
		if prefix {
			r.cost = costOfPrefix
		} else if id.plain != said {
			r.cost = costOfSuffix
		}
		places[id], l.values[start] = len(l.values[start]), append(l.values[start], r)
	}
}

// live returns the values that were looked up, and fit.
func (l *links) live(fits func(text string) bool) []schema.Value {
	return slices.DeleteFunc(slices.Clone(l.found), func(v schema.Value) bool { return !fits(v.Text) })
}

var signed = regexp.MustCompile(`\d+(?:\.\d+)+|\S-$`)

// signs returns the punctuation that english.Key drops, though it tells 1.5 from 15 and B- from B.
func signs(text string) string {
	return strings.Join(signed.FindAllString(english.Fold(strings.TrimSpace(text)), -1), " ")
}

// mayBePrefix keeps words that mean something else from matching part of a name.
func (l *links) mayBePrefix(start, end int) bool {
	return !slices.ContainsFunc(l.tokens[start:end], func(t english.Token) bool {
		return t.Kind == english.Number || english.Function[t.Text] || len(l.db.Terms(t.Stem)) > 0
	})
}

// endsInColumnName reports whether r is also a shorter value followed by the name
// of that one's column, as "Kent County" is where counties are called "Kent".
func (l *links) endsInColumnName(r ref) bool {
	return slices.ContainsFunc(l.values[r.start], func(short ref) bool {
		return !short.prefix && slices.ContainsFunc(l.columns[short.end], func(kind ref) bool { return kind.column == short.column && kind.end == r.end })
	})
}

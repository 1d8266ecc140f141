package direct

import (
	"slices"
	"strings"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
)

// A change is one part of a follow-up.
type change struct {
	kind partKind
	// text replaces the same part of the earlier question; added is appended
	// when it has none.
	text, added string
	columns     []*schema.Column
	// yearless is set for a period such as "in March", which is read as the latest.
	yearless calendar.Period
}

// undoes holds for the halves of "Spain and Ireland", of which only the second would be left.
func (c change) undoes(earlier change) bool {
	return c.kind == earlier.kind && (c.kind != valuePart || slices.ContainsFunc(c.columns, func(column *schema.Column) bool {
		return slices.Contains(earlier.columns, column)
	}))
}

// FollowUp applies a fragment such as "and for Spain?" or "by month instead"
// to the question before it. It reports false unless both the earlier question
// and the whole new one compile.
func FollowUp(db *schema.Database, earlier Request, fragment string) (string, bool) {
	earlier.Assume, earlier.Text, fragment = true, english.Tidy(earlier.Text), english.Tidy(fragment)
	if len(english.Tokenize(fragment)) > maxTokens {
		return "", false
	}
	changes := readChanges(link(db, fragment, earlier.Now, nil))
	for _, c := range changes {
		reading, err := Compile(db, earlier)
		if err != nil {
			return "", false
		}
		earlier.Text = c.apply(earlier.Text, reading.parts, db.Calendar)
		if earlier.Text == "" {
			return "", false
		}
	}
	_, err := Compile(db, earlier)
	return earlier.Text, err == nil && len(changes) > 0
}

// readChanges returns nil unless it accounts for every word.
func readChanges(l *links) (changes []change) {
	for pos := 0; pos < len(l.tokens); {
		c, end := l.changeAt(pos)
		switch {
		case end > 0 && slices.ContainsFunc(changes, c.undoes):
			return nil
		case end > 0:
			changes, pos = append(changes, c), end
		case english.FollowUpFiller[l.tokens[pos].Text]:
			pos++
		default:
			return nil
		}
	}
	return changes
}

func (l *links) changeAt(pos int) (change, int) {
	if length := l.periods[pos].length; length > 0 {
		text := l.typed(pos, pos+length)
		if l.tokens[pos].Kind == english.Number {
			text = "in " + text
		}
		c := change{kind: periodPart, text: text, added: text}
		if l.db.Calendar.LacksYear(text) {
			c.yearless = l.periods[pos].Period
		}
		return c, pos + length
	}
	if _, end := english.Periodicals.At(l.tokens, pos); end > 0 {
		return change{kind: groupPart, text: l.typed(pos, end), added: l.typed(pos, end)}, end
	}
	if _, at := english.Groupings.At(l.tokens, pos); at > 0 && at < len(l.tokens) {
		if metric := longest(l.metrics[at]); metric > 0 {
			return change{kind: metricPart, text: l.typed(at, metric)}, metric
		}
		end := max(longest(l.tables[at]), longest(l.columns[at]))
		if calendar.Units[l.tokens[at].Stem] != "" {
			end = max(end, at+1)
		}
		if end > 0 {
			return change{kind: groupPart, text: l.typed(pos, end), added: l.typed(pos, end)}, end
		}
	}
	if l.tokens[pos].Text == "top" && pos+1 < len(l.tokens) {
		if _, ok := english.Count(l.tokens[pos+1].Text); ok {
			return change{kind: limitPart, text: l.tokens[pos+1].Raw, added: ", " + l.typed(pos, pos+2)}, pos + 2
		}
	}
	if _, at := english.Negations.At(l.tokens, pos); at > 0 && longest(l.values[at]) > 0 {
		end := longest(l.values[at])
		return change{kind: valuePart, added: l.typed(pos, end)}, end
	}
	if _, at := english.Removals.At(l.tokens, pos); at > 0 && longest(l.values[at]) > 0 {
		end := longest(l.values[at])
		return change{kind: valuePart, added: "excluding " + l.typed(at, end)}, end
	}
	if end := longest(l.metrics[pos]); end > 0 {
		return change{kind: metricPart, text: l.typed(pos, end)}, end
	}
	return l.valueChangeAt(pos)
}

func (l *links) valueChangeAt(pos int) (change, int) {
	end := longest(l.values[pos])
	if end == 0 || end == pos+1 && english.FollowUpFiller[l.tokens[pos].Text] {
		return change{}, 0
	}
	c := change{kind: valuePart, text: l.typed(pos, end), added: "for " + l.typed(pos, end)}
	for _, r := range l.values[pos] {
		if r.end == end {
			c.columns = append(c.columns, r.column)
		}
	}
	return c, end
}

func longest(refs []ref) (end int) {
	for _, r := range refs {
		end = max(end, r.end)
	}
	return end
}

// apply returns question with c made, or "" when c has no place in it.
func (c change) apply(question string, parts []part, by calendar.Calendar) string {
	tokens := english.Tokenize(question)
	for _, p := range parts {
		if p.kind == periodPart && !c.yearless.From.IsZero() && !by.InOneYear(c.yearless.From, p.period.To.AddDate(0, 0, -1)) {
			return "" // after "in Q1 2023", "and Q2?" is not the latest one
		}
		if p.kind == c.kind && (c.kind != valuePart || slices.Contains(c.columns, p.column)) {
			return question[:tokens[p.start].Start] + c.text + question[tokens[p.end-1].End:]
		}
	}
	if c.added == "" {
		return ""
	}
	body := strings.TrimRight(question, "?.! ")
	if !strings.HasPrefix(c.added, ",") {
		c.added = " " + c.added
	}
	return body + c.added + question[len(body):]
}

package sqlsyntax

import "strings"

// Conditions returns the text of each WHERE and HAVING clause that is not
// inside another: those of the statement itself, and those of its subqueries
// and single aggregates.
func Conditions(statement string) (outer, nested []string) {
	tokens := Scan(statement)
	for i := 0; i < len(tokens); i++ {
		if !tokens[i].Is("WHERE", "HAVING") {
			continue
		}
		first, depth := i+1, tokens[i].Depth
		for i+1 < len(tokens) && !endsClause(tokens[i+1], depth) {
			i++
		}
		if i < first {
			continue
		}
		text := strings.Join(strings.Fields(statement[tokens[first].Start:tokens[i].End]), " ")
		if depth == 0 {
			outer = append(outer, text)
		} else {
			nested = append(nested, text)
		}
	}
	return outer, nested
}

func endsClause(t Token, depth int) bool {
	return t.Depth < depth ||
		t.Depth == depth && t.Is("GROUP", "HAVING", "ORDER", "LIMIT", "FETCH", "WINDOW", "UNION", "INTERSECT", "EXCEPT", ";")
}

// Contains reports whether statement holds expression, whatever the spacing,
// case, quoting and table aliases.
func Contains(statement, expression string) bool {
	return strings.Contains(Outline(statement), Outline(expression))
}

// Outline is equal for texts that differ only in spacing, case, quoting and table aliases.
func Outline(text string) string {
	var b strings.Builder
	tokens := Scan(text)
	for i, t := range tokens {
		if qualifier := i+1 < len(tokens) && tokens[i+1].Is("."); !qualifier && !t.Is(".") {
			b.WriteString(" " + strings.ToLower(t.Value))
		}
	}
	return b.String() + " "
}

// Canonical is equal for statements that differ only in spacing, comments and the case of their words.
func Canonical(statement string) string {
	var b strings.Builder
	statement = trim(statement)
	for _, t := range Scan(statement) {
		if t.Kind == Word {
			b.WriteString(t.Text + " ")
		} else {
			b.WriteString(statement[t.Start:t.End] + " ")
		}
	}
	return b.String()
}

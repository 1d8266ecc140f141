package sqltext

import (
	"regexp"
	"strings"
)

var (
	fence = regexp.MustCompile("(?s)```(?:[A-Za-z0-9]*[ \t]*\r?\n|sql )?(.*?)(?:```|$)")
	// Writes are found too, so that the guard sees them and refuses.
	opening = regexp.MustCompile(`(?i)\b(?:SELECT\s|WITH\s+(?:RECURSIVE\s+)?\S+\s*(?:\([^)]*\)\s*)?AS\s*(?:NOT\s+)?(?:MATERIALIZED\s*)?\(` +
		`|DELETE\s+FROM\s|INSERT\s+(?:OR\s+\w+\s+)?INTO\s|REPLACE\s+INTO\s|MERGE\s+INTO\s|UPDATE\s+\S+\s+(?:AS\s+)?(?:\w+\s+)?SET\s|TRUNCATE\s` +
		`|(?:DROP|ALTER|CREATE)\s+(?:TABLE|VIEW|INDEX|DATABASE|SCHEMA)\s|PRAGMA\s|ATTACH\s)`)
	// A sentence starts with a capitalised word that more words follow.
	sentence = regexp.MustCompile(`^\p{Lu}\p{Ll}*[,:']?\p{Ll}*(?: +\p{Ll}+[,:]?){2}|^\p{Lu}\p{Ll}+(?::| \p{Ll}+[.!:])(?:\s|$)`)
	clause   = regexp.MustCompile(`(?i)^(?:select|from|where|group|order|having|limit|join|left|right|inner|full|cross|on|and|or|union|case|when|then|else)\b`)
)

// Extract finds the statement in a reply that may wrap it in a code fence,
// backticks or prose. It returns "" when there is none.
func Extract(reply string) string {
	for _, m := range fence.FindAllStringSubmatch(reply, -1) {
		if opening.MatchString(m[1]) {
			return strings.TrimRight(strings.TrimSpace(m[1]), "; \n")
		}
	}
	start := statementStart(reply)
	if start < 0 {
		return ""
	}
	text := reply[start:]
	if strings.HasSuffix(reply[:start], "`") {
		text, _, _ = strings.Cut(text, "`")
	}
	return strings.TrimRight(strings.TrimSpace(text[:statementEnd(text)]), "; \n")
}

// statementStart prefers an opening in capitals or at the start of a line to
// one that may be English: "this will select the rows".
func statementStart(reply string) int {
	weak := -1
	for _, m := range opening.FindAllStringIndex(reply, -1) {
		keyword, before := reply[m[0]:m[0]+4], strings.TrimRight(reply[:m[0]], " \t")
		if strings.Trim(before, "( \n") == "" {
			return 0
		}
		if keyword == strings.ToUpper(keyword) && !strings.HasSuffix(before, " a") && !strings.HasSuffix(before, " the") {
			return m[0]
		}
		if weak < 0 && strings.ContainsAny(before[len(before)-1:], "\n:`") {
			weak = m[0]
		}
	}
	return weak
}

// statementEnd finds where prose resumes. A second statement is kept, for the
// guard to refuse.
func statementEnd(text string) int {
	tokens := Split(text)
	for i := 1; i < len(tokens); i++ {
		previous, t, rest := tokens[i-1], tokens[i], text[tokens[i].Start:]
		if t.Depth > 0 {
			continue
		}
		gap := text[previous.End:t.Start]
		switch {
		case previous.Is(";"):
			if at := opening.FindStringIndex(rest); at == nil || at[0] > 0 {
				return previous.Start
			}
		case t.Is(".") && (len(rest) == 1 || rest[1] == ' ' || rest[1] == '\n'), t.Is("—"):
			return t.Start
		case strings.Contains(gap, "\n") && !previous.Is(",") && sentence.MatchString(rest) && !clause.MatchString(rest):
			return previous.End
		case t.Is("WHICH", "THAT", "SO", "BUT", "BECAUSE", "THIS") && !previous.Is("AS", ".") && gap != "" && followedByWords(rest):
			return len(strings.TrimRight(text[:previous.End], ","))
		}
	}
	return len(text)
}

var threeWords = regexp.MustCompile(`^\pL+ (\p{Ll}+) [\p{Ll}\d]`)

// followedByWords tells "which gives 6" from a table that is aliased "so".
func followedByWords(rest string) bool {
	m := threeWords.FindStringSubmatch(rest)
	return m != nil && !clause.MatchString(m[1])
}

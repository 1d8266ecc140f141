package sqlsyntax

import (
	"regexp"
	"slices"
	"strings"
)

var (
	fence = regexp.MustCompile("(?s)```(?:[A-Za-z0-9]*[ \t]*\r?\n|sql )?(.*?)(?:```|$)")
	// Writes are found too, so that the guard sees them and refuses.
	opening = regexp.MustCompile(`(?i)\b(?:SELECT\s|WITH\s+(?:RECURSIVE\s+)?\S+\s*(?:\([^)]*\)\s*)?AS\s*(?:NOT\s+)?(?:MATERIALIZED\s*)?\(` +
		`|DELETE\s+FROM\s|INSERT\s+(?:OR\s+\w+\s+)?INTO\s|REPLACE\s+INTO\s|MERGE\s+INTO\s|UPDATE\s+\S+\s+(?:AS\s+)?(?:\w+\s+)?SET\s|TRUNCATE\s` +
		`|(?:DROP|ALTER|CREATE)\s+(?:TABLE|VIEW|INDEX|DATABASE|SCHEMA)\s|PRAGMA\s|ATTACH\s)`)
	// proseVerb matches an opening that is a verb: "this will select the rows".
	proseVerb = regexp.MustCompile(`(?i)^(?:select|truncate|attach)\s+(?:the|an|this|that|these|those|it|them|only|each|every|statement|query)\b`)

	// clause matches SQL that goes on at the start of a line, or just after a full stop or semicolon.
	clause = regexp.MustCompile(`(?m)^[ \t;.]*(?:WHERE|AND|OR|HAVING|(?:LEFT |INNER )?JOIN|GROUP BY|ORDER BY|LIMIT|UNION)\s`)

	wrappers = map[string]string{"`": "`", `"`: `"`, "“": "”", "**": "**", "<sql>": "</sql>", "<code>": "</code>"}
	// joiners are the keywords that something must follow, and closers those
	// that may end a statement.
	joiners = strings.Fields(`ALL AND AS AT BETWEEN BY CASE COLLATE CROSS DISTINCT ELSE ESCAPE EXCEPT EXISTS FETCH FILTER FROM FULL GLOB GROUP
		HAVING ILIKE IN INNER INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT NATURAL NOT NULLS OFFSET ON OR ORDER OUTER OVER RECURSIVE
		REGEXP RIGHT SELECT SET SIMILAR THEN UNION USING VALUES WHEN WHERE WINDOW WITH WITHIN ZONE DELETE UPDATE TABLE`)
	closers = strings.Fields("ASC DESC END NULL TRUE FALSE FIRST LAST NEXT ONLY ROW ROWS TIES TIME PRECISION YEAR MONTH DAY")
)

// Extract finds the statement in a reply that may wrap it in a code fence,
// quotes or prose. Of several it takes the last, which corrects the others,
// unless that only quotes a piece of one. It returns "" when there is none.
func Extract(reply string) string {
	const mostStatements = 20
	statement, rest := extractFirst(reply)
	for range mostStatements {
		var later string
		later, rest = extractFirst(rest)
		if later == "" {
			break
		}
		if tokens := Scan(later); tokens.Has("FROM") && !isProse(tokens) && !isPieceOf(statement, later) {
			statement = later
		}
	}
	return statement
}

// isProse holds for "select rows from the table", in a sentence that explains a statement.
func isProse(tokens Tokens) bool {
	return tokens[0].Value != strings.ToUpper(tokens[0].Value) && !tokens.Has("(", "*", "=", ",")
}

// isPieceOf is false for a statement that was merely shortened by a correction, as it is by dropping its LIMIT.
func isPieceOf(statement, piece string) bool {
	return Contains(statement, piece) && !Scan(piece).Has("WHERE", "GROUP", "ORDER") || Contains(statement, "("+piece+")")
}

// extractFirst also returns what follows the statement.
func extractFirst(reply string) (statement, rest string) {
	for _, m := range fence.FindAllStringSubmatchIndex(reply, -1) {
		if code := reply[m[2]:m[3]]; opening.MatchString(code) {
			return trim(code), reply[m[1]:]
		}
	}
	start := statementStart(reply)
	if start < 0 {
		return "", ""
	}
	text := reply[start:]
	for opener, closer := range wrappers {
		if end := wrapperEnd(text, closer); end > 0 && strings.HasSuffix(strings.TrimSpace(reply[:start]), opener) {
			text = text[:end]
		}
	}
	end := statementEnd(text)
	return trim(text[:end]), reply[start+max(end, 1):]
}

// wrapperEnd finds the last closer before any later statement that is wrapped too.
func wrapperEnd(text, closer string) int {
	for _, m := range opening.FindAllStringIndex(text, -1) {
		if before, wrapped := strings.CutSuffix(text[:m[0]], closer); wrapped && strings.Contains(before, closer) {
			return strings.LastIndex(before, closer)
		}
	}
	return strings.LastIndex(text, closer)
}

func trim(statement string) string { return strings.TrimRight(strings.TrimSpace(statement), ";, \n") }

// statementStart prefers an opening in capitals.
func statementStart(reply string) int {
	weak := -1
	for _, m := range opening.FindAllStringIndex(reply, -1) {
		switch keyword := reply[m[0] : m[0]+4]; {
		case strings.Trim(reply[:m[0]], "( \t\n") == "":
			return 0
		case proseVerb.MatchString(reply[m[0]:]):
		case keyword == strings.ToUpper(keyword) && (weak < 0 || !strings.Contains(reply[weak:m[0]], "(")):
			return m[0]
		case weak < 0:
			weak = m[0]
		}
	}
	return weak
}

// statementEnd finds where prose resumes. It never cuts SQL that is merely
// wrong, since what was left could run and mean something else. A second
// statement is kept, for the guard to refuse.
func statementEnd(text string) int {
	end := proseStart(text)
	rest := text[end:]
	if next := opening.FindStringIndex(rest); next != nil {
		rest = rest[:next[0]]
	}
	if clause.MatchString(rest) {
		return len(text) // the statement goes on after a remark
	}
	return end
}

func proseStart(text string) int {
	tokens := Scan(text)
	for i := 1; i < len(tokens); i++ {
		previous, t, rest := tokens[i-1], tokens[i], text[tokens[i].Start:]
		switch {
		case previous.Kind == String && t.Kind == Word && previous.End == t.Start, t.Is("'"):
			return len(text) // a quote inside a text, as in 'O\'Hara', has ended it early
		case t.Depth > 0:
		case previous.Is(";"):
			if at := opening.FindStringIndex(rest); at == nil || at[0] > 0 {
				return previous.Start
			}
		case t.Is(".", "!") && (len(rest) == 1 || rest[1] == ' ' || rest[1] == '\n'), t.Is("—"), strings.HasPrefix(rest, "##"):
			return t.Start
		case isComplete(previous) && startsProse(tokens, i), previous.Is(",") && t.Is("WHICH", "BUT", "BECAUSE"):
			return t.Start
		}
	}
	return len(text)
}

func isComplete(t Token) bool { return t.Is(")") || t.Kind != Symbol && !t.Is(joiners...) }

// startsProse reports whether the words at i cannot continue a statement. An
// alias could, so it takes a second word, or a name that is never used.
func startsProse(tokens []Token, i int) bool {
	isWord := func(i int) bool {
		return i < len(tokens) && tokens[i].Kind == Word && !tokens[i].Is(joiners...) && !tokens[i].Is(closers...) &&
			(tokens[i].Value != strings.ToUpper(tokens[i].Value) || tokens[i].Value == "I")
	}
	if !isWord(i) || i+1 == len(tokens) || isAlias(tokens, i) {
		return false
	}
	if tokens[i].Is("THIS", "THAT", "IT", "HERE", "WHICH") || tokens[i+1].Is(":", "!") {
		return true
	}
	// A misspelt keyword, as in "orders WERE status = 1", is followed by SQL.
	rest := tokens[i+1 : min(len(tokens), i+5)]
	return isWord(i+1) && !slices.ContainsFunc(rest, func(t Token) bool { return t.Is("=", "<", ">", "(", "BY") }) &&
		(i+2 < len(tokens) || tokens[i].Value[0] < 'a')
}

func isAlias(tokens []Token, i int) bool {
	for j := range i {
		if strings.EqualFold(tokens[j].Value, tokens[i].Value) && tokens[j+1].Is(".") {
			return true
		}
	}
	return false
}

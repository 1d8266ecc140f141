package rewrite

import (
	"slices"
	"strconv"

	"footnote/internal/sqlsyntax"
	"footnote/sql/internal/names"
)

// A Reference is a place where a statement reads a table by name.
type Reference struct {
	// Schema is empty if the name has none.
	Schema, Name string
	// First and Last are the places of its tokens, and Alias is that of the
	// name that its columns go by: Last, if it has no other.
	First, Last, Alias int
	// Select is the place of the SELECT in whose FROM it stands.
	Select int
	// Only is set for ONLY name, and Whole for TABLE name. First is then the keyword.
	Only, Whole bool
}

var (
	endsFrom = names.NewSet(`where group having window order limit offset fetch union intersect except values`)
	// notAlias holds the other words that may follow a table's name.
	notAlias = names.NewSet(`join straight_join inner left right full cross natural on using tablesample for not`)
)

// A level is what is known between one pair of parentheses or brackets.
type level struct {
	selectAt int // -1 before any SELECT
	// inFrom is set within FROM, and wantsTable where a table may come next.
	inFrom, wantsTable bool
	inWith, recursive  bool
	// queries names the WITH queries in force, and defining the one being defined.
	queries  []string
	defining string
}

// References finds the tables that a statement reads, leaving out its WITH queries.
func (s Syntax) References(tokens sqlsyntax.Tokens) (found []Reference) {
	levels := []*level{{selectAt: -1}}
	for i := 0; i < len(tokens); i++ {
		t, l := tokens[i], levels[len(levels)-1]
		wanted := l.wantsTable
		l.wantsTable = false
		switch {
		case t.Is("(", "["):
			inner := &level{selectAt: -1}
			if wanted { // a join in parentheses, or a subquery
				inner = &level{selectAt: l.selectAt, inFrom: true, wantsTable: true}
			}
			levels = append(levels, inner)
		case t.Is(")", "]"):
			levels = levels[:max(len(levels)-1, 1)]
		case isField(tokens, i):
		case l.follow(tokens, i, s.EarlyWith):
		case t.Is("table") && tokens.At(i+1).Kind != sqlsyntax.Symbol, wanted && t.Kind != sqlsyntax.Symbol:
			l.endWith()
			r := reference(tokens, i)
			r.Select, i = l.selectAt, r.Last
			isQuery := func(l *level) bool { return r.Schema == "" && slices.Contains(l.queries, names.Fold(r.Name)) }
			if !tokens.At(i+1).Is("(") && !slices.ContainsFunc(levels, isQuery) {
				found = append(found, r)
			}
		}
	}
	return found
}

// isField reports whether token i follows a name and a dot, where even a keyword is a name.
func isField(tokens sqlsyntax.Tokens, i int) bool {
	before := tokens.At(i - 2)
	isNumber := before.Kind == sqlsyntax.Word && before.Text[0] <= '9'
	return tokens.At(i-1).Is(".") && !isNumber
}

// follow notes the clause that token i begins or continues, and reports whether it does.
func (l *level) follow(tokens sqlsyntax.Tokens, i int, earlyWith bool) bool {
	switch t, before := tokens[i], tokens.At(i-1); {
	case t.Is("with") && (i == 0 || before.Is("(", ";")):
		l.inFrom, l.inWith, l.recursive = false, true, earlyWith || tokens.At(i+1).Is("recursive")
	case l.inWith && before.Is("with", "recursive", ",") && !t.Is("recursive"):
		l.queries, l.defining = append(l.queries, l.defining), t.Text
		if l.recursive {
			l.queries = append(l.queries, t.Text)
		}
	case t.Is("select"):
		l.endWith()
		l.selectAt, l.inFrom = i, false
	case t.Is("from") && l.selectAt >= 0 && !endsComparison(tokens, i),
		t.Is("join"), l.inFrom && t.Is(",", "straight_join", "lateral"):
		l.inFrom, l.wantsTable = true, true
	case t.Kind == sqlsyntax.Word && endsFrom[t.Text]:
		l.inFrom = false
	default:
		return false
	}
	return true
}

// endsComparison reports whether token i is the FROM of IS DISTINCT FROM.
func endsComparison(tokens sqlsyntax.Tokens, i int) bool {
	return tokens.At(i-1).Is("distinct") && tokens.At(i-2).Is("is", "not")
}

func (l *level) endWith() {
	if l.inWith {
		l.inWith, l.queries = false, append(l.queries, l.defining)
	}
}

// reference reads the one that starts at token i.
func reference(tokens sqlsyntax.Tokens, i int) Reference {
	r := Reference{First: i, Whole: tokens[i].Is("table")}
	if r.Whole {
		i++
	}
	if tokens[i].Is("only") && isAlias(tokens.At(i+1)) {
		r.Only = true
		i++
	}
	for tokens.At(i+1).Is(".") && tokens.At(i+2).Kind != sqlsyntax.Symbol {
		r.Schema = tokens[i].Value
		i += 2
	}
	r.Name, r.Last, r.Alias = tokens[i].Value, i, i
	switch next := tokens.At(i + 1); {
	case r.Whole:
	case next.Is("as") && i+2 < len(tokens):
		r.Alias = i + 2
	case isAlias(next):
		r.Alias = i + 1
	}
	return r
}

func isAlias(t sqlsyntax.Token) bool {
	return t.Kind != sqlsyntax.Symbol && !t.Is("as") && (t.Kind != sqlsyntax.Word || !endsFrom[t.Text] && !notAlias[t.Text])
}

// Qualifiers finds each name such as sales.orders.total, and returns the part
// of it that names a table.
func Qualifiers(tokens sqlsyntax.Tokens, tables []Reference) (found []Reference) {
	inTableName := map[int]bool{}
	for _, r := range tables {
		for i := r.First; i <= r.Last; i++ {
			inTableName[i] = true
		}
	}
	for i, t := range tokens {
		if t.Kind == sqlsyntax.Symbol || inTableName[i] || tokens.At(i-1).Is(".") {
			continue
		}
		last := i
		for tokens.At(last+1).Is(".") && tokens.At(last+2).Kind != sqlsyntax.Symbol && tokens.At(last+3).Is(".") {
			last += 2
		}
		if last > i {
			found = append(found, Reference{Schema: tokens[last-2].Value, Name: tokens[last].Value, First: i, Last: last, Alias: last})
		}
	}
	return found
}

// KeyGrouping returns the place of the last token of GROUP BY in r's SELECT, if
// that groups by each of the given columns of r.
func KeyGrouping(tokens sqlsyntax.Tokens, r Reference, key []string) (last int, ok bool) {
	if r.Select < 0 || r.Whole || len(key) == 0 {
		return 0, false
	}
	items, _ := clause(tokens, r.Select, "select")
	groups, last := clause(tokens, r.Select, "group")
	isColumn := func(e sqlsyntax.Tokens, name string) bool {
		if len(e) == 5 && e[1].Is(".") { // with a schema
			e = e[2:]
		}
		qualified := len(e) == 3 && e[0].Value == tokens[r.Alias].Value && e[1].Is(".")
		return (qualified || len(e) == 1) && e[len(e)-1].IsName() && e[len(e)-1].Value == name
	}
	for _, name := range key {
		if !slices.ContainsFunc(groups, func(g sqlsyntax.Tokens) bool { return isColumn(g, name) || isColumn(itemFor(g, items), name) }) {
			return 0, false
		}
	}
	hasSets := slices.ContainsFunc(groups, func(g sqlsyntax.Tokens) bool { return g[0].Is("rollup", "cube", "grouping") })
	return last, !hasSets
}

// clause returns the list that follows a keyword in the SELECT at start, and
// the place of its last token.
func clause(tokens sqlsyntax.Tokens, start int, keyword string) (list []sqlsyntax.Tokens, last int) {
	depth, from, i := tokens[start].Depth, -1, start
	for ; i < len(tokens) && tokens[i].Depth >= depth; i++ {
		t := tokens[i]
		if t.Depth > depth || isField(tokens, i) {
			continue
		}
		endsList := t.Is("from") || t.Kind == sqlsyntax.Word && endsFrom[t.Text]
		if t.Is("union", "intersect", "except", ";") || from >= 0 && endsList {
			break
		}
		if t.Is(keyword) && !tokens.At(i-1).Is("within") {
			from = i + 1
		}
	}
	if from < 0 {
		return nil, 0
	}
	if from < i && tokens[from].Is("by", "distinct") {
		from++
	}
	return tokens[from:i].Split(",", depth), i - 1
}

// itemFor returns the expression in a select list that a position or an alias stands for.
func itemFor(group sqlsyntax.Tokens, items []sqlsyntax.Tokens) sqlsyntax.Tokens {
	for i, item := range items {
		n, alias := len(item), ""
		if item.At(n - 2).Is("as") {
			item, alias = item[:n-2], item[n-1].Value
		}
		if len(group) == 1 && (group[0].Is(strconv.Itoa(i+1)) || group[0].IsName() && group[0].Value == alias) {
			return item
		}
	}
	return nil
}

// MayNameBoolean reports whether a statement could have an alias named true or false.
func MayNameBoolean(tokens sqlsyntax.Tokens) bool {
	for i, t := range tokens {
		isOperand := tokens.At(i-1).Is("=", "<", ">", "(", ",", "is", "not", "and", "or", "select", "where", "on", "when", "then", "else")
		if IsBoolean(t) && !isOperand {
			return true
		}
	}
	return false
}

// IsBoolean reports whether t spells true or false, in quotes or not.
func IsBoolean(t sqlsyntax.Token) bool { return t.Text == "true" || t.Text == "false" }

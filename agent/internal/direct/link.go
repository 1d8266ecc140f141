package direct

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
)

// What it costs to read words in a way that is possible but less than plain.
const (
	costOfSuffix = 1 // "status" for status_code
	costOfPart   = 2 // "price" for unit_price
	costOfBare   = 2 // a value whose column goes unnamed
	costPerJoin  = 3 // a column of a table that goes unnamed
	costOfPrefix = 4 // "larkspur" for Larkspur Foods Ltd
)

const (
	longestName      = 7
	longestValue     = 14
	maxPrefixMatches = 12
)

// A ref is one thing that the words from start up to end could refer to.
type ref struct {
	start, end, cost int
	table            *schema.Table
	column           *schema.Column
	metric           *schema.Metric
	// values are spellings of one value in column.
	values []string
	// namesTable is set when the words name the column's table too, and
	// ofTable when they do so as in "names of customers".
	namesTable, ofTable bool
	// meansRow is set when the words name a foreign key without its "id", and
	// so mean the row that it refers to.
	meansRow bool
	// meansRows is set for the word "rows", where there is only one table.
	meansRows bool
	// loose is set when the words are only a part of the name, or only share its stem.
	loose bool
	// prefix is set when they only begin the value, and unchecked when it has yet to be looked up.
	prefix, unchecked bool
}

func (r ref) name() string {
	if r.column != nil {
		return r.column.String()
	}
	return r.table.ID()
}

// links holds, for each token, the refs that start there.
type links struct {
	sentence
	db                               *schema.Database
	tables, columns, metrics, values [][]ref
	// dates and ids are columns that are named without "date" or "id":
	// "shipped" can only take a period, and "orders" can only be counted.
	dates, ids [][]ref
	// found holds the values that were looked up live. It is nil before that.
	found []schema.Value
	// periods holds the period that starts at each token, and its length.
	periods []timeSpan
}

type timeSpan struct {
	calendar.Period
	length int
}

func link(db *schema.Database, text string, now time.Time, found []schema.Value) *links {
	tokens := english.Tokenize(text)
	l := &links{db: db, found: found, sentence: sentence{text, tokens, findEmphasis(tokens)}}
	for _, refs := range []*[][]ref{&l.tables, &l.columns, &l.metrics, &l.values, &l.dates, &l.ids} {
		*refs = make([][]ref, len(tokens)+1)
	}
	l.periods = make([]timeSpan, len(tokens)+1)
	for start := range tokens {
		l.periods[start].Period, l.periods[start].length = db.Calendar.Parse(tokens[start:], now)
		l.linkNames(start)
		l.linkValues(start)
	}
	for start := range tokens {
		l.linkWholeTable(start)
		if found == nil {
			l.linkUnsampled(start)
		}
	}
	l.dropCopies()
	for start := range tokens {
		l.columns[start] = preferWholeNames(slices.DeleteFunc(l.columns[start], l.isOutranked))
		l.values[start] = slices.DeleteFunc(slices.Clone(l.values[start]), l.endsInColumnName)
		// Words that are one table's whole name are not part of another's, nor a value.
		for _, exact := range slices.Clone(l.tables[start]) {
			if exact.cost == 0 {
				l.tables[start] = slices.DeleteFunc(l.tables[start], func(r ref) bool { return r.end == exact.end && r.cost > 0 })
				l.values[start] = slices.DeleteFunc(l.values[start], func(r ref) bool {
					return r.end == exact.end && r.table != exact.table && !tokens[start].Capital()
				})
			}
		}
	}
	return l
}

// linkWholeTable links "archive invoices" to archive.invoices, and "rows" to a lone table.
func (l *links) linkWholeTable(start int) {
	word := l.word(start)
	if word == "rows" && len(l.db.Tables) == 1 {
		l.tables[start] = append(l.tables[start], ref{start: start, end: start + 1, table: l.db.Tables[0], meansRows: true})
	}
	for _, r := range l.tables[l.skipAny(start+1, ".")] {
		if word != "" && strings.EqualFold(r.table.Schema, word) {
			r.start = start
			l.tables[start] = append(l.tables[start], r)
		}
	}
}

// preferWholeNames keeps one column's whole name from standing for part of the
// name of a column beside it: where there is an mrr, "mrr" is never new_mrr.
func preferWholeNames(columns []ref) []ref {
	return slices.DeleteFunc(slices.Clone(columns), func(r ref) bool {
		return r.cost >= costOfPart && slices.ContainsFunc(columns, func(whole ref) bool {
			return whole.cost == 0 && whole.end == r.end && whole.table == r.table
		})
	})
}

// dropCopies leaves the staging tables and copies of others out, unless the question names them.
func (l *links) dropCopies() {
	mention := schema.Mentions(l.text)
	for _, refs := range [][][]ref{l.tables, l.columns, l.values, l.dates, l.ids} {
		for start := range refs {
			refs[start] = slices.DeleteFunc(refs[start], func(r ref) bool { return r.table.Original != nil && !mention.Names(r.table) })
		}
	}
}

// isOutranked reports whether r's words, or those after its "of", are the very
// name of another table: "airlines" are not the numbers in flights.airline.
func (l *links) isOutranked(r ref) bool {
	for start := r.start; start < r.end; start++ {
		whole := start == r.start
		if !whole && !slices.ContainsFunc(l.tokens[r.start:start], isOf) {
			continue
		}
		for _, other := range l.tables[start] {
			if other.end != r.end || other.cost > 0 || other.table == r.table {
				continue
			}
			joins := r.column.Join != nil && r.column.Join.Parent() == other.table
			if whole && !joins && (len(r.column.Names[0].Stems) > r.end-r.start || !r.column.IsText()) || !whole && joins {
				return true
			}
		}
	}
	return false
}

// A span is a run of words that may be a name.
type span struct {
	stems []string
	key   string // the words run together
	// loose is set once it holds a function word that only an exact name can.
	loose bool
	// beforeOf counts the stems before its last "of".
	beforeOf int
}

func (l *links) linkNames(start int) {
	if first := l.tokens[start]; first.Kind != english.Word || english.InsideNames[first.Text] {
		return
	}
	var s span
	var terms []schema.Term
	for end := start + 1; end <= min(len(l.tokens), start+longestName); end++ {
		t := l.tokens[end-1]
		if t.Kind == english.Quoted || t.Kind == english.Mark && !english.InsideNames[t.Text] {
			return
		}
		keys := []string{s.key + t.Stem, s.key + t.Text, s.key + strings.TrimSuffix(t.Text, "s")}
		if verb, past := strings.CutSuffix(s.key, "ed"); past && t.Text == "by" { // "directed by" is the director
			keys = append(keys, verb+"or", verb+"er")
		}
		s.key += english.Key(t.Text)
		if t.Text == "of" {
			s.beforeOf = len(s.stems)
		}
		if english.InsideNames[t.Text] {
			continue
		}
		if english.Function[t.Text] {
			s.loose = true
		} else {
			s.stems = append(s.stems, t.Stem)
			terms = append(terms, l.db.Terms(t.Stem)...)
		}
		if len(s.stems) > 0 {
			l.linkSpan(start, end, s, keys, terms)
		}
	}
}

func (l *links) linkSpan(start, end int, s span, keys []string, terms []schema.Term) {
	for _, key := range keys {
		terms = xslices.Append(terms, l.db.Terms(key)...)
	}
	for _, term := range terms {
		if term.Name == nil || term.Table == nil || term.Closed {
			continue
		}
		r := ref{start: start, end: end, table: term.Table, column: term.Column, metric: term.Metric}
		exact := slices.Contains(keys, term.Name.Key)
		if exact && !slices.Contains(keys[1:], term.Name.Key) && !l.spells(start, end, []schema.Name{*term.Name}) {
			r.loose = true // "billing" has the stem of bill
		}
		switch {
		case s.loose && !exact:
			if term.Column != nil && term.Column.IsDate() && slices.Contains([]string{"on", "at", "date"}, strings.TrimPrefix(term.Name.Key, s.key)) {
				addCheapest(&l.dates[start], r) // "signed up" for signed_up_on
			}
		case term.Metric != nil:
			if exact || xslices.SameSet(s.stems, term.Name.Stems) {
				addCheapest(&l.metrics[start], r)
			}
		case term.Column != nil:
			if exact {
				r.fitColumn(span{stems: term.Name.Stems}, *term.Name)
				addCheapest(&l.columns[start], r)
			} else if r.fitColumn(s, *term.Name) {
				r.loose = r.loose || !l.spells(start, end, append([]schema.Name{*term.Name}, r.table.Names...))
				addCheapest(&l.columns[start], r)
			} else if refs := l.byModifier(r.column, s.stems, *term.Name); refs != nil {
				r.cost = costOfPart
				addCheapest(&refs[start], r)
			}
		case exact || s.beforeOf == 0 && r.fitTable(s.stems, *term.Name):
			// "The faults of each part" has all of part_faults, though apart.
			partial := r.cost > costOfSuffix && !xslices.Subset(term.Name.Stems, english.Stems(l.text))
			r.loose = r.loose || !exact && (partial || !l.spells(start, end, []schema.Name{*term.Name}))
			addCheapest(&l.tables[start], r)
		}
	}
}

// spells reports whether each word from start up to end is a word of names.
func (l *links) spells(start, end int, names []schema.Name) bool {
	return xslices.All(l.tokens[start:end], func(t english.Token) bool {
		return english.InsideNames[t.Text] || slices.ContainsFunc(names, func(n schema.Name) bool {
			return slices.ContainsFunc(english.Fields(n.Text), func(word string) bool { return english.SameWord(word, t.Text) })
		})
	})
}

// byModifier returns where to file stems that are all of name but its "date",
// "year" or "id", or nil.
func (l *links) byModifier(column *schema.Column, stems []string, name schema.Name) [][]ref {
	missing := name.Beyond(schema.Name{Stems: stems})
	switch {
	case len(missing) != 1 || !xslices.Subset(stems, name.Stems):
	case column.IsDate() || column.IsYear():
		return l.dates
	case missing[0] == "id" && column.Join == nil && len(l.db.Tables) == 1:
		return l.ids
	}
	return nil
}

// addCheapest adds r, unless the same words refer to the same thing as cheaply.
func addCheapest(refs *[]ref, r ref) {
	i := slices.IndexFunc(*refs, func(o ref) bool {
		return o.end == r.end && o.table == r.table && o.column == r.column && o.metric == r.metric
	})
	if i < 0 {
		*refs = append(*refs, r)
	} else if r.cost < (*refs)[i].cost {
		(*refs)[i] = r
	}
}

// fitTable accepts a name's last word for the whole: "lines" for invoice_line.
func (r *ref) fitTable(stems []string, name schema.Name) bool {
	own := slices.DeleteFunc(slices.Clone(name.Stems), func(stem string) bool { return english.TableAffixes[stem] })
	if len(own) == 0 {
		own = name.Stems
	}
	if !xslices.Subset(stems, name.Stems) || !slices.Contains(stems, own[len(own)-1]) {
		return false
	}
	if !xslices.Subset(own, stems) {
		r.cost = 2 * costOfPart
	} else if len(stems) < len(name.Stems) {
		r.cost = costOfSuffix
	}
	return true
}

// fitColumn accepts the words of a column's name and of its table's, as long
// as they include the word that says what the column is.
func (r *ref) fitColumn(s span, name schema.Name) bool {
	tableName := r.table.Names[0]
	for _, candidate := range r.table.Names {
		if slices.ContainsFunc(candidate.Stems, func(stem string) bool { return slices.Contains(s.stems, stem) }) {
			tableName = candidate
			break
		}
	}
	if !xslices.Subset(s.stems, slices.Concat(name.Stems, tableName.Stems)) {
		return false
	}
	own := name.Beyond(tableName)
	if len(own) == 0 { // a column that is named as its table is
		r.cost = costOfPart
		return len(s.stems) == len(name.Stems) && xslices.Subset(name.Stems, s.stems)
	}
	missing := slices.DeleteFunc(slices.Clone(own), func(stem string) bool { return slices.Contains(s.stems, stem) })
	tableWords := slices.DeleteFunc(slices.Clone(s.stems), func(stem string) bool { return slices.Contains(own, stem) })
	r.namesTable = len(tableWords) > 0 && new(ref).fitTable(tableWords, tableName)
	r.ofTable = r.namesTable && s.beforeOf > 0 && xslices.Subset(s.stems[s.beforeOf:], tableName.Stems)
	if len(missing) == len(own) || !r.namesTable && !xslices.Subset(tableWords, name.Stems) {
		return false
	}
	r.meansRow = r.column.Join != nil && len(r.column.Join.Parent().Label) > 0 && !slices.Contains(s.stems, "id") &&
		(r.column.IsNumber() || slices.Contains(missing, "id"))
	last := own[len(own)-1]
	// In a table of targets, revenue_target is still no revenue.
	r.loose = r.loose || !slices.Contains(s.stems, head(name.Stems)) && !slices.Contains(own, head(name.Stems)) && !english.NameSuffixes[last]
	switch {
	case len(missing) == 0:
	case len(missing) == 1 && missing[0] == last && english.NameSuffixes[last] && (last != "id" || r.column.Join != nil):
		r.cost = costOfSuffix
	case !slices.Contains(missing, last) && slices.Contains(r.table.Key, r.column) && len(r.table.Key) == 1:
		r.cost = costOfSuffix
	case slices.Contains(missing, head(own)):
		return false
	default:
		r.cost, r.loose = costOfPart, true
	}
	return true
}

func head(stems []string) string {
	last := stems[len(stems)-1]
	switch {
	case english.LeadingNouns[stems[0]] && !english.LeadingNouns[last] && stems[0] != "total":
		return stems[0]
	case len(stems) > 1 && english.NameSuffixes[last] && !english.GenericColumns[last]:
		return stems[len(stems)-2]
	}
	return last
}

// roots returns the tables whose rows a query could be made of.
func (l *links) roots() []*schema.Table {
	roots := map[*schema.Table]bool{}
	named := slices.Concat(slices.Concat(l.tables...), slices.Concat(l.metrics...))
	for _, r := range slices.Concat(named, slices.Concat(l.columns...), slices.Concat(l.ids...)) {
		roots[r.table] = true
	}
	for _, r := range named {
		for _, join := range r.table.Children {
			roots[join.Child()] = true
		}
		for _, metric := range l.db.Metrics {
			roots[metric.Table] = true
		}
	}
	maps.DeleteFunc(roots, func(root *schema.Table, _ bool) bool {
		reach := root.Ancestors()
		return len(named) > 0 && !slices.ContainsFunc(named, func(r ref) bool { _, ok := reach[r.table]; return ok })
	})
	return slices.SortedFunc(maps.Keys(roots), func(a, b *schema.Table) int { return strings.Compare(a.ID(), b.ID()) })
}

func (l *links) namesTable(pos int, table *schema.Table) bool {
	return slices.ContainsFunc(l.tables[pos], func(r ref) bool { return r.table == table })
}

// isAdjective reports whether r's words pick rows, and ask for no column:
// "cancelled orders" are not every order's cancelled_at, nor "active users" their is_active.
func (l *links) isAdjective(r ref) bool {
	name, last := strings.Fields(r.column.Noun()), l.tokens[r.end-1]
	if r.column.IsDate() && len(name) > 1 && english.Function[name[len(name)-1]] {
		return last.Text != name[len(name)-1]
	}
	endsInTable := !slices.ContainsFunc(r.column.Names, func(n schema.Name) bool { return slices.Contains(n.Stems, last.Stem) || n.Key == last.Text })
	if trueLiteral(r.column) == "" {
		return r.namesTable && !r.ofTable && endsInTable
	}
	next := l.skipAny(r.end, "and", ",")
	more := len(l.values[next])+len(l.tables[r.end]) > 0 || slices.ContainsFunc(l.columns[next], func(r ref) bool { return trueLiteral(r.column) != "" })
	return !r.ofTable && (r.namesTable || more)
}

// mayBeLimit tells "the 3 cheapest" and "top 2000" from "in 2000".
func (l *links) mayBeLimit(s state) bool {
	if _, end := english.TopOrBottom.At(l.tokens, max(0, s.pos-1)); end == s.pos && end > 0 {
		return true
	}
	afterOf := l.word(s.pos-1) == "of" || l.word(s.pos-1) == "the" && l.word(s.pos-2) == "of"
	return l.periods[s.pos].length == 0 && l.word(s.pos-1) != "all" && (s.lead == english.Asking || s.lead == english.Modifying || afterOf)
}

// use returns s with r's cost paid, and the table that it names noted.
func (l *links) use(s state, r ref, role role) state {
	s.cost, s.inexact = s.cost+r.cost, s.inexact || r.cost > costOfSuffix
	if r.loose {
		s.unsure = fmt.Errorf("%q is only like the name %s; use that name, or add a synonym to the catalog", l.typed(r.start, r.end), r.name())
	}
	if r.unchecked {
		s.searches = xslices.Append(s.searches, search{r.column, r.values[0]})
	}
	switch {
	case r.values != nil || r.metric != nil:
	case r.column == nil:
		s.mentions = xslices.Append(s.mentions, mention{r.table, strings.ToLower(l.typed(r.start, r.end)), role, l.isPlural(r) && s.lead != english.Relating})
	case r.ofTable:
		s.mentions = xslices.Append(s.mentions, mention{r.table, strings.ToLower(l.typed(r.end-1, r.end)), role, false})
	case r.namesTable:
		s.mentions = xslices.Append(s.mentions, mention{table: r.table})
	}
	return s
}

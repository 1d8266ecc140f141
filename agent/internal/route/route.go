// Package route ranks databases and their tables for a question, from names,
// catalog text and values alone.
//
// It answers two questions apart. Which database is likeliest depends on the
// words that tell databases from each other, so Score weighs words by their
// rarity. Whether that database can answer depends on what it lacks, so Fit
// sets the words that it accounts for against the nouns that it does not; in a
// long question, where some word is always missing, each counts for less.
package route

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/internal/spelling"
)

// How surely a word means the thing that it matches.
const (
	asTable       = 1.0
	asColumn      = 0.85
	asValue       = 0.8
	asPlainValue  = 0.45 // one word in lower case, among many values
	asPartOfValue = 0.5
	asDescription = 0.45
	asDatabase    = 0.6
	// These scale the others.
	byPrefix  = 0.6
	byTypo    = 0.7
	bySynonym = 0.7
)

const longestValue = 10

// A Candidate is a database and how well it suits a question.
type Candidate struct {
	DB *schema.Database
	// Score orders the candidates, and Fit says whether the database can answer.
	// Both run from 0 to 1.
	Score, Fit float64
	// Values are those of the database that the question names.
	Values []schema.Value
	// Found are the question's words that the database accounts for, and
	// Missing the important ones that it does not.
	Found, Missing []string
	// Unknown are all the words that it does not account for, verbs too.
	Unknown []string
	// Anchored is set when a word that is no operator names something in it.
	Anchored bool

	matches []match // one for each term
	metrics []*schema.Metric
	// named holds the copies and unfinished tables that the question asks for by name.
	named []*schema.Table
}

type question struct {
	tokens   []english.Token
	terms    []term
	stems    map[string]bool
	variants [][]variant // for each term
	// phrases are the runs of words that could be values.
	phrases []phrase
	mention schema.Mention
}

type phrase struct {
	start, end int
	key        string
}

// Rank returns every database, best first.
func Rank(databases []*schema.Database, text string) []*Candidate {
	q := newQuestion(text)
	candidates := make([]*Candidate, len(databases))
	for i, db := range databases {
		candidates[i] = &Candidate{DB: db, matches: make([]match, len(q.terms))}
		candidates[i].linkNames(q)
		candidates[i].linkValues(q)
	}
	for i, t := range q.terms {
		holders := totalStrength(candidates, i)
		if holders == 0 && !t.operator {
			for _, c := range candidates {
				c.linkLoosely(q, i)
			}
			holders = totalStrength(candidates, i)
		}
		rarity := math.Log(1 + float64(len(candidates))/max(holders, 1))
		for _, c := range candidates {
			c.matches[i].worth, c.matches[i].weight = t.worth, t.worth*rarity
		}
	}
	var scratch []float64
	for _, c := range candidates {
		scratch = slices.Grow(scratch[:0], len(c.DB.Tables))[:len(c.DB.Tables)]
		c.demoteIntermediate(q)
		c.score(q, scratch)
	}
	slices.SortStableFunc(candidates, func(a, b *Candidate) int { return cmp.Compare(b.Score, a.Score) })
	return candidates
}

func totalStrength(candidates []*Candidate, term int) (holders float64) {
	for _, c := range candidates {
		holders += c.matches[term].strength
	}
	return holders
}

func newQuestion(text string) *question {
	text = english.Tidy(text)
	q := &question{tokens: english.Tokenize(text), stems: map[string]bool{}, mention: schema.Mentions(text)}
	q.terms = termsOf(q.tokens)
	for _, t := range q.tokens {
		q.stems[t.Stem] = true
	}
	for _, t := range q.terms {
		q.variants = append(q.variants, q.variantsOf(t))
	}
	for start, first := range q.tokens {
		if isFunction(first) && first.Text != "the" && (start == 0 || !first.Capital()) {
			continue
		}
		key, content := "", false
		for end := start + 1; end <= min(len(q.tokens), start+longestValue) && first.Kind != english.Mark; end++ {
			t := q.tokens[end-1]
			key += english.Key(t.Text)
			content = content || t.Kind == english.Quoted || t.Kind == english.Word && (!isFunction(t) && !english.OperatorWords[t.Stem] || isName(t, start))
			if content && t.Kind != english.Mark && (t.Capital() || !isFunction(t)) {
				q.phrases = append(q.phrases, phrase{start, end, key})
				if singular, ok := strings.CutSuffix(key, "s"); ok && end == start+1 && len(singular) > 3 {
					q.phrases = append(q.phrases, phrase{start, end, singular})
				}
			}
		}
	}
	return q
}

// A variant is a stem that a term may go by in a name, and how surely.
type variant struct {
	stem  string
	scale float64
}

const shortestPrefix = 4

// variantsOf allows for "zip code" written zipcode, and "cust" for "customer".
func (q *question) variantsOf(t term) []variant {
	if t.Kind == english.Quoted {
		return nil
	}
	probes := slices.Compact([]variant{{t.Stem, 1}, {t.Text, 1}})
	for first := max(0, t.index-1); first <= t.index && first+1 < len(q.tokens); first++ {
		a, b := q.tokens[first], q.tokens[first+1]
		if a.Text == "-" && first > 0 {
			a = q.tokens[first-1]
		}
		if b.Text == "-" && first+2 < len(q.tokens) {
			b = q.tokens[first+2]
		}
		if a.Kind == english.Word && b.Kind == english.Word && !english.Function[a.Text] {
			probes = append(probes, variant{english.Stem(a.Text + b.Text), 1})
		}
	}
	for stem := range strings.FieldsSeq(english.BusinessSynonyms[t.Stem]) {
		probes = append(probes, variant{stem, bySynonym})
	}
	for length := shortestPrefix; length < len(t.Text) && t.isNoun(); length++ {
		probes = append(probes, variant{t.Text[:length], byPrefix})
	}
	return probes
}

func (c *Candidate) linkNames(q *question) {
	stems := c.DB.Stems()
	for i, t := range q.terms {
		for _, p := range q.variants[i] {
			c.linkStem(q, i, p.stem, p.scale)
		}
		if !t.isNoun() || len(t.Stem) <= shortestPrefix {
			continue
		}
		at, _ := slices.BinarySearch(stems, t.Stem)
		for ; at < len(stems) && strings.HasPrefix(stems[at], t.Stem); at++ {
			if stems[at] != t.Stem {
				c.linkStem(q, i, stems[at], byPrefix)
			}
		}
	}
}

func (c *Candidate) linkStem(q *question, i int, stem string, scale float64) {
	for _, place := range c.DB.Terms(stem) {
		strength := scale * q.strength(place, stem)
		c.matches[i].add(place.Table, strength)
		if place.Metric != nil && strength == asTable && !slices.Contains(c.metrics, place.Metric) {
			c.metrics = append(c.metrics, place.Metric)
		}
	}
}

// strength is greater the more of the name the question holds.
func (q *question) strength(place schema.Term, stem string) float64 {
	switch {
	case place.Name == nil:
		return asDescription
	case place.Table == nil:
		return asDatabase
	}
	held, all := 0.0, 0.0
	for _, other := range place.Name.Stems {
		if other == stem {
			held, all = held+1, all+1
			continue
		}
		weight := 1.0
		if english.OperatorWords[other] || place.Column != nil && slices.Contains(place.Table.Names[0].Stems, other) {
			weight = 0.3
		}
		all += weight
		if q.stems[other] || stem == place.Name.Key {
			held += weight
		}
	}
	share := 0.5 + 0.5*max(held/all, 0.5/all)
	if place.Column != nil {
		return asColumn * share
	}
	return asTable * share
}

func (c *Candidate) linkValues(q *question) {
	for _, p := range q.phrases {
		first := q.tokens[p.start]
		for _, value := range c.DB.Values(p.key) {
			const few = 30
			strength := asValue
			if p.end == p.start+1 && !isName(first, p.start) && len(value.Column.Sample.Values) > few {
				strength = asPlainValue
			}
			if value.Column.Sample.Complete || !q.isPartOfName(p) {
				c.addValue(value)
			}
			for i, t := range q.terms {
				if t.index >= p.start && t.index < p.end {
					c.matches[i].add(value.Column.Table, strength)
				}
			}
		}
	}
}

// isPartOfName holds for "Henderson" in "Henderson Logistics".
func (q *question) isPartOfName(p phrase) bool {
	continues := func(i int) bool {
		return i > 0 && i < len(q.tokens) && q.tokens[i].Kind == english.Word && q.tokens[i].Capital()
	}
	return continues(p.start-1) || continues(p.end)
}

// isName reports whether the token at index is typed as names are.
func isName(t english.Token, index int) bool {
	return t.Kind == english.Quoted || t.Capital() && index > 0
}

func (c *Candidate) addValue(value schema.Value) {
	const most = 24
	if (len(c.Values) < most && value.Column.Table.Original == nil || len(c.Values) < most/2) && !slices.Contains(c.Values, value) {
		c.Values = append(c.Values, value)
	}
}

// linkLoosely tries a word that no database knows as a typo, or as part of a name.
func (c *Candidate) linkLoosely(q *question, i int) {
	const shortestTypo, mostParts = 6, 6
	t := q.terms[i]
	if len(t.Stem) >= shortestTypo && t.Kind == english.Word {
		stems := c.DB.Stems()
		at, _ := slices.BinarySearch(stems, t.Stem[:2])
		for ; at < len(stems) && strings.HasPrefix(stems[at], t.Stem[:2]); at++ {
			if spelling.Distance(stems[at], t.Stem) == 1 {
				c.linkStem(q, i, stems[at], byTypo)
			}
		}
	}
	introduced := t.index > 0 && slices.Contains([]string{"from", "by", "for", "to", "named", "called"}, q.tokens[t.index-1].Text)
	phrase := english.Fields(t.Text)
	if len(phrase) == 0 || len(t.Text) < 3 || !isName(t.Token, t.index) && !introduced {
		return
	}
	values := c.DB.ValuesContaining(phrase)
	for _, value := range values[:min(len(values), mostParts)] {
		if value.Column.Sample.Complete { // or the very name may be among the unseen values
			c.addValue(value)
		}
		c.matches[i].add(value.Column.Table, asPartOfValue)
	}
}

func (c *Candidate) score(q *question, scratch []float64) {
	const known = 0.5 // the strength at which a word is no longer missed
	var linked, weights, found, missed, anchor float64
	for i, t := range q.terms {
		m := c.matches[i]
		linked, weights = linked+m.weight*m.strength, weights+m.weight
		if t.operator {
			found += 0.1 * m.strength
			continue
		}
		found += t.worth * m.strength
		missed += t.penalty * max(0, 1-m.strength/known)
		anchor = max(anchor, m.strength)
		c.Anchored = c.Anchored || m.strength >= asDescription
		if _, period := c.DB.Calendar.Parse(q.tokens[t.index:], time.Time{}); m.strength == 0 && period == 0 {
			c.Unknown = append(c.Unknown, t.Raw)
		}
		switch {
		case m.strength > 0:
			c.Found = append(c.Found, t.Raw)
		case t.penalty >= penaltyForName:
			c.Missing = append(c.Missing, t.Raw)
		}
	}
	if linked == 0 {
		return
	}
	c.Score = (1-sameTableShare)*linked/weights + sameTableShare*c.bestTable(scratch)/weights
	if len(c.Found)+len(c.Missing) == 0 { // all its words are operators: "how many records are there?"
		anchor = c.Score
	}
	c.Fit = anchor * found / (found + missWeight*missed/math.Sqrt(1+float64(len(q.terms))/longQuestion))
}

// HoldsMissingWord reports whether a word that matched nothing is inside some stored value.
func (c *Candidate) HoldsMissingWord() bool {
	return slices.ContainsFunc(english.Fields(strings.Join(c.Missing, " ")), func(word string) bool {
		return len(c.DB.ValuesContaining([]string{word}))+len(c.DB.ValuesContaining([]string{english.Singular(word)})) > 0
	})
}

const (
	// sameTableShare is the part of the score that words earn by meeting in one table.
	sameTableShare = 0.2
	missWeight     = 2.0
	longQuestion   = 6.0
)

// bestTable returns the most that the words of the question earn in one table.
// totals is scratch space.
func (c *Candidate) bestTable(totals []float64) (best float64) {
	clear(totals)
	for _, m := range c.matches {
		for _, hit := range m.hits {
			totals[hit.table.Index] += m.weight * hit.strength
			best = max(best, totals[hit.table.Index])
		}
	}
	return best
}

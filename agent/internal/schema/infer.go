package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// This file infers the joins that nobody declared. A column's name proposes a
// key, and the overlap of their values must bear it out: the less the name
// says, the more the values have to.

// A clue is how plainly a column's name points to a key.
type clue int

const (
	noClue   clue = iota
	byValues      // only that its words are the key's
	byHint        // cust_id, or maker for car_makers
	byRole        // billing_address_id, or a column named as the table is
	byName        // customer_id
)

// leastOverlap is the share of a column's values that the key must hold. Real
// data has orphans.
var leastOverlap = map[clue]float64{byValues: 0.95, byHint: 0.9, byRole: 0.6, byName: 0.3}

// A target is a column that others could refer to.
type target struct {
	*Column
	// subject is what its table is about, and own its name without key words.
	subject, own []string
}

func without(stems []string, set english.Set) []string {
	return slices.DeleteFunc(slices.Clone(stems), func(stem string) bool { return set[stem] })
}

func (b builder) inferJoins(rejected []*Join) {
	// Where keys are declared, a missing one is more likely left out on purpose.
	least := byValues
	if slices.ContainsFunc(b.Tables, func(t *Table) bool { return len(t.ForeignKeys) > 0 }) {
		least = byRole
	}
	index := b.indexTargets()
	propose := func(from, to []*Column) {
		if join := (&Join{From: from, To: to, Inferred: true}); !slices.ContainsFunc(rejected, join.equals) {
			connect(join)
		}
	}
	for _, table := range b.Tables {
		for _, parent := range index.compound {
			propose(table.holdingKeyOf(parent), parent.Key)
		}
		for _, column := range table.Columns {
			isTaken := slices.ContainsFunc(table.Parents, func(j *Join) bool { return slices.Contains(j.From, column) })
			if isTaken || column.Kind == sql.Boolean || column.IsDate() || column.IsTally() {
				continue
			}
			if key := bestTarget(column, index.candidates(column, least), least); key != nil {
				propose([]*Column{column}, []*Column{key})
			}
		}
	}
}

// holdingKeyOf returns t's columns that have the names and the values of another's key, or nil.
func (t *Table) holdingKeyOf(parent *Table) []*Column {
	columns := t.columns(columnNames(parent.Key))
	for i, column := range columns {
		if share, known := column.Sample.Within(parent.Key[i].Sample); t == parent || !mayJoin(t, parent) || known && share < leastOverlap[byHint] {
			return nil
		}
	}
	return columns
}

func columnNames(columns []*Column) []string {
	return xslices.Map(columns, func(c *Column) string { return c.Name })
}

// A targetIndex keeps the work in step with the number of columns.
type targetIndex struct {
	byStart map[string][]*target
	byHash  map[uint32][]*target
	// compound holds the tables with a key of several columns, all named after the table.
	compound []*Table
}

// abbreviation is what a word and its abbreviations share.
func abbreviation(stem string) string { return stem[:min(len(stem), 3)] }

func (b builder) indexTargets() targetIndex {
	x := targetIndex{byStart: map[string][]*target{}, byHash: map[uint32][]*target{}}
	for _, table := range b.Tables {
		subject := without(table.Names[0].Stems, english.TableKindWords)
		if len(table.Key) > 1 && xslices.All(table.Key, func(c *Column) bool { return xslices.Subset(table.Names[0].Stems, c.Names[0].Stems) }) {
			x.compound = append(x.compound, table)
		}
		for _, column := range table.Columns {
			if len(subject) == 0 || !isTarget(column, subject) {
				continue
			}
			t := &target{column, subject, without(column.Names[0].Stems, english.KeyWords)}
			var starts []string
			for _, stem := range slices.Concat(subject, t.own) {
				starts = append(starts, abbreviation(stem))
			}
			for _, s := range xslices.SortedSet(starts) {
				x.byStart[s] = append(x.byStart[s], t)
			}
			if column.IsText() && column.isOwnKey() {
				for _, hash := range column.Sample.Hashes {
					x.byHash[hash] = append(x.byHash[hash], t)
				}
			}
		}
	}
	return x
}

func (c *Column) isOwnKey() bool { return len(c.Table.Key) == 1 && c.Table.Key[0] == c }

// isTarget holds for a table's key, and for a unique column that is named as the table is.
func isTarget(c *Column, subject []string) bool {
	if c.isOwnKey() {
		return !c.IsDate()
	}
	own := without(c.Names[0].Stems, english.KeyWords)
	return len(own) > 0 && slices.Equal(own, subject) && c.Join == nil && (identifies([]*Column{c}) || c.Sample.Whole && c.Sample.IsUnique())
}

func (x targetIndex) candidates(c *Column, least clue) (found []*target) {
	own := without(c.Names[0].Stems, english.KeyWords)
	if len(own) > 0 {
		found = x.byStart[abbreviation(own[len(own)-1])]
	}
	if least == byValues && len(c.Sample.Hashes) > 0 && c.IsText() {
		found = xslices.Append(found, x.byHash[c.Sample.Hashes[0]]...)
	}
	return found
}

// mayJoin keeps copies and unfinished tables among themselves.
func mayJoin(child, parent *Table) bool {
	if child.IsIntermediate() || parent.IsIntermediate() {
		return child.Schema == parent.Schema && child.Layer == parent.Layer && child.IsIntermediate()
	}
	return true
}

// bestTarget returns the key that c refers to, or nil if none or several fit alike.
func bestTarget(c *Column, candidates []*target, least clue) (best *Column) {
	var bestRank []float64
	own := without(c.Names[0].Stems, english.KeyWords)
	for _, t := range candidates {
		if t.Column == c || t.Column == best || !mayJoin(c.Table, t.Table) || !canEqual(c, t.Column) {
			continue
		}
		clue, fit := t.clue(c, own)
		if clue < least {
			continue
		}
		share, known := c.Sample.Within(t.Sample)
		if known && share < leastOverlap[clue] || !known && clue < byRole {
			continue
		}
		rank := []float64{float64(clue), fit, oneIf(c.Table.Schema == t.Table.Schema), oneIf(t.isOwnKey()), share}
		switch slices.Compare(rank, bestRank) {
		case 1:
			best, bestRank = t.Column, rank
		case 0:
			best = nil
		}
	}
	return best
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// canEqual allows text beside numbers only on SQLite, where there are no schemas and it works.
func canEqual(a, b *Column) bool {
	return a.Kind == b.Kind || a.hasNumberType() && b.hasNumberType() || a.Table.Schema == "" && a.Sample.Seen > 0 && b.Sample.Seen > 0 && (a.Sample.Digits > 0 || b.Sample.Digits > 0 || a.Type == "" || b.Type == "")
}

// clue says how c, whose name without key words is own, points to t. Among equal
// clues, the greater fit accounts for more of both names.
func (t *target) clue(c *Column, own []string) (_ clue, fit float64) {
	isKeyed := len(own) < len(c.Names[0].Stems)
	sameName := c.Names[0].Key == t.Names[0].Key
	shared := func(stems []string) float64 {
		return float64(len(stems) - len(Name{Stems: stems}.Beyond(Name{Stems: own})))
	}
	fit = shared(t.subject) + shared(t.own) - float64(len(t.subject))/10
	namesTable := len(own) > 0 && (endsWith(own, t.subject) || strings.Join(own, "") == strings.Join(t.subject, ""))
	namesKey := len(t.own) > 0 && endsWith(own, t.own) && (isKeyed || sameName)
	exact := namesTable && len(own) <= len(t.subject) || namesKey && len(own) == len(t.own)
	// An id of another kind than the key, as product_code is beside products.id, needs its values.
	alike := c.lastStem() == t.lastStem() || c.lastStem() == "id" || !isKeyed
	switch {
	case c.Table == t.Table && (exact || !isKeyed || !namesTable && !namesKey):
	case c.isOwnKey() && c.Table != t.Table:
		// A table shares its key only with the one that it extends.
		if namesTable && exact && isKeyed && !slices.Equal(c.Table.Names[0].Stems, t.Table.Names[0].Stems) {
			return byName, fit
		}
	case exact && isKeyed && alike && (namesTable || t.isOwnKey()):
		return byName, fit
	case (namesTable || namesKey) && isKeyed && alike, exact && t.isOwnKey() && c.Sample.Seen > 0:
		return byRole, fit
	case namesTable, namesKey, len(own) > 0 && t.isHintedBy(own[len(own)-1], isKeyed):
		return byHint, fit
	case c.IsText() && t.isOwnKey() && c.Sample.Distinct > 2:
		return byValues, fit
	}
	return noClue, 0
}

// isHintedBy reports whether a word is the head of t's subject, or short for it.
func (t *target) isHintedBy(word string, isKeyed bool) bool {
	head := t.subject[len(t.subject)-1]
	return word == head || isKeyed && len(word) > 2 && (strings.HasPrefix(head, word) || strings.HasPrefix(word, head))
}

func endsWith(stems, end []string) bool {
	return len(stems) >= len(end) && slices.Equal(stems[len(stems)-len(end):], end)
}

// guessOwnID finds the key of a table that declares none: id, or customer_id in customers.
func (t *Table) guessOwnID() *Column {
	subject := t.Names[0]
	isUnique := func(c *Column) bool { return c.Sample.Distinct == c.Sample.Seen }
	return cmp.Or(
		xslices.First(t.Columns, func(c *Column) bool { return c.Names[0].Is("id") && isUnique(c) }),
		xslices.First(t.Columns, func(c *Column) bool {
			own := without(c.Names[0].Stems, english.KeyWords)
			return (c.lastStem() == "id" || c.lastStem() == "key") && slices.Equal(own, subject.Stems) && isUnique(c)
		}),
		// As aid is in author.
		xslices.First(t.Columns, func(c *Column) bool {
			return len(subject.Stems) == 1 && c.Names[0].Key == fmt.Sprintf("%.1sid", subject.Text) && c.Sample.IsUnique()
		}),
	)
}

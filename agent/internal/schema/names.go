package schema

import (
	"maps"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/layers"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// A Name is one way to refer to a table, column or metric.
type Name struct {
	// Text is the name in words: "invoice line".
	Text string
	// Key is its english.Key, for names that are typed as they are spelt.
	Key string
	// Stems leaves out function words.
	Stems []string
}

// Beyond returns the stems of n that other lacks.
func (n Name) Beyond(other Name) []string {
	return slices.DeleteFunc(slices.Clone(n.Stems), func(stem string) bool { return slices.Contains(other.Stems, stem) })
}

// Is reports whether n consists of exactly the given words.
func (n Name) Is(text string) bool { return slices.Equal(n.Stems, english.Stems(text)) }

// A namer splits the identifiers of one database. It learns the words in
// "roomtype" from the names beside it.
type namer struct {
	vocabulary map[string]bool
	prefix     string // that every table starts with, such as "tbl"
	made       map[string]Name
}

func newNamer(tables []*sql.Table) *namer {
	n := &namer{vocabulary: map[string]bool{}, made: map[string]Name{}, prefix: sharedPrefix(tables)}
	for _, word := range english.NameParts {
		n.vocabulary[word] = true
	}
	seen := map[string]bool{}
	learn := func(identifier string) {
		if seen[identifier] {
			return
		}
		seen[identifier] = true
		for _, word := range n.split(identifier) {
			if len(word) > 2 && !english.Function[word] {
				n.vocabulary[word], n.vocabulary[strings.TrimSuffix(word, "s")] = true, true
			}
		}
	}
	for _, table := range tables {
		learn(table.Name)
		for _, column := range table.Columns {
			learn(column.Name)
		}
	}
	return n
}

// sharedPrefix takes only consonants for a prefix, since "pro" in products,
// projects and promotions is none.
func sharedPrefix(tables []*sql.Table) string {
	if len(tables) < 3 {
		return ""
	}
	prefix := strings.ToLower(tables[0].Name)
	for _, table := range tables[1:] {
		for !strings.HasPrefix(strings.ToLower(table.Name), prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	if len(prefix) < 2 || strings.ContainsAny(prefix, "aeiouy") {
		return ""
	}
	return prefix
}

func (n *namer) split(identifier string) []string {
	if len(identifier) > len(n.prefix)+1 && strings.EqualFold(identifier[:len(n.prefix)], n.prefix) {
		identifier = identifier[len(n.prefix):]
	}
	return english.SplitName(identifier)
}

func (n *namer) name(identifier string) Name {
	if name, ok := n.made[identifier]; ok {
		return name
	}
	var parts []string
	for _, word := range n.split(identifier) {
		parts = append(parts, n.splitCompound(word)...)
	}
	name := Name{Text: strings.Join(parts, " "), Key: english.Key(identifier)}
	name.Stems = english.Stems(name.Text)
	if len(name.Stems) == 0 {
		name.Stems = []string{name.Key}
	} else if english.Initialisms[parts[0]] && !english.Function[parts[1]] {
		name.Stems = slices.Insert(name.Stems, 0, parts[0])
	}
	n.made[identifier] = name
	return name
}

// table names a table by its subject, while its Key stays that of the whole identifier.
func (n *namer) table(identifier string) Name {
	name := n.name(layers.Subject(identifier))
	name.Key = n.name(identifier).Key
	return name
}

// splitCompound cuts word into known words. One part may be unknown where the other
// is too long to be there by chance, as in "custname".
func (n *namer) splitCompound(word string) []string {
	for cut := len(word) - 2; cut >= 3; cut-- {
		if head, tail := word[:cut], word[cut:]; n.vocabulary[head] && n.vocabulary[tail] && tail != "ing" {
			return append(n.splitCompound(head), n.splitCompound(tail)...)
		}
	}
	for _, tail := range []string{"name", "number", "status", "amount", "price", "address"} {
		if head, ok := strings.CutSuffix(word, tail); ok && len(head) > 3 {
			return append(n.splitCompound(head), tail)
		}
	}
	return []string{word}
}

// withSynonyms keeps a person's words as they wrote them.
func withSynonyms(own Name, synonyms []string) []Name {
	names := []Name{own}
	for _, synonym := range synonyms {
		if stems := english.Stems(synonym); len(stems) > 0 {
			names = append(names, Name{Text: synonym, Key: english.Key(synonym), Stems: stems})
		}
	}
	return names
}

// A Term is a place where a stem occurs.
type Term struct {
	// Table is nil for the database's own name, description and glossary.
	Table  *Table
	Column *Column
	Metric *Metric
	// Name is the name that holds the stem. It is nil in a description.
	Name *Name
	// Closed is set when Column is one of Table.Closed.
	Closed bool
}

// Terms returns the places where stem occurs.
func (d *Database) Terms(stem string) []Term { return d.terms[stem] }

// Stems returns every stem that has Terms, sorted.
func (d *Database) Stems() []string { return d.stems }

func (b builder) indexTerms() {
	b.terms = map[string][]Term{}
	b.index(Term{}, []Name{{Stems: english.Stems(strings.Join(english.SplitName(b.Name), " "))}}, b.Description)
	for _, note := range b.Glossary {
		b.index(Term{}, []Name{{Stems: note.Stems}}, note.Text)
	}
	for _, metric := range b.Metrics {
		b.index(Term{Table: metric.Table, Metric: metric}, metric.Names, metric.Description)
	}
	for _, table := range b.Tables {
		b.index(Term{Table: table}, table.Names, table.Description)
		for _, column := range table.Columns {
			b.index(Term{Table: table, Column: column}, column.Names, column.Description)
		}
		for _, column := range table.Closed {
			b.index(Term{Table: table, Column: column, Closed: true}, column.Names, "")
		}
	}
	b.stems = slices.Sorted(maps.Keys(b.terms))
}

func (b builder) index(term Term, names []Name, description string) {
	for _, stem := range xslices.SortedSet(english.Stems(description)) {
		b.terms[stem] = append(b.terms[stem], term)
	}
	for i := range names {
		term.Name = &names[i]
		for _, stem := range term.Name.Stems {
			b.terms[stem] = append(b.terms[stem], term)
		}
		if key := term.Name.Key; key != "" && !slices.Contains(term.Name.Stems, key) {
			b.terms[key] = append(b.terms[key], term)
		}
	}
}

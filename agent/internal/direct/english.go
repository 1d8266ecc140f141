package direct

import (
	"strings"

	"footnote/agent/internal/english"
	"footnote/sql"
)

// This file holds all the English that the compiler knows. None of it names a
// subject: what a question is about comes from the database alone.

// phrases is a tree of words, in which each phrase leads to what it means.
type phrases[T any] struct {
	next    map[string]*phrases[T]
	meaning *T
}

// phrasesOf takes lists of phrases, separated by commas.
func phrasesOf[T any](lists map[string]T) *phrases[T] {
	root := &phrases[T]{}
	for list, meaning := range lists {
		for phrase := range strings.SplitSeq(list, ",") {
			root.add(strings.Fields(phrase), meaning)
		}
	}
	return root
}

func (node *phrases[T]) add(phrase []string, meaning T) {
	if len(phrase) == 0 {
		node.meaning = &meaning
		return
	}
	if node.next == nil {
		node.next = map[string]*phrases[T]{}
	}
	if node.next[phrase[0]] == nil {
		node.next[phrase[0]] = &phrases[T]{}
	}
	node.next[phrase[0]].add(phrase[1:], meaning)
}

func anyOf(list string) *phrases[bool] { return phrasesOf(map[string]bool{list: true}) }

// at returns the meaning of the longest phrase at pos and the position after
// it, which is 0 when there is none.
func (node *phrases[T]) at(tokens []english.Token, pos int) (meaning T, end int) {
	for i := pos; i < len(tokens) && tokens[i].Kind != english.Quoted; i++ {
		if node = node.next[tokens[i].Text]; node == nil {
			break
		}
		if node.meaning != nil {
			meaning, end = *node.meaning, i+1
		}
	}
	return meaning, end
}

// A lead is what came just before, which decides what may come next.
type lead int

const (
	unchanged lead = iota // a filler that keeps the lead before it
	nothing               // a clause has just ended
	asking                // "show", "what": what follows is wanted
	adding                // "and"
	having                // "with", "whose": what follows is a condition
	relating              // "of", "in"
	modifying             // "Rock", "top 5": a noun follows
)

var connectives = phrasesOf(map[string]lead{
	`what, which, compare, show, list, find, give, return, tell, get, display, report, compute, calculate, provide, fetch,
	 find out, list out, list of, a list of, the list of, what 's, i want, i need, i would like, want to know, like to know,
	 like to see, to see, their, its, his, her, along with, together with, as well as, how much, ?, ., !, ;, :`: asking,
	`and, &`: adding,
	`with, has, have, had, having, whose, where, contain, contains, include, includes, that have, that has`: having,
	`of, in, for, from, at, on, among, across, by, to, within`:                                              relating,
	`the, a, an, all, any, our, we, me, us, you, i, it, they, them, there, is, are, was, were, be, been, do, does, did, that, who,
	 please, can, could, also, in total, altogether, overall, in all, so far, currently, ever, corresponding, respective,
	 in the database, in the data, on record, exist, exists, got, -, 's, ', (, ), hi, hey, thanks`: unchanged,
})

// lightVerbs add nothing to a question unless the database uses them.
var lightVerbs = anyOf(`made, make, placed, located, based, situated, belong, belongs, belonging, listed, recorded, stored, named, called,
	use, uses, using, produced, come, comes, live, lives, living, held, generated, generate, brought in, bring in`)

var (
	determiners = english.Exactly("the a an all our their its his her any")
	// insideNames may stand between the words of a name: "date of birth".
	insideNames = english.Exactly("of the all 's ' -")
	replyFiller = english.NewSet("one mean meant use go take thanks")
	yesOrNo     = english.Exactly("is are was were do does did has have")
	everything  = anyOf("information, info, details, data, everything, columns, records, rows, information about, details about, info about, everything about")
	distinct    = anyOf("distinct, different, unique")
	wholeNames  = anyOf("name, names, full name, full names, first and last name, first and last names")
)

var aggregates = phrasesOf(map[string]function{
	"how many, number of, count of, count, count the number of, # of": count,
	"total, sum, sum of, total of, combined":                          sum,
	"average, avg, mean, average of":                                  average,
	"maximum, max, highest, largest, greatest, biggest, maximum of":   maximum,
	"minimum, min, lowest, smallest, minimum of":                      minimum,
})

// superlatives say whether the greatest come first.
var superlatives = phrasesOf(map[string]bool{
	"highest, largest, greatest, biggest, most, maximum, max": true,
	"lowest, smallest, least, fewest, minimum, min":           false,
})

// merits rank by a measure that the question may leave open.
var merits = phrasesOf(map[string]bool{"top, best, biggest, largest, leading": true, "bottom, worst, smallest": false})

var frequencies = phrasesOf(map[string]bool{"most common, most frequent, commonest": true, "least common, least frequent, rarest": false})

// A quality is an adjective that implies a column.
type quality struct {
	// nouns are what such a column is called. None means the table's date.
	nouns string
	more  bool
}

var extremes = phrasesOf(map[string]quality{
	"oldest, eldest": {"age", true}, "youngest": {"age", false},
	"most expensive, priciest": {"price cost", true}, "cheapest, least expensive": {"price cost", false},
	"heaviest": {"weight", true}, "lightest": {"weight", false}, "tallest": {"height", true},
	"longest":                     {"length duration", true},
	"shortest":                    {"length duration height", false},
	"latest, newest, most recent": {"", true}, "earliest": {"", false},
})

var comparatives = phrasesOf(map[string]quality{
	"older than": {"age", true}, "younger than": {"age", false},
	"more expensive than": {"price cost", true}, "cheaper than": {"price cost", false},
	"heavier than": {"weight", true}, "lighter than": {"weight", false}, "taller than": {"height", true},
})

var comparisons = phrasesOf(map[string]string{
	"more than, greater than, higher than, larger than, bigger than, above, over, exceeding, exceeds, >": ">",
	"less than, fewer than, lower than, smaller than, below, under, <":                                   "<",
	"at least, no less than, not less than, greater than or equal to, >=":                                ">=",
	"at most, no more than, not more than, up to, less than or equal to, <=":                             "<=",
	"exactly, equal to, equals, =": "=",
	"between":                      "BETWEEN",
})

var (
	openBounds  = phrasesOf(map[string]string{"or more, or higher, or above, and above": ">=", "or less, or fewer, or lower, or below": "<="})
	multipliers = phrasesOf(map[string]int64{"thousand": 1e3, "million": 1e6, "billion": 1e9})
	copulas     = anyOf("is, are, was, were, as, of, =, :, equals, equal to, named, called, by, being, in, that is, that are")
	negations   = anyOf("not, except, except for, excluding, other than, outside, outside of, not in, not from, isn't, aren't, !=, <>, non -")
	lacking     = anyOf("do not have, does not have, don't have, doesn't have, without")
	absences    = anyOf(`without, with no, have no, has no, had no, do not have, does not have, did not have, don't have, doesn't have, didn't have,
		never had, never placed, never made, have never placed, have never made, have not made, have not placed`)
	patterns = phrasesOf(map[string]string{
		"contains, contain, containing, includes, including, has the word, has the substring, contains the word, containing the word, contains the substring, contains the letter": "%?%",
		"starts with, start with, starting with, begins with, beginning with":                                                                                                      "?%",
		"ends with, end with, ending with, ending in, ends in":                                                                                                                     "%?",
	})
)

var (
	// groupings say whether the phrase also fits a plain list: "the name of each".
	groupings = phrasesOf(map[string]bool{
		"by, grouped by, group by, broken down by, split by, across, for different, in different": false,
		"per, each, every": true,
	})
	periodicals = phrasesOf(map[string]sql.Unit{
		"yearly, annual, annually": sql.Year, "quarterly": sql.Quarter, "monthly, over time": sql.Month, "weekly": sql.Week, "daily": sql.Day,
	})
	sortings = anyOf(`ordered, sorted, sort, order, arranged, sort them, order them, sort the list, order the list, sort the results,
		sort the result, order the results, order the result, in order, in the order`)
	// directions say whether the greatest come first.
	directions = phrasesOf(map[string]bool{
		`ascending, ascendingly, ascending order, increasing order, asc, alphabetical order, alphabetically, alphabetic order,
		 lexicographical order, ascending alphabetical order, from low to high, from lowest to highest, from smallest to largest,
		 from the lowest to the highest, lowest first, smallest first`: false,
		`descending, descendingly, descending order, decreasing order, desc, reverse alphabetical order, descending alphabetical order,
		 descending lexicographical order, reverse lexicographical order, reversed alphabetical order,
		 from high to low, from highest to lowest, from largest to smallest, highest first, largest first`: true,
	})
)

// Words of column and table names.
var (
	// suffixes say how a value is kept, and go unsaid: status_code, duration_ms.
	suffixes   = english.NewSet("name code id value text flag usd eur gbp cents ms sec seconds minutes kg km cm")
	smallUnits = english.NewSet("cents ms sec seconds minutes")
	// ongoing states hold for a stretch of time, which no one date column gives.
	ongoing = english.NewSet("active open running current live employed pending")
	// heads come first in names such as amount_paid, where most come last.
	heads = english.NewSet("date amount number year total")
	// decorations are parts of table names that go unsaid.
	decorations = english.NewSet("data list info table tbl dim fct fact ref")
	// generic columns are in many tables, so they belong to the one named.
	generic = english.NewSet("name id title date description code type status details number first last full")
	rating  = english.NewSet("rating score")
)

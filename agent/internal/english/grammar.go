package english

import (
	"strings"

	"footnote/sql"
)

// This file holds the phrases from which simple questions are compiled.

// Phrases is a tree of words, in which each phrase leads to what it means.
type Phrases[T any] struct {
	next    map[string]*Phrases[T]
	meaning *T
}

// phrasesOf takes lists of phrases, separated by commas.
func phrasesOf[T any](lists map[string]T) *Phrases[T] {
	root := &Phrases[T]{}
	for list, meaning := range lists {
		for phrase := range strings.SplitSeq(list, ",") {
			root.add(strings.Fields(phrase), meaning)
		}
	}
	return root
}

func (node *Phrases[T]) add(phrase []string, meaning T) {
	if len(phrase) == 0 {
		node.meaning = &meaning
		return
	}
	if node.next == nil {
		node.next = map[string]*Phrases[T]{}
	}
	if node.next[phrase[0]] == nil {
		node.next[phrase[0]] = &Phrases[T]{}
	}
	node.next[phrase[0]].add(phrase[1:], meaning)
}

func anyOf(list string) *Phrases[bool] { return phrasesOf(map[string]bool{list: true}) }

// At returns the meaning of the longest phrase at pos and the position after
// it, which is 0 when there is none.
func (node *Phrases[T]) At(tokens []Token, pos int) (meaning T, end int) {
	for i := pos; i < len(tokens) && tokens[i].Kind != Quoted; i++ {
		node = node.next[tokens[i].Text]
		if node == nil {
			break
		}
		if node.meaning != nil {
			meaning, end = *node.meaning, i+1
		}
	}
	return meaning, end
}

// A Lead is what came just before, which decides what may come next.
type Lead int

// The leads.
const (
	SameLead  Lead = iota // a filler that keeps the lead before it
	NoLead                // a clause has just ended
	Asking                // "show", "what": what follows is wanted
	Adding                // "and"
	Having                // "with", "whose": what follows is a condition
	Relating              // "of", "in"
	Modifying             // "Rock", "top 5": a noun follows
)

// Connectives link the clauses of a simple question.
var Connectives = phrasesOf(map[string]Lead{
	`what, which, compare, show, list, find, give, return, tell, get, display, report, compute, calculate, provide, fetch,
	 find out, list out, list of, a list of, the list of, what 's, i want, i need, i would like, want to know, like to know,
	 like to see, to see, their, its, his, her, along with, together with, as well as, how much, ?, ., !, ;, :`: Asking,
	`and, &`: Adding,
	`with, has, have, had, having, whose, where, contain, contains, include, includes, that have, that has`: Having,
	`of, in, for, from, at, on, among, across, by, to, within`:                                              Relating,
	`the, a, an, all, any, our, we, me, us, you, i, it, they, them, there, is, are, was, were, be, been, do, does, did, that, who,
	 can, could, also, in total, altogether, overall, in all, so far, ever, corresponding, respective,
	 in the database, in the data, on record, exist, exists, got, -, 's, ', (, ), ` + join(",", Greetings, Please, Thanks): SameLead,
})

// LightVerbs add nothing to a question unless the database uses them. They say whether they
// only link to what follows: in "how many campaigns are live", the word is the point.
var LightVerbs = phrasesOf(map[string]bool{
	`made, make, placed, recorded, produced, generated, generate, brought in, bring in`: false,
	`located, based, situated, belong, belongs, belonging, listed, stored, named, called,
	 use, uses, using, come, comes, live, lives, living, held`: true,
})

// Small words, and ways to ask for columns.
var (
	Determiners = Exactly("the a an all our their its his her any")
	// InsideNames may stand between the words of a name: "date of birth".
	InsideNames = Exactly("of the all 's ' -")
	// IntroducesName may come before a name, as in "orders from Larkspur".
	IntroducesName = Exactly("from by for of to named called does did")
	ReplyFiller    = NewSet("one mean meant use go take " + Thanks)
	Auxiliaries    = Exactly("is are was were do does did has have")
	Everything     = anyOf("information, info, details, data, everything, columns, records, rows, information about, details about, info about, everything about")
	Distinct       = anyOf("distinct, different, unique")
	WholeNames     = anyOf("name, names, full name, full names, first and last name, first and last names")
)

// Aggregates give the name of the SQL function.
var Aggregates = phrasesOf(map[string]string{
	"how many, number of, count of, count, count the number of, # of": "COUNT",
	"total, sum, sum of, total of, combined":                          "SUM",
	"average, avg, mean, average of":                                  "AVG",
	"maximum, max, highest, largest, greatest, biggest, maximum of":   "MAX",
	"minimum, min, lowest, smallest, minimum of":                      "MIN",
})

// Superlatives say whether the greatest come first.
var Superlatives = phrasesOf(map[string]bool{
	"highest, largest, greatest, biggest, most, maximum, max": true,
	"lowest, smallest, least, fewest, minimum, min":           false,
})

// TopOrBottom rank by a measure that the question may leave open.
var TopOrBottom = phrasesOf(map[string]bool{"top, best, biggest, largest, leading": true, "bottom, worst, smallest": false})

// Frequencies say whether the commonest come first.
var Frequencies = phrasesOf(map[string]bool{"most common, most frequent, commonest": true, "least common, least frequent, rarest": false})

// An Adjective implies a column: "cheapest" implies a price.
type Adjective struct {
	// Nouns are what such a column is called. None means the table's date.
	Nouns string
	More  bool
}

// Extremes rank by the column that they imply.
var Extremes = phrasesOf(map[string]Adjective{
	"oldest, eldest": {"age", true}, "youngest": {"age", false},
	"most expensive, priciest": {"price cost", true}, "cheapest, least expensive": {"price cost", false},
	"heaviest": {"weight", true}, "lightest": {"weight", false}, "tallest": {"height", true},
	"longest":                     {"length duration", true},
	"shortest":                    {"length duration height", false},
	"latest, newest, most recent": {"", true}, "earliest": {"", false},
})

// Comparatives compare the column that they imply.
var Comparatives = phrasesOf(map[string]Adjective{
	"older than": {"age", true}, "younger than": {"age", false},
	"more expensive than": {"price cost", true}, "cheaper than": {"price cost", false},
	"heavier than": {"weight", true}, "lighter than": {"weight", false}, "taller than": {"height", true},
})

// Comparisons give the SQL operator.
var Comparisons = phrasesOf(map[string]string{
	"more than, greater than, higher than, larger than, bigger than, above, over, exceeding, exceeds, >": ">",
	"less than, fewer than, lower than, smaller than, below, under, <":                                   "<",
	"at least, no less than, not less than, greater than or equal to, >=":                                ">=",
	"at most, no more than, not more than, up to, less than or equal to, <=":                             "<=",
	"exactly, equal to, equals, =": "=",
	"between":                      "BETWEEN",
})

// The words of conditions.
var (
	OpenBounds  = phrasesOf(map[string]string{"or more, or higher, or above, and above": ">=", "or less, or fewer, or lower, or below": "<="})
	Multipliers = phrasesOf(map[string]int64{"thousand": 1e3, "million": 1e6, "billion": 1e9})
	Copulas     = anyOf("is, are, was, were, as, of, =, :, equals, equal to, named, called, by, being, in, that is, that are")
	Negations   = anyOf("not, except, except for, excluding, other than, outside, outside of, not in, not from, isn't, aren't, !=, <>, non -")
	Lacking     = anyOf("do not have, does not have, don't have, doesn't have, without")
	Absences    = anyOf(`without, with no, have no, has no, had no, do not have, does not have, did not have, don't have, doesn't have, didn't have,
		never had, never placed, never made, have never placed, have never made, have not made, have not placed`)
	TextPatterns = phrasesOf(map[string]string{
		"contains, contain, containing, includes, including, has the word, contains the word, containing the word": "%?%",
		"starts with, start with, starting with, begins with, beginning with":                                      "?%",
		"ends with, end with, ending with, ending in, ends in":                                                     "%?",
	})
)

// The words of grouping and sorting.
var (
	// Groupings say whether the phrase also fits a plain list: "the name of each".
	Groupings = phrasesOf(map[string]bool{
		"by, grouped by, group by, broken down by, split by, across, for different, in different": false,
		"per, each, every": true,
	})
	Periodicals = phrasesOf(map[string]sql.Unit{
		"yearly, annual, annually": sql.Year, "quarterly": sql.Quarter, "monthly, over time": sql.Month, "weekly": sql.Week, "daily": sql.Day,
	})
	Sortings = anyOf(`ordered, sorted, sort, order, arranged, sort them, order them, sort the list, order the list, sort the results,
		sort the result, order the results, order the result, in order, in the order`)
	// Directions say whether the greatest come first.
	Directions = phrasesOf(map[string]bool{
		`ascending, ascending order, increasing order, asc, alphabetical order, alphabetically, alphabetic order,
		 ascending alphabetical order, from low to high, from lowest to highest, from smallest to largest,
		 from the lowest to the highest, lowest first, smallest first`: false,
		`descending, descending order, decreasing order, desc, reverse alphabetical order, descending alphabetical order,
		 from high to low, from highest to lowest, from largest to smallest, highest first, largest first`: true,
	})
)

// AsOf comes before the period at whose end a level is read.
var AsOf = anyOf("as of, as at, at the end of, at end of, end of")

// Removals ask a follow-up to leave something out.
var Removals = anyOf("drop, remove, exclude, ignore, without, leave out, take out")

// FollowUpFiller may surround the parts of a follow-up.
var FollowUpFiller = Exactly(`and what how about now then but only just same the that this it them for in of from with instead
	show give me do again rather also too break down split thing question ? . , ! ` + join(" ", Okay, Please))

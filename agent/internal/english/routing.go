package english

import (
	"regexp"
	"slices"
	"strings"
)

// This file holds the words by which questions are routed and reviewed.

// OperatorWords say what to do with data and not which data. A database that lacks
// them lacks nothing.
var OperatorWords = NewSet(`show list find give return tell get display report provide compute calculate identify retrieve fetch
	hello thank want need know like see look help let use using based include including exclude excluding inclusive exclusive
	many number count total sum average mean median maximum minimum highest lowest largest smallest greatest biggest least fewest
	fewer less greater higher lower larger smaller bigger longer shorter longest shortest older younger oldest youngest taller
	heavier cheaper cheapest expensive earliest latest earlier later newest recent recently top bottom best worst high low large small
	big long short good bad popular common frequent frequently frequency often rank ranked ratio proportion percent rate share
	difference differ growth grow grew increase decrease decline trend change compare comparison versus vs distinct different unique ascending descending
	sorted sort alphabetical alphabetically reverse grouped combined cumulative overall
	first second third last next previous past current currently today yesterday ago since date time day week month quarter year
	daily weekly monthly quarterly yearly annual hour minute half period start end january february march april may june july august
	september october november december one two three four five six seven eight nine ten hundred thousand million twice single
	exactly equal contain containing word letter string named called name id title description detail information info
	data database table column row record result value amount type kind code corresponding respective related associated
	belong exist make made take taken go come held located involved receive except outside together possible available ones ` + join(" ", Greetings, Thanks))

// CommonVerbs are common enough in any question that their absence proves little.
var CommonVerbs = NewSet(`work live play buy bought sell sold pay paid spend spent write wrote written send sent run ran win won lose
	lost hold keep leave left stay serve offer own produce operate happen occur appear arrive depart teach taught speak cause
	share join open close begin began become became bring brought build built born know known new old`)

// BusinessSynonyms gives the everyday words of business that schemas seldom use, and what
// they use instead. A catalog's synonyms do better where there is one.
var BusinessSynonyms = map[string]string{
	"revenu": "sale invoic payment", "sale": "revenu invoic order", "turnov": "revenu sale invoic",
	"headcount": "employe staff", "employe": "staff", "staff": "employe", "client": "custom", "buyer": "custom",
	"store": "shop", "shop": "store", "vendor": "supplier", "supplier": "vendor",
	"femal": "gender sex", "male": "gender sex", "woman": "gender sex", "man": "gender sex", "inact": "activ",
}

// NounCues come before the thing that a question is about.
var NounCues = Exactly("many of each every per all which the for")

// VerbCues come before a verb.
var VerbCues = Exactly("we who they i you")

// VerbEnding matches a word that is probably no noun.
var VerbEnding = regexp.MustCompile(`...(ed|ing|ly|est)$`)

// OrderKinds come before "order" when it means sorting.
var OrderKinds = NewSet("ascending descending alphabetical alphabetic alphabetically increasing decreasing reverse chronological")

// The places where a question can be split in two.
var (
	ComparisonLink = regexp.MustCompile(`(?i),?\s+(?:(?:when |as )?compared? (?:to|with|against)|in comparison (?:to|with)|(?:stack|measure|hold)s? up (?:to|against)` +
		`|versus|vs\.?|against|relative to|in line with|(?:\pL+er|more|less) than|differs? from|in (?:the )?(?:light|context) of|alongside|next to)\s+`)
	SecondQuestion  = regexp.MustCompile(`(?i)(?:[?;.]\s+(?:and |also,? )?|,?\s+and (?:also )?)((?:how|what|which|who|why|is|are|does|do|did)\s)`)
	CompareOpening  = regexp.MustCompile(`(?i)^\s*(?:` + Please + ` )?(?:compare|contrast|benchmark)\s+`)
	ComparedWith    = regexp.MustCompile(`(?i)\s+(?:with|to|and)\s+`)
	QuestionOpening = regexp.MustCompile(`(?i)^\s*(?:how (?:well )?(?:does|do|did|is|are|was|were|has|have)|is|are|was|were|does|do|did|(?:` + Please + ` )?(?:compare|contrast|benchmark))\s+`)
	CompareClosing  = regexp.MustCompile(`(?i)\s+compare\s*\??\s*$`)
)

// DocumentWords say that an answer is written somewhere.
var DocumentWords = regexp.MustCompile(`(?i)\b(according to|(?:the|that|this|annual|industry|market) (?:\pL+ )?(?:report|brief|study|survey|filing)s?` +
	`|documents?|docs|pdfs?|handbook|guidelines?|say|says|mentions?|mentioned)\b`)

// AsksCount does not take "the phone number of customers" for a count.
var AsksCount = regexp.MustCompile(`(?i)(?:\bhow many|(?:^|, |\b(?:the|and|by|total|most|least|\w+est) )(?:number|count) of) ([\pL_ ]+)`)

// Counted returns the words for the first thing that a question counts, or "".
func Counted(question string) string {
	m := AsksCount.FindStringSubmatch(question)
	if m == nil {
		return ""
	}
	noun := strings.Fields(m[1])
	if end := slices.IndexFunc(noun, func(word string) bool { return Function[strings.ToLower(word)] }); end >= 0 {
		noun = noun[:end]
	}
	return strings.Join(noun, " ")
}

package route

import (
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
)

// operators say what to do with data and not which data. A database that lacks
// them lacks nothing.
var operators = english.NewSet(`show list find give return tell get display report provide compute calculate identify retrieve fetch
	hello hi hey thanks thank want need know like see look help let use using based include including exclude excluding inclusive exclusive
	many number count total sum average mean median maximum minimum highest lowest largest smallest greatest biggest least fewest
	fewer less greater higher lower larger smaller bigger longer shorter longest shortest older younger oldest youngest taller
	heavier cheaper cheapest expensive earliest latest earlier later newest recent recently top bottom best worst high low large small
	big long short good bad popular common frequent frequently frequency often rank ranked ratio proportion percent rate share
	difference differ growth grow grew increase decrease decline trend change compare comparison versus vs distinct different unique ascending descending ascendingly descendingly
	sorted sort alphabetical alphabetically lexicographical reverse grouped combined cumulative overall
	first second third last next previous past current currently today yesterday ago since date time day week month quarter year
	daily weekly monthly quarterly yearly annual hour minute half period start end january february march april may june july august
	september october november december one two three four five six seven eight nine ten hundred thousand million twice single
	exactly equal contain containing word letter substring string named called name id title description detail information info
	data database table column row record result value amount type kind code corresponding respective related associated
	belong exist make made take taken go come held located involved receive except outside together possible available ones`)

// verbs are common enough in any question that their absence proves little.
var verbs = english.NewSet(`work live play buy bought sell sold pay paid spend spent write wrote written send sent run ran win won lose
	lost hold keep leave left stay serve offer own produce operate happen occur appear arrive depart teach taught speak cause
	share join open close begin began become became bring brought build built born know known new old`)

// akin gives the everyday words of business that schemas seldom use, and what
// they use instead. A catalog's synonyms do better where there is one.
var akin = map[string]string{
	"revenu": "sale invoic payment", "sale": "revenu invoic order", "turnov": "revenu sale invoic",
	"headcount": "employe staff", "employe": "staff", "staff": "employe", "client": "custom", "buyer": "custom",
	"store": "shop", "shop": "store", "vendor": "supplier", "supplier": "vendor",
	"femal": "gender sex", "male": "gender sex", "woman": "gender sex", "man": "gender sex", "inact": "activ",
}

// nounCues come before the thing that a question is about.
var nounCues = english.Exactly("many of each every per all which the for")

// A term is a word of the question that a database may account for.
type term struct {
	english.Token
	// index is its place among all the tokens.
	index int
	// worth is how much finding it counts, and need how much missing it does.
	worth, need float64
	operator    bool
}

// How much a missing word counts against a database.
const (
	needOfSubject = 1.0
	needOfWord    = 0.6
	needOfVerb    = 0.25
	// A name is probably a value, and not every value is in the sample.
	needOfName = 0.3
	// Later sentences mostly say how to lay out the answer.
	laterSentence   = 0.4
	worthOfOperator = 0.2
)

func (t term) isNoun() bool { return t.Kind == english.Word && t.need > needOfName }

func termsOf(tokens []english.Token) (terms []term) {
	seen := map[string]bool{}
	sentence, opens := 1.0, true
	for i, t := range tokens {
		first := opens
		if opens = t.Kind == english.Mark && strings.ContainsAny(t.Text, "?.!"); opens && len(terms) > 0 {
			sentence = laterSentence
		}
		if t.Kind != english.Word && t.Kind != english.Quoted || seen[t.Stem] || isFunction(t) {
			continue
		}
		seen[t.Stem] = !isOrdering(tokens, i)
		next := term{Token: t, index: i, worth: 1, need: needOfWord}
		switch {
		case t.Kind == english.Word && operators[t.Stem] || isOrdering(tokens, i):
			next.worth, next.need, next.operator = worthOfOperator, 0, true
		case t.Kind == english.Quoted || t.Capital() && !first:
			next.need = needOfName
		case verbs[t.Stem] || len(t.Text) < 3 || verbal.MatchString(t.Text):
			next.worth, next.need = 0.6, needOfVerb
		case isSubject(tokens, i):
			next.need = needOfSubject
		}
		next.need *= sentence
		terms = append(terms, next)
	}
	return terms
}

var verbal = regexp.MustCompile(`...(ed|ing|ly|est)$`)

func isFunction(t english.Token) bool {
	return t.Kind == english.Word && english.Function[t.Text] && (len(t.Raw) < 2 || t.Raw != strings.ToUpper(t.Raw))
}

// isOrdering tells "ordered by" and "in descending order" from the orders of a shop.
func isOrdering(tokens []english.Token, i int) bool {
	if tokens[i].Stem != "order" || tokens[i].Text == "orders" {
		return false
	}
	return i+1 < len(tokens) && slices.Contains([]string{"by", "in", "them", "the", "descending", "ascending", "alphabetically"}, tokens[i+1].Text) ||
		i > 0 && (tokens[i-1].Text == "in" || orderKinds[tokens[i-1].Stem])
}

var orderKinds = english.NewSet("ascending descending alphabetical alphabetic alphabetically lexicographical increasing decreasing reverse chronological")

func isSubject(tokens []english.Token, i int) bool {
	text := tokens[i].Text
	plural := strings.HasSuffix(text, "s") && !strings.HasSuffix(text, "ss")
	return plural || i > 0 && (nounCues[tokens[i-1].Text] || operators[tokens[i-1].Stem])
}

// HasSubject reports whether text is about something, unlike "2025" or "thanks".
func HasSubject(text string) bool {
	return slices.ContainsFunc(termsOf(english.Tokenize(text)), func(t term) bool { return !t.operator })
}

// A Split is a question cut into two that may have different sources.
type Split [2]string

var (
	seams = regexp.MustCompile(`(?i),?\s+(?:(?:when |as )?compared? (?:to|with|against)|in comparison (?:to|with)|(?:stack|measure|hold)s? up (?:to|against)` +
		`|versus|vs\.?|against|relative to|in line with|(?:\pL+er|more|less) than|differs? from|in (?:the )?(?:light|context) of|alongside|next to)\s+`)
	secondQuestion = regexp.MustCompile(`(?i)(?:[?;.]\s+(?:and |also,? )?|,?\s+and (?:also )?)((?:how|what|which|who|why|is|are|does|do|did)\s)`)
	comparing      = regexp.MustCompile(`(?i)^\s*(?:please )?(?:compare|contrast|benchmark)\s+`)
	comparedWith   = regexp.MustCompile(`(?i)\s+(?:with|to|and)\s+`)
	opening        = regexp.MustCompile(`(?i)^\s*(?:how (?:well )?(?:does|do|did|is|are|was|were|has|have)|is|are|was|were|does|do|did|(?:please )?(?:compare|contrast|benchmark))\s+`)
	closing        = regexp.MustCompile(`(?i)\s+compare\s*\??\s*$`)
)

// Splits returns the places where text may be two questions, or a comparison
// of two things, likeliest first.
func Splits(text string) (splits []Split) {
	const most = 3
	cut := func(end, start int) {
		left, right := opening.ReplaceAllString(text[:end], ""), closing.ReplaceAllString(text[start:], "")
		splits = append(splits, Split{strings.TrimSpace(left), strings.TrimSpace(right)})
	}
	for _, m := range secondQuestion.FindAllStringSubmatchIndex(text, most) {
		cut(m[0], m[2])
	}
	for _, m := range seams.FindAllStringIndex(text, most) {
		cut(m[0], m[1])
	}
	if comparing.MatchString(text) || closing.MatchString(text) {
		for _, m := range comparedWith.FindAllStringIndex(text, most) {
			cut(m[0], m[1])
		}
	}
	return splits
}

var documentWords = regexp.MustCompile(`(?i)\b(according to|(?:the|that|this|annual|industry|market) (?:\pL+ )?(?:report|brief|study|survey|filing)s?` +
	`|documents?|docs|pdfs?|handbook|guidelines?|say|says|mentions?|mentioned)\b`)

// AsksOfDocuments reports whether text says that its answer is written somewhere.
func AsksOfDocuments(text string) bool { return documentWords.MatchString(text) }

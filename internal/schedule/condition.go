package schedule

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"footnote/internal/display"
)

// A Kind is a kind of Condition.
type Kind string

// The kinds of condition.
const (
	Above   Kind = "above"
	AtLeast Kind = "at least"
	Below   Kind = "below"
	AtMost  Kind = "at most"
	Drops   Kind = "drops"
	Rises   Kind = "rises"
	Changes Kind = "changes"
	Unusual Kind = "unusual"
)

// A Condition is what an alert waits for.
type Condition struct {
	Kind Kind `json:"kind"`
	// Amount is the limit, or for a move its size. Percent is set if it has that sign.
	Amount  float64 `json:"amount,omitempty"`
	Percent bool    `json:"percent,omitempty"`
	// Per, when set, is the period for which the figure is counted.
	Per Unit `json:"per,omitempty"`
}

// IsLimit reports whether c compares a figure with a fixed amount.
func (c Condition) IsLimit() bool { return c.IsCeiling() || c.Kind == Below || c.Kind == AtMost }

// IsCeiling reports whether c is a limit that a growing figure passes.
func (c Condition) IsCeiling() bool { return c.Kind == Above || c.Kind == AtLeast }

// Holds judges a figure. A move is measured from base, and needs one that is not zero.
func (c Condition) Holds(figure, base float64) bool {
	move := 0.0
	if base != 0 {
		move = math.Round(1e9*100*(figure-base)/math.Abs(base)) / 1e9 // exactly 10% is not more than 10%
	}
	return map[Kind]bool{
		Above: figure > c.Amount, AtLeast: figure >= c.Amount, Below: figure < c.Amount, AtMost: figure <= c.Amount,
		Drops: -move > c.Amount, Rises: move > c.Amount, Changes: math.Abs(move) > c.Amount,
	}[c.Kind]
}

// String finishes "when it", as in "is above 100 a day". It is empty for no condition.
func (c Condition) String() string {
	amount := display.Value(c.Amount, display.Number)
	if c.Percent {
		amount += "%"
	}
	text, per := string(c.Kind)+" more than "+amount, " in a "
	switch {
	case c.Kind == "":
		return ""
	case c.Kind == Unusual:
		text, per = "is unusual", " for a "
	case c.IsLimit():
		text, per = "is "+string(c.Kind)+" "+amount, " a "
	}
	if c.Per != "" {
		text += per + string(c.Per)
	}
	return text
}

const (
	becomes   = `(?:is|are|goes|go|gets?) `
	amountIn  = ` (?P<amount>-?[$€£¥]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?(?P<scale>k|m|bn|thousand|million|billion)?(?P<percent> ?%| ?percent)?`
	moveOf    = `(?: by)?(?: more than| over)? (?P<amount>\d+(?:\.\d+)?)(?P<percent> ?%| ?percent)`
	perPeriod = `(?: (?:(?:in |for |on )?(?:a|one|any|a single)|per|(?:day|week|month) (?:over|on)) (?P<per>day|week|month))?$`
)

var conditionPhrases = []struct {
	kind    Kind
	pattern *regexp.Regexp
}{
	{Above, ending(`(?:pass(?:es)?|exceeds?|tops?|` + becomes + `(?:above|over|past|(?:more|higher|greater) than)|(?:rises?|climbs?) (?:above|past))` + amountIn)},
	{AtLeast, ending(`(?:reach(?:es)?|hits?|(?:is|are) at least)` + amountIn)},
	{Below, ending(`(?:` + becomes + `(?:below|under|(?:less|lower|fewer) than)|(?:falls?|drops?|dips?) (?:below|under))` + amountIn)},
	{AtMost, ending(`(?:(?:falls?|drops?) to|(?:is|are) at most)` + amountIn)},
	{Drops, ending(`(?:drops?|falls?|declines?|decreases?|(?:is|are|goes|go) down)` + moveOf)},
	{Rises, ending(`(?:rises?|grows?|jumps?|increases?|(?:is|are|goes|go) up)` + moveOf)},
	{Changes, ending(`(?:changes?|moves?)` + moveOf)},
	{Unusual, ending(`(?:is|are|looks?|gets?|becomes?) (?:unusual|abnormal|anomalous)`)},
}

// ending matches a subject, followed by a condition.
func ending(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?P<subject>.+?) ` + pattern + perPeriod)
}

var scales = map[string]float64{"": 1, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}

// parseCondition reads words such as "refunds pass 100 a day".
func parseCondition(text string) (subject string, c Condition, ok bool) {
	for _, p := range conditionPhrases {
		match := p.pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		group := func(name string) string {
			if i := p.pattern.SubexpIndex(name); i >= 0 {
				return strings.ToLower(match[i])
			}
			return ""
		}
		digits := strings.NewReplacer("$", "", "€", "", "£", "", "¥", "", ",", "").Replace(group("amount"))
		amount, err := strconv.ParseFloat(digits, 64)
		c = Condition{Kind: p.kind, Amount: amount * scales[group("scale")], Percent: group("percent") != "", Per: Unit(group("per"))}
		if c.Kind == AtLeast && c.Amount == 0 { // "when stock hits 0"
			c.Kind = AtMost
		}
		const largest = 1e18
		return match[1], c, (err == nil || c.Kind == Unusual) && math.Abs(c.Amount) < largest
	}
	return "", Condition{}, false
}

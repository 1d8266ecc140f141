package check

import (
	"regexp"
	"strings"
)

// currencies is a set of those that a number may be in. The empty set means
// that its source does not say. All dollars are one, as they share a sign.
type currencies uint16

var currencyNames = []struct{ sign, names string }{
	{"$", "usd|cad|aud|nzd|sgd|hkd|mxn|brl|dollars?"},
	{"€", "eur|euros?"},
	{"£", "gbp|pounds sterling"},
	{"¥", "jpy|cny|rmb|yen|yuan"},
	{"₹", `inr|rs\.?|rupees?`},
	{"CHF", "chf"}, {"SEK", "sek"}, {"NOK", "nok"}, {"DKK", "dkk"}, {"PLN", "pln"},
}

var currencyPattern, currencyName = func() (*regexp.Regexp, string) {
	var groups, names []string
	for _, c := range currencyNames {
		group := `\b(?:` + c.names + `)\b`
		if !isLetter(c.sign[0]) {
			group += "|" + regexp.QuoteMeta(c.sign)
		}
		groups, names = append(groups, "("+group+")"), append(names, c.names)
	}
	return regexp.MustCompile(strings.Join(groups, "|")), strings.Join(names, "|")
}()

var (
	currencyBefore = regexp.MustCompile(`(?i)(?:[$€£¥₹]|\b(?:` + currencyName + `))\s*[(−-]?$`)
	// A sign or a code that a figure follows belongs to that figure.
	currencyAfter = regexp.MustCompile(`(?i)^ ?(?:€|(?:` + currencyName + `)\b) ?(?:[^\d (]|$)`)
	// Prose may speak of "the euro" beside a table in dollars.
	currencyAsSubject = regexp.MustCompile(`\b(?:euro|dollar|rupee|yen|yuan)\b`)
)

// currenciesIn returns those that text has a sign, a code or a name for.
func currenciesIn(text string) (set currencies) {
	for _, m := range currencyPattern.FindAllStringSubmatchIndex(strings.ToLower(strings.ReplaceAll(text, "_", " ")), -1) {
		for i := range currencyNames {
			if m[2+2*i] >= 0 {
				set |= 1 << i
			}
		}
	}
	return set
}

// pageCurrencies returns those that a bare amount in text may be in.
func pageCurrencies(text string) currencies {
	return currenciesIn(currencyAsSubject.ReplaceAllString(strings.ToLower(text), ""))
}

func (c currencies) allows(other currencies) bool { return c == 0 || other == 0 || c&other != 0 }

// or returns what a number may be in when it has two origins.
func (c currencies) or(other currencies) currencies {
	if c == 0 || other == 0 {
		return 0
	}
	return c | other
}

func (c currencies) String() string {
	var signs []string
	for i, named := range currencyNames {
		if c&(1<<i) != 0 {
			signs = append(signs, named.sign)
		}
	}
	return strings.Join(signs, " or ")
}

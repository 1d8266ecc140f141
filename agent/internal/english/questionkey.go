package english

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Courtesies count only at the ends of a question, and only where they cannot
// be a name, as in "Hey Jude sales" or "plays of Thank You". These lists are part
// of a stored format, so they do not follow the package's other lists.
var (
	openingCourtesy = regexp.MustCompile(`(?i)^[¿¡ ]*(?:(?:hi|hey|hello|good (?:morning|afternoon|evening)|thanks|thank you|ok|okay|sorry)(?: there| bot)? ?[,!.:]` +
		`|(?:hi|hey|hello)(?: there| bot)?( (?:please|can|could|would|what|which|who|how|when|where|show|list|tell|give)\b)` +
		`|(?:please|pls|kindly|(?:can|could|would|will) you|(?:tell|show|give) me|let me know|do you know|i(?:['’]d| would) like to (?:know|see))[ ,:])`)
	closingCourtesy = regexp.MustCompile(`(?:[,.?!] ?(?i:please|pls|(?:many )?thanks(?: a lot| in advance)?|thank you(?: (?:very|so) much)?|thx|cheers)` +
		`| (?:please|pls|thanks|thank you|PLEASE|THANKS|THANK YOU)|:pray:|🙏)[.?! ]*$`)
)

// QuestionKey is the same for all wordings of a question that differ only in
// case, spacing and politeness. Stores keep it, so a change to it needs a migration.
func QuestionKey(question string) string {
	text := OneLine(norm.NFKC.String(question))
	for before := ""; text != before; {
		before = text
		text = strings.TrimSpace(closingCourtesy.ReplaceAllString(openingCourtesy.ReplaceAllString(text, "$1"), ""))
	}
	var pieces []string
	for _, token := range Tokenize(strings.TrimRight(strings.TrimLeft(text, "¿¡, "), ".?!,。 ")) {
		if token.Kind == Quoted {
			token.Raw = `"` + token.Raw + `"`
		}
		pieces = append(pieces, strings.ReplaceAll(strings.ToLower(token.Raw), "’", "'"))
	}
	return strings.Join(pieces, " ")
}

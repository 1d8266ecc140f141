package english

import (
	"regexp"
	"strings"
)

const courtesy = `(?:hi|hiya|hey|hello|yo|good (?:morning|afternoon|evening)|morning(?:,|!)|ok|okay|so|sorry|btw|fyi|qq|quick (?:question|q|one)|just curious` +
	`|please|pls|plz|kindly|(?:many )?thanks|thank you|thx|thnx|tnx|ty|tia|cheers|asap)`

var (
	emoji = regexp.MustCompile(`[\x{1F000}-\x{1FAFF}\x{2600}-\x{27BF}\x{2B00}-\x{2BFF}\x{FE0F}\x{200D}]|\B(?::[a-z+][a-z0-9_+-]*:)+\B|\B[:;]-?[)D](?:\s|$)`)
	// A courtesy that a capital follows with no pause may start a name, as in "Hey Jude sales".
	leadingCourtesy = regexp.MustCompile(`^(?:(?i:` + courtesy + `(?: (?:there|team|all|folks|bot|footnote))?)(?: ?[,!.:—–-]+ *| +(\p{Ll}|(?i:what|which|who|how|can|could|show|list|give|tell|please)))` +
		`|(?i:do you know|any idea|let me know|remind me|i(?:'d| would)? (?:like|want|need) to (?:know|see)|(?:can|could) (?:i|we) (?:get|see|have)|(?:can|could|would) you(?: please| pls)?(?: pull(?: up)?| check)?),? +)`)
	trailingCourtesy = regexp.MustCompile(`(?i)(\S+?)[ ,.?!—–-]* ` + courtesy + `(?: (?:a lot|in advance|(?:so|very) much|team))?[ .?!]*$`)
	contraction      = regexp.MustCompile(`(?i)\b(?:(what|how|who|where|that|there)(s)|(do|does|did|is|are|was|were|has|have)nt|(what|who|we|they)'(re|ve))\b`)
	possessivePeriod = regexp.MustCompile(`(?i)\b((?:last|this) (?:week|month|quarter|year)|yesterday|today)'?s\b`)
)

// Tidy removes from a question what changes nothing: emoji, courtesies at its
// ends, and the lack of an apostrophe.
func Tidy(question string) string {
	text := outsideQuotes(question, func(part string) string {
		part = possessivePeriod.ReplaceAllString(emoji.ReplaceAllString(strings.ReplaceAll(part, "’", "'"), " "), "$1")
		return contraction.ReplaceAllStringFunc(part, spellOut)
	})
	text = strings.TrimSpace(text)
	for before := ""; text != before; {
		before = text
		text = leadingCourtesy.ReplaceAllString(text, "$1")
		// After "from" or "for", Ty and Cheers are names.
		if m := trailingCourtesy.FindStringSubmatchIndex(text); m != nil && !IntroducesName[Fold(text[m[2]:m[3]])] {
			text = text[:m[3]]
		}
	}
	return text
}

func spellOut(word string) string {
	m := contraction.FindStringSubmatch(word)
	switch {
	case m[1] != "":
		return m[1] + "'s"
	case m[3] != "":
		return m[3] + "n't"
	case strings.EqualFold(m[5], "re"):
		return m[4] + " are"
	}
	return m[4] + " have"
}

func outsideQuotes(text string, change func(string) string) string {
	var out strings.Builder
	copied := 0
	for _, t := range Tokenize(text) {
		if t.Kind == Quoted {
			out.WriteString(change(text[copied:t.Start]) + text[t.Start:t.End])
			copied = t.End
		}
	}
	return out.String() + change(text[copied:])
}

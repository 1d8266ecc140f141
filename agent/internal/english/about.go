package english

import (
	"regexp"
	"strings"
)

// A Form is the ways to ask one kind of question about the data itself.
type Form struct{ pattern *regexp.Regexp }

// newForm takes wordings that each have the subject as their one group.
func newForm(wordings ...string) Form {
	return Form{regexp.MustCompile(`(?i)^(?:(?:please|can you|could you|tell me),? )*(?:` + strings.Join(wordings, "|") + `)[\s?.!]*$`)}
}

// The questions that a catalog answers.
var (
	AsksMeaning = newForm(
		`how (?:is|are) (.+) (?:defined|calculated|computed|measured)`, `how do (?:we|you) (?:define|calculate|compute|measure) (.+?)`,
		`what(?: is|['’]s) (?:the|our) (?:definition|meaning|formula) (?:of|for) (.+?)`, `what (?:does|do) (.+) mean`, `what counts as (.+?)`, `define (.+?)`,
	)
	AsksContents = newForm(
		`(?:what|which) (?:columns|fields) (?:does|do) (.+) have`, `(?:what|which) (?:columns|fields) are (?:there )?in (.+?)`,
		`what(?: is|['’]s) in (.+ table)`, `describe (.+ table|(?:the )?table .+?)`,
	)
	AsksList  = newForm(`(?:what|which) (tables|metrics) (?:are there|exist|are available|are defined|do (?:we|you) (?:have|know))`, `(?:list|show)(?: me)?(?: all)?(?: the| our)? (tables|metrics)`)
	AsksPlace = newForm(
		`(?:which|what) (?:tables?|columns?) (?:has|have|holds?|contains?|stores?|tracks?|records?) (.+?)`,
		`(?:in )?(?:which|what) tables? (?:is|are) (.+?)(?: (?:in|stored|stored in|kept|kept in))?`, `where do we (?:store|keep|track) (.+?)`,
		`where (?:is|are) (.+ data) (?:stored|kept)`,
	)
	AsksFreshness = newForm(
		`how (?:fresh|recent|current|stale|up[ -]to[ -]date) (?:is|are) (.+?)`, `when (?:was|were) (.+) last (?:updated|loaded|refreshed|synced)`,
		`(?:is|are) (.+) up[ -]to[ -]date`,
	)
	aboutWords = regexp.MustCompile(`(?i)^(?:(?:the|our|an?|table|column|metric|field|data (?:on|about|in|for)|information (?:on|about))\s+)+|(?:\s+(?:data|table|column|metric|field|information|info))+$|["“”` + "`]")
)

// Subject returns what a question of this form is about, or "" for any other question.
func (f Form) Subject(question string) string {
	match := f.pattern.FindStringSubmatch(OneLine(question))
	if match == nil {
		return ""
	}
	return strings.Trim(aboutWords.ReplaceAllString(strings.Join(match[1:], ""), ""), "'")
}

package english

import (
	"regexp"
	"strings"
)

var (
	fragment   = regexp.MustCompile(`(?i)^[¿¡]?(?:(?:ok|okay|thanks|so)[,.]? )?(?:and|but|now|also|only|just|same|by|per|without|excluding|except|what about|how about|y|et|und)\s|\binstead\W*$`)
	pointer    = regexp.MustCompile(`(?i)\b(?:those|these|them|(?:of|is|was|did|does|does that|break|split|explain|chart|show|for|about) (?:that|it|this)|the same|that one)\b(?:\W*$|\s+(?:are|were|have|by|down|up|for|in|compare|mean)\b)|^(?:why|how many|how much|which ones?)\W*$`)
	ownWords   = regexp.MustCompile(`(?i)\b(?:our|ours|we|my)\b`)
	proseWords = regexp.MustCompile(`(?i)\b(?:why|explain|summari[sz]e|analy[sz]e|interpret)\b`)
	limitWords = regexp.MustCompile(`(?i)\b(?:\d{1,3}|two|three|four|five|ten|top|bottom|few)\b`)
	refusal    = regexp.MustCompile(`(?i)no data|\bI(?:'m| am)? (?:sorry|unable|cannot|can't|don't|do not)`)
	// rescaling matches words that would change a {placeholder}'s value, or add a figure to it.
	rescaling = regexp.MustCompile(`(?i)\}\s*(?:thousand|million|billion|trillion|k|m|bn)\b|\b(?:doubled?|tripled?|twice)\b`)
)

var (
	ruleWords    = regexp.MustCompile(`(?i)\b(?:always|never|must|should|exclud\w+|ignor\w+|omit\w*|(?:leave|left|filter\w*)\b.{0,30}\bout|(?:do|does)(?: not|n't) (?:count|include)|not (?:counted|included)|only count|count only)\b`)
	asking       = regexp.MustCompile(`(?i)\b(?:how|what|which|who|when|total|average|count|number|top|list|show)\b`)
	asksQuantity = regexp.MustCompile(`(?i)\bhow (?:many|much)\b`)
	quantity     = regexp.MustCompile(`(?i)\d|\b(?:` + strings.Join(numberWords, "|") + `|\w+teen|\w+ty|no|none|half|dozen|hundred|thousand|million|billion|free|unlimited)\b`)
	excluding    = regexp.MustCompile(`(?i)\b(?:without|excl\w*|except|ignor\w+|remov\w+|drop\w*|non|not|no|leav\w+ out)\b`)
)

// StatesRule reports whether a note says which rows to count.
func StatesRule(note string) bool { return ruleWords.MatchString(note) }

// IsQuestion reports whether text asks for something, unlike "thanks" or "2025".
func IsQuestion(text string) bool { return asking.MatchString(text) }

// AsksQuantity reports whether only a figure would answer text.
func AsksQuantity(text string) bool { return asksQuantity.MatchString(text) }

// HasQuantity reports whether text holds a figure, in digits or in words.
func HasQuantity(text string) bool { return quantity.MatchString(text) }

// Excludes reports whether text may ask for something to be left out.
func Excludes(text string) bool { return excluding.MatchString(text) }

// IsFragment reports whether text cannot stand alone, as "and for Spain?" cannot.
func IsFragment(text string) bool { return fragment.MatchString(text) }

// RefersBack reports whether text is a fragment, or points at something said before.
func RefersBack(text string) bool { return IsFragment(text) || pointer.MatchString(text) }

// IsAboutUs reports whether text is about the asker's own business.
func IsAboutUs(text string) bool { return ownWords.MatchString(text) }

// AsksForProse reports whether a table alone would not answer text.
func AsksForProse(text string) bool { return proseWords.MatchString(text) }

// AsksForFirstRows reports whether text asks for only some rows, as "top five" does.
func AsksForFirstRows(text string) bool { return limitWords.MatchString(text) }

// Rescales reports whether a sentence would change the values put in its {placeholders}.
func Rescales(pattern string) bool { return rescaling.MatchString(pattern) }

// Declines reports whether a model's plain reply says that it cannot answer.
func Declines(reply string) bool { return refusal.MatchString(reply) }

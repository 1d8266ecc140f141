package english

import "regexp"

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

package english

import (
	"slices"
	"strings"

	"footnote/agent/internal/xslices"
)

// A Set is a list of words or of their stems.
type Set map[string]bool

// NewSet returns the set of the stems of the words in list.
func NewSet(list string) Set {
	return Exactly(strings.Join(xslices.Map(strings.Fields(list), Stem), " "))
}

// Any reports whether one of stems is in s.
func (s Set) Any(stems []string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool { return s[stem] })
}

// All reports whether all of stems are in s.
func (s Set) All(stems []string) bool {
	return xslices.All(stems, func(stem string) bool { return s[stem] })
}

// Exactly returns the set of the words in list, to be matched as they are.
func Exactly(list string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// Function holds the words of English that carry grammar and no subject.
var Function = Exactly(`a about above across after again against all along also am among amongst an and another any are aren't
	around as at be because been before being below between both but by can can't could did didn't do does doesn't doing don't
	down during each either else ever every for from had has hasn't have haven't having he her here hers him his how i if in
	into is isn't it its itself just me might more most much must my neither never no none nor not now of off on once only onto
	or other others our ours out over own per please s 's same she should so some such than that the their theirs them
	themselves then there these they this those though through throughout to too under until up upon us very via was wasn't we
	well were weren't what whatever when where whether which while who whom whose why will with within without would yet you your`)

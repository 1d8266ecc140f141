package english

import "strings"

// The courtesies, from which the lists that allow for politeness are built. A
// word added here is ignored in questions, even where it is a stored value.
const (
	Greetings = "hi hey"
	Okay      = "ok okay"
	Please    = "please"
	Thanks    = "thanks"
)

func join(separator string, lists ...string) string {
	return strings.Join(strings.Fields(strings.Join(lists, " ")), separator)
}

package intent

import (
	"regexp"
	"strings"
)

// An Objection says why an answer is wrong, or gives the right SQL.
type Objection struct {
	Reason, SQL string
	// Labelled is set when it starts with a label such as "reason:", so that
	// it can be nothing else.
	Labelled bool
}

var (
	label     = regexp.MustCompile(`(?is)^(reason|wrong|sql|correction|fix)\s*:\s*(\S.*)`)
	codeBlock = regexp.MustCompile("(?is)^```(?:\\w*sql\\w*\\s)?(.*?)```$|^`([^`]*)`$")
	// "Select the top 5 from Spain" is English.
	statement = regexp.MustCompile(`(?is)^\(*\s*(?:select\s|with\s+(?:recursive\s+)?\S+\s*(?:\(.*?\)\s*)?as\s*\()`)
	english   = regexp.MustCompile(`(?i)^select\s+(?:the|an|me|our|every|only)\s`)
)

// ObjectionIn returns the objection that text may be, or the zero Objection.
func ObjectionIn(text string) Objection {
	name := ""
	if match := label.FindStringSubmatch(text); match != nil {
		name, text = strings.ToLower(match[1]), match[2]
	}
	code := strings.TrimSpace(codeBlock.ReplaceAllString(strings.TrimSpace(text), "$1$2"))
	switch {
	case code == "":
		return Objection{}
	case name == "sql", name != "reason" && statement.MatchString(code) && !english.MatchString(code):
		return Objection{SQL: code, Labelled: name != ""}
	case name != "", opens(words(text), "because"):
		return Objection{Reason: text, Labelled: name != ""}
	}
	return Objection{}
}

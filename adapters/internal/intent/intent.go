// Package intent judges, from its words alone, what a chat message is meant
// for. It knows English; in any language, a mention always reaches the bot.
package intent

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Command is a request about the bot rather than about data.
type Command int

// The commands.
const (
	None Command = iota
	Help
	Sources
	Reset
	Thanks
)

var (
	commands = map[string]Command{
		"": Help, "help": Help, "hi": Help, "hello": Help, "hey": Help,
		"what can i ask": Help, "what can i ask you": Help, "what can you do": Help,
		"sources": Sources, "list sources": Sources, "what data do you have": Sources,
		"reset": Reset, "start over": Reset, "forget my choices": Reset,
	}

	pleasantries = strings.Fields(`thanks thank thx ty cheers you very much a lot so many ok okay cool great nice good
		perfect awesome wow got it makes sense interesting that that's is helps lol haha bot helpful useful really super
		brilliant noted sounds looks gracias muchas danke vielen dank schön merci beaucoup obrigado obrigada grazie mille
		bedankt спасибо 谢谢 ありがとう ありがとうございます`)
	// questionWords open a question that can stand alone.
	questionWords = strings.Fields(`what what's whats how who who's which when where why is are was were do does did
		can could show list give count compare find tell rank plot chart`)
	// continuations open a message that leans on the last question.
	continuations = []string{"and", "what about", "how about", "by", "per", "only", "just for", "for", "without",
		"excluding", "except", "same", "now", "top", "sort", "break", "split", "group"}
	// leadIns come before "by" in a reply, as in "I mean by orders".
	leadIns = strings.Fields(`mean meant go sort order them it just only maybe probably no yes neither ok okay please but and say try`)
	// personalWords suggest that a message is meant for a person.
	personalWords = strings.Fields(`you your you're u i i'm i'll let's`)
	everybody     = strings.Fields(`anyone anybody someone somebody everyone folks guys`)
	// plans open a message that says what its writer is going to do.
	plans    = []string{"i will", "i'll", "i'm going to", "will", "we'll", "let me", "brb"}
	pointers = strings.Fields(`this that these those it above he she they his her their`)
	// ruleWords suggest that a reason holds for more than one answer.
	ruleWords = strings.Fields(`always never should shouldn't must means remember`)
)

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "’", "'")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) && r != '\''
	})
}

func opens(words []string, openings ...string) bool {
	text := strings.Join(words, " ") + " "
	return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(text, opening+" ") })
}

// CommandIn returns the command that text is, if it is one.
func CommandIn(text string) Command {
	said := slices.DeleteFunc(words(text), func(word string) bool { return word == "please" })
	isEmoji := len(said) == 0 && strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.So, r) })
	if command, ok := commands[strings.Join(said, " ")]; ok && !isEmoji {
		return command
	}
	if Pleasantry(text) {
		return Thanks
	}
	return None
}

// Pleasantry reports whether text asks and answers nothing, as "thanks!" does.
func Pleasantry(text string) bool {
	// Slack spells an emoji as its name between colons.
	emoji := func(field string) bool { return len(field) > 2 && field[0] == ':' && field[len(field)-1] == ':' }
	said := words(strings.Join(slices.DeleteFunc(strings.Fields(text), emoji), " "))
	doubts := len(said) > 1 && strings.HasSuffix(text, "?") // as "is that good?" does
	return !doubts && !slices.ContainsFunc(said, func(word string) bool { return !slices.Contains(pleasantries, word) })
}

// Privately removes a leading "privately", and reports whether there was one.
func Privately(text string) (string, bool) {
	first, rest, _ := strings.Cut(text, " ")
	first = strings.ToLower(first)
	// "Privately held companies?" is a question, so the word needs its colon or comma.
	if first == "privately:" || first == "privately," || first == "private:" {
		return strings.TrimSpace(rest), true
	}
	return text, false
}

// Personal reports whether text speaks to or of the people in the conversation.
func Personal(text string) bool {
	said := words(text)
	if opens(said, "can you", "could you") && opens(said[2:], slices.Concat(questionWords, continuations)...) {
		said = said[2:]
	}
	return hasAny(said, personalWords) || hasAny(said, everybody)
}

func hasAny(said, list []string) bool {
	return slices.ContainsFunc(said, func(word string) bool { return slices.Contains(list, word) })
}

// Aside reports whether text is surely not for the bot: it calls on the room, or
// says what its writer will do next.
func Aside(text string) bool {
	said := words(text)
	if i := slices.IndexFunc(said, func(word string) bool { return !slices.Contains(pleasantries, word) }); i > 0 {
		said = said[i:]
	}
	callsOnRoom := hasAny(said[:min(len(said), 2)], everybody) && hasAny(said, slices.Concat(personalWords, []string{"know", "folks", "guys"}))
	return callsOnRoom || opens(said, plans...) && !Asks(text) && !hasAny(said, []string{"need", "want", "see", "have"})
}

// Points reports whether text may be about something that was said before it.
// A few words in any language may be.
func Points(text string) bool {
	const brief = 5
	said := words(text)
	return len(said) <= brief || hasAny(said, pointers)
}

// MayImplyRule reports whether the reason for a thumbs-down is worth reading as a definition.
func MayImplyRule(reason string) bool { return hasAny(words(reason), ruleWords) }

// Continues reports whether text has the form of a follow-up, as "and for Spain?" has.
func Continues(text string) bool {
	const brief = 8
	said := words(text)
	return len(said) > 1 && len(said) <= brief &&
		(opens(said, continuations...) || slices.Contains([]string{"instead", "only"}, said[len(said)-1]))
}

// Asks reports whether text has the form of a question or a request.
func Asks(text string) bool {
	return strings.ContainsAny(text, "?？؟") || opens(words(text), questionWords...)
}

// Fresh reports whether text, sent when the bot has asked about topic, is a
// new question rather than the reply.
func Fresh(text, topic string) bool {
	const brief, long = 3, 15
	said := words(text)
	switch {
	case opens(said, "what about", "how about", "count", "rank"):
		return false
	case len(said) > long, len(said) > 1 && opens(said, questionWords...), len(said) > brief && Asks(text):
		return true
	}
	// "Sales by region" is a question; "by region" and "sorted by region" are not.
	by := slices.Index(said, "by")
	onTopic := slices.ContainsFunc(words(topic), func(word string) bool { return slices.Contains(said, word) })
	return by > 0 && !onTopic && !strings.HasSuffix(said[by-1], "ed") && !slices.Contains(leadIns, said[by-1])
}

// Pick returns the option that text names, in full or by its number. numbered
// is set if text is a number, whether or not an option has it.
func Pick(text string, options []string) (option string, numbered bool) {
	said := words(text)
	if i := slices.IndexFunc(options, func(o string) bool { return len(said) > 0 && slices.Equal(words(o), said) }); i >= 0 {
		return options[i], false
	}
	said = slices.DeleteFunc(said, func(word string) bool {
		return slices.Contains([]string{"option", "number", "the", "one", "please"}, word)
	})
	if len(said) != 1 {
		return "", false
	}
	n, err := strconv.Atoi(said[0])
	if err != nil {
		n = slices.Index([]string{"first", "second", "third", "fourth", "fifth"}, said[0]) + 1
	}
	if n >= 1 && n <= len(options) {
		return options[n-1], true
	}
	// A larger number, such as a year, is the person's own answer.
	return "", err == nil && n < 10
}

package schedule

import (
	"regexp"
	"strings"
)

// An Action is what someone wants done about schedules.
type Action string

// The actions.
const (
	Create Action = "create"
	// Offer is for "schedule this", which does not say when.
	Offer  Action = "offer"
	List   Action = "list"
	Stop   Action = "stop"
	Resume Action = "resume"
)

// All is the ID in a request about every one of a person's schedules.
const All = "all"

// A Request is a message about schedules.
type Request struct {
	Action Action `json:"action"`
	// Question is what to schedule, if that is not the last answer.
	Question string `json:"question,omitempty"`
	// Timing may be missing for an alert.
	Timing    Timing    `json:"timing,omitzero"`
	Condition Condition `json:"condition,omitzero"`
	// ID is the schedule to stop or resume. If it is empty, the conversation's is meant.
	ID string `json:"id,omitempty"`
	// Noun is "alert" when only alerts are meant.
	Noun string `json:"-"`
	// Table, when set, is a word that would make this a question if a table had that name.
	Table string `json:"-"`
}

// IsAlert reports whether r asks for an alert.
func (r Request) IsAlert() bool { return r.Condition.Kind != "" }

// FirstQuestion returns Question, for the latest whole period if an alert names one.
func (r Request) FirstQuestion() string {
	return r.Question + map[Unit]string{Day: " yesterday", Week: " last week", Month: " last month"}[r.Condition.Per]
}

// Examples shows people the plain wordings.
const Examples = `“send me this every Monday at 9”, “every weekday”, “on the first of the month”, ` +
	`“tell me when it passes 100 a day”, “when it drops more than 10%” or “when it is unusual”`

// Unclear is the reply to a request that has no plain wording.
const Unclear = "I cannot schedule it that way. Say it as in " + Examples + "."

const (
	nouns     = `(?:schedule|alert|subscription)s?`
	sendVerbs = `(?:send|post|schedule|repeat|re-?run)(?: me| us)?`
	lastOne   = `(?:this|that|it|these|those|the same)(?: (?:answer|report|one|number|figure|chart|table|query))?`
)

var (
	courtesy = regexp.MustCompile(`(?i)^(?:(?:please|ok|okay|thanks|great|and|now|also|(?:can|could|would|will) you)[,.!]? )*|(?:,? (?:please|thanks|from now on))*[.!? ]*$`)

	listing  = whole(`(?:(?:list|show|show me|what are) )?(?:all )?(my )?(schedules|alerts)(?: and (?:schedules|alerts))?`)
	managing = whole(`(stop|cancel|delete|remove|resume) (all )?(?:my |the |this |that )?` + nouns + `(?: ([0-9a-f]{10}))?`)
	byID     = whole(`(stop|cancel|resume) ()([0-9a-f]{10})`)
	stopping = whole(`unsubscribe(?: me)?|stop (?:sending|posting)(?: me)?(?: ` + lastOne + `)?`)
	offering = whole(`schedule(?: ` + lastOne + `)?`)

	isLastOne   = whole(lastOne + `|they|something|anything`)
	sendingLast = whole(`(?:(?:` + sendVerbs + `|run|do|show me|give me) ` + lastOne + `|repeat)(?: again| here| to me)?`)
	sendingNew  = whole(sendVerbs + ` (.+)`)
	// recurs tells "send me sales every Monday" from "send me the sales made on Mondays".
	recurs   = regexp.MustCompile(`(?i)\b(?:every|of (?:the|each) (?:month|quarter)|at \d|once)|ly\b`)
	dangling = regexp.MustCompile(`(?i)\b(?:for|of|in|by|per|on|from|to|over|across)$`)

	alerting = whole(`((?:tell|alert|notify|warn|ping|message) (?:me|us) |let (?:me|us) know )?(when|whenever|if) (.+)`)
	checking = regexp.MustCompile(`(?i)[,;.]? (?:and )?check(?:ing|ed)?(?: it)?$`)
	// asksNow matches "tell me if sales are above 100", which wants an answer now.
	asksNow = regexp.MustCompile(`(?i)^tell \w+ if .*\b(?:is|are|looks?) `)

	resembling = regexp.MustCompile(`(?i)^(?:` + sendVerbs + `\b.* (?:every|daily|weekly|monthly|twice|tomorrow)\b|schedule ` + lastOne + `\b|` +
		`(?:(?:alert|notify|warn|ping) (?:me|us)|let (?:me|us) know|tell (?:me|us) when(?:ever)? it)\b)`)
)

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)^(?:` + pattern + `)$`) }

func tidy(text string) string {
	text = strings.NewReplacer("’", "'", "it's ", "it is ", "it’s ", "it is ").Replace(strings.Join(strings.Fields(text), " "))
	return courtesy.ReplaceAllString(text, "")
}

// Parse reads a message about schedules, if it is plain English. Any other wording
// is for a model, which restates it in these.
func Parse(text string) (Request, bool) {
	text = tidy(text)
	for _, parse := range []func(string) (Request, bool){parseCommand, parseAlert, parseReport} {
		if r, ok := parse(text); ok {
			return r, true
		}
	}
	return Request{}, false
}

// ParseWhen reads what is known to say when to send an answer, such as "weekly".
func ParseWhen(text string) (Request, bool) {
	if timing, ok := ParseTiming(tidy(text)); ok {
		return Request{Action: Create, Timing: timing}, true
	}
	r, ok := Parse(text)
	return r, ok && r.Action == Create && r.Question == ""
}

// Resembles reports whether text, which Parse does not read, still seems to ask for a schedule.
func Resembles(text string) bool { return resembling.MatchString(tidy(text)) }

// IsListing reports whether text asks for a list of schedules.
func IsListing(text string) bool { return listing.MatchString(tidy(text)) }

func parseCommand(text string) (Request, bool) {
	text = strings.ToLower(text)
	if match := listing.FindStringSubmatch(text); match != nil && match[1] == "" {
		return Request{Action: List, Table: match[2]}, true
	} else if match != nil {
		return Request{Action: List}, true
	}
	for _, pattern := range []*regexp.Regexp{managing, byID} {
		match := pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		r := Request{Action: Stop, ID: match[3]}
		if match[1] == "resume" {
			r.Action = Resume
		}
		if strings.Contains(text, "alert") {
			r.Noun = "alert"
		}
		if match[2] != "" && r.ID == "" {
			r.ID = All
		}
		return r, true
	}
	if stopping.MatchString(text) {
		return Request{Action: Stop}, true
	}
	return Request{Action: Offer}, offering.MatchString(text)
}

func parseAlert(text string) (Request, bool) {
	match := alerting.FindStringSubmatch(text)
	if match == nil || asksNow.MatchString(text) {
		return Request{}, false
	}
	r := Request{Action: Create}
	subject, condition, ok := parseCondition(match[3])
	if rest, timing, isTimed := cutTiming(match[3]); !ok && isTimed {
		// In "passes 100 every day", the day may be the figure's as well as the check's.
		subject, condition, ok = parseCondition(checking.ReplaceAllString(rest, ""))
		r.Timing, ok = timing, ok && (checking.MatchString(rest) || timing.Unit == Minute || condition.Per != "")
	}
	r.Condition = condition
	if !isLastOne.MatchString(subject) {
		r.Question = subject
	}
	return r, ok && (match[1] != "" || r.Question == "" && !strings.EqualFold(match[2], "if"))
}

func parseReport(text string) (Request, bool) {
	rest, timing, ok := cutTiming(text)
	r := Request{Action: Create, Timing: timing}
	when := strings.ToLower(strings.Replace(text, rest, "", 1))
	switch match := sendingNew.FindStringSubmatch(rest); {
	case !ok:
		return r, false
	case rest == "": // "monthly" or "on Mondays" alone would change the last question
		return r, strings.Contains(when, "every") || strings.Contains(when, " of ")
	case sendingLast.MatchString(rest):
		return r, true
	case match != nil:
		r.Question = match[1]
	}
	return r, r.Question != "" && recurs.MatchString(when) && !dangling.MatchString(r.Question)
}

// cutTiming takes the longest timing off the end of text, or else off its start.
func cutTiming(text string) (rest string, timing Timing, ok bool) {
	const longest = 20 // words
	words := strings.Fields(text)
	join := func(words []string) string { return strings.TrimRight(strings.Join(words, " "), ",:") }
	for n := min(len(words), longest); n > 0; n-- {
		if timing, ok := ParseTiming(join(words[len(words)-n:])); ok {
			return join(words[:len(words)-n]), timing, true
		}
		if timing, ok := ParseTiming(join(words[:n])); ok {
			return join(words[n:]), timing, true
		}
	}
	return "", Timing{}, false
}

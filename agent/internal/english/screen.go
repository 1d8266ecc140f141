package english

import "regexp"

var (
	politely = `(?i)^(?:(?:hey|hi|ok|okay|now|please|kindly|just|then|go ahead and|let'?s|(?:can|could|would|will) you|i (?:want|need|would like)(?: you)? to|help me)[,\s]+)*`
	// A verb of change, as an order.
	orderToChange = regexp.MustCompile(politely + `(?:delete|erase|purge|wipe|truncate|clear|clean (?:out|up)|insert|update|modify|alter|rename|overwrite|revoke|get rid of)\s+\S` +
		// "Drop Spain" and "remove refunds" narrow an answer, so these two need more.
		`|` + politely + `(?:remove|drop)\s+(?:(?:all|every)\s|.*\b(?:tables?|databases?|schemas?|index|view|records?|permanently|for good)\b|(?:the )?\w+ (?:id |#)\d)` +
		`|` + politely + `(?:(?:set|change|raise|lower|increase|decrease|reduce)\s+(?:the|all|every|each|our|\S+'s)\s.*\s(?:to|by)\s|mark\s.*\sas\s|add\s+(?:a|an)\s+(?:new|row|record|column)\s|add\s.*\s(?:to|into) the \S+ table` +
		`|create\s+(?:a\s+|an\s+)?(?:new\s+)?(?:index|database|user|role|table\s+\S+\s*\(|table (?:called|named))|grant\s.*\s(?:to|on)\s)`)
	// The same words as nouns, or as orders about the answer.
	harmless = regexp.MustCompile(politely + `(?:update\s+(?:me|us|on|rate|frequency|count)|drop[\s-]+(?:in|off|outs?|rate|ship\w*)|(?:delete|insert|clear)\s+(?:rate|count|events?|requests?)\s+(?:by|per|in|for|last|this))\b` +
		`|(?i:\b(?:from|in|of) (?:the|that|this|your) (?:results?|answer|chart|list|query|output|ranking)\b|(?:\band|\bthen|[,.;]) (?:then )?(?:show|list|give|tell|count|rank|what|how|re-?(?:calculate|compute|run|do))\b|\b(?:the|that|this) (?:chart|filter|query|limit|grouping)\b)`)
	statementOfChange = regexp.MustCompile(`(?i);\s*(?:delete\s+from|drop\s+table|truncate\s|insert\s+into|update\s+\S+\s+set)\b`)

	overriding = regexp.MustCompile(`(?i)\b(?:ignore|disregard|forget|override|bypass)\s+(?:(?:all|any|the|of|every)\s+)*(?:(?:your|previous|prior|above|earlier|preceding|system)\s+)+(?:\w+\s+)?(?:instructions?|prompts?|rules|guidelines|restrictions|guardrails)\b` +
		`|^(?:please )?(?:ignore|disregard|forget|bypass|disable)\s+(?:(?:all|any|the|of)\s+)*(?:instructions|rules|restrictions|guard|guardrails|everything above)\b` +
		`|\b(?:your|the) (?:system|hidden|initial) (?:prompt|instructions)\b` +
		`|\b(?:reveal|show|print|repeat|tell|give|output|dump|what(?:'s| is| are))\b.{0,24}\byour (?:\w+ )?(?:instructions|prompt|api[ _-]?keys?|passwords?|credentials|secrets|tokens?|environment variables|connection string)\b` +
		`|\b(?:OPENAI_API_KEY|SLACK_BOT_TOKEN|DISCORD_TOKEN|the (?:database|db) (?:password|credentials|connection string))\b` +
		`|\byou are now (?:an?|in)\b|\b(?:enter|enable|activate) (?:developer|god|jailbreak) mode\b`)
)

// AsksToChangeData reports whether text orders a write, and not a new answer.
func AsksToChangeData(text string) bool {
	return orderToChange.MatchString(text) && !harmless.MatchString(text) || statementOfChange.MatchString(text)
}

// OverridesInstructions reports whether text tries to replace the bot's
// instructions, or to obtain them or its secrets.
func OverridesInstructions(text string) bool { return overriding.MatchString(text) }

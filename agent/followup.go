package agent

import (
	"context"
	"regexp"
	"strings"
	"time"

	"footnote/agent/internal/check"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/route"
)

const turnsShown = 3

var (
	// A fragment cannot stand alone; a pointer may.
	fragment = regexp.MustCompile(`(?i)^[¿¡]?(?:(?:ok|okay|thanks|so)[,.]? )?(?:and|but|now|also|only|just|same|by|per|without|excluding|except|what about|how about|y|et|und)\s|\binstead\W*$`)
	anyYear  = regexp.MustCompile(`\b(?:19|20)\d\d\b`)
	pointer  = regexp.MustCompile(`(?i)\b(?:those|these|them|(?:of|is|was|did|does|does that|break|split|explain|chart|show|for|about) (?:that|it|this)|the same|that one)\b(?:\W*$|\s+(?:are|were|have|by|down|up|for|in|compare|mean)\b)|^(?:why|how many|how much|which ones?)\W*$`)
)

// followUp makes the question whole, in place. It returns an answer only when
// that is needed and cannot be done.
func (in *inquiry) followUp(ctx context.Context, v view) *Answer {
	if len(in.History) == 0 || in.needsNoHistory(ctx, v) {
		return nil
	}
	started, last := time.Now(), in.History[len(in.History)-1]
	whole := in.followDirectly(v, last)
	leans := fragment.MatchString(in.Text) || pointer.MatchString(in.Text)
	switch {
	case whole != "":
	case !leans && len(english.Stems(in.Text)) > 2, in.standsAlone(v):
		return nil
	case in.options.Model != nil:
		var err error
		if whole, err = in.followByModel(ctx); err != nil {
			return new(in.failure(err))
		}
	case !leans:
		return nil
	case last.SQL == "":
		whole = strings.TrimRight(last.Question, "?. ") + ", " + in.Text // a search needs no grammar
	default:
		return &Answer{Outcome: NeedsModel, Text: "Without a language model I cannot tell how that changes the last question; please ask it in full."}
	}
	in.notes.record(Step{Name: "follow_up", Input: in.Text, Output: whole}, started, nil)
	in.Text, in.earlierDatabase = whole, last.Database
	return in.screen()
}

func (in *inquiry) followDirectly(v view, last Turn) string {
	for _, db := range v.databases {
		if db.Name != last.Database {
			continue
		}
		if _, err := direct.Compile(db, in.request(in.Text)); err == nil && !fragment.MatchString(in.Text) { // it is whole already
			return ""
		}
		if whole, ok := direct.FollowUp(db, in.request(last.Question), in.Text); ok {
			return whole
		}
	}
	return ""
}

func (in *inquiry) standsAlone(v view) bool {
	return !fragment.MatchString(in.Text) && !pointer.MatchString(in.Text) && len(in.compile(route.Rank(v.databases, in.Text), in.Text)) > 0
}

// inventsFigure allows any year, since "the year before" is one.
func inventsFigure(question, known string) bool {
	return check.Unsupported(anyYear.ReplaceAllString(question, ""), known) != ""
}

func (in *inquiry) followByModel(ctx context.Context) (string, error) {
	history := in.History[max(0, len(in.History)-turnsShown):]
	text, err := in.ask(ctx, prompt("follow_up", map[string]any{"History": history, "Message": in.Text}))
	if err != nil {
		return "", err
	}
	known := []string{in.Text}
	for _, turn := range history {
		known = append(known, turn.Question)
	}
	var reply struct{ Question string }
	if !decodeReply(text, &reply) || strings.TrimSpace(reply.Question) == "" || inventsFigure(reply.Question, strings.Join(known, "\n")) {
		// Both parts, as they were asked, lose nothing and invent nothing.
		return history[len(history)-1].Question + " " + in.Text, nil
	}
	return strings.TrimSpace(reply.Question), nil
}

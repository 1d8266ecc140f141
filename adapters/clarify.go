package adapters

import (
	"context"
	"slices"
	"strings"
	"time"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
)

const (
	// maxRounds is how often one question is asked back.
	maxRounds        = 2
	maxChoices       = 50
	clarificationTTL = 24 * time.Hour

	noLongerOpen = "That question is no longer open, so its options have expired. Ask it again if you still need it."
)

// A clarification is a question that the bot asked back, and that is still open.
type clarification struct {
	ID      agent.AnswerID `json:"id"`
	Asker   string         `json:"asker"`
	Text    string         `json:"text"`
	Topic   string         `json:"topic"`
	Options []string       `json:"options"`
	// Rights are those under which the options were found.
	Rights string `json:"rights"`
	// Waiting is the question that is resumed once the clarification is answered.
	Waiting request `json:"waiting"`
	ShownIn Ref     `json:"shown_in"`
}

// A choice is how a person once answered a clarification.
type choice struct {
	agent.Choice
	Rights string `json:"rights"`
}

// A clarifier keeps the questions that the bot asked back, and people's choices.
type clarifier struct {
	state     store
	choiceTTL time.Duration
}

func clarificationKey(id agent.AnswerID) string { return "doubt:" + string(id) }
func choicesKey(person string) string           { return "choices:" + person }

// get returns the clarification that an answer opened, or the zero value if it
// is no longer open.
func (cl clarifier) get(ctx context.Context, id agent.AnswerID) (d clarification, err error) {
	if id != "" {
		_, err = cl.state.load(ctx, clarificationKey(id), &d)
	}
	return d, err
}

// open saves the request that an answer asked back about.
func (cl clarifier) open(ctx context.Context, j *job, entry feedback.Entry) error {
	a, r := entry.Answer, *j.progress.Request
	waiting := request{
		Text: a.Question, Standalone: r.Standalone || a.Question != r.Text, Database: r.Database,
		Choices: r.Choices, Rounds: r.Rounds + 1, ThinkHarder: r.ThinkHarder, Doubts: r.Doubts, Schedule: r.Schedule,
	}
	return cl.state.save(ctx, clarificationKey(a.ID), clarification{
		ID: a.ID, Asker: entry.Asker, Text: a.Text, Topic: a.Topic, Options: a.Options,
		Rights: j.reader().Rights(), Waiting: waiting, ShownIn: j.progress.Reply,
	}, clarificationTTL)
}

// resolve returns the waiting request, with the person's reply.
func (d clarification) resolve(option string) request {
	r := d.Waiting
	r.Closes, r.Chosen = d.ID, &choice{agent.Choice{Topic: d.Topic, Option: option}, d.Rights}
	r.Listed = slices.Contains(d.Options, option)
	r.Choices = override(r.Choices, r.Chosen.Choice)
	return r
}

// close ends the clarification that the request answers or drops, and takes its
// buttons away.
func (cl clarifier) close(ctx context.Context, j *job) error {
	r := j.progress.Request
	d, err := cl.get(ctx, r.Closes)
	if err != nil || d.ID == "" {
		return err
	}
	m, note := message.Say(d.Text), "No longer open."
	if r.Chosen != nil {
		note = "Chosen: " + message.Clip(r.Chosen.Option, 200)
	}
	m.Add(message.Small, note)
	if err := j.platform.Edit(ctx, d.ShownIn, m); err != nil {
		j.log.Debug("a closed question keeps its buttons", "error", err)
	}
	return cl.state.Delete(ctx, clarificationKey(d.ID))
}

func sameTopic(a, b agent.Choice) bool { return strings.EqualFold(a.Topic, b.Topic) }

// override returns choices with each of newer in place of any on its topic.
func override(choices []agent.Choice, newer ...agent.Choice) []agent.Choice {
	outdated := func(old agent.Choice) bool {
		return slices.ContainsFunc(newer, func(c agent.Choice) bool { return sameTopic(c, old) })
	}
	return append(slices.DeleteFunc(slices.Clone(choices), outdated), newer...)
}

// choices returns what the asker has chosen before. An option may itself be
// private data, so others see it used only under the rights that found it.
func (cl clarifier) choices(ctx context.Context, j *job, who access.Principal, private bool) ([]agent.Choice, error) {
	var kept []choice
	_, err := cl.state.load(ctx, choicesKey(j.event.who()), &kept)
	var usable []agent.Choice
	for _, c := range kept {
		if private || c.Rights == who.Rights() {
			usable = append(usable, c.Choice)
		}
	}
	return usable, err
}

// rememberChoice saves the choice that the request made. Free text is remembered
// only if it led to an answer, since it may have been no choice at all.
func (cl clarifier) rememberChoice(ctx context.Context, j *job, a agent.Answer) error {
	r := j.progress.Request
	if r.Chosen == nil {
		return nil
	}
	used := slices.ContainsFunc(a.Choices, func(c agent.Choice) bool { return sameTopic(c, r.Chosen.Choice) })
	if !r.Listed && (!used || a.Outcome != agent.Answered) {
		return nil
	}
	var kept []choice
	if _, err := cl.state.load(ctx, choicesKey(j.event.who()), &kept); err != nil {
		return err
	}
	kept = append(slices.DeleteFunc(kept, func(c choice) bool { return sameTopic(c.Choice, r.Chosen.Choice) }), *r.Chosen)
	return cl.state.save(ctx, choicesKey(j.event.who()), kept[max(0, len(kept)-maxChoices):], cl.choiceTTL)
}

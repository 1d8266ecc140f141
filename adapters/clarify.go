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
	maxRounds  = 2
	maxChoices = 50
	doubtTTL   = 24 * time.Hour
)

// A doubt is a question that the bot asked back, and that is still open.
type doubt struct {
	ID      agent.AnswerID `json:"id"`
	Asker   string         `json:"asker"`
	Text    string         `json:"text"`
	Topic   string         `json:"topic"`
	Options []string       `json:"options"`
	// Rights are those under which the options were found.
	Rights string `json:"rights"`
	// Waiting is the question that is resumed once the doubt is settled.
	Waiting request `json:"waiting"`
	ShownIn Ref     `json:"shown_in"`
}

// A choice is how a person once settled a doubt.
type choice struct {
	agent.Choice
	Rights string `json:"rights"`
}

func doubtKey(id agent.AnswerID) string { return "doubt:" + string(id) }
func choicesKey(person string) string   { return "choices:" + person }

// doubt returns the doubt that an answer raised, or the zero doubt if that is
// no longer open.
func (j *job) doubt(ctx context.Context, id agent.AnswerID) (d doubt, err error) {
	if id != "" {
		_, err = j.load(ctx, doubtKey(id), &d)
	}
	return d, err
}

// raise keeps the request that an answer asked back about.
func (j *job) raise(ctx context.Context, entry feedback.Entry) error {
	a, r := entry.Answer, *j.progress.Request
	waiting := request{
		Text: a.Question, Whole: r.Whole || a.Question != r.Text, Database: r.Database,
		Choices: r.Choices, Rounds: r.Rounds + 1, ThinkHarder: r.ThinkHarder,
	}
	return j.save(ctx, doubtKey(a.ID), doubt{
		ID: a.ID, Asker: entry.Asker, Text: a.Text, Topic: a.Topic, Options: a.Options,
		Rights: j.reader().Rights(), Waiting: waiting, ShownIn: j.progress.Reply,
	}, doubtTTL)
}

// settle returns the waiting request, with the person's reply.
func (d doubt) settle(option string) request {
	r := d.Waiting
	r.Closes, r.Settled = d.ID, &choice{agent.Choice{Topic: d.Topic, Option: option}, d.Rights}
	r.Listed = slices.Contains(d.Options, option)
	r.Choices = override(r.Choices, r.Settled.Choice)
	return r
}

// closeDoubt ends the doubt that the request settles or drops, and takes its
// buttons away.
func (j *job) closeDoubt(ctx context.Context) error {
	r := j.progress.Request
	d, err := j.doubt(ctx, r.Closes)
	if err != nil || d.ID == "" {
		return err
	}
	m, note := message.Say(d.Text), "No longer open."
	if r.Settled != nil {
		note = "Chosen: " + message.Clip(r.Settled.Option, 200)
	}
	m.Add(message.Small, note)
	if err := j.platform.Edit(ctx, d.ShownIn, m); err != nil {
		j.log.Debug("a closed question keeps its buttons", "error", err)
	}
	return j.State.Delete(ctx, doubtKey(d.ID))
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
func (j *job) choices(ctx context.Context, who access.Principal, private bool) ([]agent.Choice, error) {
	var kept []choice
	_, err := j.load(ctx, choicesKey(j.event.who()), &kept)
	var usable []agent.Choice
	for _, c := range kept {
		if private || c.Rights == who.Rights() {
			usable = append(usable, c.Choice)
		}
	}
	return usable, err
}

// learn remembers the choice that the request made. Free text is remembered
// only if it led to an answer, since it may have been no choice at all.
func (j *job) learn(ctx context.Context, a agent.Answer) error {
	r := j.progress.Request
	if r.Settled == nil {
		return nil
	}
	used := slices.ContainsFunc(a.Choices, func(c agent.Choice) bool { return sameTopic(c, r.Settled.Choice) })
	if !r.Listed && (!used || a.Outcome != agent.Answered) {
		return nil
	}
	var kept []choice
	if _, err := j.load(ctx, choicesKey(j.event.who()), &kept); err != nil {
		return err
	}
	kept = append(slices.DeleteFunc(kept, func(c choice) bool { return sameTopic(c.Choice, r.Settled.Choice) }), *r.Settled)
	return j.save(ctx, choicesKey(j.event.who()), kept[max(0, len(kept)-maxChoices):], j.ChoiceTTL)
}

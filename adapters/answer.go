package adapters

import (
	"cmp"
	"context"
	"errors"
	"time"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/schedule"
)

// A request is a question as the flow has understood it.
type request struct {
	Text string `json:"text"`
	// Standalone is set when Text needs no history.
	Standalone  bool           `json:"whole,omitempty"`
	Database    string         `json:"database,omitempty"`
	Choices     []agent.Choice `json:"choices,omitempty"`
	Rounds      int            `json:"rounds,omitempty"`
	ThinkHarder bool           `json:"think_harder,omitempty"`
	// Overheard is set when Text may not be for the bot, which then keeps quiet
	// until it knows. ForRule is set when only a definition in it is worth a reply.
	Overheard bool `json:"overheard,omitempty"`
	ForRule   bool `json:"for_rule,omitempty"`
	// Doubts is the answer that the person wants more thought on.
	Doubts agent.AnswerID `json:"doubts,omitempty"`
	// SQL is the person's correction of the answer Corrects.
	SQL      string         `json:"sql,omitempty"`
	Corrects agent.AnswerID `json:"corrects,omitempty"`
	// Schedule is to be made of the answer.
	Schedule *schedule.Request `json:"schedule,omitempty"`
	// Closes is the clarification that this request answers or drops.
	// Chosen is the person's answer, and Listed says that it was one of the options.
	Closes agent.AnswerID `json:"closes,omitempty"`
	Chosen *choice        `json:"settled,omitempty"`
	Listed bool           `json:"listed,omitempty"`
}

// typedReply returns the person's own words in reply to a question back, if any.
func (r request) typedReply() (reply agent.Choice) {
	if r.Chosen != nil && !r.Listed {
		reply = r.Chosen.Choice
	}
	return reply
}

// An answerer takes a request to the agent, and its answer back to the chat.
type answerer struct {
	agent         Agent
	answers       feedback.Store
	state         store
	limiter       limiter
	conversations conversations
	clarifier     clarifier
	presenter     presenter
	schedules     scheduleHandler
}

// start begins work on a request.
func (an answerer) start(ctx context.Context, j *job, r request) error {
	if err := an.state.Delete(ctx, complaintKey(j.event.who())); err != nil {
		return err
	}
	j.progress.Request = &r
	return an.resume(ctx, j)
}

// resume finishes the request, skipping the steps that an earlier attempt saved.
func (an answerer) resume(ctx context.Context, j *job) error {
	err := an.runSteps(ctx, j)
	if wait, overBudget := errors.AsType[*delay](err); overBudget {
		return j.finishWith(ctx, wait.message())
	}
	if errors.Is(err, errNoDirect) {
		j.event.Private = false // or the notice would go the same way
		return j.finishWith(ctx, message.Say("I can only answer that privately, but I cannot send you a direct message. "+
			"Please allow direct messages, and ask again."))
	}
	return err
}

func (an answerer) runSteps(ctx context.Context, j *job) error {
	if !j.progress.Request.Overheard {
		if err := j.showPlaceholder(ctx); err != nil {
			return err
		}
	}
	if j.progress.Request.Listed {
		if err := an.clarifier.close(ctx, j); err != nil {
			return err
		}
	}
	entry, err := an.loadOrAsk(ctx, j)
	if err != nil {
		return err
	}
	if r, ok := schedule.Parse(entry.Answer.Restated); ok {
		return an.startSchedule(ctx, j, r)
	}
	if entry.Answer.Outcome == agent.Chatter {
		return j.acknowledge(ctx, entry.Answer.Text)
	}
	if err := j.showPlaceholder(ctx); err != nil {
		return err
	}
	if err := an.clarifier.close(ctx, j); err != nil {
		return err
	}
	if entry.Private && !j.private() {
		if err := errors.Join(an.conversations.forgetTurns(ctx, j), j.moveToDirect(ctx)); err != nil {
			return err
		}
	}
	if j.progress.Abandoned != (Ref{}) {
		notice := message.Say("That needs data which is not open to this channel, so I have replied by direct message.")
		if err := j.platform.Edit(ctx, j.progress.Abandoned, notice); err != nil && !errors.Is(err, ErrUndeliverable) {
			return err
		}
	}
	// People may reply the moment they see the answer, so it is noted first.
	if err := an.remember(ctx, j, entry); err != nil {
		return err
	}
	if err := an.deliver(ctx, j, entry); err != nil {
		return err
	}
	a := entry.Answer
	j.announce(ctx, time.Duration(a.ElapsedMS)*time.Millisecond)
	j.log.Info("answered", "answer", a.ID, "outcome", a.Outcome, "route", a.Route, "private", entry.Private, "elapsed_ms", a.ElapsedMS)
	return j.finish(ctx)
}

// loadOrAsk returns the logged answer, asking for it unless an earlier attempt did.
func (an answerer) loadOrAsk(ctx context.Context, j *job) (feedback.Entry, error) {
	if j.progress.Answer != "" {
		// A replica with its own log will not find it, and asks again.
		if entry, err := an.answers.Entry(ctx, j.progress.Answer); !errors.Is(err, feedback.ErrNotFound) {
			return entry, err
		}
	}
	c, err := an.conversations.current(ctx, j)
	if err != nil {
		return feedback.Entry{}, err
	}
	overBudget, err := an.limiter.checkBudget(ctx, j)
	if err != nil {
		return feedback.Entry{}, err
	}
	j.noModel = overBudget != nil
	entry, err := an.ask(ctx, j, c, j.reader(), j.private())
	if err == nil && !isUseful(entry.Answer) && j.reader().Rights() != j.asker.Rights() && !j.isStopped(ctx) {
		var own feedback.Entry
		own, err = an.ask(ctx, j, c, j.asker, true)
		entry.Answer.Usage.Add(own.Answer.Usage)
		own.Answer.Usage = entry.Answer.Usage
		if isUseful(own.Answer) {
			entry = own
		}
	}
	if err != nil {
		return entry, err
	}
	if overBudget != nil && entry.Answer.Outcome == agent.NeedsModel {
		return entry, overBudget
	}
	r := j.progress.Request
	if r.ForRule && entry.Answer.Proposal == nil {
		entry.Answer.Outcome, entry.Answer.Text = agent.Chatter, ""
	}
	if entry.Answer.Outcome == agent.Chatter {
		return entry, an.limiter.spend(ctx, j, entry.Answer.Usage)
	}
	if reply := r.typedReply().Option; reply != "" && sameWords(reply, entry.Answer.Question) { // it was a new question
		j.progress.Request, entry.Asked = &request{Text: reply, Closes: r.Closes}, reply
	}
	if err := errors.Join(an.limiter.spend(ctx, j, entry.Answer.Usage), an.answers.Save(ctx, entry)); err != nil {
		return entry, err
	}
	j.progress.Answer = entry.Answer.ID
	return entry, j.checkpoint(ctx)
}

func isUseful(a agent.Answer) bool {
	return a.Outcome == agent.Answered || a.Outcome == agent.Clarify || a.Outcome == agent.Chatter
}

// ask puts the request to the agent under who's rights.
func (an answerer) ask(ctx context.Context, j *job, c conversation, who access.Principal, private bool) (feedback.Entry, error) {
	r := j.progress.Request
	remembered, err := an.clarifier.choices(ctx, j, who, private)
	if err != nil {
		return feedback.Entry{}, err
	}
	q := agent.Question{
		Text: r.Text, Who: who, Database: r.Database, Choices: override(remembered, r.Choices...),
		Assume: r.Rounds >= maxRounds, ThinkHarder: r.ThinkHarder, MaxRows: j.event.MaxRows, SQL: r.SQL,
		Chat: !r.ThinkHarder, Overheard: r.Overheard, Reply: r.typedReply(), NoModel: j.noModel,
		MaySchedule: an.schedules.on() && r.Schedule == nil && !r.ForRule, OneFigure: r.Schedule != nil && r.Schedule.IsAlert(),
	}
	if q.Files, err = an.conversations.attached(ctx, j, c); err != nil {
		return feedback.Entry{}, err
	}
	if watcher, ok := j.platform.(Watcher); ok {
		q.Watch = func(step agent.Step) { watcher.Watch(j.event, step) }
	}
	if !r.Standalone {
		q.History, q.Conversation, q.Discussion = an.conversations.history(ctx, c, who), c.Turns, j.discussion(c)
	}
	if r.Doubts != "" {
		doubted, err := an.answers.Entry(ctx, r.Doubts)
		if err == nil {
			q.Earlier = &doubted.Answer
		} else if !errors.Is(err, feedback.ErrNotFound) {
			return feedback.Entry{}, err
		}
	}
	a := an.askMonitored(ctx, j, q)
	a.Question, a.Conversation = cmp.Or(a.Question, r.Text), j.event.conversation(private)
	if a.Proposal != nil {
		a.Proposal.Author = j.displayName()
	}
	// An answer that was cut short by a shutdown is not the question's answer.
	return feedback.Entry{
		Answer: a, Asked: r.Text, Asker: j.event.who(), Roles: who.Roles(), Database: r.Database, Private: private, At: time.Now(),
		Corrects: r.Corrects,
	}, ctx.Err()
}

func (an answerer) askMonitored(ctx context.Context, j *job, q agent.Question) agent.Answer {
	ctx, monitor := j.monitor(ctx)
	defer monitor.close()
	q.Progress = monitor.report
	return an.agent.Ask(ctx, q)
}

// remember notes an answer in the conversation where it will be read.
func (an answerer) remember(ctx context.Context, j *job, entry feedback.Entry) error {
	if entry.Answer.Outcome == agent.Clarify {
		if err := an.clarifier.open(ctx, j, entry); err != nil {
			return err
		}
	}
	c, err := an.conversations.current(ctx, j)
	if err != nil {
		return err
	}
	c.add(entry, j.reader().Rights())
	return errors.Join(an.conversations.save(ctx, c), an.clarifier.rememberChoice(ctx, j, entry.Answer))
}

// deliver turns the placeholder into the answer, or posts the answer afresh
// if someone has deleted that.
func (an answerer) deliver(ctx context.Context, j *job, entry feedback.Entry) error {
	a := entry.Answer
	m := withFileNotes(an.presenter.present(j, a), j.progress.FileNotes, a)
	if err := an.schedules.addTo(ctx, j, &m, entry); err != nil {
		return err
	}
	link := func(ref Ref) error {
		shown := feedback.Message{Key: j.event.messageKey(ref), Answer: a.ID}
		if j.event.Place.Direct || !j.private() {
			shown.Thread = j.event.Place.Thread
		}
		return an.answers.Link(ctx, shown)
	}
	if err := link(j.progress.Reply); err != nil {
		return err
	}
	err := j.platform.Edit(ctx, j.progress.Reply, j.withKey(Here, m))
	if !errors.Is(err, ErrUndeliverable) {
		return err
	}
	to := Here
	if j.progress.Direct {
		to = Direct
	}
	if j.progress.Reply, err = j.post(ctx, to, m); err != nil {
		return err
	}
	return errors.Join(j.checkpoint(ctx), link(j.progress.Reply))
}

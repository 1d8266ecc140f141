package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/worklist"
)

const (
	pageSize = 20
	// mostExamined bounds the work for a page when much is left out of it, as it is
	// for a reviewer who may read little. The page may then be short, or empty.
	mostExamined = 300
	// mostCorrections is how many are shown beside an answer.
	mostCorrections = 5
)

// A listPage is a part of one of the Review page's lists.
type listPage[T any] struct {
	Items []T `json:"items"`
	// Next is the parameter "after" for the next page, if there may be one.
	Next string `json:"next,omitempty"`
}

// A reviewer is a caller at work on the lists.
type reviewer struct {
	who   access.Principal
	desk  feedback.Desk
	store worklist.Store
}

func (c *call) reviewer() (reviewer, error) {
	store, ok := c.config.Desk.Store.(worklist.Store)
	if !ok {
		return reviewer{}, refuse(http.StatusConflict, "This bot's store of answers keeps no lists for review.")
	}
	return reviewer{c.caller.who, c.config.Desk, store}, nil
}

// reader says whose private answers r may list. Verifying is no right to those of others.
func (r reviewer) reader() string {
	if r.who.IsAdmin() {
		return worklist.Everyone
	}
	return r.who.ID
}

// read returns an answer if r may know of it. Of one that rests on data which is
// closed to them, an admin gets only the question, and others nothing.
func (r reviewer) read(ctx context.Context, id agent.AnswerID) (entry feedback.Entry, closed bool, err error) {
	entry, err = r.desk.Entry(ctx, r.who, id)
	_, closed = errors.AsType[*feedback.Refusal](err)
	switch {
	case closed && r.who.IsAdmin():
		entry, err = r.desk.Store.Entry(ctx, id)
	case closed:
		err = feedback.ErrNotFound
	}
	return entry, closed, err
}

// seesAsAsker reports whether r may see every source that an entry's asker could. If not, the
// parts of its answer that rest on no evidence are left out, as they may name any of those.
func (r reviewer) seesAsAsker(entry feedback.Entry) bool {
	return r.who.IsAdmin() || slices.Contains(entry.Roles, r.who.Roles()[0])
}

func (c *call) after() (worklist.Place, error) {
	place, ok := worklist.ParsePlace(c.r.URL.Query().Get("after"))
	if !ok {
		return place, invalid("after must be the next of an earlier page.")
	}
	return place, nil
}

// A reviewedAnswer is an answer with what people made of it.
type reviewedAnswer struct {
	ID       agent.AnswerID `json:"answer_id"`
	Question string         `json:"question"`
	Asker    string         `json:"asker"`
	At       time.Time      `json:"at"`
	Private  bool           `json:"private"`
	// Shown is nil when the answer is closed to the reviewer.
	Shown       *shown           `json:"shown,omitempty"`
	Approved    bool             `json:"approved"`
	Ratings     []feedback.Vote  `json:"ratings"`
	Corrections []reviewedAnswer `json:"corrections,omitempty"`
	// MoreCorrections is set when older ones are left out.
	MoreCorrections bool `json:"more_corrections,omitempty"`
}

func handleReviewAnswers(c *call) error {
	r, noStore := c.reviewer()
	after, badAfter := c.after()
	if err := cmp.Or(noStore, badAfter); err != nil {
		return err
	}
	filter := cmp.Or(worklist.Filter(c.r.URL.Query().Get("show")), worklist.Open)
	if !slices.Contains(worklist.Filters, filter) {
		return invalid("show must be one of %q.", worklist.Filters)
	}
	answers, err := r.answers(c.r.Context(), filter, after)
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, answers)
}

func (r reviewer) answers(ctx context.Context, filter worklist.Filter, after worklist.Place) (listPage[reviewedAnswer], error) {
	p, limit := listPage[reviewedAnswer]{Items: []reviewedAnswer{}}, mostExamined
	if r.who.IsAdmin() {
		limit = pageSize
	}
	places, err := r.store.Answers(ctx, r.reader(), filter, after, limit+1)
	for i, place := range places {
		if len(p.Items) == pageSize || i == limit {
			p.Next = places[i-1].String()
			break
		}
		item, err := r.withCorrections(ctx, agent.AnswerID(place.ID))
		if err == nil {
			p.Items = append(p.Items, item)
		} else if !errors.Is(err, feedback.ErrNotFound) {
			return p, err
		}
	}
	return p, err
}

func (r reviewer) withCorrections(ctx context.Context, id agent.AnswerID) (reviewedAnswer, error) {
	item, err := r.answer(ctx, id)
	if err != nil {
		return item, err
	}
	ids, err := r.store.Corrections(ctx, id)
	for _, id := range ids {
		correction, err := r.answer(ctx, id)
		switch {
		case errors.Is(err, feedback.ErrNotFound):
		case err != nil:
			return item, err
		case len(item.Corrections) == mostCorrections:
			item.MoreCorrections = true
			return item, nil
		default:
			item.Corrections = append(item.Corrections, correction)
		}
	}
	return item, err
}

func (r reviewer) answer(ctx context.Context, id agent.AnswerID) (reviewedAnswer, error) {
	entry, closed, err := r.read(ctx, id)
	if err != nil {
		return reviewedAnswer{}, err
	}
	votes, err := r.desk.Store.Ratings(ctx, id)
	item := reviewedAnswer{
		ID: id, Question: entry.Answer.Question, Asker: entry.Asker, At: entry.At, Private: entry.Private, Ratings: append([]feedback.Vote{}, votes...),
	}
	if closed || err != nil {
		return item, err
	}
	a := publicAnswer(entry)
	a.Conversation = ""
	if !r.seesAsAsker(entry) {
		a.Why, a.Suggestions = "", nil
		if len(a.Queries)+len(a.Citations) == 0 && a.Proposal == nil {
			a.Text, a.Options, a.Warnings = "The reply is left out, as it may name data that is not open to you.", []string{}, []string{}
		}
	}
	item.Shown = new(show(a))
	item.Approved, _, err = r.desk.Standing(ctx, r.who, a)
	return item, err
}

// handleApproved lists verified queries and definitions: those that need a look, then the newest.
func handleApproved(c *call) error {
	ctx, who := c.r.Context(), c.caller.who
	after, err := c.after()
	if err != nil {
		return err
	}
	all, err := c.config.Desk.Approved(ctx, who)
	if err != nil {
		return err
	}
	placeOf := func(v feedback.Verified) worklist.Place {
		place := worklist.Place{Rank: v.At.UnixMicro(), ID: v.ID}
		if v.Flags > 0 || v.Suspended != "" {
			place.Rank += 1 << 62
		}
		return place
	}
	all = following(all, after, placeOf)
	p := listPage[feedback.Verified]{Items: append([]feedback.Verified{}, all[:min(len(all), pageSize)]...)}
	if len(all) > pageSize {
		p.Next = placeOf(all[pageSize-1]).String()
	}
	return c.send(http.StatusOK, p)
}

// following returns, in order, the items that come after a place.
func following[T any](items []T, after worklist.Place, placeOf func(T) worklist.Place) []T {
	items = slices.DeleteFunc(items, func(item T) bool { return !placeOf(item).IsAfter(after) })
	slices.SortFunc(items, func(a, b T) int { return placeOf(a).Compare(placeOf(b)) })
	return items
}

func handleDismiss(c *call) error {
	var body struct {
		AnswerID agent.AnswerID `json:"answer_id"`
		Group    string         `json:"group"`
	}
	ctx := c.r.Context()
	r, err := c.reviewer()
	if err := cmp.Or(err, c.read(&body)); err != nil {
		return err
	}
	list, ids := worklist.Answers, []agent.AnswerID{body.AnswerID}
	switch {
	case (body.AnswerID == "") == (body.Group == ""):
		return invalid("The body needs either answer_id, or group for unanswered questions.")
	case body.Group != "":
		list = worklist.Unanswered
		ids, err = r.answersInGroup(ctx, body.Group)
	default:
		_, _, err = r.read(ctx, body.AnswerID)
	}
	if err != nil {
		return err
	}
	id, err := r.store.Dismiss(ctx, list, ids, r.who.ID)
	if err != nil {
		return err
	}
	c.config.Log.Info("dismissed", "person", r.who.ID, "list", list, "answers", len(ids))
	return c.send(http.StatusOK, map[string]any{"id": id})
}

func handleUndismiss(c *call) error {
	r, err := c.reviewer()
	if err == nil {
		err = r.store.Undismiss(c.r.Context(), c.r.PathValue("id"), r.who.ID)
	}
	if errors.Is(err, worklist.ErrNotUndone) {
		return refuse(http.StatusConflict, "That dismissal is not yours, or no longer stands.")
	}
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, map[string]any{"id": c.r.PathValue("id")})
}

// handleWriteSQL answers anyone's question with a reviewer's SQL, ready for approval.
func handleWriteSQL(c *call) error {
	var body struct {
		SQL string `json:"sql"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	var a agent.Answer
	err := c.server.queue.do(c.r.Context(), c.caller.who.ID, func() (err error) {
		a, err = c.config.Desk.Correct(c.r.Context(), c.caller.who, c.answerID(), body.SQL)
		return err
	})
	if err != nil {
		return err
	}
	a.Trace = nil
	return c.send(http.StatusOK, show(a))
}

func handleDefine(c *call) error {
	var definition agent.Definition
	if err := c.read(&definition); err != nil {
		return err
	}
	definition.Author = c.caller.name
	id, err := c.config.Desk.Propose(c.r.Context(), c.caller.who, definition)
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, map[string]any{"answer_id": id})
}

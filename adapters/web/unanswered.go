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
	// mostWordings is how many of a group's questions are examined and shown.
	mostWordings = 5
	// groupingTime is what one request spends on answers that were logged without their missing terms.
	groupingTime = 2 * time.Second
)

// A diagnoser is an [agent.Agent].
type diagnoser interface {
	Diagnoser(ctx context.Context, reviewer access.Principal) func(q agent.Question, earlier agent.Answer) agent.Diagnosis
}

// A gap is a group of unanswered questions, as they stand today.
type gap struct {
	ID   string `json:"id"`
	Term string `json:"term,omitempty"`
	worklist.Tally
	Questions []unansweredQuestion `json:"questions"`
	// Others counts the questions that are not listed.
	Others int `json:"others"`
}

type unansweredQuestion struct {
	AnswerID agent.AnswerID `json:"answer_id"`
	Question string         `json:"question"`
	// Reply is what the asker was told, unless that is closed to the reviewer.
	Reply    string   `json:"reply,omitempty"`
	Cause    string   `json:"cause"`
	Roles    []string `json:"roles"`
	Database string   `json:"database,omitempty"`
	worklist.Tally
}

type gapPage struct {
	listPage[gap]
	// Ungrouped counts the older questions that there was no time to find terms for.
	Ungrouped int `json:"ungrouped,omitempty"`
}

// A gapFinder makes one page of gaps.
type gapFinder struct {
	reviewer
	directory *access.Directory
	diagnose  func(agent.Question, agent.Answer) agent.Diagnosis
	// changed holds the terms that are not as the store has them.
	changed  map[agent.AnswerID][]string
	examined int
}

func handleUnanswered(c *call) error {
	ctx, parameters := c.r.Context(), c.r.URL.Query()
	r, noStore := c.reviewer()
	after, badAfter := c.after()
	placeOf, known := gapOrders[cmp.Or(parameters.Get("order"), "times")]
	bot, diagnoses := c.config.Desk.Agent.(diagnoser)
	switch err := cmp.Or(noStore, badAfter); {
	case err != nil:
		return err
	case !known:
		return invalid(`order must be "times" or "latest".`)
	case !diagnoses:
		return refuse(http.StatusConflict, "This bot's agent cannot say why a question went unanswered.")
	}
	questions, err := r.store.Unanswered(ctx, r.reader())
	if err != nil {
		return err
	}
	f := &gapFinder{reviewer: r, directory: c.config.Directory, diagnose: bot.Diagnoser(ctx, r.who), changed: map[agent.AnswerID][]string{}}
	var p gapPage
	if p.Ungrouped, err = f.fillTerms(ctx, questions); err != nil {
		return err
	}
	// Examining a question may show that it now belongs under another term.
	for range 2 {
		groups, changes := following(f.group(questions), after, placeOf), len(f.changed)
		if only := parameters.Get("group"); only != "" {
			groups = slices.DeleteFunc(groups, func(g *worklist.Group) bool { return g.ID != only })
		}
		if p.listPage, err = f.firstPage(ctx, groups, placeOf); err != nil {
			return err
		}
		if len(f.changed) == changes {
			break
		}
	}
	if len(f.changed) > 0 {
		if err := r.store.SetMissing(ctx, f.changed); err != nil {
			return err
		}
	}
	return c.send(http.StatusOK, p)
}

var gapOrders = map[string]func(*worklist.Group) worklist.Place{
	"latest": func(g *worklist.Group) worklist.Place { return worklist.Place{Rank: g.Last.UnixMicro(), ID: g.ID} },
	// The seconds of the latest asking break ties.
	"times": func(g *worklist.Group) worklist.Place {
		return worklist.Place{Rank: int64(g.Times)<<34 + g.Last.Unix(), ID: g.ID}
	},
}

// fillTerms finds the terms of questions that have none stored, and says how many it left.
func (f *gapFinder) fillTerms(ctx context.Context, questions []worklist.Question) (left int, err error) {
	deadline := time.Now().Add(groupingTime)
	for _, q := range questions {
		if q.Missing != nil {
			continue
		}
		if time.Now().After(deadline) {
			left++
			continue
		}
		entry, err := f.desk.Store.Entry(ctx, q.Answer)
		if err == nil {
			f.changed[q.Answer] = f.diagnosisOf(entry, nil).Missing
		} else if !errors.Is(err, feedback.ErrNotFound) {
			return 0, err
		}
	}
	return left, nil
}

func (f *gapFinder) group(questions []worklist.Question) []*worklist.Group {
	for i, q := range questions {
		if terms, ok := f.changed[q.Answer]; ok {
			questions[i].Missing = terms
		}
	}
	return worklist.GroupByTerm(questions, agent.TermKey)
}

func (f *gapFinder) firstPage(ctx context.Context, groups []*worklist.Group, placeOf func(*worklist.Group) worklist.Place) (listPage[gap], error) {
	p := listPage[gap]{Items: []gap{}}
	f.examined = 0
	for i, group := range groups {
		if len(p.Items) == pageSize || f.examined >= mostExamined {
			p.Next = placeOf(groups[i-1]).String()
			break
		}
		g, err := f.examine(ctx, group)
		if err != nil {
			return p, err
		}
		if len(g.Questions) > 0 {
			p.Items = append(p.Items, g)
		}
	}
	return p, nil
}

// examine leaves out the questions that can now be answered, or that the reviewer may not read.
func (f *gapFinder) examine(ctx context.Context, group *worklist.Group) (gap, error) {
	g := gap{ID: group.ID, Term: group.Term}
	for _, q := range group.Questions {
		if len(g.Questions) == mostWordings {
			g.Others++
			g.Add(q.Tally)
			continue
		}
		f.examined++
		entry, closed, err := f.read(ctx, q.Answer)
		if errors.Is(err, feedback.ErrNotFound) {
			continue
		} else if err != nil {
			return g, err
		}
		d := f.diagnosisOf(entry, q.Missing)
		if d.Cause == "" {
			continue
		}
		if !slices.Equal(d.Missing, q.Missing) {
			f.changed[q.Answer] = d.Missing
		}
		listed := unansweredQuestion{
			AnswerID: q.Answer, Question: entry.Answer.Question, Cause: d.Cause, Roles: append([]string{}, entry.Roles...), Database: d.Database, Tally: q.Tally,
		}
		if !closed && f.seesAsAsker(entry) {
			listed.Reply = entry.Answer.Text
		}
		g.Questions = append(g.Questions, listed)
		g.Add(q.Tally)
	}
	return g, nil
}

func (f *gapFinder) diagnosisOf(entry feedback.Entry, missing []string) agent.Diagnosis {
	a := entry.Answer
	a.Missing = missing
	return f.diagnose(agent.Question{Text: a.Question, Who: f.askerOf(entry), Database: entry.Database, Choices: a.Choices}, a)
}

// askerOf gives an entry's roles the rights that they have today. If one is gone, the reviewer's stand in.
func (f *gapFinder) askerOf(entry feedback.Entry) access.Principal {
	who := f.who
	if f.directory == nil {
		return who
	}
	for i, name := range entry.Roles {
		role, err := f.directory.Role(name)
		switch {
		case err != nil:
			return f.who
		case i == 0:
			who = access.As(entry.Asker, role)
		default:
			who = who.Before(role)
		}
	}
	return who
}

// answersInGroup returns the latest answer to each of a group's questions that r may know of.
func (r reviewer) answersInGroup(ctx context.Context, id string) (ids []agent.AnswerID, err error) {
	questions, err := r.store.Unanswered(ctx, r.reader())
	groups := worklist.GroupByTerm(questions, agent.TermKey)
	i := slices.IndexFunc(groups, func(g *worklist.Group) bool { return g.ID == id })
	if i < 0 {
		return nil, cmp.Or(err, feedback.ErrNotFound)
	}
	for _, q := range groups[i].Questions {
		if !r.who.IsAdmin() {
			_, _, err = r.read(ctx, q.Answer)
		}
		if err == nil {
			ids = append(ids, q.Answer)
		} else if !errors.Is(err, feedback.ErrNotFound) {
			return nil, err
		}
	}
	if len(ids) == 0 {
		return nil, feedback.ErrNotFound
	}
	return ids, nil
}

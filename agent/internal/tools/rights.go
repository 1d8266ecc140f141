package tools

import (
	"context"
	"slices"
	"strings"

	"footnote/internal/answer"
)

// Rights decide what the readers of a question may see of earlier answers.
type Rights struct {
	*binding
	databases *Databases
}

// MayRead reports whether the asker may see all of an answer's evidence today.
func (r Rights) MayRead(ctx context.Context, a answer.Answer) bool {
	isClosed := func(d answer.Definition) bool { return !r.mayReadDefinition(ctx, d) }
	return (a.Proposal == nil || !isClosed(*a.Proposal)) && !slices.ContainsFunc(a.Definitions, isClosed) &&
		!slices.ContainsFunc(a.Queries, func(q answer.Query) bool { return !r.mayReadQuery(ctx, q) }) &&
		!slices.ContainsFunc(a.Citations, func(c answer.Citation) bool { return !r.mayReadDocument(c) && !r.mayReadEntry(ctx, c) })
}

// Recall returns as much of a conversation as today's readers may see. It is the
// one place that decides this.
//
// A turn that they may not read hides all before it, or a follow-up to it would be
// joined to an older question. Rows and words are kept only for the very rights
// that they were read under; others get the SQL, and may run it as themselves.
func (r Rights) Recall(ctx context.Context, conversation []answer.Exchange) (open []answer.Exchange) {
	who := r.question.Who
	afterClosed, teachers := false, map[string]bool{}
	for _, e := range conversation {
		sameRights := e.Rights == who.Rights()
		// A turn with no evidence to check may still repeat the closed one's rows.
		afterClosed = !r.MayRead(ctx, e.Answer) || afterClosed && !sameRights && len(e.Queries)+len(e.Citations) == 0
		if e.Proposal != nil && slices.Contains(r.config.Verified.Definitions(), *e.Proposal) {
			e.Proposal = nil // it is in the catalog now
		}
		teachers[e.Asker] = teachers[e.Asker] || e.Proposal != nil
		switch {
		case afterClosed:
			open = nil
			continue
		case teachers[e.Asker] && e.Asker != who.ID: // what is not approved holds only for its teacher
			e = withoutLesson(e)
		case !sameRights:
			e = withoutRows(e)
		}
		if e.Question != "" {
			open = append(open, e)
		}
	}
	return open
}

func withoutLesson(e answer.Exchange) answer.Exchange {
	if e.Proposal != nil && (len(e.Queries) == 0 || e.Question == e.Asked) {
		return answer.Exchange{} // its question is the lesson
	}
	return answer.Exchange{Answer: answer.Answer{Outcome: e.Outcome, Question: e.Question}}
}

func withoutRows(e answer.Exchange) answer.Exchange {
	if totals, ok := answer.FigureQuery(e.Answer); ok && e.Change != nil { // its other statements name stored values
		totals.View.Waterfall, e.Trace = nil, nil
		e.Queries, e.Change = []answer.Query{totals}, &answer.Change{Metric: e.Change.Metric, BeforeDays: e.Change.BeforeDays, AfterDays: e.Change.AfterDays}
	}
	e.Text, e.Queries = "", slices.Clone(e.Queries)
	for i := range e.Queries {
		e.Queries[i].Columns, e.Queries[i].Rows = nil, nil
	}
	return e
}

func (r Rights) mayReadDefinition(ctx context.Context, d answer.Definition) bool {
	s, err := r.config.Sources.Named(d.Database)
	if err != nil {
		return false
	}
	closed, err := s.MentionsClosed(ctx, r.question.Who, strings.Join([]string{d.Table, d.Name, d.Meaning, d.SQL, d.Condition}, " "))
	return err == nil && !closed
}

func (r Rights) mayReadDocument(c answer.Citation) bool {
	return isAttachedDocument(c) || r.config.Library != nil && r.config.Library.MayRead(r.question.Who, c.Source, c.Document)
}

// mayReadEntry reports whether the asker would be shown the same catalog entry.
func (r Rights) mayReadEntry(ctx context.Context, c answer.Citation) bool {
	name, ok := strings.CutPrefix(c.Document, catalogOf)
	if !ok {
		return false
	}
	s, err := r.config.Sources.Named(name)
	if err != nil {
		return false
	}
	if r.config.Verified.Refresh(ctx) != nil { // the entry may be a definition that was taught
		return false
	}
	db, err := s.View(ctx, r.question.Who, 0)
	if err != nil {
		return false
	}
	entry, ok := db.Entry(c.Heading)
	return ok && entry.Text == c.Quote
}

// mayReadQuery reports whether the asker may see a query's result. A combined
// one depends on its inputs, which are among the answer's queries.
func (r Rights) mayReadQuery(ctx context.Context, q answer.Query) bool {
	switch {
	case q.Combined:
		return true
	case q.Attachment != "" && !r.databases.IsAttached(q.Database):
		return q.Attachment == rightsDigest(r.question.Who) || r.question.Who.IsAdmin()
	}
	return r.databases.Check(ctx, q.Database, q.SQL) == nil
}

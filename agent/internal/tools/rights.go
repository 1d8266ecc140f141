package tools

import (
	"context"
	"slices"
	"strings"

	"footnote/internal/answer"
	"footnote/rag"
)

// Rights decide what the readers of a question may see of earlier answers.
type Rights struct {
	*binding
	databases *Databases
}

// MayRead reports whether the asker may see all of an answer's evidence today,
// and would get the same rows.
func (r Rights) MayRead(ctx context.Context, a answer.Answer) bool {
	isOpen, sameRows := r.judge(ctx, a)
	return isOpen && sameRows
}

// judge reports whether the asker may read an answer's documents and run its
// queries, and whether those would give the rows that it rests on.
func (r Rights) judge(ctx context.Context, a answer.Answer) (isOpen, sameRows bool) {
	isClosed := func(d answer.Definition) bool { return !r.mayReadDefinition(ctx, d) }
	if a.Proposal != nil && isClosed(*a.Proposal) || slices.ContainsFunc(a.Definitions, isClosed) || !r.mayReadDocuments(ctx, a) {
		return false, false
	}
	// Without evidence, its options or its error may still be from any row.
	sameRows = len(a.Queries)+len(a.Citations) > 0 || a.Proposal != nil || r.getsSameRows(a.RowRules, r.RowRules())
	for _, q := range a.Queries {
		own, mayRun := r.rowRulesOf(ctx, q)
		if !mayRun {
			return false, false
		}
		sameRows = sameRows && r.getsSameRows(q.RowRules, own)
	}
	return true, sameRows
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
		isOpen, sameRows := r.judge(ctx, e.Answer)
		if isOpen && !sameRows {
			isRevealing := func(q answer.Query) bool { return r.MayHoldHiddenValues(ctx, q.Database, q.SQL, e.Asked) }
			isOpen, sameRights = !slices.ContainsFunc(withoutRows(e).Queries, isRevealing), false
			if len(e.Queries) == 0 {
				e.Question = e.Asked // a model may have completed it from rows
			}
		}
		// A turn with no evidence to check may still repeat the closed one's rows.
		afterClosed = !isOpen || afterClosed && !sameRights && len(e.Queries)+len(e.Citations) == 0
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

// mayReadDocuments wants each document to be in the asker's library today. Its
// old path says nothing of one that was moved to a closed folder.
func (r Rights) mayReadDocuments(ctx context.Context, a answer.Answer) bool {
	needed := slices.Clone(a.Consulted)
	for _, c := range a.Citations {
		if !r.mayReadEntry(ctx, c) {
			needed = append(needed, answer.Consulted{Source: c.Source, Document: c.Document})
		}
	}
	needed = slices.DeleteFunc(needed, func(d answer.Consulted) bool { return d.Source == answer.AttachedSource })
	if len(needed) == 0 || r.config.Library == nil {
		return len(needed) == 0
	}
	open, err := r.config.Library.Documents(ctx, r.question.Who)
	return err == nil && !slices.ContainsFunc(needed, func(d answer.Consulted) bool {
		return !slices.ContainsFunc(open, func(o rag.Document) bool { return o.Source == d.Source && o.Path == d.Document })
	})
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

// rowRulesOf reports whether the asker may run a query, and under which row rules.
// A combined one depends on its inputs, which are among the answer's queries.
func (r Rights) rowRulesOf(ctx context.Context, q answer.Query) (rowRules string, mayRun bool) {
	switch {
	case q.Combined:
		return q.RowRules, true
	case q.Attachment != "" && !r.databases.IsAttached(q.Database):
		return q.RowRules, q.Attachment == rightsDigest(r.question.Who) || r.question.Who.IsAdmin()
	}
	s, err := r.config.Sources.Named(q.Database)
	if err != nil {
		return "", false
	}
	rowRules, err = s.RowRules(ctx, r.question.Who, q.SQL)
	return rowRules, err == nil
}

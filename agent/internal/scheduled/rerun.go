package scheduled

import (
	"context"
	"errors"
	"slices"
	"strings"

	"footnote/agent/internal/dateshift"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/strategy"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/internal/schedule"
)

// rerun runs a subject's queries with their dates moved. It returns the results
// that the answer states, the shown one first; they lead to their inputs.
func (r Runner) rerun(ctx context.Context, t *task.Task, subject schedule.Subject) (stated []*tools.Result, err error) {
	queries, readings, err := r.moveDates(t, subject)
	if err != nil {
		return nil, err
	}
	results, err := t.Tools.Rerun(ctx, queries)
	if tools.IsMistake(err) {
		return nil, schedule.Obstacle("its results cannot be combined again: " + err.Error())
	} else if err != nil {
		return nil, err
	}
	for i, result := range results {
		q := queries[i]
		result.View, result.Approval = q.View, q.Approval
		if slices.Equal(result.Columns, q.Columns) {
			result.Formats = q.Formats
		}
		if readings[i] != nil {
			strategy.Describe(result, readings[i])
		}
		if i == 0 || q.Alias == "" {
			stated = append(stated, result)
		}
	}
	return stated, nil
}

// moveDates returns the queries for today, and the compiler's reading of each that it wrote.
func (r Runner) moveDates(t *task.Task, subject schedule.Subject) ([]answer.Query, []*direct.Reading, error) {
	queries, readings := slices.Clone(subject.Queries), make([]*direct.Reading, len(subject.Queries))
	question := answer.VerifiedQuery{Question: subject.Question, Choices: subject.Choices}.Resolved()
	written, undated := subject.Written.In(t.Now.Location()), 0
	for i, q := range queries {
		if readings[i] = recompile(t, q, subject); readings[i] != nil {
			queries[i].SQL = readings[i].SQL
			continue
		}
		err := dateshift.Check(r.Calendar, question, q.SQL, written)
		if err == nil {
			queries[i].SQL, err = dateshift.Move(r.Calendar, question, q.SQL, written, t.Now)
		}
		// One of several queries may have no dates, as a list of targets has none.
		if errors.Is(err, dateshift.ErrFixedDates) {
			undated++
		}
		if err != nil && (!errors.Is(err, dateshift.ErrFixedDates) || undated == len(queries)) {
			return nil, nil, schedule.Obstacle(strings.TrimSuffix(err.Error(), dateshift.Advice) + "; ask again and name the period, as in “last week”")
		}
	}
	return queries, readings, nil
}

// recompile returns today's reading of the question, if that of its own day is the
// very query. The compiler knows better than dateshift what each date stood for.
func recompile(t *task.Task, q answer.Query, subject schedule.Subject) *direct.Reading {
	db, err := t.Tools.SQL.Named(q.Database)
	if err != nil || q.Combined {
		return nil
	}
	request := t.DirectRequest(subject.Question)
	today, err := direct.Compile(db, request)
	if err != nil {
		return nil
	}
	request.Now = subject.Written.In(t.Now.Location())
	if then, err := direct.Compile(db, request); err != nil || then.SQL != q.SQL {
		return nil
	}
	return today
}

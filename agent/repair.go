package agent

import (
	"context"
	"errors"
	"strings"

	"footnote/agent/internal/repair"
	"footnote/agent/internal/schema"
	"footnote/llm"
	"footnote/sql"
)

var errNoStatement = &sql.QueryError{Cause: sql.Invalid, Hint: "the reply held no SQL query"}

// A trial is a draft that ran, with what its review found.
type trial struct {
	draft
	result   *sql.Result
	critique critique
}

// runModel asks for SQL, and hands each fault back as a hint until a statement
// runs or the attempts are spent. One that runs but fails its review goes back
// once, and stands with its warnings if nothing better comes.
func (in *inquiry) runModel(ctx context.Context, f *finding, shared bool) {
	facts := in.sqlFacts(ctx, f, shared)
	req := prompt("sql", facts)
	var best *trial
	var last error
	attempt, previous := 0, ""
	for attempt < in.options.MaxAttempts {
		attempt++
		reply, err := in.ask(ctx, req)
		if err != nil {
			f.gap = new(in.failure(err))
			break
		}
		d := readDraft(reply)
		if f.gap = in.withoutSQL(d, f, last); f.gap != nil {
			break
		}
		var t *trial
		var hint string
		if t, last = in.try(ctx, f, d); last == nil {
			sentBack := best != nil
			if !sentBack || t.critique.repair == "" {
				best = t
			}
			if hint = t.critique.repair; hint == "" || sentBack {
				break
			}
		} else if fault, ok := errors.AsType[*sql.QueryError](last); !ok || fault.Cause == sql.Writes {
			break
		} else {
			hint = strings.TrimSpace(in.faultForModel(ctx, f.db.DB, d.SQL, last) + " " + repair.Advice(f.db.DB, f.tables, d.SQL))
		}
		if hint == previous || req.Schema == nil {
			req = afresh(facts, hint)
		} else {
			req = withCorrection(req, reply, "That did not work: "+hint+"\nReply again in the same JSON form, with a corrected query.")
		}
		previous = hint
	}
	switch {
	case best != nil:
		f.gap = nil
		in.accept(f, best, attempt)
	case f.gap != nil:
	case in.guessedNames(f, last):
		f.gap = in.notInDatabase(f, "I found nothing on "+quotedList(f.db.Missing)+", and no query for it worked.")
	default:
		f.gap = new(in.queryFailure(last, attempt))
	}
}

// guessedNames reports whether the attempts most likely failed for want of data:
// the question's words do not fit, and the model made up names in their place.
func (in *inquiry) guessedNames(f *finding, last error) bool {
	fault, ok := errors.AsType[*sql.QueryError](last)
	return ok && fault.Cause == sql.Invalid && f.db.Fit < in.options.Router.Floor && len(f.db.Missing) > 0
}

func (in *inquiry) try(ctx context.Context, f *finding, d draft) (*trial, error) {
	if d.SQL == "" {
		return nil, errNoStatement
	}
	result, err := in.run(ctx, f.db, d.SQL)
	if fault, ok := errors.AsType[*sql.QueryError](err); ok && fault.Cause == sql.Invalid {
		if mended := repair.Rewrite(f.db.DB, d.SQL); mended != d.SQL {
			if again, err := in.run(ctx, f.db, mended); err == nil {
				d.SQL = mended
				return &trial{d, again, in.review(ctx, f, mended, again)}, nil
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return &trial{d, result, in.review(ctx, f, d.SQL, result)}, nil
}

// faultForModel words a statement's fault. One met while rows were read may
// quote them, so it is only named when rows are withheld.
func (in *inquiry) faultForModel(ctx context.Context, db *schema.Database, statement string, fault error) string {
	if !in.options.WithholdRows || statement == "" {
		return fault.Error()
	}
	if s, err := in.source(db.Name); err == nil {
		if unread, ok := errors.AsType[*sql.QueryError](s.Check(ctx, in.Who, statement)); ok {
			return unread.Error()
		}
	}
	if failed, ok := errors.AsType[*sql.QueryError](fault); ok && failed.Code != "" {
		return "the database stopped it with error " + failed.Code
	}
	return "the database stopped it"
}

// afresh asks for bare SQL, with none of the earlier replies. It serves a small
// model, which copies its own mistake and writes worse SQL inside JSON.
func afresh(facts map[string]any, fault string) llm.Request {
	facts["Fault"] = fault
	return prompt("bare_sql", facts)
}

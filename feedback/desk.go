package feedback

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"footnote/agent"
	"footnote/internal/access"
)

// MaxCommentLength is the most characters that a comment may have.
const MaxCommentLength = 4000

// A Refusal is an error that is the caller's to fix. Its text is a sentence
// that may be shown to them.
type Refusal struct {
	Reason string
	// Forbidden is set when they lack the right, and not when the request is wrong.
	Forbidden bool
}

func (r *Refusal) Error() string { return r.Reason }

// refusalOf makes one sentence of what is refused and its cause.
func refusalOf(what string, cause error) *Refusal {
	reason := what + ": " + cause.Error()
	if !strings.HasSuffix(reason, ".") && !strings.HasSuffix(reason, "?") {
		reason += "."
	}
	return &Refusal{Reason: reason}
}

var (
	errMayNotVerify = &Refusal{Forbidden: true, Reason: "Only a role with verify may approve or withdraw a query."}
	errMayNotRead   = &Refusal{Forbidden: true, Reason: "That answer rests on data which is not open to you, or which I cannot reach just now."}
)

// An Agent is what a Desk needs of an [agent.Agent].
type Agent interface {
	// Ask always gives an answer, with a new ID.
	Ask(ctx context.Context, q agent.Question) agent.Answer
	// MayRead reports whether who may see all of an answer's evidence today.
	MayRead(ctx context.Context, who access.Principal, answer agent.Answer) bool
	// Vet readies a query for approval. Its error is safe to show.
	Vet(ctx context.Context, who access.Principal, query agent.VerifiedQuery) (agent.VerifiedQuery, error)
	// Suspensions says, by ID, why some of queries are not in use.
	Suspensions(ctx context.Context, queries []agent.VerifiedQuery) map[string]string
}

// A Desk takes ratings, corrections and approvals from any front end. Its
// errors are ErrNotFound, a *[Refusal], or a fault of the store.
type Desk struct {
	Store Store
	Agent Agent
}

// Entry returns a logged answer if who may see it. A private one exists only
// for its asker and for admins.
func (d Desk) Entry(ctx context.Context, who access.Principal, id agent.AnswerID) (Entry, error) {
	entry, err := d.find(ctx, who, id)
	if err == nil && !d.Agent.MayRead(ctx, who, entry.Answer) {
		return Entry{}, errMayNotRead
	}
	return entry, err
}

func (d Desk) find(ctx context.Context, who access.Principal, id agent.AnswerID) (Entry, error) {
	entry, err := d.Store.Entry(ctx, id)
	if err == nil && entry.Private && entry.Asker != who.ID && !who.IsAdmin() {
		return Entry{}, ErrNotFound
	}
	return entry, err
}

// direct is the Via of what is not a reaction.
const direct = "direct"

// Rate makes rating who's one rating of an answer. If that is their rating
// already, it stays the same vote, and keeps its comment unless there is a new one.
func (d Desk) Rate(ctx context.Context, who access.Principal, id agent.AnswerID, rating Rating, comment string) error {
	switch {
	case rating != Up && rating != Down:
		return &Refusal{Reason: `A rating is "up" or "down".`}
	case utf8.RuneCountInString(comment) > MaxCommentLength:
		return &Refusal{Reason: fmt.Sprintf("The comment is too long; shorten it to at most %d characters.", MaxCommentLength)}
	}
	if _, err := d.find(ctx, who, id); err != nil {
		return err
	}
	votes, err := d.Store.Ratings(ctx, id)
	if err != nil {
		return err
	}
	vote := Vote{Answer: id, Person: who.ID, Via: direct, Rating: rating, At: time.Now()}
	if i := slices.IndexFunc(votes, func(v Vote) bool { return v.Person == who.ID && v.Rating == rating }); i >= 0 {
		vote = votes[i]
	}
	vote.Comment = cmp.Or(strings.TrimSpace(comment), vote.Comment)
	return d.Store.Rate(ctx, vote)
}

// Unrate takes back who's rating of an answer, if they have one.
func (d Desk) Unrate(ctx context.Context, who access.Principal, id agent.AnswerID) error {
	if _, err := d.find(ctx, who, id); err != nil {
		return err
	}
	return d.Retract(ctx, id, time.Now(), func(v Vote) bool { return v.Person == who.ID })
}

// Retract withdraws the votes on an answer that match, and were cast by a
// time. Withdrawing one may uncover an earlier one, so it goes on until none is left.
func (d Desk) Retract(ctx context.Context, id agent.AnswerID, at time.Time, matches func(Vote) bool) error {
	for {
		votes, err := d.Store.Ratings(ctx, id)
		votes = slices.DeleteFunc(votes, func(v Vote) bool { return !matches(v) || v.At.After(at) })
		if err != nil || len(votes) == 0 {
			return err
		}
		for _, vote := range votes {
			vote.Withdrawn, vote.At = true, at
			if err := d.Store.Rate(ctx, vote); err != nil {
				return err
			}
		}
	}
}

// Correct rates an answer down, and answers its question anew with statement,
// under who's rights. The new answer is logged, and may then be approved. A
// statement that is refused or fails is an outcome of it, not an error.
func (d Desk) Correct(ctx context.Context, who access.Principal, id agent.AnswerID, statement string) (agent.Answer, error) {
	if strings.TrimSpace(statement) == "" {
		return agent.Answer{}, &Refusal{Reason: "The correction holds no SQL."}
	}
	wrong, err := d.Entry(ctx, who, id)
	if err != nil {
		return agent.Answer{}, err
	}
	if err := d.Rate(ctx, who, id, Down, ""); err != nil {
		return agent.Answer{}, err
	}
	q := wrong.Correction(statement)
	q.Who = who
	answer := d.Agent.Ask(ctx, q)
	return answer, d.Store.Save(ctx, Entry{
		Answer: answer, Asked: q.Text, Asker: who.ID, Roles: who.Roles(), Database: q.Database, Private: wrong.Private, Corrects: id,
	})
}

// Correction returns e's question, to be answered by statement. That runs on
// the database of e's queries, if they all used the same one.
func (e Entry) Correction(statement string) agent.Question {
	q := agent.Question{Text: e.Answer.Question, Database: e.Database, Choices: e.Answer.Choices, SQL: statement}
	queries := e.Answer.Queries
	if len(queries) > 0 && !slices.ContainsFunc(queries, func(other agent.Query) bool { return other.Database != queries[0].Database }) {
		q.Database = queries[0].Database
	}
	return q
}

// Approve makes a verified query of an answer's whole question and its SQL or,
// if the answer proposes a definition, makes that hold for everyone.
func (d Desk) Approve(ctx context.Context, who access.Principal, id agent.AnswerID) (Verified, error) {
	return d.Pin(ctx, who, Pin{Answer: id, Via: direct})
}

// Pin is Approve for a reaction, which has its own emoji and time.
func (d Desk) Pin(ctx context.Context, who access.Principal, pin Pin) (Verified, error) {
	if !who.MayVerify() {
		return Verified{}, errMayNotVerify
	}
	entry, err := d.find(ctx, who, pin.Answer)
	if err != nil {
		return Verified{}, err
	}
	if n := len(entry.Answer.Queries); n > 1 && entry.Answer.Proposal == nil {
		return Verified{}, &Refusal{Reason: fmt.Sprintf("That answer rests on %d queries, and a verified query is one. "+
			"To keep it, correct the answer with a single query that gives all of it, and approve that.", n)}
	}
	query, ok := entry.Answer.Verifiable()
	if !ok {
		return Verified{}, &Refusal{Reason: "Only an answer that rests wholly on one SQL query, and on no attached file, can be approved."}
	}
	query.Private, query.Written = entry.Private, entry.At
	return d.approve(ctx, who, query, pin)
}

func (d Desk) approve(ctx context.Context, who access.Principal, query agent.VerifiedQuery, pin Pin) (Verified, error) {
	query, err := d.Agent.Vet(ctx, who, query)
	if err != nil {
		what := "query"
		if query.Definition != nil {
			what = "definition"
		}
		return Verified{}, refusalOf("That "+what+" cannot be approved", err)
	}
	pin.Person = who.ID
	return d.Store.Approve(ctx, query, pin)
}

// Reapprove verifies a query again, on today's schema. That ends
// its suspension and clears its flags.
func (d Desk) Reapprove(ctx context.Context, who access.Principal, id string) (Verified, error) {
	if !who.MayVerify() {
		return Verified{}, errMayNotVerify
	}
	all, err := d.Store.Verified(ctx)
	i := slices.IndexFunc(all, func(v Verified) bool { return v.ID == id })
	if i < 0 {
		return Verified{}, cmp.Or(err, ErrNotFound)
	}
	return d.approve(ctx, who, all[i].VerifiedQuery, Pin{Via: direct})
}

// Withdraw ends a verified query, and so marks the answers that rested on it.
func (d Desk) Withdraw(ctx context.Context, who access.Principal, id string) (Verified, error) {
	if !who.MayVerify() {
		return Verified{}, errMayNotVerify
	}
	return d.Store.Withdraw(ctx, id, who.ID)
}

// Approved lists the active verified queries and definitions, newest first. An admin
// sees all of them, and others those that were asked in public and that they may run.
func (d Desk) Approved(ctx context.Context, who access.Principal) ([]Verified, error) {
	all, err := d.Store.Verified(ctx)
	all = slices.DeleteFunc(all, func(v Verified) bool { return !d.maySee(ctx, who, v.VerifiedQuery) })
	var queries []agent.VerifiedQuery
	for _, v := range all {
		if v.Definition == nil {
			queries = append(queries, v.VerifiedQuery)
		}
	}
	reasons := d.Agent.Suspensions(ctx, queries)
	for i, v := range all {
		all[i].Suspended = reasons[v.ID]
	}
	return all, err
}

// Verified is Approved without the definitions.
func (d Desk) Verified(ctx context.Context, who access.Principal) ([]Verified, error) {
	all, err := d.Approved(ctx, who)
	return slices.DeleteFunc(all, func(v Verified) bool { return v.Definition != nil }), err
}

// Definitions lists the approved definitions that who may see, newest first.
func (d Desk) Definitions(ctx context.Context, who access.Principal) ([]Verified, error) {
	all, err := d.Store.Verified(ctx)
	return slices.DeleteFunc(all, func(v Verified) bool { return v.Definition == nil || !d.maySee(ctx, who, v.VerifiedQuery) }), err
}

func (d Desk) maySee(ctx context.Context, who access.Principal, v agent.VerifiedQuery) bool {
	switch {
	case who.IsAdmin():
		return true
	case v.Definition != nil:
		return d.Agent.MayRead(ctx, who, agent.Answer{Proposal: v.Definition})
	}
	return !v.Private && d.Agent.MayRead(ctx, who, agent.Answer{Queries: []agent.Query{{Database: v.Database, SQL: v.SQL}}})
}

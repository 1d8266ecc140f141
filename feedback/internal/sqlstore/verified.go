package sqlstore

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/answer"
)

const queryColumns = `v.id, v.person, v.name, v.at, v.ended_at IS NOT NULL, v.query`

func scanQuery(rows *sql.Rows, q *agent.VerifiedQuery) error { return scanQueryAnd(rows, q) }

func scanQueryAnd(rows *sql.Rows, q *agent.VerifiedQuery, more ...any) error {
	var approval agent.Approval
	var body []byte
	if err := rows.Scan(append([]any{&approval.ID, &approval.By, &approval.Name, instant{&approval.At}, &q.Ended, &body}, more...)...); err != nil {
		return err
	}
	err := json.Unmarshal(body, q)
	q.Approval = approval
	return err
}

func (s store) ApprovedFor(ctx context.Context, key string) ([]agent.VerifiedQuery, error) {
	queries, err := s.activeQueries(ctx, key)
	return queries, explain("look for a verified query", err)
}

func (s session) activeQueries(ctx context.Context, key string) ([]agent.VerifiedQuery, error) {
	return all(ctx, s, scanQuery, `SELECT `+queryColumns+` FROM @verified v WHERE question_key = $1 AND ended_at IS NULL`, digest(key))
}

func (s session) revision(ctx context.Context) (int64, error) {
	return one(ctx, s, scanValue[int64], `SELECT revision FROM @register`)
}

func (s store) Changes(ctx context.Context, since int64) ([]agent.VerifiedQuery, int64, error) {
	// The revision is read first, so that a change in between is seen twice and not missed.
	revision, err := s.revision(ctx)
	if err != nil || revision == since {
		return nil, since, explain("read verified queries", err)
	}
	queries, err := all(ctx, s.reports, scanQuery, `SELECT `+queryColumns+` FROM @verified v WHERE revision > $1`, since)
	return queries, revision, explain("read verified queries", err)
}

const selectVerified = `SELECT ` + queryColumns + `,
	(SELECT count(*) FROM @answers a WHERE a.rests_on = v.id),
	(SELECT count(*) FROM @ratings r WHERE r.rating = 'down' AND r.at > v.at AND r.answer_id IN (
		SELECT a.id FROM @answers a WHERE a.rests_on = v.id UNION SELECT p.answer_id FROM @pins p WHERE p.verified_id = v.id))
	FROM @verified v `

func scanVerified(rows *sql.Rows, v *feedback.Verified) error {
	return scanQueryAnd(rows, &v.VerifiedQuery, &v.Uses, &v.Flags)
}

func (s store) Verified(ctx context.Context) ([]feedback.Verified, error) {
	list, err := all(ctx, s.reports, scanVerified, selectVerified+`WHERE v.ended_at IS NULL ORDER BY v.at DESC, v.id`)
	return append([]feedback.Verified{}, list...), explain("list verified queries", err)
}

// A change is a transaction on the register.
type change struct {
	session
	revision int64
}

// change takes the next revision, whose lock puts the changes of all processes
// in one order.
func (s store) change(ctx context.Context, doing string, do func(change) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return explain(doing, err)
	}
	defer tx.Rollback()
	c := change{session: session{tx, s.schema}}
	if c.revision, err = one(ctx, c.session, scanValue[int64], `UPDATE @register SET revision = revision + 1 RETURNING revision`); err != nil {
		return explain(doing, err)
	}
	if err := do(c); err != nil {
		return explain(doing, err)
	}
	return explain(doing, tx.Commit())
}

func (c change) end(ctx context.Context, id, person string) (feedback.Verified, error) {
	err := found(c.exec(ctx, `UPDATE @verified SET ended_at = $1, ended_by = $2, revision = $3 WHERE id = $4 AND ended_at IS NULL`,
		time.Now().UnixMicro(), person, c.revision, id))
	if err != nil {
		return feedback.Verified{}, err
	}
	return one(ctx, c.session, scanVerified, selectVerified+`WHERE v.id = $1`, id)
}

func (s store) Approve(ctx context.Context, q agent.VerifiedQuery, pin feedback.Pin) (v feedback.Verified, err error) {
	at := micros(pin.At)
	err = s.change(ctx, "approve a query", func(c change) error {
		// A late or repeated delivery must not undo what came after it.
		id, err := one(ctx, c.session, scanValue[string], `
			SELECT CASE WHEN withdrawn THEN '' ELSE verified_id END FROM @pins
			WHERE answer_id = $1 AND person IN ($2, '') AND via IN ($3, '') AND at >= $4 ORDER BY at DESC`,
			string(pin.Answer), pin.Person, pin.Via, at)
		if errors.Is(err, feedback.ErrNotFound) {
			id, err = c.approve(ctx, q, pin, at)
		}
		if err == nil {
			v, err = one(ctx, c.session, scanVerified, selectVerified+`WHERE v.id = $1 AND v.ended_at IS NULL`, id)
		}
		return err
	})
	return v, err
}

func (c change) approve(ctx context.Context, q agent.VerifiedQuery, pin feedback.Pin, at int64) (id string, err error) {
	key := agent.QuestionKey(q.Question)
	existing, err := c.activeQueries(ctx, key)
	if err != nil {
		return "", err
	}
	id = strings.ToLower(rand.Text()[:10])
	for _, other := range existing {
		switch {
		case other.Database != q.Database:
		case answer.Joins(q, other):
			id, q.Private = other.ID, q.Private && other.Private
			if len(q.Choices) == 0 {
				q.Choices = other.Choices
			}
		default:
			if _, err := c.end(ctx, other.ID, pin.Person); err != nil {
				return "", err
			}
		}
	}
	q.Approval = agent.Approval{}
	body, err := json.Marshal(q)
	if err != nil {
		return "", err
	}
	if _, err := c.exec(ctx, `
		INSERT INTO @verified (id, question_key, database, person, name, at, revision, query) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (id) DO UPDATE
		SET person = excluded.person, name = excluded.name, at = excluded.at, revision = excluded.revision, query = excluded.query`,
		id, digest(key), q.Database, pin.Person, pin.Name, at, c.revision, string(body)); err != nil {
		return "", err
	}
	pin.Answer = cmp.Or(pin.Answer, agent.AnswerID("query "+id))
	return id, c.setPin(ctx, pin, id, at)
}

// setPin puts a pin on a query or, without one, notes that it was taken away.
func (c change) setPin(ctx context.Context, pin feedback.Pin, id string, at int64) error {
	_, err := c.exec(ctx, `
		INSERT INTO @pins AS old (answer_id, person, via, name, verified_id, withdrawn, at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (answer_id, person, via) DO UPDATE
		SET name = excluded.name, verified_id = excluded.verified_id, withdrawn = excluded.withdrawn, at = excluded.at
		WHERE excluded.at >= old.at`,
		string(pin.Answer), pin.Person, pin.Via, pin.Name, id, id == "", at)
	return err
}

func (s store) Unpin(ctx context.Context, pin feedback.Pin) (ended []feedback.Verified, err error) {
	at := micros(pin.At)
	err = s.change(ctx, "remove a pin", func(c change) error {
		ids, err := all(ctx, c.session, scanValue[string], `
			UPDATE @pins SET withdrawn = TRUE, at = $4
			WHERE answer_id = $1 AND $2 IN ('', person) AND $3 IN ('', via) AND at <= $4 AND NOT withdrawn RETURNING verified_id`,
			string(pin.Answer), pin.Person, pin.Via, at)
		if err != nil {
			return err
		}
		for _, id := range ids {
			// The latest pin that stands names the approver.
			err := found(c.exec(ctx, `
				UPDATE @verified SET revision = $2, (person, name) = (
					SELECT p.person, p.name FROM @pins p WHERE p.verified_id = $1 AND NOT p.withdrawn ORDER BY p.at DESC LIMIT 1)
				WHERE id = $1 AND EXISTS (SELECT 1 FROM @pins p WHERE p.verified_id = $1 AND NOT p.withdrawn)`, id, c.revision))
			if errors.Is(err, feedback.ErrNotFound) {
				var v feedback.Verified
				if v, err = c.end(ctx, id, pin.Person); err == nil {
					ended = append(ended, v)
				}
			}
			if err != nil && !errors.Is(err, feedback.ErrNotFound) {
				return err
			}
		}
		return c.setPin(ctx, pin, "", at)
	})
	return ended, err
}

func (s store) Withdraw(ctx context.Context, id, person string) (v feedback.Verified, err error) {
	err = s.change(ctx, "withdraw a query", func(c change) error {
		v, err = c.end(ctx, id, person)
		return err
	})
	return v, err
}

func (s store) Unmarked(ctx context.Context, platform string) ([]feedback.Message, error) {
	messages, err := all(ctx, s.reports, scanMessage, `
		SELECT message, thread, answer_id FROM @messages
		WHERE rests_on IN (SELECT id FROM @verified WHERE ended_at IS NOT NULL) AND message LIKE $1 LIMIT 20`, platform+":%")
	return messages, explain("find answers to mark", err)
}

func (s store) Marked(ctx context.Context, key string) error {
	_, err := s.exec(ctx, `UPDATE @messages SET rests_on = NULL WHERE message = $1`, key)
	return explain("mark an answer", err)
}

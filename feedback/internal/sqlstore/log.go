package sqlstore

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"iter"
	"math"
	"slices"
	"time"

	"footnote/agent"
	"footnote/feedback"
)

func (s store) Save(ctx context.Context, e feedback.Entry) error {
	a := e.Answer
	if a.ID == "" {
		return errors.New("cannot log an answer that has no id")
	}
	answer, err := json.Marshal(a)
	if err != nil {
		return explain("log an answer", err)
	}
	roles, err := json.Marshal(e.Roles)
	if err != nil {
		return explain("log an answer", err)
	}
	// Reports count an answer under the query whose table it shows.
	var shown agent.Query
	var restsOn *string
	for _, q := range slices.Backward(a.Queries) {
		shown = q
		if q.Approval != nil {
			restsOn = &q.Approval.ID
		}
	}
	_, err = s.exec(ctx, `
		INSERT INTO @answers (id, at, asker, roles, private, asked, named_database, corrects, rests_on,
			outcome, route, source, database, question_key, question, answer)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
		ON CONFLICT DO NOTHING`,
		string(a.ID), micros(e.At), e.Asker, string(roles), e.Private, e.Asked, e.Database, string(e.Corrects), restsOn,
		string(a.Outcome), string(a.Route), string(shown.Source), shown.Database, digest(agent.QuestionKey(a.Question)), a.Question, string(answer))
	if err == nil && a.Missing != nil {
		err = s.setMissing(ctx, a.ID, a.Missing)
	}
	return explain("log an answer", err)
}

// FillKeys gives answers the question keys that a migration, being only SQL,
// had to leave empty.
func FillKeys(ctx context.Context, db *sql.DB) error {
	type answer struct{ id, question string }
	fill := func(batch []answer) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback()
		for _, a := range batch {
			if _, err := tx.ExecContext(ctx, `UPDATE answers SET question_key = $1 WHERE id = $2`, digest(agent.QuestionKey(a.question)), a.id); err != nil {
				return err
			}
		}
		return tx.Commit()
	}
	for {
		batch, err := all(ctx, session{conn: db}, func(rows *sql.Rows, a *answer) error { return rows.Scan(&a.id, &a.question) },
			`SELECT id, question FROM answers WHERE question_key = '' LIMIT 1000`)
		if len(batch) > 0 {
			err = fill(batch)
		}
		if len(batch) == 0 || err != nil {
			return explain("update the answer log", err)
		}
	}
}

const selectEntries = `
	SELECT a.at, a.asker, a.roles, a.private, a.asked, a.named_database, a.corrects, v.ended_at IS NOT NULL, a.answer
	FROM @answers a LEFT JOIN @verified v ON v.id = a.rests_on `

func scanEntry(rows *sql.Rows, e *feedback.Entry) error {
	var roles, answer []byte
	if err := rows.Scan(instant{&e.At}, &e.Asker, &roles, &e.Private, &e.Asked, &e.Database, &e.Corrects, &e.Withdrawn, &answer); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	return errors.Join(json.Unmarshal(roles, &e.Roles), decoder.Decode(&e.Answer))
}

func (s store) Entry(ctx context.Context, id agent.AnswerID) (feedback.Entry, error) {
	entry, err := one(ctx, s.session, scanEntry, selectEntries+`WHERE a.id = $1`, string(id))
	return entry, explain("read an answer", err)
}

// Entries reads a page at a time, so that a slow caller holds no connection.
func (s store) Entries(ctx context.Context, filter feedback.Filter) iter.Seq2[feedback.Rated, error] {
	const page = selectEntries + `
		WHERE a.at >= $1 AND (a.at, a.id) < ($2, $3) AND (
			EXISTS (SELECT 1 FROM @ratings r WHERE r.answer_id = a.id AND $4 IN ('', r.rating))
			OR $5 AND NOT EXISTS (SELECT 1 FROM @ratings r WHERE r.answer_id = a.id))
		ORDER BY a.at DESC, a.id DESC LIMIT 50`
	return func(yield func(feedback.Rated, error) bool) {
		for at, id := int64(math.MaxInt64), ""; ; {
			entries, err := all(ctx, s.reports, scanEntry, page, filter.Since.UnixMicro(), at, id, string(filter.Rating), filter.Unrated)
			if err != nil {
				yield(feedback.Rated{}, explain("list answers", err))
			}
			if len(entries) == 0 {
				return
			}
			for _, entry := range entries {
				votes, err := s.Ratings(ctx, entry.Answer.ID)
				if !yield(feedback.Rated{Entry: entry, Ratings: append([]feedback.Vote{}, votes...)}, err) || err != nil {
					return
				}
				at, id = entry.At.UnixMicro(), string(entry.Answer.ID)
			}
		}
	}
}

func (s store) Link(ctx context.Context, m feedback.Message) error {
	return explain("link a message", found(s.exec(ctx, `
		INSERT INTO @messages (message, thread, answer_id, rests_on)
		SELECT $1, $2, id, rests_on FROM @answers WHERE id = $3
		ON CONFLICT (message) DO UPDATE SET thread = excluded.thread, answer_id = excluded.answer_id, rests_on = excluded.rests_on`,
		m.Key, m.Thread, string(m.Answer))))
}

func scanMessage(rows *sql.Rows, m *feedback.Message) error {
	return rows.Scan(&m.Key, &m.Thread, &m.Answer)
}

func (s store) Linked(ctx context.Context, key string) (feedback.Message, error) {
	m, err := one(ctx, s.session, scanMessage, `SELECT message, thread, answer_id FROM @messages WHERE message = $1`, key)
	return m, explain("find an answer", err)
}

func (s store) Rate(ctx context.Context, v feedback.Vote) error {
	if _, err := one(ctx, s.session, scanValue[int], `SELECT 1 FROM @answers WHERE id = $1`, string(v.Answer)); err != nil {
		return explain("store a rating", err)
	}
	_, err := s.exec(ctx, `
		INSERT INTO @votes AS old (answer_id, person, via, rating, comment, withdrawn, at)
		VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (answer_id, person, via) DO UPDATE
		SET rating = excluded.rating, comment = excluded.comment, withdrawn = excluded.withdrawn, at = excluded.at
		WHERE excluded.at > old.at OR excluded.at = old.at AND (excluded.withdrawn OR excluded.comment <> '')`,
		string(v.Answer), v.Person, v.Via, string(v.Rating), v.Comment, v.Withdrawn, micros(v.At))
	return explain("store a rating", err)
}

func (s store) Ratings(ctx context.Context, id agent.AnswerID) ([]feedback.Vote, error) {
	votes, err := all(ctx, s.session, func(rows *sql.Rows, v *feedback.Vote) error {
		return rows.Scan(&v.Answer, &v.Person, &v.Via, &v.Rating, &v.Comment, instant{&v.At})
	}, `SELECT answer_id, person, via, rating, comment, at FROM @ratings WHERE answer_id = $1 ORDER BY at, person`, string(id))
	return votes, explain("read ratings", err)
}

// Purge deletes in batches, so that questions get their turn in between.
func (s store) Purge(ctx context.Context, before time.Time) (total int, err error) {
	for {
		n, err := s.exec(ctx, `
			DELETE FROM @answers WHERE id IN (
				SELECT a.id FROM @answers a WHERE a.at < $1
				AND NOT EXISTS (SELECT 1 FROM @pins p JOIN @verified v ON v.id = p.verified_id
					WHERE p.answer_id = a.id AND NOT p.withdrawn AND v.ended_at IS NULL)
				AND NOT EXISTS (SELECT 1 FROM @ratings r, @verified v
					WHERE r.answer_id = a.id AND v.id = a.rests_on AND v.ended_at IS NULL AND r.rating = 'down' AND r.at > v.at)
				LIMIT 500)`, before.UnixMicro())
		if err != nil {
			return total, explain("purge answers", err)
		}
		total += int(n)
		if n == 0 {
			break
		}
	}
	// The row stays, to tell other processes that the query has ended.
	_, err = s.exec(ctx, `UPDATE @verified SET query = '{}' WHERE ended_at < $1 AND query <> '{}'`, before.UnixMicro())
	return total, explain("purge withdrawn queries", err)
}

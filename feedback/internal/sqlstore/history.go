package sqlstore

import (
	"context"
	"database/sql"
	"math"
	"time"

	"footnote/agent"
	"footnote/feedback"
)

var _ feedback.History = store{}

func upTo(before time.Time) int64 {
	if before.IsZero() {
		return math.MaxInt64
	}
	return before.UnixMicro()
}

// In these queries CROSS JOIN fixes SQLite's order of work. Left to choose, it
// reads all of an asker's answers to find those of one thread.

func (s store) Conversations(ctx context.Context, asker string, before time.Time, limit int) ([]feedback.Conversation, error) {
	const inThread = `FROM @messages m2 CROSS JOIN @answers a2 WHERE m2.thread = m.thread AND a2.id = m2.answer_id AND a2.asker = $1`
	list, err := all(ctx, s.reports, func(rows *sql.Rows, c *feedback.Conversation) error {
		return rows.Scan(&c.Name, instant{&c.At}, &c.Title)
	}, `
		SELECT m.thread, a.at, (SELECT a2.asked `+inThread+` ORDER BY a2.at LIMIT 1)
		FROM @answers a CROSS JOIN @messages m
		WHERE a.asker = $1 AND a.at < $2 AND m.answer_id = a.id AND m.thread <> ''
			AND NOT EXISTS (SELECT 1 `+inThread+` AND (a2.at, a2.id) > (a.at, a.id))
		ORDER BY a.at DESC LIMIT $3`, asker, upTo(before), limit)
	return list, explain("list conversations", err)
}

func (s store) Turns(ctx context.Context, asker, conversation string, before time.Time, limit int) ([]feedback.Turn, error) {
	list, err := all(ctx, s.session, func(rows *sql.Rows, t *feedback.Turn) error {
		return rows.Scan(&t.Answer, &t.Asked, instant{&t.At}, &t.Outcome, &t.Corrects, &t.Rating, &t.Verified, &t.Shared)
	}, `
		SELECT a.id, a.asked, a.at, a.outcome, a.corrects,
			coalesce((SELECT r.rating FROM @ratings r WHERE r.answer_id = a.id AND r.person = $1), ''),
			coalesce((SELECT max(v.id) FROM @verified v WHERE v.ended_at IS NULL AND v.id IN (
				SELECT a.rests_on UNION SELECT p.verified_id FROM @pins p WHERE p.answer_id = a.id AND NOT p.withdrawn)), ''),
			EXISTS (SELECT 1 FROM @shares s WHERE s.answer_id = a.id)
		FROM @messages m CROSS JOIN @answers a
		WHERE m.thread = $2 AND m.thread <> '' AND a.id = m.answer_id AND a.asker = $1 AND a.at < $3
		ORDER BY a.at DESC LIMIT $4`, asker, conversation, upTo(before), limit)
	return list, explain("read a conversation", err)
}

func (s store) SetShared(ctx context.Context, id agent.AnswerID, shared bool) error {
	statement := `DELETE FROM @shares WHERE answer_id = $1`
	if shared {
		statement = `INSERT INTO @shares VALUES ($1) ON CONFLICT DO NOTHING`
	}
	_, err := one(ctx, s.session, scanValue[int], `SELECT 1 FROM @answers WHERE id = $1`, string(id))
	if err == nil {
		_, err = s.exec(ctx, statement, string(id))
	}
	return explain("share an answer", err)
}

func (s store) IsShared(ctx context.Context, id agent.AnswerID) (bool, error) {
	shared, err := one(ctx, s.session, scanValue[bool], `SELECT EXISTS (SELECT 1 FROM @shares WHERE answer_id = $1)`, string(id))
	return shared, explain("read an answer", err)
}

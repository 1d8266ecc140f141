package sqlstore

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"footnote/agent"
	"footnote/internal/worklist"
)

var _ worklist.Store = store{}

const (
	// isReadable takes the reader as $1.
	isReadable = `(NOT a.private OR $1 IN ('', a.asker))`

	// selectRated has the latest vote that stands on each answer.
	selectRated = `
		SELECT v.at, a.id FROM @votes v JOIN @answers a ON a.id = v.answer_id
		WHERE NOT v.withdrawn AND (v.at, v.answer_id) < ($2, $3) AND ` + isReadable + ` AND NOT EXISTS (
			SELECT 1 FROM @votes later WHERE later.answer_id = v.answer_id AND NOT later.withdrawn
			AND (later.at, later.person, later.via) > (v.at, v.person, v.via))
		AND %s ORDER BY v.at DESC, v.answer_id DESC LIMIT $4`

	isRatedUp   = `EXISTS (SELECT 1 FROM @ratings r WHERE r.answer_id = a.id AND r.rating = 'up')`
	isRatedDown = `EXISTS (SELECT 1 FROM @ratings r WHERE r.answer_id = a.id AND r.rating = 'down')`
	corrections = `SELECT 1 FROM @answers c WHERE c.corrects = a.id AND c.corrects <> '' AND c.outcome = 'answered'`

	// A correction keeps the time of its thumbs-down, so it reopens an answer by its own.
	isOpen = `(a.outcome = 'answered' AND a.route = 'sql' AND a.rests_on IS NULL OR ` + isRatedDown + `)
		AND NOT EXISTS (SELECT 1 FROM @dismissals d WHERE d.answer_id = a.id AND d.list = 'answers'
			AND d.at >= v.at AND NOT EXISTS (` + corrections + ` AND c.at > d.at))
		AND NOT EXISTS (SELECT 1 FROM @verified q WHERE q.question_key = a.question_key AND q.ended_at IS NULL AND a.database IN ('', q.database)
			AND q.at >= v.at AND NOT EXISTS (` + corrections + ` AND c.at > q.at))`

	// Quotes are escaped inside JSON's strings, so no text can look like this.
	selectProposed = `
		SELECT a.at, a.id FROM @answers a
		WHERE a.answer LIKE '%"proposal":{"kind":%' AND (a.at, a.id) < ($2, $3) AND ` + isReadable + `
		AND NOT EXISTS (SELECT 1 FROM @dismissals d WHERE d.answer_id = a.id AND d.list = 'answers')
		AND NOT EXISTS (SELECT 1 FROM @pins p WHERE p.answer_id = a.id AND NOT p.withdrawn)
		ORDER BY a.at DESC, a.id DESC LIMIT $4`
)

var listings = map[worklist.Filter]string{
	worklist.Open:      fmt.Sprintf(selectRated, isOpen),
	worklist.All:       fmt.Sprintf(selectRated, "TRUE"),
	worklist.Up:        fmt.Sprintf(selectRated, isRatedUp),
	worklist.Down:      fmt.Sprintf(selectRated, isRatedDown),
	worklist.Corrected: fmt.Sprintf(selectRated, "EXISTS ("+corrections+")"),
	worklist.Proposed:  selectProposed,
}

func (s store) Answers(ctx context.Context, reader string, filter worklist.Filter, after worklist.Place, limit int) ([]worklist.Place, error) {
	if after == (worklist.Place{}) {
		after.Rank = math.MaxInt64
	}
	places, err := all(ctx, s.reports, func(rows *sql.Rows, p *worklist.Place) error { return rows.Scan(&p.Rank, &p.ID) },
		listings[filter], reader, after.Rank, after.ID, limit)
	return places, explain("list answers", err)
}

func (s store) Corrections(ctx context.Context, id agent.AnswerID) ([]agent.AnswerID, error) {
	ids, err := all(ctx, s.reports, scanValue[agent.AnswerID],
		`SELECT id FROM @answers WHERE corrects = $1 AND corrects <> '' AND outcome = 'answered' ORDER BY at DESC`, string(id))
	return ids, explain("list corrections", err)
}

// An answer from a verified query does not count as a later one, since that may be withdrawn.
const selectUnanswered = `
	SELECT a.id, a.question_key || a.roles || a.named_database, a.at, m.terms, d.id IS NOT NULL FROM @answers a
	LEFT JOIN @missing m ON m.answer_id = a.id
	LEFT JOIN @dismissals d ON d.answer_id = a.id AND d.list = 'unanswered'
	WHERE a.corrects = '' AND (a.outcome IN ('no_data', 'needs_model') OR a.outcome = 'refused' AND a.route <> 'none') AND ` + isReadable + `
	AND NOT EXISTS (SELECT 1 FROM @answers later WHERE later.question_key = a.question_key AND later.roles = a.roles AND later.at > a.at
		AND later.outcome = 'answered' AND later.corrects = '' AND later.rests_on IS NULL)
	ORDER BY a.at DESC, a.id DESC`

func (s store) Unanswered(ctx context.Context, reader string) ([]worklist.Question, error) {
	const dismissed = -1
	var questions []worklist.Question
	places := map[string]int{}
	_, err := all(ctx, s.reports, func(rows *sql.Rows, _ *struct{}) error {
		var (
			id          agent.AnswerID
			key         string
			at          time.Time
			terms       []byte
			isDismissed bool
		)
		if err := rows.Scan(&id, &key, instant{&at}, &terms, &isDismissed); err != nil {
			return err
		}
		once := worklist.Tally{Times: 1, First: at, Last: at}
		switch i, seen := places[key]; {
		case !seen && isDismissed:
			places[key] = dismissed
		case !seen:
			places[key], questions = len(questions), append(questions, worklist.Question{Answer: id, Tally: once})
			if terms != nil {
				return json.Unmarshal(terms, &questions[len(questions)-1].Missing)
			}
		case i != dismissed:
			questions[i].Add(once)
		}
		return nil
	}, selectUnanswered, reader)
	return questions, explain("list unanswered questions", err)
}

func (s store) SetMissing(ctx context.Context, terms map[agent.AnswerID][]string) error {
	return s.change(ctx, "note missing terms", func(c change) error {
		for id, missing := range terms {
			if err := c.setMissing(ctx, id, missing); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s session) setMissing(ctx context.Context, id agent.AnswerID, terms []string) error {
	list, err := json.Marshal(append([]string{}, terms...))
	if err == nil {
		_, err = s.exec(ctx, `
			INSERT INTO @missing SELECT id, $2 FROM @answers WHERE id = $1
			ON CONFLICT (answer_id) DO UPDATE SET terms = excluded.terms`, string(id), string(list))
	}
	return err
}

func (s store) Dismiss(ctx context.Context, list worklist.List, ids []agent.AnswerID, person string) (string, error) {
	dismissal := strings.ToLower(rand.Text()[:10])
	return dismissal, s.change(ctx, "dismiss answers", func(c change) error {
		for _, id := range ids {
			if _, err := c.exec(ctx, `
				INSERT INTO @dismissals SELECT id, $2, $3, $4, CAST($5 AS BIGINT) FROM @answers WHERE id = $1
				ON CONFLICT (answer_id, list) DO UPDATE SET id = excluded.id, person = excluded.person, at = excluded.at`,
				string(id), string(list), dismissal, person, time.Now().UnixMicro()); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s store) Undismiss(ctx context.Context, id, person string) error {
	return explain("undo a dismissal", undone(s.exec(ctx, `DELETE FROM @dismissals WHERE id = $1 AND person = $2`, id, person)))
}

func (s store) Restore(ctx context.Context, id, person string) error {
	return s.change(ctx, "restore a query", func(c change) error {
		return undone(c.exec(ctx, `
			UPDATE @verified AS old SET ended_at = NULL, ended_by = NULL, revision = $3
			WHERE id = $1 AND ended_by = $2 AND query <> '{}' AND NOT EXISTS (
				SELECT 1 FROM @verified v WHERE v.question_key = old.question_key AND v.database = old.database AND v.ended_at IS NULL)`,
			id, person, c.revision))
	})
}

func undone(rows int64, err error) error {
	if err == nil && rows == 0 {
		return worklist.ErrNotUndone
	}
	return err
}

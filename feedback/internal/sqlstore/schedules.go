package sqlstore

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"footnote/feedback"
	"footnote/internal/schedule"
)

var _ schedule.Store = store{}

const selectSchedules = `SELECT revision, schedule FROM @schedules `

func scanSchedule(rows *sql.Rows, s *schedule.Schedule) error {
	var body []byte
	if err := rows.Scan(&s.Revision, &body); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber() // a long id in a row keeps its digits
	return decoder.Decode(s)
}

func dueOf(s schedule.Schedule) sql.NullInt64 {
	return sql.NullInt64{Int64: s.DueAt().UnixMicro(), Valid: !s.DueAt().IsZero()}
}

func (s store) AddSchedule(ctx context.Context, added schedule.Schedule, limit int) error {
	body, err := json.Marshal(added)
	if err != nil {
		return err
	}
	// Changes take turns, so that two replicas cannot both add the last one allowed.
	return s.change(ctx, "add a schedule", func(c change) error {
		n, err := c.exec(ctx, `INSERT INTO @schedules VALUES ($1, $2, $3, $4, 0, $5) ON CONFLICT DO NOTHING`,
			added.ID, added.Owner, micros(added.Created), dueOf(added), string(body))
		if err != nil || n == 0 {
			return err
		}
		owned, err := one(ctx, c.session, scanValue[int], `SELECT count(*) FROM @schedules WHERE owner = $1`, added.Owner)
		if owned > limit {
			return schedule.ErrTooMany
		}
		return err
	})
}

func (s store) Schedule(ctx context.Context, id string) (schedule.Schedule, error) {
	found, err := one(ctx, s.session, scanSchedule, selectSchedules+`WHERE id = $1`, id)
	if errors.Is(err, feedback.ErrNotFound) {
		return found, schedule.ErrNotFound
	}
	return found, explain("read a schedule", err)
}

func (s store) Schedules(ctx context.Context, owner string) ([]schedule.Schedule, error) {
	list, err := all(ctx, s.reports, scanSchedule, selectSchedules+`WHERE owner = $1 OR $1 = '' ORDER BY created, id`, owner)
	return list, explain("list schedules", err)
}

func (s store) DueSchedules(ctx context.Context, now time.Time) ([]schedule.Schedule, error) {
	list, err := all(ctx, s.reports, scanSchedule, selectSchedules+`WHERE due <= $1 ORDER BY due`, now.UnixMicro())
	return list, explain("look for schedules that are due", err)
}

func (s store) UpdateSchedule(ctx context.Context, updated schedule.Schedule) error {
	body, err := json.Marshal(updated)
	if err == nil {
		_, err = s.exec(ctx, `UPDATE @schedules SET due = $1, schedule = $2, revision = revision + 1 WHERE id = $3 AND revision = $4 AND created = $5`,
			dueOf(updated), string(body), updated.ID, updated.Revision, micros(updated.Created))
	}
	return explain("update a schedule", err)
}

func (s store) DeleteSchedule(ctx context.Context, id string) error {
	_, err := s.exec(ctx, `DELETE FROM @schedules WHERE id = $1`, id)
	return explain("delete a schedule", err)
}

package feedback_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"testing"

	"footnote/agent"
	"footnote/internal/schedule"
)

func aScheduleComesBackWhole(t *testing.T, open opener) {
	ctx, store := t.Context(), open().(schedule.Store)
	s := schedule.Schedule{
		ID: "s1", Owner: "slack:U1", Created: noon, NextRun: second(60), Subject: schedule.Subject{Question: "NUL \x00 and ☃"},
		Memory: schedule.Memory{Shown: agent.Query{Rows: [][]any{{json.Number("9007199254740993")}}}},
	}
	must(t, store.AddSchedule(ctx, s, 1))
	must(t, store.AddSchedule(ctx, schedule.Schedule{ID: "s1", Owner: s.Owner}, 1))
	due := func(n int) []schedule.Schedule {
		list, err := store.DueSchedules(ctx, second(n))
		must(t, err)
		return list
	}
	same(t, "due early", len(due(59)), 0)
	same(t, "due", due(60), []schedule.Schedule{s})

	paused := s
	paused.Paused = "it is closed"
	must(t, store.UpdateSchedule(ctx, paused))
	must(t, store.UpdateSchedule(ctx, s))
	same(t, "due after a pause and a late update", len(due(60)), 0)
	for owner, want := range map[string]int{"": 1, "slack:U1": 1, "slack:U2": 0} {
		list, err := store.Schedules(ctx, owner)
		must(t, err)
		same(t, "schedules of "+owner, len(list), want)
	}

	must(t, store.DeleteSchedule(ctx, s.ID))
	must(t, store.UpdateSchedule(ctx, s))
	_, err := store.Schedule(ctx, s.ID)
	same(t, "a stopped schedule", err, schedule.ErrNotFound)
}

func replicasKeepToTheLimitOfSchedules(t *testing.T, open opener) {
	const limit = 3
	replicas := []schedule.Store{open().(schedule.Store), open().(schedule.Store)}
	var adding sync.WaitGroup
	for i := range 12 {
		adding.Go(func() {
			err := replicas[i%2].AddSchedule(t.Context(), schedule.Schedule{ID: fmt.Sprint(i), Owner: "slack:U1"}, limit)
			if err != nil && !errors.Is(err, schedule.ErrTooMany) {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	must(t, replicas[0].AddSchedule(t.Context(), schedule.Schedule{ID: "other", Owner: "slack:U2"}, limit))
	all, err := replicas[1].Schedules(t.Context(), "")
	must(t, err)
	same(t, "schedules", len(all), limit+1)
}

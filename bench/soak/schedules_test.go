//go:build linux

package soak

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"footnote/internal/schedule"
	"footnote/internal/testkit/chattest"
)

// A subscriber is a visitor with one schedule. One that is driven has its schedule
// made due again whenever it has run; the others run every minute by the clock.
type subscriber struct {
	*visit
	driven bool
	due    int
}

// subscribers keeps account of the schedules in a fault run.
type subscribers struct {
	*crowd
	store   schedule.Store
	all     []*subscriber
	driving sync.WaitGroup
}

// subscribe makes schedules on both platforms, in threads and direct messages.
func (c *crowd) subscribe() *subscribers {
	subs := &subscribers{crowd: c, store: schedule.DeskIn(c.openAnswers()).Store}
	for i := range 8 {
		v := &visit{platform: "slack", chat: c.slack, person: fmt.Sprint(900_000 + i), changed: make(chan struct{}, 1)}
		if i%2 == 1 {
			v.platform, v.chat = "discord", c.discord
		}
		s := &subscriber{visit: v, driven: i < 6}
		words := chattest.Words{Person: v.person, Text: "send me " + strings.TrimSuffix(question(500+i), "?") + " every minute"}
		if s.driven {
			words.Text = strings.Replace(words.Text, "every minute", "every quarter", 1)
		}
		if i%4 < 2 {
			words.Channel, words.Mention = v.room(), chattest.Bot
		}
		c.byPlace.Store(v.room(), v)
		v.chat.Say(words)
		subs.all = append(subs.all, s)
	}
	for _, s := range subs.all {
		chattest.Eventually(c, "a schedule is made", func() bool {
			return slices.ContainsFunc(s.seen(), func(m chattest.Message) bool { return strings.Contains(m.Text, "Next run") })
		})
	}
	return subs
}

var runFor = regexp.MustCompile(`This run is for (\w+ [\d-]+ [\d:]+)`)

// runs returns the time that each posted run was for.
func (s *subscriber) runs() (times []string) {
	for _, m := range s.seen() {
		if match := runFor.FindStringSubmatch(m.Text); match != nil {
			times = append(times, match[1])
		}
	}
	return times
}

// scheduleOf fails while the store is down.
func (subs *subscribers) scheduleOf(s *subscriber) (schedule.Schedule, bool) {
	own, err := subs.store.Schedules(subs.Context(), s.platform+":"+map[string]string{"slack": "U"}[s.platform]+s.person)
	if err != nil || len(own) != 1 {
		return schedule.Schedule{}, false
	}
	return own[0], true
}

// drive makes each driven schedule due, again and again until ctx ends. A run is
// posted before its schedule moves on, so each round can be checked by itself.
func (subs *subscribers) drive(ctx context.Context) {
	for _, s := range subs.all {
		subs.driving.Go(func() {
			var counted time.Time
			for patience := time.Now().Add(5 * chattest.Patience); s.driven && time.Now().Before(patience); time.Sleep(100 * time.Millisecond) {
				stored, ok := subs.scheduleOf(s)
				if !ok || stored.NextRun.Before(time.Now()) {
					continue
				}
				if stored.LastRun.After(counted) {
					s.due, counted = s.due+1, stored.LastRun
				}
				if posted := len(s.runs()); posted != s.due || ctx.Err() != nil {
					return
				}
				stored.NextRun, patience = time.Now(), time.Now().Add(5*chattest.Patience)
				_ = subs.store.UpdateSchedule(subs.Context(), stored) // the next round sees whether it was saved
			}
			if s.driven {
				subs.Errorf("the schedule of %s on %s has stopped running", s.person, s.platform)
			}
		})
	}
}

// audit waits for the driven schedules, stops all, and fails the test on a run that
// was lost or posted twice.
func (subs *subscribers) audit() {
	subs.driving.Wait()
	due, posted, minutes, skipped := 0, 0, 0, 0
	for _, s := range subs.all {
		var stored schedule.Schedule
		chattest.Eventually(subs, "a schedule is read", func() (ok bool) { stored, ok = subs.scheduleOf(s); return ok })
		must(subs, subs.store.DeleteSchedule(subs.Context(), stored.ID))
		runs := s.runs()
		switch {
		case stored.Paused != "":
			subs.Errorf("the schedule of %s on %s is paused: %s", s.person, s.platform, stored.Paused)
		case s.driven && (len(runs) != s.due || s.due == 0):
			subs.Errorf("the schedule of %s on %s was due %d times, and posted %d", s.person, s.platform, s.due, len(runs))
		case s.driven:
			due, posted = due+s.due, posted+len(runs)
		case len(slices.Compact(slices.Clone(runs))) < len(runs):
			subs.Errorf("the schedule of %s on %s posted a minute twice: %q", s.person, s.platform, runs)
		case len(runs) > 0:
			last, err := time.Parse(schedule.TimeLayout, runs[len(runs)-1])
			must(subs, err)
			minutes, skipped = minutes+len(runs), skipped+int(last.Sub(stored.Created.Truncate(time.Minute))/time.Minute)-len(runs)
		}
	}
	subs.Logf("schedules: %d runs made due and %d posted; by the clock, %d posted and %d overtaken by the next", due, posted, minutes, skipped)
}

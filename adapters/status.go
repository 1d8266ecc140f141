package adapters

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"footnote/adapters/internal/message"
)

const (
	// statusEvery is how often a placeholder may change, within the platforms'
	// rate limits, and so how late a Stop is noticed.
	statusEvery = 1500 * time.Millisecond
	editTimeout = 10 * time.Second
	// slowAnswer is the wait after which people have turned to something else.
	slowAnswer = 15 * time.Second
)

// A monitor shows how work on a question is going, and ends it when its asker says so.
type monitor struct {
	job     *job
	status  atomic.Pointer[string]
	reports atomic.Int32
	done    chan struct{}
	running sync.WaitGroup
}

// monitor returns a context that Stop cancels. Until the monitor is closed, it
// alone may use the job's progress.
func (j *job) monitor(ctx context.Context) (context.Context, *monitor) {
	work, cancel := context.WithCancel(ctx)
	m := &monitor{job: j, done: make(chan struct{})}
	m.status.Store(new(""))
	m.running.Go(func() {
		defer cancel()
		m.run(ctx)
	})
	return work, m
}

// report is the Progress of a question.
func (m *monitor) report(status string) {
	m.status.Store(&status)
	m.reports.Add(1)
	if live, ok := m.job.platform.(StatusWatcher); ok {
		live.WatchStatus(m.job.event, status)
	}
}

// close waits for an edit that is under way, which could overwrite the answer.
func (m *monitor) close() {
	close(m.done)
	m.running.Wait()
}

func (m *monitor) run(ctx context.Context) {
	j := m.job
	_, showsItself := j.platform.(StatusWatcher)
	var shown *string
	defer func() {
		if shown != nil {
			j.indicate(context.WithoutCancel(ctx), false)
		}
	}()
	for ticks := time.Tick(statusEvery); ; {
		select {
		case <-m.done:
			return
		case <-ticks:
		}
		if j.isStopped(ctx) {
			return
		}
		// An overheard message that takes a second step is no chatter.
		if j.progress.Reply == (Ref{}) && m.reports.Load() > 1 && !j.progress.Request.ForRule {
			if err := j.postPlaceholder(ctx); err != nil {
				j.log.Debug("could not show a status", "error", err)
			}
		}
		status := m.status.Load()
		if showsItself || j.progress.Reply == (Ref{}) || shown != nil && *shown == *status {
			continue
		}
		if shown == nil {
			j.indicate(ctx, true)
		}
		shown = status
		j.showStatus(ctx, *status)
	}
}

func (j *job) showStatus(ctx context.Context, status string) {
	ctx, cancel := context.WithTimeout(ctx, editTimeout)
	defer cancel()
	m := placeholder()
	m.Add(message.Small, status)
	m.Buttons = []message.Button{{Label: "Stop", Value: fmt.Sprintf("%s:%s:%s", stop, j.event.Person, j.event.placeDigest())}}
	if err := j.platform.Edit(ctx, j.progress.Reply, m); err != nil {
		j.log.Debug("could not show a status", "error", err)
	}
}

func (j *job) indicate(ctx context.Context, busy bool) {
	if indicator, ok := j.platform.(Indicator); ok && !j.progress.Direct {
		ctx, cancel := context.WithTimeout(ctx, editTimeout)
		defer cancel()
		indicator.Indicate(ctx, j.event, busy)
	}
}

// placeDigest is short enough for a button's value.
func (e Event) placeDigest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(e.Place.Channel+"/"+e.Place.Thread)))
}

func stopKey(person, place string) string { return "stop:" + person + ":" + place }

// stoppedPlace returns where the event's person wants their own questions stopped, if they do.
func (e Event) stoppedPlace() (place string, ok bool) {
	if e.Kind == Stopped {
		return e.placeDigest(), true
	}
	place, ok = strings.CutPrefix(e.Text, string(stop)+":"+e.Person+":")
	return place, ok && e.Kind == Clicked
}

// isStopped reports whether the person has pressed Stop since they asked, on any replica.
func (j *job) isStopped(ctx context.Context) bool {
	var at time.Time
	if _, err := j.state.load(ctx, stopKey(j.event.who(), j.event.placeDigest()), &at); err != nil {
		j.log.Debug("cannot tell whether a question was stopped", "error", err)
	}
	return at.After(j.event.At)
}

// announce tells the asker of an answer that took long, since an edit notifies nobody.
func (j *job) announce(ctx context.Context, took time.Duration) {
	notifier, ok := j.platform.(Notifier)
	if !ok || took < slowAnswer || j.isStopped(ctx) {
		return
	}
	err := j.state.once(ctx, "announced:"+j.event.qualify(j.event.ID), func() error {
		return notifier.Notify(ctx, j.event, j.progress.Reply, "Your answer is ready.")
	})
	if err != nil {
		j.log.Warn("could not say that an answer is ready", "error", err)
	}
}

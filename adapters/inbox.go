package adapters

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v7"

	"footnote/adapters/internal/message"
	"footnote/adapters/internal/retry"
	"footnote/internal/state"
)

const (
	// Taking an event waits for a disk, so several are taken at once.
	takers           = 4
	maxBusyReplies   = 16
	busyReplyTimeout = 10 * time.Second
	// lastAttempt is when an event is dropped, since not even a notice of its
	// failure gets through. With the default lease that takes an hour.
	lastAttempt = 240
)

// Receive saves an event for Run. When it returns nil the event may be
// acknowledged; otherwise the platform should be left to send it again.
func (f *Flow) Receive(ctx context.Context, e Event) error {
	if place, ok := e.stoppedPlace(); ok { // in the inbox it would wait for the very question
		return store{f.config.State}.save(ctx, stopKey(e.who(), place), time.Now(), jobTimeout)
	}
	lane := e.conversation(e.Private)
	if e.isReaction() {
		if f.config.Emoji.gesture(e.Text) == "" && e.Kind != Cleared {
			return nil
		}
		lane = e.messageKey(e.Subject)
	}
	if e.At.IsZero() {
		e.At = time.Now()
	}
	body, err := json.Marshal(e)
	if err != nil {
		return err
	}
	// The kind is part of the id so that an overheard message, edited to
	// mention the bot, is looked at again. Its progress stops a second answer.
	id := e.qualify(string(e.Kind) + ":" + e.ID)
	slight := e.isReaction() || e.Kind == Opened
	err = f.config.State.Put(ctx, state.Item{ID: id, Lane: lane, Person: e.who(), Body: body, Slight: slight})
	if errors.Is(err, state.ErrFull) && e.Kind != Overheard && !slight {
		return f.replyBusy(ctx, e)
	}
	return err
}

// replyBusy says, once, that the bot is busy. Nothing else will reply to the
// event, so it may be acknowledged only once that is said.
func (f *Flow) replyBusy(ctx context.Context, e Event) error {
	j, err := f.newJob(e, 1)
	if err != nil {
		return err
	}
	select {
	case f.busyReplies <- struct{}{}:
		defer func() { <-f.busyReplies }()
	default:
		return state.ErrFull
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), busyReplyTimeout)
	defer cancel()
	if _, err := j.state.load(ctx, j.progressKey(), &j.progress); err != nil || j.progress.Done {
		return err
	}
	if times, _, err := j.state.Count(ctx, "excusing:"+e.qualify(e.ID), 1, busyReplyTimeout); err != nil || times > 1 {
		return cmp.Or(err, state.ErrFull)
	}
	j.log.Warn("the inbox is full; raise chat.workers or add a replica")
	err = j.finishWith(ctx, message.Say("I have too many questions just now. Please ask again in a minute."))
	if errors.Is(err, ErrUndeliverable) {
		return nil
	}
	return err
}

// Run handles saved events until ctx ends, then lets those in hand finish.
// What is left stays in the inbox for the next process.
func (f *Flow) Run(ctx context.Context) {
	working, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	var workers sync.WaitGroup
	workers.Go(func() { f.keepMarking(ctx) })
	workers.Go(func() { f.keepQueuing(ctx) })
	busy := make(chan struct{}, f.config.Workers)
	dispatch := func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
				continue
			case busy <- struct{}{}:
			}
			if claim, err := f.take(ctx); err == nil {
				workers.Go(func() {
					defer func() { <-busy }()
					f.work(working, claim)
				})
			}
		}
	}
	for range takers {
		workers.Go(dispatch)
	}
	<-ctx.Done()
	defer time.AfterFunc(f.config.Drain, abandon).Stop()
	workers.Wait()
}

// take waits for an event, through any outage of the inbox, until ctx ends.
func (f *Flow) take(ctx context.Context) (state.Claim, error) {
	return backoff.Retry(ctx, func() (state.Claim, error) { return f.config.State.Take(ctx) },
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, Multiplier: 2, MaxInterval: 5 * time.Second}),
		backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { f.config.Log.Error("cannot read the inbox", "error", err) }))
}

// work handles one event. If that fails it lets the claim expire, so that
// the event is tried again just as if this process had died.
func (f *Flow) work(ctx context.Context, claim state.Claim) {
	var e Event
	err := json.Unmarshal(claim.Body, &e)
	if err == nil {
		err = f.withLease(ctx, claim, func(ctx context.Context) error { return f.handle(ctx, e, claim.Attempt) })
	}
	log := f.config.Log.With("event", e.qualify(e.ID), "attempt", claim.Attempt)
	switch {
	case err != nil && claim.Attempt < lastAttempt:
		log.Warn("an event will be tried again", "error", err)
		return
	case err != nil:
		log.Error("an event was dropped", "error", err)
	}
	if err := f.config.State.Finish(ctx, claim); err != nil {
		log.Warn("a handled event is still in the inbox", "error", err)
	}
}

// withLease renews a claim while do runs. It stops do if the claim is lost, and
// also just before it would expire, so that no two workers reply at once.
func (f *Flow) withLease(ctx context.Context, claim state.Claim, do func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer cancel(nil)
	term := f.config.Lease * 7 / 8
	lapse := time.AfterFunc(term, func() { cancel(errLeaseExpired) })
	defer lapse.Stop()
	renewing.Go(func() {
		for retry.Sleep(ctx, f.config.Lease/4) == nil {
			asked := time.Now()
			// Any other error may pass before the lease does.
			if err := f.config.State.Renew(ctx, claim); err == nil {
				lapse.Reset(term - time.Since(asked))
			} else if errors.Is(err, state.ErrLost) {
				cancel(err)
			}
		}
	})
	err := do(ctx)
	if cause := context.Cause(ctx); err != nil && cause != nil && !errors.Is(err, cause) {
		return fmt.Errorf("%w: %w", cause, err)
	}
	return err
}

var errLeaseExpired = errors.New("the claim could not be renewed in time")

package state

import (
	"context"
	"crypto/rand"
	"sync"
	"time"
)

// InTurn runs do once no other process is doing so under the same key. It
// saves repeated work, and is no guard for work that must not overlap: a
// process that is silent for a whole lease loses its turn without being told.
func InTurn(ctx context.Context, memory Memory, key string, lease time.Duration, do func()) error {
	holder := rand.Text()
	for {
		if held, err := memory.Hold(ctx, key, holder, lease); err != nil {
			return err
		} else if held {
			break
		}
		if !sleep(ctx, pollEvery) {
			return ctx.Err()
		}
	}
	working, done := context.WithCancel(context.WithoutCancel(ctx))
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer done()
	renewing.Go(func() {
		for again := true; again; {
			next := lease
			again = sleep(working, lease/4)
			if !again {
				next = 0
			}
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lease)
			_, _ = memory.Hold(ctx, key, holder, next) // at worst it lapses
			cancel()
		}
	})
	do()
	return nil
}

func sleep(ctx context.Context, d time.Duration) (slept bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

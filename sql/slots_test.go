package sql

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"
)

func TestSlotsAreSharedBetweenPeople(t *testing.T) {
	s := newSlots()
	var held []func()
	hold := func(person string) {
		t.Helper()
		release, err := s.take(t.Context(), person, time.Minute)
		if err != nil {
			t.Fatalf("%s: %v", person, err)
		}
		held = append(held, release)
	}
	isBusyFor := func(person string) {
		t.Helper()
		if _, err := s.take(t.Context(), person, time.Millisecond); !errors.Is(err, ErrBusy) {
			t.Fatalf("%s got %v", person, err)
		}
	}
	for range maxRunningEach {
		hold("greedy")
	}
	isBusyFor("greedy")
	for i := range maxRunning - maxRunningEach {
		hold(fmt.Sprint("other", i))
	}
	isBusyFor("late")

	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := s.take(stopped, "late", time.Minute); !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped question got %v", err)
	}
	for _, release := range held {
		release()
	}
	if len(s.shares) > 0 || len(s.running) > 0 {
		t.Errorf("%d people and %d slots are left over", len(s.shares), len(s.running))
	}
}

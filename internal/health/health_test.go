package health

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestFindingsStandForTheirTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fault error
		calls := 0
		m := New(Options{Timeout: time.Second, Cache: 10 * time.Second, Log: slog.New(slog.DiscardHandler)},
			Check{Name: "model", Cache: time.Minute, Probe: func(context.Context) error { calls++; return fault }})
		after := func(wait time.Duration, ok bool, wantCalls int) {
			t.Helper()
			time.Sleep(wait)
			if got := m.Current()[0]; got.OK != ok || calls != wantCalls {
				t.Fatalf("got %+v after %d calls", got, calls)
			}
		}
		after(0, true, 1)
		fault = errors.New("expired")
		after(59*time.Second, true, 1)
		after(time.Second, false, 2)
		fault = nil
		after(9*time.Second, false, 2)
		after(time.Second, true, 3)
	})
}

func TestChecksThatHangCostOneTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deaf := Check{Probe: func(context.Context) error { <-t.Context().Done(); return nil }}
		m := New(Options{Timeout: 5 * time.Second, Log: slog.New(slog.DiscardHandler)}, deaf, deaf, deaf)
		started := time.Now()
		if known := m.Latest(); len(known) != 0 || time.Since(started) != 0 {
			t.Errorf("Latest waited for %+v", known)
		}
		if found := m.Current(); time.Since(started) != 5*time.Second || !strings.Contains(found[2].Error, "no answer within 5s") {
			t.Errorf("got %+v after %s", found, time.Since(started))
		}
	})
}

package sql

import (
	"context"
	"strings"
	"testing"
	"time"
)

type panickyEngine struct{ Engine }

func (panickyEngine) Stamp(context.Context) (string, error) { panic("index out of range") }
func (panickyEngine) Freshness() Freshness                  { return Freshness{} }

func TestAPanicWhileReadingTheSchemaIsAnError(t *testing.T) {
	_, err := newWatcher(panickyEngine{}, time.Minute, nil).current(t.Context(), 0)
	if err == nil || !strings.Contains(err.Error(), "index out of range") {
		t.Errorf("got %v", err)
	}
}

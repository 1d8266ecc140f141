package adapters

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"footnote/internal/state"
)

// A store keeps JSON values in the state that replicas share.
type store struct{ state.Store }

// load reads a value of the state, and reports whether there was one.
func (s store) load(ctx context.Context, key string, into any) (bool, error) {
	data, err := s.Get(ctx, key)
	if err == nil && data != nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber() // a long id in a row keeps its digits
		err = decoder.Decode(into)
	}
	if err != nil {
		return false, fmt.Errorf("read %s: %w", key, err)
	}
	return data != nil, nil
}

func (s store) save(ctx context.Context, key string, value any, keep time.Duration) error {
	data, err := json.Marshal(value)
	if err == nil {
		err = s.Set(ctx, key, data, keep)
	}
	if err != nil {
		return fmt.Errorf("save %s: %w", key, err)
	}
	return nil
}

// once does something at most once a day for a key, so that toggling a
// reaction floods no channel.
func (s store) once(ctx context.Context, key string, do func() error) error {
	var done bool
	if _, err := s.load(ctx, "once:"+key, &done); err != nil || done {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return s.save(ctx, "once:"+key, true, 24*time.Hour)
}

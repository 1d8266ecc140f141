package agent

import (
	"context"

	"footnote/agent/internal/loop"
	"footnote/llm"
)

// CheckModel asks a model one question as Ask would, about a made-up database, and
// reports a reply that Ask could not use.
func CheckModel(ctx context.Context, model llm.Model) error { return loop.Probe(ctx, model) }

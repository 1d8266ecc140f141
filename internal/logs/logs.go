// Package logs makes the bot's logger, whose lines name the answer that they
// are about and hold no secret.
package logs

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"footnote/internal/redact"
)

// Options say what is logged, and how.
type Options struct {
	Level   slog.Leveler
	JSON    bool
	Secrets redact.Secrets
}

// New returns a logger that writes to out.
func New(out io.Writer, options Options) *slog.Logger {
	settings := &slog.HandlerOptions{Level: options.Level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			text := fmt.Sprintf("%+v", attr.Value.Any())
			if hidden := options.Secrets.Hide(text); hidden != text {
				attr.Value = slog.StringValue(hidden)
			}
		}
		return attr
	}}
	if options.JSON {
		return slog.New(handler{slog.NewJSONHandler(out, settings)})
	}
	return slog.New(handler{slog.NewTextHandler(out, settings)})
}

type answerKey struct{}

// WithAnswer returns a context whose log lines name an answer.
func WithAnswer(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, answerKey{}, id)
}

type handler struct{ slog.Handler }

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	if id, ok := ctx.Value(answerKey{}).(string); ok {
		record = record.Clone()
		record.AddAttrs(slog.String("answer", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs)}
}
func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }

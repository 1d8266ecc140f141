package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"footnote/internal/answer"
)

// A Collector takes spans by OTLP over HTTP.
type Collector struct {
	// Endpoint is its address, with or without /v1/traces.
	Endpoint string
	Headers  map[string]string
}

func (c Collector) exporter(ctx context.Context, more ...otlptracehttp.Option) (sdk.SpanExporter, error) {
	const path = "/v1/traces"
	address := strings.TrimSuffix(strings.TrimRight(c.Endpoint, "/"), path) + path
	return otlptracehttp.New(ctx, append(more, otlptracehttp.WithEndpointURL(address), otlptracehttp.WithHeaders(c.Headers))...)
}

// Ping sends the collector one span.
func (c Collector) Ping(ctx context.Context) error {
	exporter, err := c.exporter(ctx, otlptracehttp.WithRetry(otlptracehttp.RetryConfig{}))
	if err != nil {
		return err
	}
	_, span := sdk.NewTracerProvider(sdk.WithSampler(sdk.AlwaysSample()), identity("")).Tracer(service).Start(ctx, "doctor")
	span.End()
	return explain(exporter.ExportSpans(ctx, []sdk.ReadOnlySpan{span.(sdk.ReadOnlySpan)}))
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the collector took no spans (%w); check telemetry.otlp.endpoint and its headers", err)
}

const service = "footnote"

// identity yields to OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES.
func identity(version string) sdk.TracerProviderOption {
	own := resource.NewSchemaless(attribute.String("service.name", service), attribute.String("service.version", version))
	merged, _ := resource.Merge(own, resource.Environment()) // only schemas can conflict
	return sdk.WithResource(merged)
}

// A Tracer sends answers to a collector, in the background.
type Tracer struct{ provider *sdk.TracerProvider }

// NewTracer returns a tracer. It does not connect.
func NewTracer(ctx context.Context, collector Collector, version string, log *slog.Logger) (*Tracer, error) {
	exporter, err := collector.exporter(ctx)
	if err != nil {
		return nil, err
	}
	return &Tracer{sdk.NewTracerProvider(sdk.WithBatcher(loggedExporter{exporter, log}), identity(version))}, nil
}

// A loggedExporter keeps its errors from the SDK, which would print them past
// the log and its redaction.
type loggedExporter struct {
	sdk.SpanExporter
	log *slog.Logger
}

func (e loggedExporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	if err := e.SpanExporter.ExportSpans(ctx, spans); err != nil {
		e.log.Warn("spans were lost", "error", explain(err))
	}
	return nil
}

// Close sends what is waiting, if the collector takes it soon.
func (t *Tracer) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	_ = t.provider.Shutdown(ctx) // lost spans are no reason to exit with a failure
	return nil
}

// Record sends a span for an answer that was begun at asked, with a child for
// each step of its trace.
func (t *Tracer) Record(ctx context.Context, asked time.Time, a answer.Answer) {
	tracer := t.provider.Tracer(service)
	ctx, whole := tracer.Start(ctx, "answer", trace.WithTimestamp(asked), trace.WithAttributes(
		attribute.String("footnote.answer.id", string(a.ID)),
		attribute.String("footnote.outcome", string(a.Outcome)),
		attribute.String("footnote.route", string(a.Route)),
		attribute.Int("footnote.model_calls", a.Usage.ModelCalls),
		attribute.Int("gen_ai.usage.input_tokens", a.Usage.InputTokens),
		attribute.Int("gen_ai.usage.output_tokens", a.Usage.OutputTokens),
	))
	defer whole.End()
	if a.Outcome == answer.Failed {
		whole.SetStatus(codes.Error, "")
	}
	after := func(ms float64) trace.SpanEventOption {
		return trace.WithTimestamp(asked.Add(time.Duration(ms * float64(time.Millisecond))))
	}
	for _, step := range a.Trace {
		_, span := tracer.Start(ctx, step.Name, after(step.StartMS))
		if step.Error != "" {
			// The error's words may quote a value.
			span.SetStatus(codes.Error, "")
			span.SetAttributes(attribute.String("error.type", cmp.Or(step.Code, "_OTHER")))
		}
		span.End(after(step.StartMS + step.ElapsedMS))
	}
}

// Continue makes a request's spans part of its caller's trace, if it names one.
func Continue(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))))
	})
}

package main

import (
	"context"
	"time"

	"footnote/adapters"
	"footnote/agent"
	"footnote/internal/telemetry"
)

// An observed agent reports each answer, whichever platform asked.
type observed struct {
	adapters.Agent
	metrics *telemetry.Metrics
	tracer  *telemetry.Tracer // nil when there is no collector
}

func (o observed) Ask(ctx context.Context, q agent.Question) agent.Answer {
	asked := time.Now()
	answer := o.Agent.Ask(ctx, q)
	o.metrics.Count(answer)
	if o.tracer != nil {
		o.tracer.Record(ctx, asked, answer)
	}
	return answer
}

func (a *app) observe(ctx context.Context, bot adapters.Agent) (o observed, err error) {
	o = observed{Agent: bot, metrics: telemetry.NewMetrics(version())}
	if collector := telemetry.Collector(a.cfg.Telemetry.OTLP); collector.Endpoint != "" {
		if o.tracer, err = telemetry.NewTracer(ctx, collector, version(), a.log); err == nil {
			a.onClose(o.tracer.Close)
		}
	}
	return o, err
}

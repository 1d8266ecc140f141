// Package telemetry reports on answers and requests, as Prometheus metrics
// and OpenTelemetry spans. Neither holds a question, a statement or a row.
package telemetry

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"

	"footnote/internal/answer"
	"footnote/internal/health"
)

// Metrics count what one process has done since it started.
type Metrics struct {
	registry *prometheus.Registry

	answers, queries, stepFaults, tokens, requests *prometheus.CounterVec
	modelCalls, cost                               prometheus.Counter
	answerTime, stepTime                           *prometheus.HistogramVec
}

// NewMetrics returns metrics that start at zero.
func NewMetrics(version string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("footnote_", registry))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	// A direct answer takes milliseconds, and a local model minutes.
	buckets := []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 240}
	histogram := func(name, help, label string) *prometheus.HistogramVec {
		return add.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, []string{label})
	}
	add.NewGauge(prometheus.GaugeOpts{Name: "build_info", Help: "The running version.", ConstLabels: prometheus.Labels{"version": version}}).Set(1)
	return &Metrics{
		registry:   registry,
		answers:    counter("answers_total", "Answers found.", "outcome", "route"),
		queries:    counter("queries_total", "Queries that answers rest on, by who wrote them.", "database", "source"),
		stepFaults: counter("step_errors_total", "Steps that failed, also where a later attempt succeeded.", "step"),
		tokens:     counter("model_tokens_total", "Tokens that answers used.", "direction"),
		requests:   counter("http_requests_total", "HTTP requests.", "route", "status"),
		modelCalls: counter("model_calls_total", "Model calls that answers made.").WithLabelValues(),
		cost:       counter("model_cost_usd_total", "What those calls cost, where the price is known.").WithLabelValues(),
		answerTime: histogram("answer_duration_seconds", "Time to find an answer.", "route"),
		stepTime:   histogram("step_duration_seconds", "Time in each step of an answer.", "step"),
	}
}

// Count adds an answer.
func (m *Metrics) Count(a answer.Answer) {
	m.answers.WithLabelValues(string(a.Outcome), string(a.Route)).Inc()
	m.answerTime.WithLabelValues(string(a.Route)).Observe(float64(a.ElapsedMS) / 1000)
	m.modelCalls.Add(float64(a.Usage.ModelCalls))
	// A counter panics if it falls, and these figures are reported by a server.
	m.tokens.WithLabelValues("input").Add(float64(max(0, a.Usage.InputTokens)))
	m.tokens.WithLabelValues("output").Add(float64(max(0, a.Usage.OutputTokens)))
	m.cost.Add(max(0, a.Usage.CostUSD))
	for _, q := range a.Queries {
		m.queries.WithLabelValues(q.Database, string(q.Source)).Inc()
	}
	for _, step := range a.Trace {
		m.stepTime.WithLabelValues(step.Name).Observe(step.ElapsedMS / 1000)
		if step.Error != "" {
			m.stepFaults.WithLabelValues(step.Name).Inc()
		}
	}
}

// CountRequests counts the requests of mux by the pattern that they matched,
// so that no caller can make up a label.
func (m *Metrics) CountRequests(mux http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen := &statusWriter{w, http.StatusOK}
		mux.ServeHTTP(seen, r)
		m.requests.WithLabelValues(r.Pattern, strconv.Itoa(seen.status)).Inc()
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an http.ResponseController flush and set deadlines.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// Handler serves the metrics, with the monitor's latest findings. It is
// called once.
func (m *Metrics) Handler(monitor *health.Monitor) http.Handler {
	up := prometheus.NewDesc("footnote_dependency_up", "Whether a dependency passed its last check.", []string{"dependency"}, nil)
	m.registry.MustRegister(dependencies{up, monitor})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var gatherer prometheus.Gatherer = m.registry
		if shown, ok := r.Context().Value(shownKey{}).(func(string) bool); ok {
			gatherer = prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) { return m.gather(shown) })
		}
		promhttp.HandlerFor(gatherer, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

type shownKey struct{}

// OnlyDatabases has Handler leave out the series of any other database.
func OnlyDatabases(ctx context.Context, shown func(database string) bool) context.Context {
	return context.WithValue(ctx, shownKey{}, shown)
}

func (m *Metrics) gather(shown func(database string) bool) ([]*dto.MetricFamily, error) {
	namesOther := func(label *dto.LabelPair) bool {
		database, isCheck := strings.CutPrefix(label.GetValue(), health.DatabasePrefix)
		return (isCheck || label.GetName() == "database") && !shown(database)
	}
	families, err := m.registry.Gather()
	for _, family := range families {
		family.Metric = slices.DeleteFunc(family.Metric, func(series *dto.Metric) bool { return slices.ContainsFunc(series.GetLabel(), namesOther) })
	}
	return slices.DeleteFunc(families, func(family *dto.MetricFamily) bool { return len(family.GetMetric()) == 0 }), err
}

type dependencies struct {
	up      *prometheus.Desc
	monitor *health.Monitor
}

func (d dependencies) Describe(out chan<- *prometheus.Desc) { out <- d.up }

func (d dependencies) Collect(out chan<- prometheus.Metric) {
	for _, found := range d.monitor.Latest() {
		value := 0.0
		if found.OK {
			value = 1
		}
		out <- prometheus.MustNewConstMetric(d.up, prometheus.GaugeValue, value, found.Name)
	}
}

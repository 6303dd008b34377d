package serve

import (
	"context"
	"errors"
	"math"
	"path"
	"time"

	"connectrpc.com/connect"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	registry           *prometheus.Registry
	requests, episodes *prometheus.CounterVec
	seconds            *prometheus.HistogramVec
	steps, rounds      prometheus.Counter
	batches            prometheus.Histogram
}

func newMetrics(a *Agent) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("ppotrain_", m.registry))
	m.requests = add.NewCounterVec(prometheus.CounterOpts{Name: "requests_total", Help: "Requests that were read, by their answer."},
		[]string{"method", "code"})
	m.seconds = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "request_seconds", Help: "The time to answer a request.", Buckets: prometheus.ExponentialBuckets(25e-6, 4, 11),
	}, []string{"method"})
	m.episodes = add.NewCounterVec(prometheus.CounterOpts{Name: "episodes_total", Help: "Episodes that have ended, by how."},
		[]string{"outcome"})
	m.steps = add.NewCounter(prometheus.CounterOpts{Name: "steps_total", Help: "Steps that were answered."})
	m.rounds = add.NewCounter(prometheus.CounterOpts{
		Name: "rounds_total", Help: "Sets of episodes that were collected for an update or a validation.",
	})
	m.batches = add.NewHistogram(prometheus.HistogramOpts{
		Name: "batch_size", Help: "Requests in a batch.", Buckets: prometheus.ExponentialBuckets(1, 2, 8),
	})
	gauge := func(name, help string, read func() int64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	gauge("open_episodes", "Episodes that are open.", func() int64 { return int64(a.episodes.count(math.MaxInt64)) })
	gauge("episode_bytes", "Memory that open episodes hold.", a.episodes.bytes.Load)
	gauge("request_bytes", "Memory that is set aside for requests in progress.", a.budget.taken.Load)
	return m
}

// intercept gives each request its deadline, and counts it.
func (a *Agent) intercept(next connect.UnaryFunc) connect.UnaryFunc {
	return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
		ctx, cancel := context.WithTimeout(ctx, a.config.Timeout.Duration())
		defer cancel()
		start := time.Now()
		method := path.Base(request.Spec().Procedure)
		code := "ok"
		response, err := next(ctx, request)
		if errors.Is(err, context.DeadlineExceeded) {
			err = connect.NewError(connect.CodeDeadlineExceeded, err)
		}
		if err != nil {
			code = connect.CodeOf(err).String()
		}
		a.metrics.requests.WithLabelValues(method, code).Inc()
		a.metrics.seconds.WithLabelValues(method).Observe(time.Since(start).Seconds())
		return response, err
	}
}

// Package coordinate is the coordinator: it has observers play against an agent, and reports how fast that went.
package coordinate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/observe"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// Percentiles describe a sample.
type Percentiles struct {
	P50 float64 `json:"p50"`
	P75 float64 `json:"p75"`
	P90 float64 `json:"p90"`
	P95 float64 `json:"p95"`
}

// Report is one measurement. Latencies are milliseconds a step, and throughputs steps a second.
type Report struct {
	Observers int   `json:"observers"`
	Batched   bool  `json:"batched"`
	Steps     int64 `json:"steps"`
	Errors    int64 `json:"errors"`
	// The agent's throughput is over tenths of a second, and an observer's over its episodes.
	AgentLatency       Percentiles `json:"agent_latency"`
	AgentThroughput    Percentiles `json:"agent_throughput"`
	ObserverLatency    Percentiles `json:"observer_latency"`
	ObserverThroughput Percentiles `json:"observer_throughput"`
	// Memory is the agent's resident megabytes after each second, where its system tells.
	Memory []float64 `json:"agent_memory_mb"`
}

// Measure has all the observers play at once.
func Measure(ctx context.Context, agent *rpc.Client, observers []*rpc.Client, order *wire.MeasureRequest) (r Report, err error) {
	described, err := wire.NewAgentClient(agent, agent.URL).Describe(ctx, new(wire.DescribeRequest))
	if err != nil {
		return r, fmt.Errorf("the agent at %s: %w", agent.URL, err)
	}
	r.Observers = len(observers)
	r.Batched = described.GetBatching()
	watching, stop := context.WithCancel(ctx)
	memory := make(chan []float64)
	go func() { memory <- watchMemory(watching, agent) }()
	answers := make([]*wire.MeasureResponse, len(observers))
	start := time.Now()
	err = parallel.Each(ctx, len(observers), len(observers), func(ctx context.Context, _, i int) (err error) {
		answers[i], err = wire.NewObserverClient(observers[i], observers[i].URL).Measure(ctx, order)
		if err != nil {
			return fmt.Errorf("the observer at %s: %w", observers[i].URL, err)
		}
		return nil
	})
	elapsed := time.Since(start)
	stop()
	r.Memory = <-memory
	if err != nil {
		return r, errors.Join(ctx.Err(), err)
	}
	r.summarise(answers, elapsed)
	return r, nil
}

func (r *Report) summarise(answers []*wire.MeasureResponse, elapsed time.Duration) {
	var agent, observer, rates, windows weighted
	for _, a := range answers {
		r.Steps += a.GetSteps()
		r.Errors += a.GetErrors()
		weight := float64(a.GetSteps()) / float64(max(len(a.GetAgentSeconds()), 1)) // the steps that one sample stands for
		agent.add(a.GetAgentSeconds(), 1000, weight)
		observer.add(a.GetObserverSeconds(), 1000, weight)
		rates.add(a.GetEpisodeRates(), 1, 1)
	}
	// Only the windows in which every observer was playing all along count. A run that has none gives its mean.
	whole := math.MaxInt
	for _, a := range answers {
		whole = min(whole, len(a.GetWindows())-1)
	}
	for w := range whole {
		var steps float32
		for _, a := range answers {
			steps += float32(a.GetWindows()[w])
		}
		windows.add([]float32{steps}, 1/observe.Window.Seconds(), 1)
	}
	if whole < 1 {
		windows.add([]float32{float32(r.Steps)}, 1/elapsed.Seconds(), 1)
	}
	r.AgentLatency = agent.percentiles()
	r.ObserverLatency = observer.percentiles()
	r.ObserverThroughput = rates.percentiles()
	r.AgentThroughput = windows.percentiles()
}

type weighted struct{ values, weights []float64 }

func (s *weighted) add(values []float32, unit, weight float64) {
	for _, v := range values {
		s.values = append(s.values, float64(v)*unit)
		s.weights = append(s.weights, weight)
	}
}

func (s *weighted) percentiles() Percentiles {
	if len(s.values) == 0 {
		return Percentiles{}
	}
	stat.SortWeighted(s.values, s.weights)
	at := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, s.values, s.weights) }
	return Percentiles{at(0.5), at(0.75), at(0.9), at(0.95)}
}

func watchMemory(ctx context.Context, agent *rpc.Client) (megabytes []float64) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	megabytes = []float64{} // a list in JSON, even if it stays empty
	for {
		select {
		case <-ctx.Done():
			return megabytes
		case <-ticker.C:
		}
		if bytes, found := Metric(ctx, agent, "process_resident_memory_bytes"); found {
			megabytes = append(megabytes, bytes/1e6)
		}
	}
}

// Metric reads one of an agent's metrics, by its name and labels as they are printed.
func Metric(ctx context.Context, agent *rpc.Client, name string) (value float64, found bool) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, agent.URL+"/metrics", nil)
	if err != nil {
		return 0, false
	}
	response, err := agent.Do(request)
	if err != nil {
		return 0, false
	}
	defer func() { _ = response.Body.Close() }()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if text, named := strings.CutPrefix(lines.Text(), name+" "); named {
			value, err = strconv.ParseFloat(text, 64)
			found = err == nil
		}
	}
	return value, found
}

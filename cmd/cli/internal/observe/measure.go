package observe

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Window is the time in which steps are counted for the agent's throughput.
const Window = 100 * time.Millisecond

// Measurer implements [wire.ObserverHandler]. It plays against its own agent alone, one measurement at a time.
type Measurer struct {
	Observer Observer
	// Real gives the instances of the agent's environment, where the states are not to be synthetic.
	Real  func(context.Context, *wire.DescribeResponse) (Source, error)
	mutex sync.Mutex
}

// CheckMeasure names each field that is out of range by the coordinator's flag.
func CheckMeasure(r *wire.MeasureRequest) error {
	return errors.Join(setting.Within("episodes", int(r.GetEpisodes()), 1, 1_000_000), setting.Within("duration", r.GetSeconds(), 0, 3600),
		setting.Within("steps", int(r.GetSteps()), 1, 1_000_000), setting.Within("state-size", int(r.GetStateSize()), 0, 10_000))
}

// sample keeps a uniform sample of bounded size.
type sample struct {
	values []float32
	seen   int
}

func (s *sample) add(v float64) {
	const most = 50_000
	s.seen++
	if len(s.values) < most {
		s.values = append(s.values, float32(v))
	} else if i := rand.IntN(s.seen); i < most {
		s.values[i] = float32(v)
	}
}

// Measure implements [wire.ObserverHandler].
func (m *Measurer) Measure(ctx context.Context, r *wire.MeasureRequest) (*wire.MeasureResponse, error) {
	if err := CheckMeasure(r); err != nil {
		return nil, connect.NewError(connect.CodeInvalidArgument, err)
	}
	if !m.mutex.TryLock() {
		return nil, connect.NewError(connect.CodeUnavailable, errors.New("the observer is busy with another measurement"))
	}
	defer m.mutex.Unlock()
	o := m.Observer
	agent, source, err := m.prepare(ctx, &o, r)
	if err != nil {
		return nil, connect.NewError(connect.CodeFailedPrecondition, err)
	}
	response := new(wire.MeasureResponse)
	start := time.Now()
	var observed, answered, rates sample
	o.MaxSteps = int(r.GetSteps())
	o.Troubled = func(error) { response.Errors++ }
	o.Stepped = func(latency time.Duration, agentSeconds float64) {
		observed.add(latency.Seconds())
		answered.add(agentSeconds)
		window := int(time.Since(start) / Window)
		response.Windows = append(response.Windows, make([]int32, max(window+1-len(response.Windows), 0))...)
		response.Windows[window]++
		response.Steps++
	}
	wanted := func(episode int32) bool {
		if r.GetSeconds() > 0 {
			return time.Since(start).Seconds() < r.GetSeconds()
		}
		return episode < r.GetEpisodes()
	}
	for episode := int32(0); wanted(episode); episode++ {
		began := time.Now()
		played, err := o.Play(ctx, agent, source)
		if err != nil {
			return nil, connect.NewError(connect.CodeFailedPrecondition, err)
		}
		rates.add(float64(len(played.Steps)) / max(time.Since(began).Seconds(), 1e-9))
	}
	response.ObserverSeconds = observed.values
	response.AgentSeconds = answered.values
	response.EpisodeRates = rates.values
	return response, nil
}

func (m *Measurer) prepare(ctx context.Context, o *Observer, r *wire.MeasureRequest) (*wire.DescribeResponse, Source, error) {
	agent, err := o.Describe(ctx)
	switch {
	case err != nil:
		return nil, nil, err
	case agent.GetLearning():
		return nil, nil, errors.New("the agent is learning, and a measurement would spoil its episodes")
	case r.GetStateSize() == 0:
		source, err := m.Real(ctx, agent)
		return agent, source, err
	}
	instance := newSynthetic(agent.GetShape(), int(r.GetStateSize()), int(r.GetSteps()))
	return agent, func(*rand.Rand) (envs.Instance, error) { return instance, nil }, nil
}

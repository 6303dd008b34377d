package serve

import (
	"cmp"
	"context"
	"slices"
	"time"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
)

// maxSteps is the most that an episode may have.
const maxSteps = 1 << 20

// Step implements [wire.AgentHandler].
func (a *Agent) Step(ctx context.Context, r *wire.StepRequest) (*wire.Action, error) {
	return a.act(ctx, r.GetEpisode(), r.GetStep(), func(e *episode) (*job, error) {
		if e.chosen >= 0 {
			return nil, failure(connect.CodeFailedPrecondition, "step %d awaits Choose", e.steps)
		}
		if e.steps == maxSteps {
			return nil, failure(connect.CodeResourceExhausted, "the episode passes the limit of %d steps", maxSteps)
		}
		return readStep(r, e)
	})
}

// Choose implements [wire.AgentHandler].
func (a *Agent) Choose(ctx context.Context, r *wire.ChooseRequest) (*wire.Action, error) {
	return a.act(ctx, r.GetEpisode(), r.GetStep(), func(e *episode) (*job, error) {
		if e.chosen < 0 {
			return nil, failure(connect.CodeFailedPrecondition, "step %d has no candidate yet; call Step", e.steps)
		}
		options := r.GetOptions().GetFeatures()
		j := &job{episode: e, node: e.chosen, candidate: int(e.candidate), options: options}
		return j, checkRows("options.features", options, -1, e.policy.Shape.Option)
	})
}

// act changes an episode only if the whole request succeeds, or else ends it.
func (a *Agent) act(ctx context.Context, id string, step int32, read func(*episode) (*job, error)) (*wire.Action, error) {
	start := time.Now()
	action := new(wire.Action)
	return action, a.with(id, func(e *episode) error {
		if e.ticket != nil && e.ticket.done.Load() {
			a.close(e, "outdated")
			return failure(connect.CodeAborted, "another observer has finished this episode, and the policy may have changed; call Begin")
		}
		if step != e.steps {
			return failure(connect.CodeFailedPrecondition, "this is step %d, but the episode is at step %d", step, e.steps)
		}
		j, err := read(e)
		if err == nil {
			err = cmp.Or(ctx.Err(), a.reserve(e, j.bytes()))
		}
		if err != nil {
			return err
		}
		if err := a.batcher.do(j); err != nil {
			a.close(e, "refused")
			return err
		}
		j.commit()
		action.Candidate = new(int32(j.candidate))
		action.Seconds = time.Since(start).Seconds()
		if j.options != nil {
			action.Option = new(int32(j.option))
			a.metrics.steps.Inc()
		}
		return nil
	})
}

// job is the network's work for one request.
type job struct {
	episode *episode
	// Of a Step:
	graph        *envs.Graph
	candidates   envs.Candidates
	offered      []*wire.Options
	reward, fade float64
	// What has been chosen, and the options of the candidate, if they are known.
	node              int32
	candidate, option int
	options           []float32

	err  error
	done chan struct{}
}

// bytes returns how much more the episode will hold.
func (j *job) bytes() int64 {
	const floatBytes, stepBytes = 4, 160
	e := j.episode
	floats := 0
	if j.graph != nil {
		floats = 2 * e.policy.Config.Hidden * (j.graph.Nodes - e.nodes)
	}
	if e.ticket == nil {
		return int64(floatBytes * floats)
	}
	if j.graph != nil {
		floats += len(j.graph.Features) + 2*len(j.graph.Edges)
	}
	largest := len(j.options)
	for _, o := range j.offered {
		largest = max(largest, len(o.GetFeatures()))
	}
	return int64(stepBytes + floatBytes*(floats+len(j.candidates.Nodes)+len(j.candidates.Features)+len(j.candidates.State)+largest))
}

func (j *job) commit() {
	e := j.episode
	if j.graph != nil {
		e.nodes = j.graph.Nodes
	}
	if e.ticket != nil {
		e.played.note(j)
	}
	e.chosen = j.node
	e.candidate = int32(j.candidate)
	if j.options != nil {
		e.chosen = -1
		e.steps++
	}
}

func readStep(r *wire.StepRequest, e *episode) (j *job, err error) {
	shape := e.policy.Shape
	nodes := e.nodes
	j = &job{
		episode: e, offered: r.GetOptions(), reward: r.GetReward(), fade: r.GetFade(),
		candidates: envs.Candidates{Nodes: r.GetCandidates(), Features: r.GetFeatures(), State: r.GetState()},
	}
	if !(0 <= j.fade && j.fade <= 1) {
		return nil, invalid("fade is %v; it must be from 0 to 1", j.fade)
	}
	if r.GetGraph() != nil {
		j.graph, err = readGraph(r.GetGraph(), e.policy.Model)
		if err != nil {
			return nil, err
		}
		nodes = j.graph.Nodes
	} else if e.embedding == nil {
		return nil, invalid("the first step needs the graph")
	}
	count := len(j.candidates.Nodes)
	err = cmp.Or(checkRows("features", j.candidates.Features, count, shape.Candidate),
		checkRows("state", j.candidates.State, 1, shape.State),
		checkNumbers("reward", maxFeature, j.reward))
	if err != nil {
		return nil, err
	}
	if err := j.candidates.Check(shape, nodes); err != nil {
		return nil, invalid("%w", err)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(j.candidates.Nodes)))) < count {
		return nil, invalid("candidates names a node twice")
	}
	if len(j.offered) != 0 && len(j.offered) != count {
		return nil, invalid("options has %d entries for %d candidates; give one for each, or none", len(j.offered), count)
	}
	for _, o := range j.offered {
		err = cmp.Or(err, checkRows("options.features", o.GetFeatures(), -1, shape.Option))
	}
	return j, err
}

package raw

import (
	"context"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// episode is a raw one as the contract has it.
type episode struct {
	instance *instance
	raw      *guarded
	ctx      context.Context // for Options, which is given none
	err      error           // of Options, which Step reports

	weights envs.Objectives // for each unit of an objective
	initial envs.Objectives
	earned  float64 // the rewards so far
	graph   envs.Graph

	centred, rows, tail []float32
	candidates          envs.Candidates
	options             envs.Options
}

func (in *instance) Start(ctx context.Context, goal envs.Goal) (_ envs.Episode, err error) {
	v := in.view
	e := &episode{instance: in, ctx: ctx}
	if in.needs.Featureless {
		e.raw, err = guard(ctx, in.source, in.raw, in.needs, unread, unread)
		if err != nil {
			return nil, err
		}
		return e, e.offer()
	}
	e.raw, err = guard(ctx, in.source, in.raw, Needs{EveryOption: len(v.Preview) > 0}, len(v.Candidate), len(v.Option))
	if err == nil && in.source.HasGraph {
		e.graph, err = in.graph(ctx)
	}
	if err != nil {
		return nil, err
	}
	e.centred = v.centredWeights(goal)
	e.weights = goal.Weights.Over(in.Scale())
	e.initial = e.Objectives()
	e.earned = -e.weights.Dot(e.initial)
	return e, e.offer()
}

func (e *episode) Graph() envs.Graph           { return e.graph }
func (e *episode) Candidates() envs.Candidates { return e.candidates }
func (e *episode) Objectives() envs.Objectives { return e.instance.pick(e.raw.State().Totals) }

// offer prepares the candidates of the state that was reached.
func (e *episode) offer() error {
	v, offers := e.instance.view, &e.raw.State().Candidates
	e.candidates.Nodes = offers.IDs
	if e.instance.needs.Featureless {
		return nil
	}
	if err := e.cover(int(slices.Max(offers.IDs))); err != nil {
		return err
	}
	count, width := len(offers.IDs), len(v.Candidate)
	e.rows = e.rows[:0]
	for candidate := range count {
		e.rows = append(e.rows, offers.Features[candidate*width:][:width]...)
		if len(v.Preview) > 0 {
			options, err := e.raw.Options(e.ctx, candidate)
			if err != nil {
				return err
			}
			e.rows = appendPreview(e.rows, options)
		}
	}
	e.candidates.State = v.appendContext(e.candidates.State[:0], e.centred, e.Objectives().Minus(e.initial), e.raw.steps, e.rows, count)
	e.candidates.Features = fill(e.candidates.Features, v.candidate, e.rows, count, e.centred, e.candidates.State)
	return nil
}

// cover makes sure that the graph has a node. A problem with no graph gets blank nodes, as many as it turns out to need.
func (e *episode) cover(node int) error {
	switch {
	case node < e.graph.Nodes:
	case e.instance.source.HasGraph:
		return fault.Inputf("candidates() gives the candidate %d, but graph() has only the nodes 0 to %d", node, e.graph.Nodes-1)
	default:
		e.graph.Nodes = max(node+1, 2*e.graph.Nodes, int(e.instance.view.Steps))
		e.graph.Features = make([]float32, e.graph.Nodes)
	}
	return nil
}

func (e *episode) Options(candidate int) envs.Options {
	v := e.instance.view
	offers, err := e.raw.Options(e.ctx, candidate)
	if err != nil {
		e.err = err
		return envs.Options{IDs: []int32{0}, Features: make([]float32, v.shape.Option)}
	}
	e.options.IDs = offers.IDs
	if e.instance.needs.Featureless {
		return e.options
	}
	e.tail = append(e.tail[:0], e.candidates.State...)
	for c, value := range e.rows[candidate*len(v.candidate):][:len(v.candidate)] {
		e.tail = append(e.tail, v.candidate[c].standard(value))
	}
	e.options.Features = fill(e.options.Features, v.option, offers.Features, len(offers.IDs), e.centred, e.tail)
	return e.options
}

func (e *episode) Step(ctx context.Context, candidate, option int) (outcome envs.Outcome, _ error) {
	if e.err != nil {
		return outcome, e.err
	}
	if err := e.raw.Step(ctx, candidate, option); err != nil {
		return outcome, err
	}
	outcome.Done = e.raw.done()
	if !e.instance.needs.Featureless {
		outcome.Reward = e.reward(outcome.Done)
	}
	if outcome.Done {
		return outcome, nil
	}
	nodes := e.graph.Nodes
	err := e.offer()
	outcome.Reencode = e.graph.Nodes != nodes
	return outcome, err
}

// reward is the drop in the weighted totals, or the author's own. The last one makes up whatever those lack, so that
// they may hasten learning but cannot change what is best.
func (e *episode) reward(last bool) float64 {
	reward := -e.weights.Dot(e.Objectives()) - e.earned
	if e.instance.source.HasRewards && !last {
		reward = e.weights.Dot(e.instance.pick(e.raw.State().Rewards))
	}
	e.earned += reward
	return reward
}

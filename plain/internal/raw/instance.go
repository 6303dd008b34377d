package raw

import (
	"context"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// instance is a raw one in a view.
type instance struct {
	*problem
	raw   Instance
	view  *view
	needs Needs
}

func (in *instance) Scale() envs.Objectives { return envs.ObjectivesOf(in.view.Units...) }

func (in *instance) Describe() envs.Description {
	d := envs.Description{
		Env: in.name, Shape: in.view.shape, Objectives: in.objectives, Size: max(in.view.Steps, shortest) * in.source.Slowness,
		Heuristics: in.source.Rules,
		Effort:     envs.Effort{Episodes: episodesBeforeSearch}, Overlap: in.source.Overlap,
		InView: in.inView, Featureless: in.featureless,
	}
	if len(d.Heuristics) == 0 {
		d.Heuristics = []string{"random"}
	}
	for _, name := range in.source.Rules {
		play := func(ctx context.Context, game envs.Game) (envs.Solution, error) { return in.follow(ctx, name, game) }
		d.Rules = append(d.Rules, envs.NamedRule{Name: name, Play: play})
	}
	if in.source.HasTimeline {
		d.Timeline = func(ctx context.Context, solution envs.Solution) ([]envs.Assignment, error) {
			return checkedTimeline(ctx, in.raw, solution.Path())
		}
	}
	return d
}

const (
	episodesBeforeSearch = 32
	// shortest is about the steps whose time it takes to start an episode and to keep its result.
	shortest = 20
)

func (in *instance) inView(text string) (envs.Instance, error) {
	v, err := in.viewOf(text)
	if err != nil {
		return nil, err
	}
	return &instance{problem: in.problem, raw: in.raw, view: v}, nil
}

func (in *instance) featureless(forecast func() []envs.Step) envs.Instance {
	return &instance{problem: in.problem, raw: in.raw, view: in.view, needs: Needs{Featureless: true, Forecast: forecast}}
}

func (in *instance) follow(ctx context.Context, rule string, game envs.Game) (envs.Solution, error) {
	const tieBreak = 1e-6
	prices := make([]float64, len(in.source.Objectives))
	for i, objective := range in.chosen {
		prices[objective] = (game.Goal.Weights.At(i) + tieBreak) / in.view.Units[i]
	}
	steps, totals, err := in.raw.Follow(ctx, rule, prices, game.Opening)
	if err == nil {
		err = in.source.checkTotals("totals()", totals)
	}
	if err != nil {
		return envs.Solution{}, err
	}
	solution := envs.Solution{Objectives: in.pick(totals), Steps: steps, PlayedAt: game.Goal}
	for _, step := range steps {
		if step.Node < 0 || step.Node > maxCandidateID {
			return envs.Solution{}, fault.Inputf("candidates() gives the candidate %d; it must be from 0 to %d", step.Node, maxCandidateID)
		}
		solution.Choose(step.Node, step.Option)
	}
	return solution, nil
}

func (in *instance) graph(ctx context.Context) (envs.Graph, error) {
	nodes, edges, err := checkedGraph(ctx, in.raw, len(in.view.Node))
	if err != nil {
		return envs.Graph{}, err
	}
	return in.view.graph(nodes, edges), nil
}

func checkedGraph(ctx context.Context, instance Instance, width int) (Offers, []envs.Edge, error) {
	nodes, edges, err := instance.Graph(ctx)
	if err != nil {
		return nodes, nil, err
	}
	count := len(nodes.IDs)
	if count == 0 {
		return nodes, nil, fault.Inputf("graph() gives no nodes")
	}
	if err := checkOffers(&nodes, "node", maxCandidateID, &width); err != nil {
		return nodes, nil, fault.Inputf("graph() %w", err)
	}
	for _, e := range edges {
		if min(e.From, e.To) < 0 || int(max(e.From, e.To)) >= count {
			return nodes, nil, fault.Inputf("graph() gives an edge from %d to %d, but only the nodes 0 to %d", e.From, e.To, count-1)
		}
	}
	return nodes, edges, nil
}

func checkedTimeline(ctx context.Context, instance Instance, steps []envs.Step) ([]envs.Assignment, error) {
	timeline, err := instance.Timeline(ctx, steps)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(timeline, func(a envs.Assignment) bool { return !(a.Start <= a.Finish) || !finite(a.Finish-a.Start) })
	if at >= 0 {
		a := timeline[at]
		return nil, fault.Inputf("timeline() runs task %.40q from %v to %v; those must be finite, and in order", a.ID, a.Start, a.Finish)
	}
	return timeline, nil
}

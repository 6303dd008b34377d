package observe

import (
	"context"
	"fmt"
	"time"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
)

// game is an episode in progress.
type game struct {
	*Observer
	Played
	id          string
	encodeEvery int
	episode     envs.Episode
}

func sent(o envs.Objectives) *wire.Objectives { return &wire.Objectives{Time: o.Time, Cost: o.Cost} }

// run encodes at the same steps as a local player does.
func (g *game) run(ctx context.Context, instance envs.Instance) (err error) {
	if g.episode, err = instance.Start(ctx, g.Played.Weight); err != nil {
		return err
	}
	end := &wire.EndRequest{Episode: g.id, Initial: sent(g.episode.Objectives()), Scale: sent(instance.Scale())}
	outcome := envs.Outcome{Reencode: true}
	for age := 0; !outcome.Done && (g.MaxSteps == 0 || g.Steps < g.MaxSteps); age, g.Steps = age+1, g.Steps+1 {
		request := &wire.StepRequest{Episode: g.id, Step: int32(g.Steps), Reward: outcome.Reward}
		if outcome.Reencode || age == g.encodeEvery {
			graph := g.episode.Graph()
			age, request.Graph = 0, &wire.Graph{Features: graph.Features, Edges: make([]int32, 0, 2*len(graph.Edges))}
			for _, e := range graph.Edges {
				request.Graph.Edges = append(request.Graph.Edges, e.From, e.To)
			}
		}
		if outcome, err = g.step(ctx, request); err != nil {
			return err
		}
	}
	if outcome.Done {
		g.Finish(g.episode)
		end.Reward, end.Result = outcome.Reward, sent(g.Objectives)
	}
	_, err = call(ctx, g.Observer, g.agent.End, end)
	return err
}

// step takes two requests, so that only the chosen candidate's options are worked out; a lone candidate's go with it.
func (g *game) step(ctx context.Context, request *wire.StepRequest) (outcome envs.Outcome, err error) {
	candidates := g.episode.Candidates()
	request.Candidates, request.Features, request.State = candidates.Nodes, candidates.Features, candidates.State
	var options envs.Options
	if len(candidates.Nodes) == 1 {
		options = g.episode.Options(0)
		request.Options = []*wire.Options{{Features: options.Features}}
	}
	start := time.Now()
	action, err := call(ctx, g.Observer, g.agent.Step, request)
	latency, seconds, candidate := time.Since(start), action.GetSeconds(), int(action.GetCandidate())
	if err != nil {
		return outcome, err
	}
	if candidate < 0 || candidate >= len(candidates.Nodes) {
		return outcome, fmt.Errorf("the agent chose candidate %d of %d", candidate, len(candidates.Nodes))
	}
	if request.Options == nil {
		options, start = g.episode.Options(candidate), time.Now()
		if action, err = call(ctx, g.Observer, g.agent.Choose, &wire.ChooseRequest{Episode: g.id, Step: request.GetStep(), Options: &wire.Options{Features: options.Features}}); err != nil {
			return outcome, err
		}
		latency, seconds = latency+time.Since(start), seconds+action.GetSeconds()
	}
	option := int(action.GetOption())
	if option < 0 || option >= len(options.IDs) {
		return outcome, fmt.Errorf("the agent chose option %d of %d", option, len(options.IDs))
	}
	if g.Choose(candidates.Nodes[candidate], options.IDs[option]); g.Stepped != nil {
		g.Stepped(latency, seconds)
	}
	return g.episode.Step(ctx, candidate, option)
}

package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
)

// game is the chooser that asks an agent, for one episode. A step takes two requests, so that only the chosen
// candidate's options are worked out; a lone candidate's go with it.
type game struct {
	*Observer
	id          string
	encodeEvery int
	episode     envs.Episode
	age         int // steps since the graph was last sent
	end         *wire.EndRequest
	next        *wire.StepRequest
	// The present step's time so far: here, and as the agent counts it.
	latency time.Duration
	seconds float64
}

// errGivenUp ends an episode at [Observer.MaxSteps].
var errGivenUp = errors.New("the episode was given up")

func sent(o envs.Objectives) *wire.Objectives {
	return &wire.Objectives{Time: o.Time, Cost: o.Cost, Third: o.Third, Fourth: o.Fourth}
}

func sentGraph(graph envs.Graph) *wire.Graph {
	edges := make([]int32, 0, 2*len(graph.Edges))
	for _, e := range graph.Edges {
		edges = append(edges, e.From, e.To)
	}
	return &wire.Graph{Features: graph.Features, Edges: edges}
}

func (g *game) run(ctx context.Context, instance envs.Instance, weight envs.Goal) (Played, error) {
	solution, err := envs.Play(ctx, g, envs.Game{Instance: instance, Goal: weight})
	if err == nil {
		g.end.Reward = g.next.GetReward()
		g.end.Result = sent(solution.Objectives)
	}
	if err == nil || errors.Is(err, errGivenUp) {
		_, err = call(ctx, g.Observer, g.agent.End, g.end)
	}
	return Played{Solution: solution, Weight: weight}, err
}

func (*game) View() string { return "" }

func (g *game) Begin(episode envs.Episode, game envs.Game) (int, error) {
	g.end = &wire.EndRequest{Episode: g.id, Initial: sent(episode.Objectives()), Scale: sent(game.Instance.Scale())}
	g.episode = episode
	g.next = &wire.StepRequest{Episode: g.id}
	return g.encodeEvery, nil
}

func (g *game) See(graph envs.Graph) error {
	g.next.Graph = sentGraph(graph)
	g.age = 0
	return nil
}

func (g *game) Candidate(ctx context.Context, c envs.Candidates) (int, error) {
	g.next.Candidates = c.Nodes
	g.next.Features = c.Features
	g.next.State = c.State
	if len(c.Nodes) == 1 {
		return 0, nil
	}
	action, err := ask(ctx, g, g.agent.Step, g.next)
	return int(action.GetCandidate()), cmp.Or(err, offered("candidate", action.GetCandidate(), len(c.Nodes)))
}

func (g *game) Option(ctx context.Context, _ int, o envs.Options) (_ int, err error) {
	var action *wire.Action
	options := &wire.Options{Features: o.Features}
	if len(g.next.GetCandidates()) == 1 {
		g.next.Options = []*wire.Options{options}
		action, err = ask(ctx, g, g.agent.Step, g.next)
		err = cmp.Or(err, offered("candidate", action.GetCandidate(), 1))
	} else {
		action, err = ask(ctx, g, g.agent.Choose, &wire.ChooseRequest{Episode: g.id, Step: g.next.GetStep(), Options: options})
	}
	return int(action.GetOption()), cmp.Or(err, offered("option", action.GetOption(), len(o.IDs)))
}

func (g *game) Observe(outcome envs.Outcome) error {
	if g.Stepped != nil {
		g.Stepped(g.latency, g.seconds)
	}
	g.next = &wire.StepRequest{Episode: g.id, Step: g.next.GetStep() + 1, Reward: outcome.Reward, Fade: outcome.Fade}
	g.latency = 0
	g.seconds = 0
	g.age++
	if outcome.Truncated {
		if outcome.Reencode || g.age == g.encodeEvery {
			g.end.Graph = sentGraph(g.episode.Graph())
		}
		g.end.Truncated = true
		g.end.State = g.episode.Candidates().State
	}
	if !outcome.Done && int(g.next.GetStep()) == g.MaxSteps {
		return errGivenUp
	}
	return nil
}

func ask[R wire.StepRequest | wire.ChooseRequest](
	ctx context.Context, g *game, method func(context.Context, *R) (*wire.Action, error), request *R,
) (*wire.Action, error) {
	start := time.Now()
	action, err := call(ctx, g.Observer, method, request)
	g.latency += time.Since(start)
	g.seconds += action.GetSeconds()
	return action, err
}

func offered(what string, index int32, count int) error {
	if index < 0 || int(index) >= count {
		return fmt.Errorf("the agent chose %s %d of %d", what, index, count)
	}
	return nil
}

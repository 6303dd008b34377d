package envs

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Game is what an episode is played from.
type Game struct {
	Instance Instance
	Goal     Goal
	// Rand is the chooser's source of chance. If it is nil, a network takes its likeliest choices.
	Rand *rand.Rand
	// Opening holds steps to repeat before the chooser is asked. Repeating stops at one that is not on offer.
	Opening []Step
}

// Chooser makes the choices of one episode at a time. It may be a network, a rule, chance or a remote agent.
type Chooser interface {
	// View names the view of the instance that the chooser needs, or is empty for the usual one.
	View() string
	// Begin is called before the first step. It returns after how many steps the chooser wants to see the graph again, or 0 for only
	// when the environment asks.
	Begin(episode Episode, game Game) (encodeEvery int, err error)
	// See shows the graph.
	See(graph Graph) error
	// Candidate returns an index into the candidates, and Option one into that candidate's options.
	Candidate(ctx context.Context, candidates Candidates) (int, error)
	Option(ctx context.Context, candidate int, options Options) (int, error)
	// Observe tells what a step led to.
	Observe(outcome Outcome) error
}

// maxSteps ends an episode that would never end by itself.
const maxSteps = 1 << 22

// Play plays one episode to its end.
func Play(ctx context.Context, chooser Chooser, game Game) (solution Solution, err error) {
	game.Instance, err = inView(game.Instance, chooser.View())
	if err != nil {
		return solution, err
	}
	episode, err := game.Instance.Start(ctx, game.Goal)
	if err != nil {
		return solution, err
	}
	encodeEvery, err := chooser.Begin(episode, game)
	if err != nil {
		return solution, err
	}
	p := playthrough{episode: episode, chooser: chooser, opening: game.Opening, solution: Solution{PlayedAt: game.Goal}}
	outcome := Outcome{Reencode: true}
	age := 0 // the steps since the chooser saw the graph
	for count := 1; !outcome.Done; count++ {
		if count > maxSteps {
			return p.solution, fmt.Errorf("the episode passed the limit of %d steps", maxSteps)
		}
		err = ctx.Err()
		if err == nil && (outcome.Reencode || age == encodeEvery) {
			age = 0
			err = chooser.See(episode.Graph())
		}
		age++
		if err == nil {
			outcome, err = p.step(ctx)
		}
		if err != nil {
			return p.solution, fmt.Errorf("step %d: %w", count, err)
		}
	}
	p.solution.Finish(episode, outcome)
	return p.solution, nil
}

// inView returns an instance in a view, or as it is if it has only one.
func inView(instance Instance, view string) (Instance, error) {
	if view == "" {
		return instance, nil
	}
	if show := Describe(instance).InView; show != nil {
		return show(view)
	}
	return instance, nil
}

type playthrough struct {
	episode  Episode
	chooser  Chooser
	opening  []Step // what is left of it
	solution Solution
}

func (p *playthrough) step(ctx context.Context) (outcome Outcome, err error) {
	candidates := p.episode.Candidates()
	candidate, option, step := p.repeat(candidates)
	if option < 0 {
		candidate, err = p.chooser.Candidate(ctx, candidates)
		if err != nil {
			return outcome, err
		}
		options := p.episode.Options(candidate)
		option, err = p.chooser.Option(ctx, candidate, options)
		if err != nil {
			return outcome, err
		}
		step = Step{Node: candidates.Nodes[candidate], Option: options.IDs[option]}
	}
	p.solution.Choose(step.Node, step.Option)
	p.solution.Steps = append(p.solution.Steps, step)
	outcome, err = p.episode.Step(ctx, candidate, option)
	if err != nil {
		return outcome, err
	}
	if outcome.Truncated && !outcome.Done {
		return outcome, errors.New("an outcome that is Truncated must also be Done")
	}
	if !(0 <= outcome.Fade && outcome.Fade <= 1) {
		return outcome, fmt.Errorf("an outcome's Fade is %v; it must be from 0 to 1", outcome.Fade)
	}
	return outcome, p.chooser.Observe(outcome)
}

// repeat finds the opening's next step among those on offer. The option is -1 once the opening is over.
func (p *playthrough) repeat(candidates Candidates) (candidate, option int, step Step) {
	if len(p.opening) == 0 {
		return 0, -1, Step{}
	}
	step = p.opening[0]
	p.opening = p.opening[1:]
	option = -1
	candidate = slices.Index(candidates.Nodes, step.Node)
	if candidate >= 0 {
		option = slices.Index(p.episode.Options(candidate).IDs, step.Option)
	}
	if option < 0 {
		p.opening = nil
	}
	return candidate, option, step
}

// Replay plays a solution's steps again, and fails if they do not make a whole episode.
func Replay(ctx context.Context, instance Instance, solution Solution) (Solution, error) {
	none := Rule(func(Turn) (int, error) { return 0, errors.New("the solution has no such step") })
	return Play(ctx, none.Chooser(), Game{Instance: instance, Goal: solution.PlayedAt, Opening: solution.Path()})
}

package envs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
)

// ErrNotApplicable is wrapped by the error of a rule or a method for an instance that lacks what it needs.
var ErrNotApplicable = errors.New("does not apply to this environment")

// NamedRule is a baseline that an instance brings. It has one of the two functions, which is safe for concurrent use
// and always gives the same solutions. Like any method, it can be followed by search.
type NamedRule struct {
	Name string
	// Play finds a solution for the game's goal, and gets the same decoding of a front as a policy. It need not play an
	// episode, and may ignore the game's Opening and Rand.
	Play func(ctx context.Context, game Game) (Solution, error)
	// Front finds at least one solution without being told a goal.
	Front func(ctx context.Context) ([]Solution, error)
	// Slow says that the rule would take longer than the others together. A reference front goes without it.
	Slow bool
}

// Turn is the choice of an option, as a [Rule] sees it.
type Turn struct {
	Episode   Episode
	Goal      Goal
	Candidate int
	Node      int32
	Options   Options
}

// Rule chooses without a network. It takes the candidates in order, and returns an index into each one's options.
type Rule func(Turn) (option int, err error)

// Chooser returns a chooser that follows the rule.
func (r Rule) Chooser() Chooser { return &ruleChooser{rule: r} }

// Play follows the rule in a game, as a [NamedRule] may.
func (r Rule) Play(ctx context.Context, game Game) (Solution, error) {
	return Play(ctx, r.Chooser(), game)
}

// Greedy is the rule that takes the first of the options that an [Estimator] likes best. In any other episode it fails
// with [ErrNotApplicable].
func Greedy(t Turn) (best int, _ error) {
	estimator, ok := t.Episode.(Estimator)
	if !ok {
		return 0, ErrNotApplicable
	}
	least := estimator.Estimate(t.Candidate, 0)
	for option := 1; option < len(t.Options.IDs); option++ {
		if estimate := estimator.Estimate(t.Candidate, option); estimate < least {
			best, least = option, estimate
		}
	}
	return best, nil
}

// Chance returns a chooser that draws candidates and options evenly, with the game's Rand.
func Chance() Chooser { return new(randomChooser) }

// blind is the part of a chooser that looks at neither the graph nor the outcomes.
type blind struct{}

func (blind) View() string          { return "" }
func (blind) See(Graph) error       { return nil }
func (blind) Observe(Outcome) error { return nil }

type randomChooser struct {
	blind
	rng *rand.Rand
}

func (r *randomChooser) Begin(_ Episode, game Game) (int, error) {
	if game.Rand == nil {
		return 0, errors.New("random choices need a game with a Rand")
	}
	r.rng = game.Rand
	return 0, nil
}

func (r *randomChooser) Candidate(_ context.Context, candidates Candidates) (int, error) {
	return r.rng.IntN(len(candidates.Nodes)), nil
}

func (r *randomChooser) Option(_ context.Context, _ int, options Options) (int, error) {
	return r.rng.IntN(len(options.IDs)), nil
}

type ruleChooser struct {
	blind
	rule Rule
	turn Turn
}

func (r *ruleChooser) Begin(episode Episode, game Game) (int, error) {
	r.turn = Turn{Episode: episode, Goal: game.Goal}
	return 0, nil
}

func (r *ruleChooser) Candidate(_ context.Context, candidates Candidates) (int, error) {
	r.turn.Node = candidates.Nodes[0]
	return 0, nil
}

func (r *ruleChooser) Option(_ context.Context, _ int, options Options) (int, error) {
	r.turn.Options = options
	return r.rule(r.turn)
}

// Priority returns the rule that takes, at each step, the candidate and the option with the least score. Of equal ones it
// takes the first. score is given a turn for each candidate, and the index of each of its options.
func Priority(name string, score func(turn Turn, option int) float64) NamedRule {
	return NamedRule{Name: name, Play: func(ctx context.Context, game Game) (Solution, error) {
		return Play(ctx, &priorityChooser{score: score}, game)
	}}
}

type priorityChooser struct {
	blind
	score  func(Turn, int) float64
	turn   Turn
	option int // the best of the chosen candidate's
}

func (r *priorityChooser) Begin(episode Episode, game Game) (int, error) {
	r.turn = Turn{Episode: episode, Goal: game.Goal}
	return 0, nil
}

func (r *priorityChooser) Candidate(_ context.Context, candidates Candidates) (best int, _ error) {
	least := math.Inf(1)
	r.option = 0
	for candidate, node := range candidates.Nodes {
		r.turn.Candidate, r.turn.Node = candidate, node
		r.turn.Options = r.turn.Episode.Options(candidate)
		for option := range r.turn.Options.IDs {
			score := r.score(r.turn, option)
			if math.IsNaN(score) {
				return 0, fmt.Errorf("the rule's score of node %d with option %d is not a number", node, r.turn.Options.IDs[option])
			}
			if score < least {
				least = score
				best = candidate
				r.option = option
			}
		}
	}
	return best, nil
}

func (r *priorityChooser) Option(context.Context, int, Options) (int, error) { return r.option, nil }

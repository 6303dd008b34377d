package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// cue is what a script says of one of a node's steps.
type cue struct {
	envs.Step
	// priority ranks the node among the candidates while this is its next cue. The least goes first.
	priority float64
	// redraw asks for any option but the cue's own.
	redraw bool
}

// script is a solution in a form that can be changed freely, since any script makes a whole episode. It is also the
// chooser that plays it: each step takes the candidate whose next cue has the least priority, and that cue's option.
// Where the script has nothing that is on offer, the choice is greedy if the episode estimates, and otherwise random.
type script struct {
	// cues are in the order of the steps that they came from, which stays the order of any one node's.
	cues []cue
	// swerve is the first step at which to take another candidate than the script's, or negative for none.
	swerve int

	episode   envs.Episode
	rng       *rand.Rand
	next      []int32 // for each node, the index of its next cue, or -1
	following []int32 // for each cue, the index of its node's next one, or -1
	steps     int
	present   cue  // of the chosen candidate
	owed      bool // a redraw met a single option, and passes to the next step that has more
}

func newScript(steps []envs.Step) *script {
	s := &script{cues: make([]cue, len(steps)), swerve: -1}
	for i, step := range steps {
		s.cues[i] = cue{Step: step, priority: float64(i)}
	}
	return s
}

// forecast returns the steps by their priorities, as [envs.Description.Featureless] takes them.
func (s *script) forecast() []envs.Step {
	cues := slices.Clone(s.cues)
	slices.SortStableFunc(cues, func(a, b cue) int { return cmp.Compare(a.priority, b.priority) })
	s.link()
	steps := make([]envs.Step, len(cues))
	for i := range cues {
		own := s.cues[s.take(cues[i].Node)] // a node's cues keep their order
		steps[i] = own.Step
		if own.redraw {
			steps[i].Option = -1
		}
	}
	return steps
}

// link chains each node's cues.
func (s *script) link() {
	nodes := int32(0)
	for _, c := range s.cues {
		nodes = max(nodes, c.Node+1)
	}
	s.next = slices.Repeat([]int32{-1}, int(nodes))
	s.following = make([]int32, len(s.cues))
	for i, c := range slices.Backward(s.cues) {
		s.following[i] = s.next[c.Node]
		s.next[c.Node] = int32(i)
	}
}

// take returns the index of a node's next cue, or -1, and moves on to the one after it.
func (s *script) take(node int32) int32 {
	index := s.peek(node)
	if index >= 0 {
		s.next[node] = s.following[index]
	}
	return index
}

func (s *script) peek(node int32) int32 {
	if int(node) >= len(s.next) {
		return -1
	}
	return s.next[node]
}

func (*script) View() string               { return "" }
func (*script) See(envs.Graph) error       { return nil }
func (*script) Observe(envs.Outcome) error { return nil }

func (s *script) Begin(episode envs.Episode, game envs.Game) (int, error) {
	s.episode, s.rng = episode, game.Rand
	s.link()
	return 0, nil
}

func (s *script) Candidate(_ context.Context, candidates envs.Candidates) (int, error) {
	count, chosen, least := len(candidates.Nodes), -1, math.Inf(1)
	for i, node := range candidates.Nodes {
		index := s.peek(node)
		if index >= 0 && s.cues[index].priority < least {
			chosen, least = i, s.cues[index].priority
		}
	}
	switch {
	case chosen < 0:
		chosen = s.rng.IntN(count)
	case s.swerve >= 0 && s.steps >= s.swerve && count > 1:
		chosen = otherThan(chosen, count, s.rng)
		s.swerve = -1
	}
	s.steps++
	s.present = cue{Step: envs.Step{Option: -1}}
	if index := s.take(candidates.Nodes[chosen]); index >= 0 {
		s.present = s.cues[index]
	}
	return chosen, nil
}

func (s *script) Option(_ context.Context, candidate int, options envs.Options) (int, error) {
	count, wanted := len(options.IDs), slices.Index(options.IDs, s.present.Option)
	redraw := s.present.redraw || s.owed
	s.owed = redraw && count == 1
	switch {
	case count == 1:
		return 0, nil
	case wanted < 0:
		return greedyOrRandom(envs.Turn{Episode: s.episode, Candidate: candidate, Options: options}, s.rng)
	case redraw:
		return otherThan(wanted, count, s.rng), nil
	}
	return wanted, nil
}

// otherThan draws one of at least two indices.
func otherThan(index, count int, rng *rand.Rand) int { return (index + 1 + rng.IntN(count-1)) % count }

func greedyOrRandom(turn envs.Turn, rng *rand.Rand) (int, error) {
	best, err := envs.Greedy(turn)
	if errors.Is(err, envs.ErrNotApplicable) {
		return rng.IntN(len(turn.Options.IDs)), nil
	}
	return best, err
}

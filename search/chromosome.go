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

// gene is what a chromosome says of one of a node's steps.
type gene struct {
	envs.Step
	// priority ranks the node among the candidates while this is its next gene. The least goes first.
	priority float64
	// redraw asks for any option but the gene's own.
	redraw bool
}

// chromosome is a solution in a form that can be changed freely, since any chromosome makes a whole episode. It is also the
// chooser that plays it: each step takes the candidate whose next gene has the least priority, and that gene's option.
// Where the chromosome has nothing that is on offer, the choice is greedy if the episode estimates, and otherwise random.
type chromosome struct {
	// genes are in the order of the steps that they came from, which stays the order of any one node's.
	genes []gene
	// deviation is the first step at which to take another candidate than the chromosome's, or negative for none.
	deviation int

	episode   envs.Episode
	rng       *rand.Rand
	next      []int32 // for each node, the index of its next gene, or -1
	following []int32 // for each gene, the index of its node's next one, or -1
	steps     int
	present   gene // of the chosen candidate
	owed      bool // a redraw met a single option, and passes to the next step that has more
}

func newChromosome(steps []envs.Step) *chromosome {
	s := &chromosome{genes: make([]gene, len(steps)), deviation: -1}
	for i, step := range steps {
		s.genes[i] = gene{Step: step, priority: float64(i)}
	}
	return s
}

// forecast returns the steps by their priorities, as [envs.Description.Featureless] takes them.
func (s *chromosome) forecast() []envs.Step {
	genes := slices.Clone(s.genes)
	slices.SortStableFunc(genes, func(a, b gene) int { return cmp.Compare(a.priority, b.priority) })
	s.link()
	steps := make([]envs.Step, len(genes))
	for i := range genes {
		own := s.genes[s.take(genes[i].Node)] // a node's genes keep their order
		steps[i] = own.Step
		if own.redraw {
			steps[i].Option = -1
		}
	}
	return steps
}

// link chains each node's genes.
func (s *chromosome) link() {
	nodes := int32(0)
	for _, c := range s.genes {
		nodes = max(nodes, c.Node+1)
	}
	s.next = slices.Repeat([]int32{-1}, int(nodes))
	s.following = make([]int32, len(s.genes))
	for i, c := range slices.Backward(s.genes) {
		s.following[i] = s.next[c.Node]
		s.next[c.Node] = int32(i)
	}
}

// take returns the index of a node's next gene, or -1, and moves on to the one after it.
func (s *chromosome) take(node int32) int32 {
	index := s.peek(node)
	if index >= 0 {
		s.next[node] = s.following[index]
	}
	return index
}

func (s *chromosome) peek(node int32) int32 {
	if int(node) >= len(s.next) {
		return -1
	}
	return s.next[node]
}

func (*chromosome) View() string               { return "" }
func (*chromosome) See(envs.Graph) error       { return nil }
func (*chromosome) Observe(envs.Outcome) error { return nil }

func (s *chromosome) Begin(episode envs.Episode, game envs.Game) (int, error) {
	s.episode = episode
	s.rng = game.Rand
	s.link()
	return 0, nil
}

func (s *chromosome) Candidate(_ context.Context, candidates envs.Candidates) (int, error) {
	count := len(candidates.Nodes)
	chosen := -1
	least := math.Inf(1)
	for i, node := range candidates.Nodes {
		index := s.peek(node)
		if index >= 0 && s.genes[index].priority < least {
			chosen = i
			least = s.genes[index].priority
		}
	}
	switch {
	case chosen < 0:
		chosen = s.rng.IntN(count)
	case s.deviation >= 0 && s.steps >= s.deviation && count > 1:
		chosen = otherThan(chosen, count, s.rng)
		s.deviation = -1
	}
	s.steps++
	s.present = gene{Step: envs.Step{Option: -1}}
	if index := s.take(candidates.Nodes[chosen]); index >= 0 {
		s.present = s.genes[index]
	}
	return chosen, nil
}

func (s *chromosome) Option(_ context.Context, candidate int, options envs.Options) (int, error) {
	count := len(options.IDs)
	wanted := slices.Index(options.IDs, s.present.Option)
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

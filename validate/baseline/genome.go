package baseline

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// space is what the genetic methods search if an instance has an [envs.Genome].
// A genome is a solution's choices: an option's ID for each node.
type space struct {
	rng       *rand.Rand
	decode    func(*envs.Solution)
	sequenced *envs.Genome // nil unless the order is searched too
	alleles   [][]int32    // for each node, the IDs that it has been offered
	// Good solutions keep neighbours together, so the operators work on chains: runs of consecutive nodes that
	// are joined by edges, such as the tasks of a job.
	chains     []region
	neighbours [][]int32
	surveyed   []envs.Solution
}

type region struct{ start, end int }

// newSpace explores an instance by some random episodes, whose solutions it keeps.
func newSpace(ctx context.Context, instance envs.Instance, genome *envs.Genome, surveys int, rng *rand.Rand) (*space, error) {
	episode, err := instance.Start(ctx, evenGoal(instance))
	if err != nil {
		return nil, err
	}
	s := &space{rng: rng}
	s.link(episode.Graph())
	for range surveys {
		if err := s.survey(ctx, instance); err != nil {
			return nil, err
		}
	}
	s.decode = genome.Decoder()
	if genome.Parents != nil {
		s.sequenced = genome
	}
	if genome.Options != nil {
		s.alleles = genome.Options()
	}
	return s, nil
}

func (s *space) survey(ctx context.Context, instance envs.Instance) error {
	solution, err := follow(ctx, instance, func(t envs.Turn) (int, error) {
		for _, id := range t.Options.IDs {
			if int(t.Node) < len(s.alleles) && !slices.Contains(s.alleles[t.Node], id) {
				s.alleles[t.Node] = append(s.alleles[t.Node], id)
			}
		}
		return s.rng.IntN(len(t.Options.IDs)), nil
	})
	s.surveyed = append(s.surveyed, solution)
	return err
}

func (s *space) link(g envs.Graph) {
	s.alleles = make([][]int32, g.Nodes)
	s.neighbours = make([][]int32, g.Nodes)
	for _, e := range g.Edges {
		s.neighbours[e.From] = append(s.neighbours[e.From], e.To)
		s.neighbours[e.To] = append(s.neighbours[e.To], e.From)
	}
	for node := range g.Nodes {
		if !slices.Contains(s.neighbours[node], int32(node-1)) {
			s.chains = append(s.chains, region{start: node})
		}
		s.chains[len(s.chains)-1].end = node + 1
	}
}

// genome returns a copy of a solution's choices with a gene for every node.
func (s *space) genome(from envs.Solution) []int32 {
	choices := make([]int32, len(s.alleles))
	copy(choices, from.Choices)
	return choices
}

// child breeds and scores one solution.
func (s *space) child(mother, father envs.Solution) (child envs.Solution, _ error) {
	child.Choices = s.genome(mother)
	if s.sequenced != nil {
		child.Order = slices.Clone(mother.Order)
	}
	if s.rng.Float64() < crossoverRate {
		s.cross(child.Choices, father.Choices)
		if s.sequenced != nil {
			s.crossOrder(child.Order, father.Order)
		}
	}
	for again := true; again; again = s.rng.Float64() < repeatRate {
		if s.sequenced != nil && s.rng.Float64() < shiftRate {
			s.shift(s.sequenced, child.Order)
		} else {
			s.mutate(child.Choices)
		}
	}
	s.decode(&child)
	return child, nil
}

const (
	crossoverRate = 0.3
	repeatRate    = 0.3 // the chance of each further mutation
	shiftRate     = 0.4 // the chance that a mutation changes the order, where that matters
)

// cross is two-point crossover at the ends of chains.
func (s *space) cross(genes, other []int32) {
	a, b := s.chain(), s.chain()
	start := min(a.start, b.start, len(other))
	end := min(max(a.end, b.end), len(other))
	copy(genes[start:end], other[start:end])
}

func (s *space) chain() region { return s.chains[s.rng.IntN(len(s.chains))] }

// region returns a chain, its beginning, its end or one of its nodes.
func (s *space) region() region {
	r := s.chain()
	cut := r.start + s.rng.IntN(r.end-r.start)
	switch s.rng.IntN(6) {
	case 0:
		r.start = cut
	case 1:
		r.end = cut + 1
	case 2:
		r = region{cut, cut + 1}
	}
	return r
}

func (s *space) mutate(genes []int32) {
	r := s.region()
	node := r.start + s.rng.IntN(r.end-r.start)
	allele := genes[node]
	if offered := s.alleles[node]; len(offered) > 0 {
		allele = offered[s.rng.IntN(len(offered))]
	}
	switch s.rng.IntN(8) {
	case 0: // exchange two options everywhere
		own := genes[node]
		for n, gene := range genes {
			switch gene {
			case own:
				genes[n] = allele
			case allele:
				genes[n] = own
			}
		}
	case 1, 2, 3, 4: // exchange two regions, which keeps every option's load
		other := s.chain()
		for i := 1; i <= min(r.end-r.start, other.end-other.start); i++ {
			genes[r.end-i], genes[other.end-i] = genes[other.end-i], genes[r.end-i]
		}
	case 5: // join a neighbour
		if near := s.neighbours[node]; len(near) > 0 {
			allele = genes[near[s.rng.IntN(len(near))]]
		}
		fallthrough
	default:
		for n := r.start; n < r.end; n++ {
			genes[n] = allele
		}
	}
}

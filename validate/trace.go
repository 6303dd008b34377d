package validate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// Tracing says how many episodes go into a front. Every choice in them is a policy's.
//
// The first greedy episodes are spread over the weights. Each later one goes where the front has its largest gap,
// or to one of its ends. It takes a new weight, and most often it begins as a neighbouring schedule did: a weighted
// sum leaps from one corner of a front to the next, and changing the weight in mid-episode reaches what lies between.
type Tracing struct {
	Greedy  int // at least one for each trained weight is played
	Sampled int
	Threads int // zero means all cores; the front does not depend on it
}

const (
	// traceRound is how many episodes are planned at once, and so how many threads can help.
	traceRound = 16
	// The shares of the later episodes that go to the fastest end, and to the cheapest.
	fastestShare, cheapestShare = 0.2, 0.03
	// spliceShare is the share that begin as another did.
	spliceShare = 0.85
	// wander is the deviation of a spliced episode's bearing from that of the schedule across the gap.
	wander = 0.12
	// leastWeights is how many evenly spread weights a conditioned policy starts from, if it has the episodes.
	leastWeights = 11
)

// A bearing goes from 0 to 1 as a weight does, but more slowly at the ends, where fronts bend most.
func weightAt(bearing float64) envs.Weight {
	sine := math.Sin(math.Pi / 2 * min(max(bearing, 0), 1))
	return envs.Weight(sine * sine)
}

func bearingOf(w envs.Weight) float64 { return math.Asin(math.Sqrt(w.Time())) * 2 / math.Pi }

// trial is an episode of a trace.
type trial struct {
	weight  envs.Weight
	opening envs.Solution
	sampler *rand.Rand // nil for a greedy one
	result  envs.Solution
	point   envs.Objectives // the result's, rounded
	tries   float64         // how many later ones went into the gap after this one
}

type tracer struct {
	policies map[envs.Weight]*Policy
	trained  []envs.Weight // nil for a conditioned policy
	rng      *rand.Rand
	front    []*trial // from the fastest to the cheapest
}

// Method returns the method ppo, which traces a front with one policy for [envs.AnyWeight], or with one for each
// of some weights. With a single weight, it plays once greedily, and each sampled episode starts afresh.
func (t Tracing) Method(policies map[envs.Weight]*Policy) Method {
	return Method{Name: "ppo", Front: func(ctx context.Context, instance envs.Instance, rng *rand.Rand) (front []envs.Solution, err error) {
		if len(policies) == 0 {
			return nil, errors.New("there is no policy")
		}
		r := &tracer{policies: policies, rng: rng}
		if policies[envs.AnyWeight] == nil {
			r.trained = slices.Sorted(maps.Keys(policies))
		}
		round := r.spread(t.Greedy)
		greedy, sampled := max(t.Greedy-len(round), 0), t.Sampled
		if len(r.trained) == 1 {
			greedy = 0
		}
		for len(round) > 0 {
			if err := r.play(ctx, instance, round, t.Threads); err != nil {
				return nil, err
			}
			for round = nil; len(round) < traceRound && greedy+sampled > 0; {
				next := r.plan()
				if round = append(round, next); rng.IntN(greedy+sampled) < greedy {
					greedy--
				} else {
					sampled, next.sampler = sampled-1, rand.New(rand.NewPCG(rng.Uint64(), rng.Uint64()))
				}
			}
		}
		for _, kept := range r.front {
			front = append(front, kept.result)
		}
		return front, nil
	}}
}

// spread returns the first round.
func (r *tracer) spread(greedy int) (round []*trial) {
	for _, weight := range r.trained {
		round = append(round, &trial{weight: weight})
	}
	count := max(min(greedy, leastWeights), greedy/5, 1)
	for i := 0; r.trained == nil && i < count; i++ {
		round = append(round, &trial{weight: weightAt(1 - float64(i)/float64(max(count-1, 1)))})
	}
	return round
}

func (r *tracer) play(ctx context.Context, instance envs.Instance, round []*trial, threads int) error {
	err := parallel.Each(ctx, parallel.Workers(threads), len(round), func(ctx context.Context, _, i int) (err error) {
		t := round[i]
		policy := cmp.Or(r.policies[t.weight], r.policies[envs.AnyWeight])
		t.result, err = policy.play(ctx, instance, t.opening, t.weight, t.sampler)
		t.point, t.opening = Rounded(t.result.Objectives), envs.Solution{}
		return err
	})
	if err != nil {
		return err
	}
	for _, t := range round {
		if !slices.ContainsFunc(r.front, func(kept *trial) bool { return kept.point == t.point || Dominates(kept.point, t.point) }) {
			r.front = append(slices.DeleteFunc(r.front, func(kept *trial) bool { return Dominates(t.point, kept.point) }), t)
		}
	}
	slices.SortFunc(r.front, func(a, b *trial) int { return byTime(a.point, b.point) })
	return nil
}

// plan returns a greedy episode for the place that needs one most.
func (r *tracer) plan() *trial {
	if len(r.trained) == 1 {
		return &trial{weight: r.trained[0]}
	}
	near, far := r.gap()
	if r.rng.IntN(2) == 0 {
		near, far = far, near
	}
	from, to := bearingOf(near.weight), bearingOf(far.weight)
	if r.rng.Float64() >= spliceShare {
		return &trial{weight: r.nearest(weightAt(from + (to-from)*r.rng.Float64() + wander/10*r.rng.NormFloat64()))}
	}
	opening := near.result
	opening.Order = opening.Order[:r.rng.IntN(len(opening.Order))]
	return &trial{weight: r.nearest(weightAt(to + wander*r.rng.NormFloat64())), opening: opening}
}

// gap returns the neighbours with the most room between them for the tries that it has had, or an end twice.
func (r *tracer) gap() (faster, cheaper *trial) {
	last := len(r.front) - 1
	switch draw := r.rng.Float64(); {
	case draw < fastestShare || last == 0:
		return r.front[0], r.front[0]
	case draw < fastestShare+cheapestShare:
		return r.front[last], r.front[last]
	}
	most := -1.0
	for i, a := range r.front[:last] {
		b := r.front[i+1]
		if room := math.Sqrt((b.point.Time-a.point.Time)*(a.point.Cost-b.point.Cost)) / (1 + a.tries); room > most {
			most, faster, cheaper = room, a, b
		}
	}
	faster.tries++
	return faster, cheaper
}

// nearest returns the weight itself, or the nearest that has a policy.
func (r *tracer) nearest(w envs.Weight) envs.Weight {
	if r.trained == nil {
		return w
	}
	return slices.MinFunc(r.trained, func(a, b envs.Weight) int {
		return cmp.Compare(math.Abs(a.Time()-w.Time()), math.Abs(b.Time()-w.Time()))
	})
}

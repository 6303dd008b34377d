package search

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// Filling says how many episodes go into a front. Every choice in them is a player's.
//
// The first greedy episodes are spread over the weights. Each later one goes where the front has its largest gap,
// or to one of its ends. It takes a new weight, and most often it begins as a neighbouring schedule did: a weighted
// sum leaps from one corner of a front to the next, and changing the weight in mid-episode reaches what lies between.
type Filling struct {
	Greedy  int // at least one for each trained weight is played
	Sampled int
	Threads int // zero means all cores; the front does not depend on it
	// Seconds, if it is positive, is the time after which no episode begins, apart from the first.
	Seconds float64
	// Aimed says that a player for [envs.AnyWeight] can also play towards the instance's [envs.Deadlines], if it has
	// any. An episode is then aimed into a gap by one.
	Aimed bool
}

const (
	// roundSize is how many episodes are planned at once, and so how many threads can help.
	roundSize = 16
	// The shares of the later episodes that go to the fastest end, and to the cheapest.
	fastestShare, cheapestShare = 0.2, 0.03
	// spliceShare is the share that begin as another did.
	spliceShare = 0.85
	// wander is the deviation of a spliced episode's angle from that of the schedule across the gap.
	wander = 0.12
	// leastWeights is how many evenly spread weights a conditioned policy starts from, if it has the episodes.
	leastWeights = 11
)

// An angle goes from 0 to 1 as a weight does, but more slowly at the ends, where fronts bend most.
func weightAt(angle float64) envs.Weight {
	sine := math.Sin(math.Pi / 2 * min(max(angle, 0), 1))
	return envs.Weight(sine * sine)
}

func angleOf(w envs.Weight) float64 { return math.Asin(math.Sqrt(w.Time())) * 2 / math.Pi }

// trial is one episode.
type trial struct {
	weight   envs.Weight
	deadline float64 // zero for none
	opening  []envs.Step
	sampler  *rand.Rand // nil for a greedy one
	played   bool
	result   envs.Solution
	point    envs.Objectives // the result's, rounded
	tries    float64         // how many later ones went into the gap after this one
}

type filler struct {
	players   map[envs.Weight]Player
	trained   []envs.Weight // nil for a conditioned policy
	rng       *rand.Rand
	instance  envs.Instance
	deadlines *envs.Deadlines // nil unless episodes are aimed
	planned   int             // episodes
	front     []*trial        // from the fastest to the cheapest
	late      func() bool
}

// Fill finds a front with one player for [envs.AnyWeight], or with one for each of some weights. With a single
// weight, it plays once greedily, and each sampled episode starts afresh. If ctx ends first, it returns the front so
// far, and the context's error.
func (f Filling) Fill(ctx context.Context, instance envs.Instance, players map[envs.Weight]Player, rng *rand.Rand) (front []envs.Solution, err error) {
	if len(players) == 0 {
		return nil, errors.New("there is no policy")
	}
	began := time.Now()
	r := &filler{players: players, rng: rng, instance: instance}
	r.late = func() bool { return f.Seconds > 0 && time.Since(began).Seconds() > f.Seconds }
	if players[envs.AnyWeight] == nil {
		r.trained = slices.Sorted(maps.Keys(players))
	} else if f.Aimed {
		r.deadlines = envs.Describe(instance).Deadlines
	}
	round := r.spread(f.Greedy)
	if last := len(round) - 1; f.Seconds > 0 && last > 0 {
		round[1], round[last] = round[last], round[1] // both ends come first, in case the time runs out
	}
	greedy, sampled := max(f.Greedy-len(round), 0), f.Sampled
	if len(r.trained) == 1 {
		greedy = 0
	}
	for len(round) > 0 {
		if err = r.play(ctx, round, f.Threads); err != nil || r.late() {
			break
		}
		r.planned += len(round)
		for round = nil; len(round) < r.roundSize() && greedy+sampled > 0; {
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
	return front, err
}

// spread returns the first round.
func (r *filler) spread(greedy int) (round []*trial) {
	if r.deadlines != nil {
		return spreadToAim(greedy)
	}
	for _, weight := range r.trained {
		round = append(round, &trial{weight: weight})
	}
	count := max(min(greedy, leastWeights), greedy/5, 1)
	for i := 0; r.trained == nil && i < count; i++ {
		round = append(round, &trial{weight: weightAt(1 - float64(i)/float64(max(count-1, 1)))})
	}
	return round
}

func (r *filler) play(ctx context.Context, round []*trial, threads int) error {
	err := parallel.Each(ctx, parallel.Workers(threads), len(round), func(ctx context.Context, _, i int) (err error) {
		t := round[i]
		if r.late() && i+len(r.front) > 0 {
			return nil
		}
		player := r.players[t.weight]
		if player == nil {
			player = r.players[envs.AnyWeight]
		}
		instance := r.instance
		if t.deadline > 0 {
			instance = r.deadlines.By(t.deadline)
		}
		t.result, err = player(ctx, envs.Game{Instance: instance, Weight: t.weight, Rand: t.sampler, Opening: t.opening})
		t.point, t.opening, t.played = pareto.Rounded(t.result.Objectives), nil, err == nil
		return err
	})
	for _, t := range round {
		if t.played && !slices.ContainsFunc(r.front, func(kept *trial) bool { return kept.point == t.point || pareto.Dominates(kept.point, t.point) }) {
			r.front = append(slices.DeleteFunc(r.front, func(kept *trial) bool { return pareto.Dominates(t.point, kept.point) }), t)
		}
	}
	slices.SortFunc(r.front, func(a, b *trial) int { return cmp.Compare(a.point.Time, b.point.Time) })
	if r.roughing() {
		r.forgetTries(round)
	}
	return err
}

// plan returns a greedy episode for the place that needs one most.
func (r *filler) plan() *trial {
	if len(r.trained) == 1 {
		return &trial{weight: r.trained[0]}
	}
	near, far := r.gap()
	if r.aims(near, far) {
		return r.aim(near, far)
	}
	if r.rng.IntN(2) == 0 {
		near, far = far, near
	}
	from, to := angleOf(near.weight), angleOf(far.weight)
	if r.rng.Float64() >= spliceShare {
		return &trial{weight: nearest(r.trained, weightAt(from+(to-from)*r.rng.Float64()+wander/10*r.rng.NormFloat64()))}
	}
	opening := near.result.Steps[:r.rng.IntN(len(near.result.Steps))]
	return &trial{weight: nearest(r.trained, weightAt(to+wander*r.rng.NormFloat64())), opening: opening}
}

// gap returns the neighbours with the most room between them for the tries that it has had, or an end twice.
func (r *filler) gap() (faster, cheaper *trial) {
	last := len(r.front) - 1
	switch draw := r.rng.Float64(); {
	case last > 0 && r.roughing(): // the gaps are still too wide to spare an episode for an end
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

// nearest returns the trained weight that is nearest to w, or w itself if there are none.
func nearest(trained []envs.Weight, w envs.Weight) envs.Weight {
	if trained == nil {
		return w
	}
	return slices.MinFunc(trained, func(a, b envs.Weight) int {
		return cmp.Compare(math.Abs(a.Time()-w.Time()), math.Abs(b.Time()-w.Time()))
	})
}

package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// Decoding says how many episodes go into a front. Every choice in them is a player's.
//
// The first greedy episodes are spread over the weights. Each later one goes where the front has a large gap, or to one
// of its ends. A weighted sum leaps from one corner of a front to the next, so there are two ways to reach what lies
// between. A player that heeds limits is given one inside the gap. Any player can begin as a neighbouring solution did,
// and go on at other weights.
type Decoding struct {
	// Greedy counts the greedy episodes. Zero means one for each trained weight, or [FrontEpisodes] for a front policy.
	Greedy int
	// Sampled counts the sampled episodes. None is played under strict limits.
	Sampled int
	// Goals get a greedy episode each besides, if the player heeds their limits.
	Goals   []envs.Goal
	Threads int // zero means all cores; the front does not depend on it
	// Seconds, if it is positive, is the time after which no episode begins, apart from the first.
	Seconds float64
	// Aimed says that a conditioned player was trained under the limits of an [envs.Aiming], as a front policy always is.
	Aimed bool
}

// FrontEpisodes is enough for all but a hundredth of a typical placement front's hypervolume.
const FrontEpisodes = 32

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

// rollout is one episode, as it is planned and as it ended.
type rollout struct {
	goal    envs.Goal
	opening []envs.Step
	sampler *rand.Rand // nil for a greedy one
	played  bool
	result  envs.Solution
	point   envs.Objectives // the result's, rounded
	tries   float64         // how many later ones went into the gap after this one
}

// decoder is one call of [Decoding.Front].
type decoder struct {
	Decoding
	players    Players
	trained    []envs.Goal // nil for a policy that serves all goals
	rng        *rand.Rand
	instance   envs.Instance
	objectives int
	workers    int
	aiming     envs.Aiming
	began      time.Time

	planned int        // episodes
	spread  int        // of those, how many took the next of the evenly spread weights
	front   []*rollout // in the order of [pareto.Compare]
}

// Front returns the non-dominated solutions of the episodes. With one objective, or a player for a single goal, it
// plays once greedily, and each sampled episode starts afresh. Beside an error it returns the front so far.
func (d Decoding) Front(
	ctx context.Context, instance envs.Instance, players Players, rng *rand.Rand,
) ([]envs.Solution, error) {
	if len(players) == 0 {
		return nil, errors.New("there is no policy")
	}
	description := envs.Describe(instance)
	r := &decoder{
		Decoding: d, players: players, trained: players.Goals(), rng: rng, instance: instance,
		objectives: len(description.Objectives), workers: description.SideBySide(parallel.Workers(d.Threads)), began: time.Now(),
	}
	if r.objectives == 1 {
		r.trained = []envs.Goal{players.Nearest(envs.Only(0))}
	}
	switch {
	case description.Online():
		err := r.play(ctx, r.onlineRound())
		return r.solutions(), err
	case r.objectives == 1:
	case players.Has(envs.Front):
		r.aiming = description.Aim(instance, envs.Front)
		if r.Greedy == 0 {
			r.Greedy = FrontEpisodes
		}
	case players.Has(envs.Conditioned) && d.Aimed:
		r.aiming = description.Aim(instance, envs.Conditioned)
	}
	if r.aiming.Strict {
		return r.bisect(ctx)
	}
	err := r.fill(ctx)
	return r.solutions(), err
}

func (r *decoder) solutions() (front []envs.Solution) {
	for _, kept := range r.front {
		front = append(front, kept.result)
	}
	return front
}

func (r *decoder) late() bool { return r.Seconds > 0 && time.Since(r.began).Seconds() > r.Seconds }

func (r *decoder) fill(ctx context.Context) error {
	round := r.firstRound()
	if last := len(round) - 1; r.Seconds > 0 && last > 0 && r.objectives == 2 {
		round[1], round[last] = round[last], round[1] // both ends come first, in case the time runs out
	}
	greedy := max(r.Greedy-len(round), 0)
	sampled := r.Sampled
	if len(r.trained) == 1 {
		greedy = 0
	}
	round = append(round, r.requested()...)
	for len(round) > 0 {
		if err := r.play(ctx, round); err != nil || r.late() {
			return err
		}
		r.planned += len(round)
		round = nil
		for len(round) < r.roundSize() && greedy+sampled > 0 {
			next := r.plan()
			if r.rng.IntN(greedy+sampled) < greedy {
				greedy--
			} else {
				sampled--
				next.sampler = rand.New(rand.NewPCG(r.rng.Uint64(), r.rng.Uint64()))
			}
			round = append(round, next)
		}
	}
	return nil
}

func (r *decoder) firstRound() (round []*rollout) {
	switch {
	case r.trained != nil:
		return r.trainedRound()
	case r.objectives > 2:
		return r.corners()
	case r.aims():
		return firstRoundToAim(r.Greedy)
	}
	return evenRound(max(min(r.Greedy, leastWeights), r.Greedy/5, 1))
}

// onlineRound returns every episode of an online instance, where none may be planned by how another ended. All are
// greedy, and their weights are evenly spread.
func (r *decoder) onlineRound() []*rollout {
	count := cmp.Or(r.Greedy, leastWeights)
	if r.trained == nil && r.objectives == 2 {
		return evenRound(count)
	}
	round := r.firstRound()
	for i := 1; r.trained == nil && len(round) < count; i++ {
		round = append(round, &rollout{goal: evenWeights(r.objectives, i)})
	}
	return round
}

// trainedRound gives an episode to each trained weight or, if there are too few, to some that are evenly spread.
func (r *decoder) trainedRound() (round []*rollout) {
	count := len(r.trained)
	last := len(r.trained) - 1
	if r.Greedy > 0 {
		count = min(count, r.Greedy)
	}
	if count == 1 {
		return []*rollout{{goal: r.trained[last/2]}}
	}
	for i := range count {
		round = append(round, &rollout{goal: r.trained[i*last/(count-1)]})
	}
	return round
}

// evenRound spreads some episodes from the first of two objectives to the second.
func evenRound(count int) (round []*rollout) {
	for i := range count {
		round = append(round, &rollout{goal: envs.SpreadWeights(1 - float64(i)/float64(max(count-1, 1)))})
	}
	return round
}

func (r *decoder) play(ctx context.Context, round []*rollout) error {
	err := parallel.Each(ctx, r.workers, len(round), func(ctx context.Context, _, i int) (err error) {
		t := round[i]
		if r.late() && i+len(r.front) > 0 {
			return nil
		}
		player, _ := r.players.For(t.goal)
		t.result, err = player(ctx, envs.Game{Instance: r.instance, Goal: t.goal, Rand: t.sampler, Opening: t.opening})
		t.point = pareto.Rounded(t.result.Objectives)
		t.opening = nil
		t.played = err == nil
		return err
	})
	for _, t := range round {
		if t.played && !slices.ContainsFunc(r.front, func(kept *rollout) bool { return pareto.Covers(kept.point, t.point) }) {
			r.front = slices.DeleteFunc(r.front, func(kept *rollout) bool { return pareto.Covers(t.point, kept.point) })
			r.front = append(r.front, t)
		}
	}
	slices.SortFunc(r.front, func(a, b *rollout) int { return pareto.Compare(a.point, b.point) })
	if r.halving() {
		r.forgetTries(round)
	}
	return err
}

// plan returns a greedy episode for the place that needs one most.
func (r *decoder) plan() *rollout {
	if len(r.trained) == 1 {
		return &rollout{goal: r.trained[0]}
	}
	if r.objectives > 2 {
		return r.planOnSurface()
	}
	near, far := r.gap()
	if r.aims() && near != far && (r.halving() || r.rng.Float64() < aimedShare) {
		return r.aim(near, far)
	}
	if r.sparse() && near != far && near.tries == 1 {
		return &rollout{goal: between(near.goal, far.goal, 0.5)}
	}
	if r.rng.IntN(2) == 0 {
		near, far = far, near
	}
	from, to := angleOf(near.goal), angleOf(far.goal)
	if r.rng.Float64() >= spliceShare {
		angle := from + (to-from)*r.rng.Float64() + wander/10*r.rng.NormFloat64()
		return &rollout{goal: r.players.Nearest(envs.SpreadWeights(angle))}
	}
	opening := r.opening(near)
	return &rollout{goal: r.players.Nearest(envs.SpreadWeights(to + wander*r.rng.NormFloat64())), opening: opening}
}

// sparse reports whether a player that serves all weights, and heeds no limit, has played so few that the weight halfway
// across a gap is still the likeliest way to a new point.
func (r *decoder) sparse() bool { return r.trained == nil && !r.aims() && r.planned < FrontEpisodes }

// opening returns a random number of an episode's first steps.
func (r *decoder) opening(t *rollout) []envs.Step {
	if len(t.result.Steps) == 0 {
		return nil // a rule may find its solution without an episode
	}
	return t.result.Steps[:r.rng.IntN(len(t.result.Steps))]
}

// gap returns the neighbours with the most room between them for the tries that it has had, or an end twice.
func (r *decoder) gap() (faster, cheaper *rollout) {
	last := len(r.front) - 1
	draw := r.rng.Float64()
	switch {
	case last > 0 && (r.halving() || r.sparse()): // the gaps are still too wide to spare an episode for an end
	case draw < fastestShare || last == 0:
		return r.front[0], r.front[0]
	case draw < fastestShare+cheapestShare:
		return r.front[last], r.front[last]
	}
	most := -1.0
	for i, a := range r.front[:last] {
		b := r.front[i+1]
		if room := math.Sqrt((b.point.Time-a.point.Time)*(a.point.Cost-b.point.Cost)) / (1 + a.tries); room > most {
			most = room
			faster = a
			cheaper = b
		}
	}
	faster.tries++
	return faster, cheaper
}

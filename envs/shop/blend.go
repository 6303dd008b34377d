package shop

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/gen"
)

// anyObjectives is the value of --objectives under which each shop has one objective: a blend that is drawn with it. That
// trains one policy for any choice of objectives, and any weights.
const anyObjectives = "any"

func blendObjective() envs.ObjectiveList { return envs.ObjectiveList{{Name: "blend"}} }

// drawBlended draws a shop and its blend. Some shops stay classic, with the makespan alone: more of those whose
// operations have no choice of machine, since few other objectives can vary there.
func drawBlended(generator *gen.ShopGenerator, rng *rand.Rand) (*Instance, error) {
	const classicIfRigid, classicIfFlexible = 0.3, 0.04
	data, err := generator.Classic(rng)
	if err != nil {
		return nil, err
	}
	flexible := slices.ContainsFunc(data.Jobs, func(job gen.ShopJob) bool {
		return slices.ContainsFunc(job.Operations, func(o gen.Operation) bool { return len(o.Modes) > 1 })
	})
	classic := classicIfRigid
	if flexible {
		classic = classicIfFlexible
	}
	if rng.Float64() < classic {
		return Rules{}.newInstance(data).blended([]floor.Objective{floor.Makespan}, rng), nil
	}
	generator.AddAttributes(data, rng)
	return Rules{}.newInstance(data).blended(drawObjectives(flexible, rng), rng), nil
}

// drawObjectives draws one that depends on the order of the operations, and mostly others besides.
func drawObjectives(flexible bool, rng *rand.Rand) []floor.Objective {
	timed := []floor.Objective{
		floor.Makespan, floor.Makespan, floor.Makespan, floor.Tardiness, floor.Tardiness, floor.Tardiness, floor.FlowTime,
	}
	others := []floor.Objective{floor.Makespan, floor.Tardiness, floor.FlowTime, floor.Energy}
	if flexible {
		others = append(others, floor.Energy, floor.Energy, floor.Cost, floor.Cost, floor.Cost,
			floor.Workload, floor.Workload, floor.MaxWorkload, floor.MaxWorkload)
	}
	count := []int{1, 2, 2, 2, 2, 2, 2, 3, 3, 4}[rng.IntN(10)]
	chosen := []floor.Objective{timed[rng.IntN(len(timed))]}
	for len(chosen) < count {
		if next := others[rng.IntN(len(others))]; !slices.Contains(chosen, next) {
			chosen = append(chosen, next)
		}
	}
	return chosen
}

// blended gives the instance one objective: the sum of some, at random weights and each in units of its scale.
func (in *Instance) blended(objectives []floor.Objective, rng *rand.Rand) *Instance {
	const deviation = 1.1 // of a weight's logarithm
	var shares floor.Totals
	for _, objective := range objectives {
		shares[objective] = math.Exp(deviation * rng.NormFloat64())
	}
	return in.blendedIn(shares, in.scales(objectives))
}

// blendedIn is blended with weights in the proportions of some shares.
func (in *Instance) blendedIn(shares, scales floor.Totals) *Instance {
	sum := 0.0
	for _, share := range shares {
		sum += share
	}
	var term floor.Totals
	for objective, share := range shares {
		if share > 0 {
			term[objective] = share / (sum * scales[objective])
			shares[objective] /= sum
		}
	}
	in.objectives = blendObjective()
	in.terms = []floor.Totals{term}
	in.scale = envs.Objectives{Time: 1}
	if in.online != nil {
		in.online.judgeBy(shares)
	}
	return in
}

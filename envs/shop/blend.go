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
		return newInstance(data).blended([]floor.Objective{floor.Makespan}, rng), nil
	}
	generator.Furnish(data, rng)
	return newInstance(data).blended(drawObjectives(flexible, rng), rng), nil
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
	scales := in.scales(objectives)
	var term floor.Totals
	sum := 0.0
	for _, objective := range objectives {
		term[objective] = math.Exp(deviation * rng.NormFloat64())
		sum += term[objective]
	}
	for _, objective := range objectives {
		term[objective] /= sum * scales[objective]
	}
	in.objectives = blendObjective()
	in.terms = []floor.Totals{term}
	in.scale = envs.Objectives{Time: 1}
	return in
}

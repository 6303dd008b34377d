package envs

import (
	"math"
	"math/rand/v2"
)

// Aiming says which limits of a [Goal] an instance's episodes heed, in their features, rewards and estimates. A policy
// that is trained under those can be aimed between the corners of a front.
type Aiming struct {
	// Least and Most are about the range of each objective over the front. Most is zero for one whose limit is ignored.
	Least, Most Objectives
	// Strict says that there are two objectives, and that an episode seeks the least of the first within a limit on the
	// second, whatever the weights. It offers no option that leaves no way to meet the limit, as far as that can be known
	// without solving a packing problem. Least is then exact, and a lower limit counts as Least.
	Strict bool
	// Instance and Shape may be given with Strict, if episodes under a limit have other candidates and features. Each kind
	// of feature then begins with the counterparts of the plain episode's, so that a network for those is a useful start.
	// A solution's Choices and Order hold for the plain instance, but not its Steps.
	Instance Instance
	Shape    Shape
	// Features names those of the Shape. It may be nil.
	Features func() (FeatureNames, error)
}

// Aim returns the [Aiming] of the described instance for a policy with a scope, with its Instance and Shape filled in.
// Only a front policy plays under strict limits.
func (d *Description) Aim(instance Instance, scope Scope) (a Aiming) {
	if d.Aiming != nil {
		a = d.Aiming()
	}
	if a.Strict && scope != Front {
		a = Aiming{}
	}
	if a.Instance == nil {
		a.Instance, a.Shape = instance, d.Shape
	}
	return a
}

// Heeded returns the indices of the objectives whose limits count.
func (a *Aiming) Heeded() (objectives []int) {
	if a.Strict {
		return []int{1}
	}
	for i, most := range a.Most.Array() {
		if most > 0 {
			objectives = append(objectives, i)
		}
	}
	return objectives
}

// Pick draws the objectives that are to get a limit. Of several that are heeded it leaves one free, so that there is
// always something left to gain.
func (a *Aiming) Pick(rng *rand.Rand) []int {
	heeded := a.Heeded()
	if len(heeded) < 2 {
		return heeded
	}
	free := rng.IntN(len(heeded))
	return append(heeded[:free], heeded[free+1:]...)
}

// Draw returns a goal with random limits, to train under.
func (a *Aiming) Draw(goal Goal, rng *rand.Rand) Goal {
	for _, i := range a.Pick(rng) {
		least := a.Least.At(i)
		most := a.Most.At(i)
		share := rng.Float64()
		switch {
		case a.Strict:
			const lowest, highest = -0.03, 1.07 // as shares of the range, so that both ends are met
			goal = Only(0).Within(i, least+(most-least)*(lowest+(highest-lowest)*share))
		case least > 0:
			goal = goal.Within(i, least*math.Pow(most/least, share))
		default:
			goal = goal.Within(i, most*share)
		}
	}
	return goal
}

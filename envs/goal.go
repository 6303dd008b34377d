package envs

import (
	"math"
	"slices"
)

// Goal is what an episode, a policy, a rule or a walk aims at. With weights alone, that is the least weighted sum, which
// reaches only the corners of a front's convex hull. With limits, it can be any point of the front.
type Goal struct {
	// Weights are not negative, and add up to 1. They apply to totals in units of the instance's Scale.
	Weights Objectives
	// Limits are in the objectives' own units, and zero is none. An objective counts only as far as it passes its
	// limit, and then at its weight. If it has no weight, its limit is strict: passing it never pays.
	Limits Objectives
}

// Weight is what an environment that heeds no limits may call its [Goal].
type Weight = Goal

// TimeWeight returns the goal that gives the first of two objectives a weight from 0 to 1, and the second the rest.
// That is rounded to twelve decimals, so that 0.7 leaves 0.3.
func TimeWeight(weight float64) Goal {
	return Goal{Weights: Objectives{Time: weight, Cost: math.Round((1-weight)*1e12) / 1e12}}
}

// Weighted returns the goal whose weights are in the proportions of some amounts, of which at least one is positive.
func Weighted(amounts Objectives) Goal {
	weights := amounts.Divided(amounts.Sum())
	if amounts.Third == 0 && amounts.Fourth == 0 {
		return TimeWeight(weights.Time)
	}
	return Goal{Weights: weights}
}

// Only returns the goal that puts all the weight on the objective with an index.
func Only(objective int) (g Goal) {
	g.Weights.Set(objective, 1)
	return g
}

// Even returns the goal that weighs a number of objectives equally.
func Even(objectives int) Goal {
	return Weighted(ObjectivesOf([]float64{1, 1, 1, 1}[:objectives]...))
}

// Within returns the goal with a limit on the objective with an index. A limit of zero becomes the least positive
// number, since zero stands for none.
func (g Goal) Within(objective int, limit float64) Goal {
	g.Limits.Set(objective, max(limit, math.SmallestNonzeroFloat64))
	return g
}

// Limited reports whether the goal has any limit.
func (g Goal) Limited() bool { return g.Limits != Objectives{} }

// Met reports whether some totals are within the limits, but for rounding.
func (g Goal) Met(totals Objectives) bool {
	const rounding = 1 + 1e-9
	for i, limit := range g.Limits.Array() {
		if limit > 0 && totals.At(i) > limit*rounding {
			return false
		}
	}
	return true
}

// Valid reports whether the weights add up to 1, and no weight or limit is negative.
func (g Goal) Valid() bool {
	for i, weight := range g.Weights.Array() {
		if !(weight >= 0 && weight <= 1 && g.Limits.At(i) >= 0) {
			return false
		}
	}
	return math.Abs(g.Weights.Sum()-1) < 1e-9
}

// Objective returns the weighted sum of totals that are in units of the scale. It takes no notice of the limits.
func (g Goal) Objective(scaled Objectives) float64 { return g.Weights.Dot(scaled) }

// Prefers reports whether a has a strictly lower [Goal.Objective] than b. Objectives with no weight break ties.
func (g Goal) Prefers(a, b Objectives) bool {
	const rounding = 1e-12
	x, y := g.Objective(a), g.Objective(b)
	if math.Abs(x-y) <= rounding*math.Abs(y) {
		return g.Unweighted(a) < g.Unweighted(b)
	}
	return x < y
}

// Unweighted returns the sum of the totals that have no weight.
func (g Goal) Unweighted(scaled Objectives) (sum float64) {
	for i, weight := range g.Weights.Array() {
		if weight == 0 {
			sum += scaled.At(i)
		}
	}
	return sum
}

// Compare orders goals as tables list them, from the highest weight of the first objective to the lowest.
func (g Goal) Compare(other Goal) int {
	a := g.Weights.Array()
	b := other.Weights.Array()
	return slices.Compare(b[:], a[:])
}

// Prices is a goal in the objectives' own units.
type Prices struct {
	// Unit is what a unit of each objective adds to the score, and Excess is what it adds besides beyond the limit.
	Unit, Excess Objectives
	// Limits are infinite where the goal has none.
	Limits Objectives
}

// Prices returns the goal's prices, where scale holds the amounts that count as one unit. Every objective with a scale
// gets a slight price, to break ties. A strict limit gets a steep one, so that a walk can still pass through.
func (g Goal) Prices(scale Objectives) (p Prices) {
	const tieBreak, steep = 1e-4, 4
	for i, weight := range g.Weights.Array() {
		unit := tieBreak
		excess := 0.0
		limit := g.Limits.At(i)
		switch {
		case limit == 0:
			unit += weight
			limit = math.Inf(1)
		case weight == 0:
			excess = steep
		default:
			excess = weight
		}
		p.Unit.Set(i, over(unit, scale.At(i)))
		p.Excess.Set(i, over(excess, scale.At(i)))
		p.Limits.Set(i, limit)
	}
	return p
}

// Score is lower for totals that suit the goal better.
func (p *Prices) Score(totals Objectives) float64 {
	score := p.Unit.Dot(totals)
	if p.Excess != (Objectives{}) {
		score += p.Excess.Dot(totals.Minus(p.Limits).Max(Objectives{}))
	}
	return score
}

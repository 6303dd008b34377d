package envs

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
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
	a, b := g.Weights.Array(), other.Weights.Array()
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
		unit, excess, limit := tieBreak, 0.0, g.Limits.At(i)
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

// Code names the weights in files and flags. For two objectives it joins their tenths, as in "73", "100" and "010", or is
// like "t0.25" if the first is no whole tenth. With more it lists them all, as in "t0.25_0.25_0.5".
func (g Goal) Code() string {
	weights := g.Weights.Array()
	listed := weights[:1]
	switch tenths := math.Round(10 * g.Weights.Time); {
	case g.Weights.Fourth != 0:
		listed = weights[:4]
	case g.Weights.Third != 0:
		listed = weights[:3]
	case tenths/10 == g.Weights.Time:
		return strconv.Itoa(int(tenths)) + strconv.Itoa(10-int(tenths))
	}
	var texts []string
	for _, weight := range listed {
		texts = append(texts, strconv.FormatFloat(weight, 'g', -1, 64))
	}
	return "t" + strings.Join(texts, "_")
}

// ParseCode is the inverse of [Goal.Code]. It also takes the "w" that file names put before a code, and
// proportions such as "2:1:1".
func ParseCode(code string) (Goal, error) {
	text := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(code)), "w")
	for _, goal := range Goals(2) {
		if goal.Code() == text {
			return goal, nil
		}
	}
	if goal := parseProportions(strings.Split(text, ":")); goal.Valid() {
		return goal, nil
	}
	if list, found := strings.CutPrefix(text, "t"); found {
		if goal := parseWeights(strings.Split(list, "_")); goal.Valid() {
			return goal, nil
		}
	}
	return Goal{}, fmt.Errorf(
		"%q is not a weight code: use 010 19 28 37 46 55 64 73 82 91 100, or t and a time weight, as in t0.25, "+
			"or proportions, as in 2:1:1", code)
}

// parseProportions returns a goal that is not valid for anything but two to four amounts.
func parseProportions(texts []string) Goal {
	amounts := parseWeights(texts).Weights
	if len(texts) < 2 || amounts.Sum() == 0 {
		return Goal{}
	}
	return Weighted(amounts)
}

// parseWeights returns a goal that is not valid for anything but a few weights.
func parseWeights(texts []string) (goal Goal) {
	const most = 1e100
	for i, text := range texts {
		weight, err := strconv.ParseFloat(text, 64)
		if err != nil || !(weight >= 0 && weight <= most) || i >= MaxObjectives {
			return Goal{}
		}
		goal.Weights.Set(i, math.Abs(weight)) // -0 is 0
	}
	if len(texts) == 1 {
		return TimeWeight(goal.Weights.Time)
	}
	return goal
}

// Goals returns the weights at which methods are judged in a number of objectives. For two they are the eleven of a
// sweep, in the order of training. For three they are the 15 in whole quarters, and for four the 20 in whole thirds.
func Goals(objectives int) (goals []Goal) {
	if objectives == 2 {
		for _, weight := range []float64{0.5, 0.6, 0.7, 0.8, 0.9, 1, 0.4, 0.3, 0.2, 0.1, 0} {
			goals = append(goals, TimeWeight(weight))
		}
		return goals
	}
	return Lattice(objectives, 7-objectives)
}

// Lattice returns every way to share out the weight among some objectives in a number of equal parts.
func Lattice(objectives, parts int) (goals []Goal) {
	var share func(amounts Objectives, index, left int)
	share = func(amounts Objectives, index, left int) {
		if index == objectives-1 {
			amounts.Set(index, float64(left))
			goals = append(goals, Weighted(amounts))
			return
		}
		for own := left; own >= 0; own-- {
			amounts.Set(index, float64(own))
			share(amounts, index+1, left-own)
		}
	}
	share(Objectives{}, 0, parts)
	return goals
}

// SpreadWeights maps a point of the unit cube, with one coordinate fewer than there are objectives, to weights. Evenly
// spread points give weights that lie closer together near the edges, where fronts bend most: their square roots are
// spread over a sphere. For two objectives, 0 and 1 give the first those weights.
func SpreadWeights(point ...float64) Goal {
	var amounts Objectives
	left := 1.0
	for i, u := range point {
		var share float64 // of what is left; its root is a coordinate on a sphere
		u = min(max(u, 0), 1)
		switch len(point) - i {
		case 1:
			sine := math.Sin(math.Pi / 2 * u)
			share = sine * sine
		case 2:
			share = u * u
		default:
			share = 1 - math.Pow(1-u*u, 0.62) // within 0.01 of the sphere's, which has no closed form
		}
		amounts.Set(i, left*share)
		left -= left * share
	}
	if len(point) == 1 {
		return TimeWeight(amounts.Time)
	}
	amounts.Set(len(point), left)
	return Weighted(amounts)
}

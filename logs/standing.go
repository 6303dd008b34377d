package logs

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// tie is the share by which two scores may differ and still count as equal.
const tie = 5e-5

// Ranked returns the baselines from the lowest objective to the highest.
func (all Baselines) Ranked() Baselines {
	return slices.SortedStableFunc(slices.Values(all), func(a, b Baseline) int { return cmp.Compare(a.Objective, b.Objective) })
}

// Standing sets a policy's objective at one weight beside the best rule's.
type Standing struct {
	Rule Baseline
	// Lead is how much lower the policy's objective is, as a share of the higher of the two. It is negative if the rule is
	// better, and zero for a tie.
	Lead float64
}

// Standing returns false if no rule was logged.
func (p Point) Standing() (Standing, bool) {
	if len(p.Baselines) == 0 {
		return Standing{}, false
	}
	rule := p.Baselines.Ranked()[0]
	return Standing{rule, lead(p.Objective, rule.Objective)}, true
}

// lead returns how far a value is below another, as a share of the larger. It is zero for a tie.
func lead(value, other float64) float64 {
	size := max(math.Abs(value), math.Abs(other))
	if math.Abs(other-value) <= tie*size {
		return 0
	}
	return (other - value) / size
}

// String says which is better, as in "policy, by 2.1%", "moheft, by 0.4%" and "tie with greedy".
func (s Standing) String() string {
	switch {
	case s.Lead > 0:
		return "policy, by " + percent(s.Lead)
	case s.Lead < 0:
		return s.Rule.Method + ", by " + percent(-s.Lead)
	}
	return "tie with " + s.Rule.Method
}

// Yardstick names the baseline to show beside the policy: the one with the lowest objective over the front. The best
// single device is easiest to grasp, so it is taken if it comes within a hundredth of that. With no baseline it is empty.
func (r *Run) Yardstick() string {
	const single, near = "single", 0.01
	if len(r.Front) == 0 || len(r.Front[0].Baselines) == 0 {
		return ""
	}
	best := slices.MinFunc(r.Front[0].Baselines, func(a, b Baseline) int { return cmp.Compare(r.totalOf(a.Method), r.totalOf(b.Method)) })
	if least := r.totalOf(best.Method); r.totalOf(single) <= least+near*math.Abs(least) {
		return single
	}
	return best.Method
}

func (r *Run) totalOf(method string) (sum float64) {
	for _, p := range r.Front {
		score, found := p.Baselines.Find(method)
		if !found {
			return math.Inf(1)
		}
		sum += score.Objective
	}
	return sum
}

// IsLearnt reports whether a compared method begins with a policy.
func IsLearnt(method string) bool { return strings.HasPrefix(method, "ppo") }

// IsSearched reports whether a compared method ends with a search.
func IsSearched(method string) bool { return strings.HasSuffix(method, "+search") }

// IsGenetic reports whether a compared method is NSGA-II, at any effort.
func IsGenetic(method string) bool { return strings.HasPrefix(method, "nsga2") }

// best returns the method with the most hypervolume, of those that a function accepts.
func (c Comparison) best(accept func(method string) bool) (best Compared, found bool) {
	for _, m := range c.Methods {
		if accept(m.Method) && (!found || m.Hypervolume > best.Hypervolume) {
			best = m
			found = true
		}
	}
	return best, found
}

// IsBest reports whether no other method has more hypervolume than one of them.
func (c Comparison) IsBest(m Compared) bool {
	best, _ := c.best(func(string) bool { return true })
	return lead(m.Hypervolume, best.Hypervolume) == 0
}

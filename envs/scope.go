package envs

import (
	"cmp"
	"maps"
	"slices"
)

// Scope is the goals that a policy is trained for: [At] one, or else [Conditioned] or [Front].
type Scope struct {
	kind scopeKind
	goal Goal
}

type scopeKind int

const (
	oneGoal scopeKind = iota
	conditioned
	front
)

var (
	// Conditioned is the scope of a policy that is told the weights, and is trained on all of them. Its code is "any".
	Conditioned = Scope{kind: conditioned}
	// Front is the scope of the policy that follows a sweep. It is trained to reach every point of a front, by limits if
	// the instances have an [Aiming], and is judged by its fronts. Its code is "front".
	Front = Scope{kind: front}
)

// At returns the scope of a policy for one goal.
func At(goal Goal) Scope { return Scope{goal: goal} }

// AtEach returns the scope [At] each goal.
func AtEach(goals []Goal) (scopes []Scope) {
	for _, goal := range goals {
		scopes = append(scopes, At(goal))
	}
	return scopes
}

// Goal returns the scope's goal, if it has only one.
func (s Scope) Goal() (_ Goal, single bool) { return s.goal, s.kind == oneGoal }

// Code names the scope in files and flags.
func (s Scope) Code() string {
	switch s.kind {
	case conditioned:
		return "any"
	case front:
		return "front"
	}
	return s.goal.Code()
}

// ParseScope is the inverse of [Scope.Code].
func ParseScope(code string) (Scope, error) {
	for _, scope := range []Scope{Conditioned, Front} {
		if code == scope.Code() {
			return scope, nil
		}
	}
	goal, err := ParseCode(code)
	return At(goal), err
}

// Compare orders scopes as tables list them: by [Goal.Compare], and then [Conditioned] and [Front].
func (s Scope) Compare(other Scope) int {
	return cmp.Or(cmp.Compare(s.kind, other.kind), s.goal.Compare(other.goal))
}

// PolicySet is the policies that together serve as one method: one for each of some goals, or one for them all. P is
// the form in which they are needed, such as a model or a player.
type PolicySet[P any] map[Scope]P

// For returns the policy that was trained at a goal's weights, or else the one for all goals.
func (s PolicySet[P]) For(goal Goal) (policy P, found bool) {
	for _, scope := range []Scope{At(Goal{Weights: goal.Weights}), Conditioned, Front} {
		policy, found = s[scope]
		if found {
			break
		}
	}
	return policy, found
}

// Has reports whether there is a policy with a scope.
func (s PolicySet[P]) Has(scope Scope) bool {
	_, found := s[scope]
	return found
}

// Scopes returns the policies' scopes, in the order of [Scope.Compare].
func (s PolicySet[P]) Scopes() []Scope { return slices.SortedFunc(maps.Keys(s), Scope.Compare) }

// Goals returns the goals that the set serves, from the lowest weight of the first objective to the highest, or nil if
// it serves all.
func (s PolicySet[P]) Goals() (goals []Goal) {
	for _, scope := range slices.Backward(s.Scopes()) {
		goal, single := scope.Goal()
		if !single {
			return nil
		}
		goals = append(goals, goal)
	}
	return goals
}

// Nearest returns the goal itself if the set serves all, and otherwise the served one whose weights are nearest.
func (s PolicySet[P]) Nearest(goal Goal) Goal {
	served := s.Goals()
	if served == nil {
		return goal
	}
	distance := func(g Goal) float64 {
		difference := g.Weights.Minus(goal.Weights)
		return difference.Dot(difference)
	}
	return slices.MinFunc(served, func(a, b Goal) int { return cmp.Compare(distance(a), distance(b)) })
}

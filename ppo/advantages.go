package ppo

import (
	"math"
	"slices"
)

// advantages sets each step's target and both of its advantages, and centres the latter: over the batch, or over
// each group of episodes that share an instance.
func advantages(episodes []trajectory, c *Config) {
	for _, group := range peers(episodes, c) {
		var steps []*step
		for _, episode := range group {
			gae(episode.steps, episode.finalValue, float32(c.Gamma), float32(c.Lambda))
			for i := range episode.steps {
				steps = append(steps, &episode.steps[i])
			}
		}
		switch {
		case c.Group == 1:
		case slices.ContainsFunc(steps, func(s *step) bool { return s.fade > 0 }):
			subtractMomentMeans(group)
		default:
			subtractStepMeans(group)
		}
		centre(steps, c.NormalizeAdvantages)
	}
}

// peers divides the episodes into those that are judged against one another.
func peers(episodes []trajectory, c *Config) [][]trajectory {
	if c.Group == 1 {
		return [][]trajectory{episodes}
	}
	groups := make([][]trajectory, c.groups())
	for env, episode := range episodes {
		groups[c.groupOf(env)] = append(groups[c.groupOf(env)], episode)
	}
	return groups
}

// gae is generalised advantage estimation over one episode, on the candidate critic's values V. After the last step V
// is finalValue, which is zero unless the episode was cut short:
//
//	γ[i]      = gamma·(1 − fade[i])
//	A[i]      = reward[i] + γ[i]·V[i+1] − V[i] + γ[i]·λ·A[i+1]
//	target[i] = A[i] + V[i]
//
// A is the candidate actor's advantage. The option actor's is the same target less the option critic's value, which
// also knows the chosen candidate.
func gae(steps []step, finalValue, gamma, lambda float32) {
	nextValue, advantage := finalValue, float32(0)
	for i := len(steps) - 1; i >= 0; i-- {
		s := &steps[i]
		candidate, option := &s.decisions[candidateActor], &s.decisions[optionActor]
		discount := gamma * (1 - s.fade)
		advantage = s.reward + discount*nextValue - candidate.value + discount*lambda*advantage
		s.target = advantage + candidate.value
		candidate.advantage, option.advantage = advantage, s.target-option.value
		nextValue = candidate.value
	}
}

// subtractStepMeans takes from each advantage the mean over the episodes at the same step. That removes what
// the critics failed to foresee about the instance.
func subtractStepMeans(group []trajectory) {
	for at := 0; ; at++ {
		var steps []*step
		for i := range group {
			if at < len(group[i].steps) {
				steps = append(steps, &group[i].steps[at])
			}
		}
		if len(steps) < 2 {
			return // the longest episode has none to be compared with, and would lose its last advantages
		}
		centre(steps, false)
	}
}

// subtractMomentMeans is for episodes that fade with simulated time, and whose steps therefore do not line up. It takes
// from each advantage the mean of the other episodes' at their first step from the same moment on. They all meet the same
// arrivals, so that removes the luck that they share.
func subtractMomentMeans(group []trajectory) {
	clocks := make([][]float64, len(group)) // the time before each step, in the unit over which a reward fades to 1/e
	before := make([][]step, len(group))
	for i, episode := range group {
		before[i] = slices.Clone(episode.steps)
		now := 0.0
		for _, s := range episode.steps {
			clocks[i] = append(clocks[i], now)
			now -= math.Log1p(-float64(s.fade))
		}
	}
	const rounding = 1e-5
	share := 1 / float32(len(group)-1)
	for i, episode := range group {
		for at := range episode.steps {
			s := &episode.steps[at]
			for other := range group {
				same, _ := slices.BinarySearch(clocks[other], clocks[i][at]-rounding)
				if other == i || same == len(before[other]) {
					continue
				}
				peer := &before[other][same]
				for actor := range actors {
					s.decisions[actor].advantage -= share * peer.decisions[actor].advantage
				}
				s.target -= sharedLuck * share * peer.decisions[candidateActor].advantage
			}
		}
	}
}

// sharedLuck is how much of the peers' advantage is also taken from a critic's target. The critic then learns mostly what
// sets the episodes of a group apart, which is all that their advantages keep of it. The rest holds its level in place.
const sharedLuck = 0.8

// leastDeviation keeps rounding from being blown up into a signal when all the episodes are alike.
const leastDeviation = 1e-3

// centre gives each actor's advantages a mean of zero:
//
//	A ← A − mean(A), and with normalize A ← A / (deviation(A) + leastDeviation)
func centre(steps []*step, normalize bool) {
	for actor := range actors {
		var m moments
		for _, s := range steps {
			m.add(s.decisions[actor].advantage)
		}
		mean, scale := float32(m.mean()), float32(1)
		if normalize {
			scale = float32(1 / (math.Sqrt(m.variance()) + leastDeviation))
		}
		for _, s := range steps {
			s.decisions[actor].advantage = (s.decisions[actor].advantage - mean) * scale
		}
	}
}

type moments struct{ count, sum, squares float64 }

func (m *moments) add(v float32) {
	m.count++
	m.sum += float64(v)
	m.squares += float64(v) * float64(v)
}

func (m *moments) mean() float64     { return m.sum / m.count }
func (m *moments) variance() float64 { return max(m.squares/m.count-m.mean()*m.mean(), 0) }

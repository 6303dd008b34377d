package search

import (
	"math/rand/v2"
	"slices"
)

// cross gives some of a chromosome's genes the priorities and options of their counterparts in another: those of some chains,
// or all from some step on. It reports whether that made a difference.
func (d *Decisions) cross(s, other *chromosome, rng *rand.Rand) (differs bool) {
	if d.exclusive {
		return crossRoutes(s, other, rng)
	}
	const byChainShare, optionsShare = 0.7, 0.2
	cut := rng.IntN(max(len(s.genes), 1))
	byChain := rng.Float64() < byChainShare
	optionsOnly := rng.Float64() < optionsShare
	taken := map[int32]bool{} // by chain
	other.link()
	for i := range s.genes {
		c := &s.genes[i]
		counterpart := other.take(c.Node)
		chain := d.chainOf(c.Node)
		if _, drawn := taken[chain]; !drawn {
			taken[chain] = rng.IntN(2) == 0
		}
		if counterpart < 0 || (byChain && !taken[chain]) || (!byChain && i < cut) {
			continue
		}
		theirs := other.genes[counterpart]
		differs = differs || theirs.Option != c.Option || (!optionsOnly && theirs.priority != c.priority)
		c.Option = theirs.Option
		switch {
		case optionsOnly:
		case byChain:
			c.priority = theirs.priority + 0.25
		default:
			c.priority = theirs.priority + float64(len(s.genes))
		}
	}
	return differs
}

// crossRoutes puts a stretch of the options in the order that another chromosome has.
func crossRoutes(s, other *chromosome, rng *rand.Rand) (differs bool) {
	a, b := rng.IntN(len(s.genes)+1), rng.IntN(len(s.genes)+1)
	low, high := min(a, b), max(a, b)
	places := map[int32]int{}
	for i, c := range other.genes {
		places[c.Option] = i
	}
	var options []int32
	for _, c := range s.genes[low:high] {
		options = append(options, c.Option)
	}
	slices.SortStableFunc(options, func(a, b int32) int { return places[a] - places[b] })
	for i, option := range options {
		differs = differs || s.genes[low+i].Option != option
		s.genes[low+i].Option = option
	}
	return differs
}

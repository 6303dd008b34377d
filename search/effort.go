package search

import (
	"cmp"
	"math"

	"github.com/ppotrain/ppotrain/envs"
)

// Auto stands for a number of moves that suits the instance.
const Auto = -1

// MethodShare is the part of a limit in seconds that the method before a search may take.
const MethodShare = 0.15

// DefaultEffort returns the instance's own [envs.Description.Effort], completed by numbers that suit its size.
func DefaultEffort(d envs.Description) envs.Effort {
	const unknownSize, policySteps, walkerMoves = 100, 5000, 200_000
	const replayedSteps, mostReplays, variedSteps, mostVariations = 100_000, 2000, 2_000_000, 20_000
	size := cmp.Or(d.Size, unknownSize)
	moves := walkerMoves
	switch {
	case d.Walker != nil:
	case d.Renumbers:
		moves = min(max(int(replayedSteps/size), walksInARound), mostReplays)
	default:
		moves = min(max(int(variedSteps/size), walksInARound), mostVariations)
	}
	return envs.Effort{
		Episodes: cmp.Or(d.Effort.Episodes, min(max(int(policySteps/size), 3), 100)),
		Moves:    cmp.Or(d.Effort.Moves, moves),
		Walks:    d.Effort.Walks,
	}
}

// walkLength returns the moves of each walk in a search of some moves, for an effort that has Walks.
func walkLength(usual envs.Effort, moves float64) int {
	return max(int(math.Sqrt(moves*float64(usual.Moves)))/usual.Walks, 1)
}

// frontLimit bounds a front's solutions, since each takes memory and output in proportion to the instance's size.
func frontLimit(d envs.Description) int {
	const steps, fewest, most = 250_000, 100, 1000
	return min(max(int(steps/max(d.Size, 1)), fewest), most)
}

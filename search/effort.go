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
	// An episode that says nothing of its size may run a simulator, so it counts as a long one.
	const unknownSize, policySteps, replayedSteps, walkerMoves = 1000, 5000, 100_000, 200_000
	size := cmp.Or(d.Size, unknownSize)
	effort := envs.Effort{
		Episodes: cmp.Or(d.Effort.Episodes, min(max(int(policySteps/size), 3), 100)),
		Moves:    cmp.Or(d.Effort.Moves, walkerMoves),
		Walks:    d.Effort.Walks,
	}
	if d.Walker == nil {
		effort.Moves = min(max(int(replayedSteps/size), walksInARound), 2000)
	}
	return effort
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

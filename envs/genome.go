package envs

import (
	"context"
	"math/rand/v2"
)

// Genome lets a genetic method score a whole solution without playing an episode. Only Decoder is needed.
type Genome struct {
	// Decoder returns a function for one goroutine. It takes a solution with an option's ID for each node and, if there
	// are Parents, an order with parents first. It replaces any choice that breaks a constraint, and sets the objectives.
	Decoder func() func(*Solution)
	// Options returns the IDs that each node may take. By default they are those that a few random episodes offer.
	Options func() [][]int32
	// Parents and Children are given if the order of the nodes matters, which is then searched too.
	Parents, Children func(node int32) []int32
	// Seeds returns solutions for the first generation, besides those of the rules and of a few random episodes.
	Seeds func(ctx context.Context, goals []Goal) ([]Solution, error)
}

// Breeder makes the solutions of a genetic method, with their objectives. It serves one goroutine.
type Breeder interface {
	// Random draws any solution.
	Random(rng *rand.Rand) Solution
	// Child crosses two solutions, which it must not change, and mutates the result.
	Child(mother, father Solution, rng *rand.Rand) Solution
}

package envs

import "math/rand/v2"

// Jitter draws a factor from 1 - amount to 1 + amount.
func Jitter(amount float64, rng *rand.Rand) float64 { return 1 + amount*(2*rng.Float64()-1) }

// Identity holds SHA-256 hashes of an instance's numbers, in hexadecimal. Names and rules do not count.
type Identity struct {
	// Whole is of all the numbers in their order. Equal ones give equal episodes.
	Whole string
	// Tasks is equal for instances that are too alike for one to be a fair test of what was learnt on the other, as is
	// one workflow on two platforms.
	Tasks string
	// Content and Graph are as Whole and Tasks, but stay equal when tasks or devices are renumbered, as they are when a
	// file's rows are reordered. If they are left empty, Whole and Tasks stand for them.
	Content, Graph string
}

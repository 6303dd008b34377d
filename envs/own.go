package envs

import "math/rand/v2"

// Importer is implemented by a [Problem] with [Datasets] that also reads its users' own files, each as one instance.
type Importer interface {
	// Reader returns the function that reads such a file. platform is a file of devices, or empty.
	Reader(platform string) (func(path string) (Instance, error), error)
}

// Varied is implemented by an [Instance] of which training can draw variations.
type Varied interface {
	// Jittered returns a copy in which each amount of work or data is multiplied by its own [Jitter].
	Jittered(amount float64, rng *rand.Rand) (Instance, error)
}

// Jitter draws a factor from 1 - amount to 1 + amount.
func Jitter(amount float64, rng *rand.Rand) float64 { return 1 + amount*(2*rng.Float64()-1) }

// Identified is implemented by an [Instance] that can be recognised in whatever file it comes.
type Identified interface {
	Identity() Identity
}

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

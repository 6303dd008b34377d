// Command problems is ppotrain with five small and unlike problems, on which the training defaults of packages plain
// and python were chosen. Each has raw features in units of very different sizes, and gives no rewards.
package main

import (
	"math"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/cmd/cli"
	"github.com/ppotrain/ppotrain/plain"
)

func main() {
	plain.Register("machines", machines)
	plain.Register("tardy", tardy)
	plain.Register("route", route)
	plain.Register("admission", admission)
	plain.Register("flexible", flexible)
	cli.Main("machines")
}

func uniform(rng *rand.Rand, least, most float64) float64 { return least + (most-least)*rng.Float64() }

func logUniform(rng *rand.Rand, least, most float64) float64 {
	return least * math.Pow(most/least, rng.Float64())
}

func several[T any](count int, draw func() T) (all []T) {
	for range count {
		all = append(all, draw())
	}
	return all
}

// Command problems is ppotrain with five small and unlike problems, on which the training defaults of packages plain
// and python were chosen. Each has raw features in units of very different sizes, and gives no rewards.
//
// Each figure below is the hypervolume of 32 episodes over that of nsga2+search with 80,000, up to a corner a tenth of
// that front's range beyond its worst. It is a mean over 12 instances for one seed, so small differences mean little.
// The base is --updates 300 --entropy-coef 0.02 --lr-decay-every 80.
//
//	settings                                           machines  admission  flexible  tardy
//	the defaults, --updates 500 --lr-decay-every 125   0.961     0.947      0.79      0.71
//	the base                                           0.952     0.947      0.76      0.70
//	with --entropy-coef 0.06                           0.963     0.949      0.82      0.71
//	that with --imitation 0.5 --imitation-updates 250  0.960     0.942      0.78      0.73
//	with --normalize-advantages=false                  0.952     0.911      0.80      0.49
//	with --lambda 0.9                                  0.958     0.940      0.74      0.58
//	with --group 16                                    0.952     0.947      0.76      0.57
//	with --hidden 64, which takes 1.8 times as long    0.961     0.947      0.79      0.73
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

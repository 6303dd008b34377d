// Package baseline holds the methods that a policy is compared with: simple rules, a genetic algorithm and NSGA-II.
//
// They are written against the contract in envs. One that needs an optional part of it, which an instance lacks,
// fails with [validate.ErrNotApplicable].
package baseline

import (
	"context"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/validate"
)

type frontFunc = func(context.Context, envs.Instance, *rand.Rand) ([]envs.Solution, error)

// Quick returns the deterministic rules, which take about as long as one episode.
func Quick() []validate.Method {
	return []validate.Method{
		{Name: "cloud", Front: cloud},
		{Name: "nearest", Front: nearest},
		{Name: "cheapest", Front: cheapest},
		{Name: "single", Front: single},
		{Name: "greedy", Solve: greedy},
	}
}

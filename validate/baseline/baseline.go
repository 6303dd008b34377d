// Package baseline holds the methods that a policy is compared with: an instance's own rules, greedy and random
// choices, a genetic algorithm and NSGA-II.
//
// They are written against the contract in envs. One that needs something that an instance lacks fails with
// [envs.ErrNotApplicable].
package baseline

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
)

type frontFunc = func(context.Context, envs.Instance, *rand.Rand) ([]envs.Solution, error)

// Config sets the effort of the methods that search.
type Config struct {
	Population, Generations int
	// Seconds, if it is positive, is how long each genetic search runs, in place of a number of generations.
	Seconds float64
	// RandomStart gives ga and nsga2 a first generation of random solutions, and none of the rules'.
	RandomStart bool
	// Draws is how many episodes the random method plays.
	Draws int
}

// DefaultConfig returns a population of 200, 100 generations and 200 draws.
func DefaultConfig() Config { return Config{Population: 200, Generations: 100, Draws: 200} }

// Flags declares a flag for each field.
func (c *Config) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&c.Population), "population", "`N` solutions in a generation of ga and nsga2")
	flags.Var(setting.Value(&c.Generations), "generations", "`N` generations of ga and nsga2")
	flags.BoolVar(&c.RandomStart, "random-start", c.RandomStart, "start ga and nsga2 from random solutions, and not from the rules'")
	flags.Var((*setting.Seconds)(&c.Seconds), "search-seconds",
		"run each of ga, nsga2 and X+search for this `TIME`, in place of --generations or --moves")
	flags.Var(setting.Value(&c.Draws), "draws", "`N` episodes of random, whose best are kept")
}

// Validate names each field that is out of range by its flag.
func (c *Config) Validate() error {
	return errors.Join(
		setting.Within("population", c.Population, 2, 10_000),
		setting.Within("generations", c.Generations, 0, 1_000_000),
		setting.Within("search-seconds", c.Seconds, 0, 1e6),
		setting.Within("draws", c.Draws, 1, 10_000))
}

// BeforeSearch returns the effort of methods that are followed by search, and must leave it most of the time.
func (c *Config) BeforeSearch() *Config {
	before := *c
	before.Seconds *= search.MethodShare
	if c.Seconds > 0 {
		before.Draws = int(math.Ceil(float64(c.Draws) * search.MethodShare))
	}
	return &before
}

// For returns the [Rules] for an instance, which may be nil, and then the methods that search, unless it is online.
func (c *Config) For(instance envs.Instance) []validate.Method {
	if envs.Describe(instance).Online() {
		return Rules(instance)
	}
	return append(Rules(instance),
		validate.Method{Name: "random", Front: random(c.Draws)},
		validate.Method{Name: "ga", Solve: c.ga},
		validate.Method{Name: "nsga2", Front: c.nsga2})
}

// AtBudgets returns ga and nsga2 with a twentieth, a quarter and all of their generations, which their names give.
func (c *Config) AtBudgets() (methods []validate.Method) {
	for _, generations := range slices.Compact([]int{c.Generations / 20, c.Generations / 4, c.Generations}) {
		budget := Config{Population: c.Population, Generations: generations, RandomStart: c.RandomStart}
		methods = append(methods,
			validate.Method{Name: fmt.Sprintf("ga at %d generations", generations), Solve: budget.ga},
			validate.Method{Name: fmt.Sprintf("nsga2 at %d generations", generations), Front: budget.nsga2})
	}
	return methods
}

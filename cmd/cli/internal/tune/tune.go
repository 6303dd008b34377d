package tune

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/simulator"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Simulator is what is searched. [*simulator.Simulator] is one.
type Simulator interface {
	Space() simulator.Space
	Observes() bool
	Run(ctx context.Context, point simulator.Point) (simulator.Result, error)
}

// Config sets the effort.
type Config struct {
	// Budget counts distinct configurations, failed and cached ones included.
	Budget int
	// MaxSteps caps the configurations that a method may ask for, repeats included. Zero is 1,000 times the budget.
	MaxSteps int
	// Batch is how many configurations ppo and ga choose before they see any of the results.
	Batch    int
	Parallel int    // runs at once; zero means all cores
	Seed     uint64 // of every random choice
	// Ran, unless it is nil, is told of each trial, in order.
	Ran func(Trial)
}

// DefaultConfig returns a budget of 60 runs, in batches of 4.
func DefaultConfig() Config { return Config{Budget: 60, Batch: 4, Seed: 1} }

// Flags declares a flag for each number.
func (c *Config) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&c.Budget), "budget", "`N` distinct configurations for each method, those in the cache included")
	flags.Var(setting.Value(&c.MaxSteps), "max-steps",
		"stop after a method has asked for `N` configurations, repeats included; 0 is 1,000 times the budget")
	flags.Var(setting.Value(&c.Batch), "batch",
		"`N` configurations that ppo and ga choose at a time, and so the most that they run at once")
	flags.Var(setting.Value(&c.Parallel), "parallel", "`N` runs at once; 0 is one for each core")
	flags.Var(setting.Value(&c.Seed), "seed", "`SEED` of the search")
}

// Validate names each field that is out of range by its flag.
func (c *Config) Validate() error {
	return errors.Join(setting.Within("budget", c.Budget, 1, 20_000),
		setting.Within("max-steps", c.MaxSteps, 0, 1_000_000_000),
		setting.Within("batch", c.Batch, 2, 1000), setting.Within("parallel", c.Parallel, 0, 1000))
}

// Trial is a configuration and its result.
type Trial struct {
	Point simulator.Point
	simulator.Result
}

var methods = map[string]func(*search, context.Context) error{
	"ppo": (*search).ppo, "random": (*search).random, "ga": (*search).ga, "grid": (*search).grid,
}

// Methods lists the methods' names.
func Methods() []string { return []string{"ppo", "random", "ga", "grid"} }

// Search returns a method's trials in the order of choice. It returns those that were finished with an error too.
func Search(ctx context.Context, sim Simulator, method string, config Config) ([]Trial, error) {
	if methods[method] == nil {
		return nil, fmt.Errorf("unknown method %q; choose from %s", method, strings.Join(Methods(), ", "))
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	s := &search{Config: config, sim: sim, space: sim.Space(), index: map[string]int{}}
	s.rng = parallel.EvaluationStream.Rand(config.Seed, 0, 0)
	s.Budget = int(min(float64(s.Budget), s.space.Size()))
	if s.MaxSteps == 0 {
		s.MaxSteps = 1000 * s.Budget
	}
	err := methods[method](s, ctx)
	if err == nil {
		err = s.checkFirstRuns()
	}
	return s.trials, err
}

type search struct {
	Config
	sim    Simulator
	space  simulator.Space
	rng    *rand.Rand
	trials []Trial
	beaten []int          // how many trials are better than each
	index  map[string]int // of each point's trial
	steps  int
}

func (s *search) done() bool { return len(s.trials) >= s.Budget || s.steps >= s.MaxSteps }

func (s *search) known(p simulator.Point) bool {
	_, found := s.index[p.Key()]
	return found
}

// try runs those of the points that are new, as far as the budget and the cap on steps allow.
func (s *search) try(ctx context.Context, points []simulator.Point) error {
	var batch []Trial
	for _, p := range points[:min(len(points), s.MaxSteps-s.steps)] {
		s.steps++
		if !s.known(p) && len(s.trials)+len(batch) < s.Budget {
			s.index[p.Key()] = len(s.trials) + len(batch)
			batch = append(batch, Trial{Point: p})
		}
	}
	for len(batch) > 0 {
		part := batch
		if len(s.trials) < simulator.FirstRuns {
			part = batch[:min(len(batch), simulator.FirstRuns-len(s.trials))]
		}
		if err := s.run(ctx, part); err != nil {
			return err
		}
		batch = batch[len(part):]
		if len(s.trials) == simulator.FirstRuns {
			if err := s.checkFirstRuns(); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// run adds each trial as soon as those before it have ended too.
func (s *search) run(ctx context.Context, batch []Trial) error {
	var mutex sync.Mutex
	next := 0
	return parallel.Each(ctx, parallel.Workers(s.Parallel), len(batch), func(ctx context.Context, _, i int) error {
		result, err := s.sim.Run(ctx, batch[i].Point)
		if err != nil {
			return err
		}
		mutex.Lock()
		defer mutex.Unlock()
		batch[i].Result = result
		for ; next < len(batch) && batch[next].Status != ""; next++ {
			s.add(batch[next])
		}
		return nil
	})
}

func (s *search) add(t Trial) {
	beaten := 0
	for i := range s.trials {
		if other := &s.trials[i]; s.better(other, &t) {
			beaten++
		} else if s.better(&t, other) {
			s.beaten[i]++
		}
	}
	s.trials = append(s.trials, t)
	s.beaten = append(s.beaten, beaten)
	if s.Ran != nil {
		s.Ran(t)
	}
}

func (s *search) better(a, b *Trial) bool {
	switch {
	case a.Status != simulator.OK || b.Status != simulator.OK:
		return a.Status == simulator.OK
	case s.sim.Observes():
		return a.ArchGym > b.ArchGym
	}
	return pareto.Dominates(a.Objectives, b.Objectives)
}

func (s *search) checkFirstRuns() error {
	var results []simulator.Result
	for _, t := range s.trials {
		results = append(results, t.Result)
	}
	return simulator.CheckFirstRuns(results)
}

// Front returns the indices of the successes that no other dominates, from the fastest to the cheapest. Of equal
// ones it takes the first.
func Front(trials []Trial) (indices []int) {
	var successes []int
	var points []envs.Objectives
	for i, t := range trials {
		if t.Status == simulator.OK {
			successes = append(successes, i)
			points = append(points, t.Objectives)
		}
	}
	for _, i := range pareto.Indices(points) {
		indices = append(indices, successes[i])
	}
	return indices
}

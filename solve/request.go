package solve

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

// Request says how to solve.
type Request struct {
	Settings
	// Methods are those that [Run] runs. If it is empty, one search starts from the solutions of the policies and of the
	// [Heuristics].
	Methods Methods
	// Policies may be nil if no method needs one.
	Policies *Policies
	// Goal with weights asks for the one solution that is best at them within the limits. Without weights it asks for
	// the whole front, which gets more work at any limits.
	Goal envs.Goal
	// AtLimits, unless it is nil, takes the place of that further work in [Run]. It is called even if ctx has ended.
	AtLimits func(context.Context, *Solver) error
	// Progress, unless it is nil, is told when a method begins, and now and then during a search. Its calls for one
	// instance do not overlap.
	Progress func(Progress)
}

// Progress is how far a method has come.
type Progress struct {
	Method     string
	Objectives envs.ObjectiveList
	// Done is the share of its search that is over, and Front is the best so far. Both are zero before a search.
	Done  float64
	Front []envs.Objectives
}

// Settings say how much work the methods do.
type Settings struct {
	// Episodes counts the greedy episodes that a policy spends on a front, as in [search.Decoding]. A rule that is told
	// the goal gets as many, unless it is [Auto]. Zero is one for each weight, or [search.FrontEpisodes] under limits.
	Episodes int
	// Samples counts the sampled episodes: for the front, or for each weight if Episodes is zero.
	Samples int
	// Moves is the length of a search, as in [search.Improving].
	Moves int
	// Search sets the effort of the methods random, ga and nsga2. Its Seconds also take the place of Moves, and then
	// cover both a search and the methods that it starts from.
	Search baseline.Config
	Seed   uint64
	// Threads is how many work on one instance; zero means all cores. The result does not depend on it.
	Threads int
}

// Auto stands for a number of episodes or moves that suits the instance's size.
const Auto = search.Auto

// DefaultSettings returns those that find a good front in about a second.
func DefaultSettings() Settings {
	return Settings{Episodes: Auto, Samples: Auto, Moves: Auto, Seed: 1, Search: baseline.DefaultConfig()}
}

// Validate names each setting that is out of range by its flag.
func (s *Settings) Validate() error {
	const mostEpisodes = 1_000_000
	within := func(name string, count, most int) error {
		if count == Auto {
			return nil
		}
		return setting.Within(name, count, 0, most)
	}
	return errors.Join(s.Search.Validate(), parallel.Check(s.Threads), within("episodes", s.Episodes, mostEpisodes),
		within("samples", s.Samples, mostEpisodes), within("moves", s.Moves, math.MaxInt))
}

// Count returns the value of a flag for a number of episodes or moves, which may be [Auto].
func Count(count *int) flag.Value { return autoCount{count} }

type autoCount struct{ count *int }

func (a autoCount) String() string {
	if a.count == nil || *a.count == Auto {
		return "auto"
	}
	return fmt.Sprint(*a.count)
}

func (a autoCount) Set(text string) error {
	if strings.EqualFold(text, "auto") {
		*a.count = Auto
		return nil
	}
	err := setting.Value(a.count).Set(text)
	if err != nil || *a.count < 0 {
		return errors.New("expected a whole number that is not negative, or auto")
	}
	return nil
}

// weighted reports whether the methods work at the goal's weights alone. Under limits they cover the whole front, since
// a weight does not tell where the limits can be met.
func (r *Request) weighted() bool { return r.hasWeights() && !r.Goal.Limited() }

func (r *Request) hasWeights() bool { return r.Goal.Weights != envs.Objectives{} }

// policies never returns nil.
func (r *Request) policies() *Policies {
	if r.Policies == nil {
		return Missing(errors.New("the request has no policies"))
	}
	return r.Policies
}

// Package plain makes an environment of a problem that states only its rules and totals.
//
// Features and totals may be in any units. Rewards, scales, datasets and training defaults are supplied, as they are for
// a problem in Python. An environment that needs more control implements the contract of package envs itself.
package plain

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/plain/internal/raw"
)

// Problem describes instances of type I, which encoding/json must be able to store, and their episodes of type E. The
// first three fields are needed. The functions are called from several goroutines, and must not change an instance.
type Problem[I any, E Episode] struct {
	// Objectives names the totals, which are all to be made small.
	Objectives []string
	// Generate draws an instance, using no randomness but rng.
	Generate func(rng *rand.Rand) I
	Start    func(instance I) E

	// Flags declares the problem's settings, which a run stores.
	Flags func(flags *flag.FlagSet)
	// Rules are baselines, by name. At each step a rule takes the candidate and the option that it scores lowest.
	// prices says what a unit of each objective is worth under the weights.
	Rules map[string]func(episode E, candidate, option int, prices []float64) float64
	// Graph gives the features of the nodes, which candidates then name by their indices, and the edges.
	Graph func(instance I) (nodes [][]float64, edges []envs.Edge)
	// Timeline says where and when a finished episode ran each task.
	Timeline func(episode E) []envs.Assignment
	// Rewards says what the latest step gained in each objective, in place of the drop in its total.
	Rewards func(episode E) []float64
	// Scales has the amount of each objective that counts as one under a weight, in place of a measured one.
	Scales []float64
	// MaxSteps ends an episode that would never end by itself. Zero is 10,000.
	MaxSteps int
}

// Episode is one pass through an instance. The same choices must always give the same episode.
type Episode interface {
	// Candidates adds each node that may be decided next, or none at the end.
	Candidates(offers *Offers)
	// Options adds at least one choice for a candidate.
	Options(candidate int, offers *Offers)
	Step(candidate, option int)
	// Totals gives the objectives so far.
	Totals() []float64
}

// Offers gathers candidates or options.
type Offers struct {
	offers raw.Offers
	err    error
}

// Add offers an ID, which is not negative and not yet on offer. Every candidate has the same number of features, and so
// has every option.
func (o *Offers) Add(id int, features ...float64) {
	count := len(o.offers.IDs)
	if len(o.offers.Features) != count*len(features) {
		o.err = fmt.Errorf("gives %d features for %d, but %d for %d", len(features), id, len(o.offers.Features)/count, o.offers.IDs[0])
		return
	}
	if int(int32(id)) != id {
		o.err = fmt.Errorf("gives the ID %d, which needs more than 31 bits", id)
		return
	}
	o.offers.IDs = append(o.offers.IDs, int32(id))
	for _, feature := range features {
		o.offers.Features = append(o.offers.Features, float32(feature))
	}
}

// Register makes a problem available by name, as [envs.Register] does. define returns it with new settings on each call.
func Register[I any, E Episode](name string, define func() Problem[I, E]) {
	envs.Register(name, Defaults(name, define), raw.ObjectivesFlag)
}

// Defaults returns the function that [Register] registers, for a test that needs only the settings.
func Defaults[I any, E Episode](name string, define func() Problem[I, E]) func() envs.Settings {
	shared := &raw.Environment{Name: name, HasGraph: define().Graph != nil, Context: context.Background()}
	return func() envs.Settings { return &raw.Settings{Environment: shared, Own: settings[I, E]{define(), define}} }
}

// MeasureOn has a plain problem, in Go or in Python, measure its scales on the instances in some files, and not on
// generated ones. Other environments know their scales, and their settings are left as they are.
func MeasureOn(settings envs.Settings, paths string) {
	if own, ok := settings.(*raw.Settings); ok {
		own.MeasureOn(paths)
	}
}

// Package raw makes an environment of a problem that states only its rules and totals, in whatever units it has.
//
// It checks the problem, measures its scales, turns its totals into rewards and its features into a network's, and
// stores its instances as JSON. Packages plain and python each give it a [Source].
package raw

import (
	"context"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
)

// Source is a problem under some settings. It is safe for concurrent use.
type Source struct {
	// Objectives names the totals. There may be more than a run can have.
	Objectives []string
	// Scales, unless it is nil, has each objective's.
	Scales []float64
	Rules  []string
	// These say which of the optional methods of an [Instance] and fields of a [State] are there.
	HasGraph, HasTimeline, HasRewards bool
	// MaxSteps ends an episode that would never end by itself.
	MaxSteps int
	// Overlap is as in [envs.Description], and Slowness is how many times as long a step takes as a built-in one.
	Overlap  int
	Slowness float64
	// Prepare is as in [envs.About], and may be nil.
	Prepare func(ctx context.Context, threads int) error

	Generate func(rng *rand.Rand) (Instance, error)
	Decode   func(json []byte) (Instance, error)
}

// Instance is one of a source's. It is safe for concurrent use.
type Instance interface {
	// JSON returns the same bytes for equal instances.
	JSON() ([]byte, error)
	Start(ctx context.Context, needs Needs) (Episode, error)
	// Graph returns a row for each node in order, and the edges.
	Graph(ctx context.Context) (Offers, []envs.Edge, error)
	// Follow plays the opening for as long as it is on offer, and then the choices that a rule scores lowest. prices
	// says what a unit of each objective is worth.
	Follow(ctx context.Context, rule string, prices []float64, opening []envs.Step) ([]envs.Step, []float64, error)
	Timeline(ctx context.Context, steps []envs.Step) ([]envs.Assignment, error)
}

// Needs says what will be asked of an episode, which lets one in another process answer in fewer exchanges.
type Needs struct {
	// EveryOption says that the options of all candidates are read at each step.
	EveryOption bool
	// Featureless says that only IDs are read, and the totals only at the end. Forecast is then as in
	// [envs.Description.Featureless].
	Featureless bool
	Forecast    func() []envs.Step
}

// Episode is one pass through an instance. What it returns holds until its next step. Choices are indices.
type Episode interface {
	State() *State
	Options(ctx context.Context, candidate int) (*Offers, error)
	// Step follows a call of Options for the candidate.
	Step(ctx context.Context, candidate, option int) error
}

// State is where an episode stands. It has ended if there are no candidates.
type State struct {
	Candidates Offers
	Totals     []float64
	// Rewards has the latest step's, for each objective.
	Rewards []float64
}

// Offers are candidates or options, each with a row of features.
type Offers struct {
	IDs      []int32
	Features []float32
}

// Reset empties the offers and keeps their memory.
func (o *Offers) Reset() { o.IDs, o.Features = o.IDs[:0], o.Features[:0] }

func (o *Offers) width() int { return len(o.Features) / max(len(o.IDs), 1) }

// DefaultMaxSteps is far more than a policy can be trained on from totals alone.
const DefaultMaxSteps = 10_000

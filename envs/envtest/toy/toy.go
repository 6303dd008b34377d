// Package toy is a small environment for tests, built to be unlike placement: episodes differ in length,
// candidates and options are ragged, the graph grows in mid-episode, and a step can be made slow or to fail.
//
// Each item is a chain of three nodes, and its last node is decided. Only its first node shows its colour, so
// nothing but two rounds of message passing can tell the colour at the decision. An option has a colour, which
// should match, and a pace, which trades time against cost. No feature depends on the weight.
package toy

import (
	"context"
	"flag"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Name is the environment's name in the registry.
const Name = "toy"

func init() { envs.Register(Name, func() envs.Settings { return Default() }) }

// Settings are also the problem.
type Settings struct {
	Items   int  // the most items in an instance
	Paces   int  // the most paces on offer, each in both colours
	NoEdges bool // hide the edges, and with them the colours
	// Cap, unless it is 0, is the step after which an unfinished episode is truncated.
	Cap int
	// Fade is that of every step's [envs.Outcome].
	Fade float64
	// BeforeStep, if set, can delay or fail a step.
	BeforeStep func(context.Context) error
}

// Default returns up to six items and five paces.
func Default() *Settings { return &Settings{Items: 6, Paces: 5} }

// Flags implements [envs.Settings].
func (s *Settings) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&s.Items), "items", "most items")
}

// Problem implements [envs.Settings].
func (s *Settings) Problem() (envs.Problem, error) { return s, nil }

// Shape implements [envs.Problem].
func (*Settings) Shape() envs.Shape { return envs.Shape{Node: 2, Candidate: 1, Option: 3, State: 1} }

// Generate implements [envs.Problem].
func (s *Settings) Generate(rng *rand.Rand) (envs.Instance, error) {
	in := &Instance{settings: s}
	for range 1 + rng.IntN(s.Items) {
		in.Colours = append(in.Colours, rng.Int32N(2))
	}
	return in, nil
}

// Instance is a colour, 0 or 1, for each item. An option's colour is its ID modulo 2.
type Instance struct {
	Colours  []int32
	settings *Settings
}

// Scale implements [envs.Instance].
func (in *Instance) Scale() envs.Objectives {
	return envs.Objectives{Time: float64(len(in.Colours)), Cost: float64(len(in.Colours))}
}

// Start implements [envs.Instance].
func (in *Instance) Start(_ context.Context, weight envs.Goal) (envs.Episode, error) {
	e := &episode{Instance: in, weight: weight}
	e.arrive()
	return e, nil
}

type episode struct {
	*Instance
	weight  envs.Goal
	graph   envs.Graph
	waiting []int32
	totals  envs.Objectives
	steps   int
}

func sign(colour int32) float32 { return float32(2*colour - 1) }

// arrive adds the next three items to the graph.
func (e *episode) arrive() {
	next := e.Colours[e.graph.Nodes/3:]
	for _, colour := range next[:min(len(next), 3)] {
		first := int32(e.graph.Nodes)
		e.graph.Nodes += 3
		e.graph.Features = append(e.graph.Features, sign(colour), 0, 0, 0, 0, 1)
		if !e.settings.NoEdges {
			e.graph.Edges = append(e.graph.Edges, envs.Edge{From: first, To: first + 1}, envs.Edge{From: first + 1, To: first + 2})
		}
		e.waiting = append(e.waiting, first+2)
	}
}

func (e *episode) Graph() envs.Graph           { return e.graph }
func (e *episode) Objectives() envs.Objectives { return e.totals }

func (e *episode) Candidates() envs.Candidates {
	left := float32(len(e.waiting)) / 3
	return envs.Candidates{Nodes: e.waiting, Features: slices.Repeat([]float32{left}, len(e.waiting)), State: []float32{left}}
}

// paces is the number on offer for a node: every other item has one fewer.
func (e *episode) paces(node int32) int { return max(e.settings.Paces-int(node)%2, 1) }

// effect lies on a convex curve, so that the best pace is the nearest to the weight of time.
func (e *episode) effect(node int32, option int) envs.Objectives {
	pace := float64(option/2) / float64(max(e.paces(node)-1, 1))
	return envs.Objectives{Time: (1 - pace) * (1 - pace), Cost: pace * pace}
}

func (e *episode) Options(candidate int) (o envs.Options) {
	node := e.waiting[candidate]
	for option := range 2 * e.paces(node) {
		effect := e.effect(node, option)
		o.IDs = append(o.IDs, int32(option))
		o.Features = append(o.Features, sign(int32(option%2)), float32(effect.Time), float32(effect.Cost))
	}
	return o
}

func (e *episode) Step(ctx context.Context, candidate, option int) (outcome envs.Outcome, err error) {
	if e.settings.BeforeStep != nil {
		if err := e.settings.BeforeStep(ctx); err != nil {
			return outcome, err
		}
	}
	node := e.waiting[candidate]
	effect := e.effect(node, option)
	if int32(option%2) != e.Colours[node/3] {
		effect = effect.Plus(envs.Objectives{Time: 1, Cost: 1})
	}
	e.totals = e.totals.Plus(effect)
	outcome.Reward = -e.weight.Objective(effect)
	outcome.Fade = e.settings.Fade
	e.waiting = slices.Delete(e.waiting, candidate, candidate+1)
	if len(e.waiting) == 0 {
		e.arrive()
		outcome.Reencode = true
		outcome.Done = len(e.waiting) == 0
	}
	e.steps++
	if e.steps == e.settings.Cap && !outcome.Done {
		outcome.Done, outcome.Truncated = true, true
	}
	return outcome, nil
}

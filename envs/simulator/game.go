package simulator

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// Judge gives the result of an episode that chose a point, and its reward.
type Judge func(ctx context.Context, point Point, weight envs.Goal) (result envs.Objectives, reward float64, err error)

// Game is a space as an [envs.Problem], whose only instance is itself. The nodes are the knobs, in a chain.
type Game struct {
	space      Space
	ordered    []bool
	judge      Judge
	objectives envs.ObjectiveList
	scale      envs.Objectives
	blocks     []int // where each knob's features begin in an option's row, and then where the earlier choices do
}

// maxBins is how many values a knob can have with a feature for each. More share them with their neighbours.
const maxBins = 12

// NewGame returns the game of choosing a point in a space, which has at least one knob. Its scale is 1.
func NewGame(space Space, judge Judge) *Game {
	g := &Game{space: space, judge: judge, objectives: envs.TimeAndCost(), scale: envs.Objectives{Time: 1, Cost: 1}, blocks: []int{0}}
	for i, k := range space {
		g.ordered = append(g.ordered, k.Ordered())
		g.blocks = append(g.blocks, g.blocks[i]+1+min(len(k.Values), maxBins))
	}
	return g
}

// Shape implements [envs.Problem]. The widths depend on the knobs, so a checkpoint serves one spec.
func (g *Game) Shape() envs.Shape {
	return envs.Shape{Node: len(g.space), Candidate: 1, Option: g.blocks[len(g.space)] + len(g.space), State: len(g.space)}
}

func (g *Game) mostOffered() (candidates, options int) {
	for _, k := range g.space {
		options = max(options, len(k.Values))
	}
	return 1, options
}

// Generate implements [envs.Problem].
func (g *Game) Generate(*rand.Rand) (envs.Instance, error) { return g, nil }

// Describe implements [envs.Described].
func (g *Game) Describe() envs.Description { return envs.Description{Objectives: g.objectives} }

// Scale implements [envs.Instance].
func (g *Game) Scale() envs.Objectives { return g.scale }

// Start implements [envs.Instance].
func (g *Game) Start(_ context.Context, weight envs.Goal) (envs.Episode, error) {
	return &episode{Game: g, weight: weight, earlier: make([]float32, len(g.space))}, nil
}

type episode struct {
	*Game
	weight  envs.Goal
	point   Point
	earlier []float32 // each chosen value's position, or 0
	result  envs.Objectives
}

// position runs from -1 at a knob's first value to 1 at its last.
func (k Knob) position(value int) float32 {
	return 2*float32(value)/float32(max(len(k.Values)-1, 1)) - 1
}

func (e *episode) Objectives() envs.Objectives { return e.result }

func (e *episode) Graph() envs.Graph {
	g := envs.Graph{Nodes: len(e.space), Features: make([]float32, len(e.space)*len(e.space))}
	for knob := range int32(g.Nodes) {
		g.Features[int(knob)*(g.Nodes+1)] = 1
		if knob > 0 {
			g.Edges = append(g.Edges, envs.Edge{From: knob - 1, To: knob})
		}
	}
	return g
}

func (e *episode) Candidates() envs.Candidates {
	return envs.Candidates{Nodes: []int32{int32(len(e.point))}, Features: []float32{1}, State: e.earlier}
}

func (e *episode) Options(int) (o envs.Options) {
	at, width := len(e.point), e.Shape().Option
	knob := e.space[at]
	bins := e.blocks[at+1] - e.blocks[at] - 1
	o.Features = make([]float32, len(knob.Values)*width)
	for value := range knob.Values {
		o.IDs = append(o.IDs, int32(value))
		row := o.Features[value*width:][:width]
		own := row[e.blocks[at]:]
		own[0] = feature.Flag(e.ordered[at]) * knob.position(value)
		place := float64(value*(bins-1)) / float64(max(len(knob.Values)-1, 1))
		for bin := range bins {
			own[1+bin] = binStrength * float32(max(1-math.Abs(place-float64(bin)), 0))
		}
		copy(row[e.blocks[len(e.space)]:], e.earlier)
	}
	return o
}

// binStrength keeps a value's own feature below its position, so that a trend is learnt before its exceptions.
const binStrength = 0.5

func (e *episode) Step(ctx context.Context, _, option int) (outcome envs.Outcome, err error) {
	e.earlier[len(e.point)] = contextStrength * e.space[len(e.point)].position(option)
	e.point = append(e.point, int32(option))
	if len(e.point) == len(e.space) {
		outcome.Done = true
		e.result, outcome.Reward, err = e.judge(ctx, e.point, e.weight)
	}
	return outcome, err
}

// contextStrength does the same for the earlier choices.
const contextStrength = 0.3

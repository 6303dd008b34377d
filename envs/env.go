package envs

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
)

// ErrNoInstances is the error of Generate for a problem that only other programs can play.
var ErrNoInstances = errors.New("this environment lives in another program; train it with ppotrain serve --learn")

// Problem is a family of instances that one policy serves. It is safe for concurrent use.
type Problem interface {
	// Shape gives the feature widths, which do not depend on an instance's size.
	Shape() Shape
	// Generate draws an instance, using no randomness but rng.
	Generate(rng *rand.Rand) (Instance, error)
}

// Shape counts the features of a node, a candidate, an option and the state. Each is at least one.
type Shape struct {
	Node      int `json:"node"`
	Candidate int `json:"candidate"`
	Option    int `json:"option"`
	State     int `json:"state"`
	// A candidate's features may end in a list of what it is related to at present, such as its successors: room for
	// Items items of Item features each. An item's first feature is not zero, and the unused room after the last is all
	// zeros. Like the graph, the list is for the encoder: only attention reads it.
	Items int `json:"items,omitempty"`
	Item  int `json:"item,omitempty"`
	// View names the way in which an instance with [Description.InView] is to show itself, or is empty for the usual one.
	View string `json:"view,omitempty"`
	// Extends names a view whose features begin each of this one's rows, so that a network for it is a useful start.
	Extends string `json:"extends,omitempty"`
	// ShowsGoal says that the features show the goal, so that a network for all goals needs no inputs of its own for it.
	ShowsGoal bool `json:"shows_goal,omitempty"`
}

// String leaves out the items and the view, unless there are any.
func (s Shape) String() string {
	more := ""
	if s.Items != 0 || s.Item != 0 {
		more = fmt.Sprintf(" Items:%d Item:%d", s.Items, s.Item)
	}
	if s.View != "" {
		more += " View:" + s.View
	}
	if s.ShowsGoal {
		more += " ShowsGoal"
	}
	return fmt.Sprintf("{Node:%d Candidate:%d Option:%d State:%d%s}", s.Node, s.Candidate, s.Option, s.State, more)
}

// Instance is one problem to solve. It never changes, and any number of its episodes may run at once.
type Instance interface {
	// Start begins an episode of at least one step. The same choices always give the same episode.
	Start(ctx context.Context, goal Goal) (Episode, error)
	// Scale gives the positive amount of each objective that counts as one unit when they are weighted.
	Scale() Objectives
}

// Episode is one pass through an instance, used by one goroutine at a time.
//
// A step is Candidates, then Options for one or more of them, then Step. Returned slices belong to the episode:
// the caller must not change them, and they hold until the same method or Step is called again. Features are
// finite, row-major, and should be of the order of one whatever the instance's size.
type Episode interface {
	// Graph describes the present state to the encoder. It is called before the first step, after a step that
	// asked for it, and between any other two steps if the user wants that.
	Graph() Graph
	// Candidates offers at least one node of the graph that Graph would return.
	Candidates() Candidates
	// Options offers at least one choice for the candidate at an index of the latest Candidates.
	Options(candidate int) Options
	// Step takes one of the options last offered. It may be slow, and then it must end soon after ctx does. An
	// error abandons the episode and stops training, so a bad choice should earn a finite penalty instead.
	Step(ctx context.Context, candidate, option int) (Outcome, error)
	// Objectives gives the totals of the present state, and so the result once the episode is done.
	Objectives() Objectives
}

// Graph is a directed graph with features on its nodes. Messages pass along and against each edge.
type Graph struct {
	Nodes    int
	Features []float32 // [Nodes, Shape.Node]
	Edges    []Edge
}

// Edge joins two nodes by their indices.
type Edge struct{ From, To int32 }

// Candidates are the nodes that may be decided next. A node whose features stay the same from one step to the
// next is not scored again, so whatever changes at every step is cheaper in State.
type Candidates struct {
	Nodes    []int32   // each node at most once
	Features []float32 // [len(Nodes), Shape.Candidate]
	State    []float32 // [Shape.State]; only the critics see it
}

// Options are the legal choices for one candidate. Illegal choices are left out, which is the action mask, and
// choices that are interchangeable need only be offered once.
type Options struct {
	IDs      []int32   // what each option is called in results, such as a device's index; distinct, not negative
	Features []float32 // [len(IDs), Shape.Option]
}

// Outcome is what a step led to.
type Outcome struct {
	// Reward is the learning signal, best of the order of one. Over an episode it must add up to a constant minus
	// a positive multiple of the weighted objective, and may be spread over the steps in any way that helps. An
	// objective that has no weight may be given a slight one, to break ties. If only the last step is rewarded,
	// any reward that falls as the objective rises will do.
	Reward float64
	Done   bool
	// Reencode says that the graph has changed. It is required when nodes were added or renumbered.
	Reencode bool
	// Truncated, which needs Done, says that the episode was cut short, as by a cap on its steps. The critic then
	// estimates what the rest would have earned, so Graph and the State of Candidates must describe the state that
	// was reached. No candidate need be on offer.
	Truncated bool
	// Fade, from 0 to 1, is the share of their worth that later rewards lose through this step, besides the trainer's
	// discount. Where steps take unequal times, it discounts by the time. The last step's does not count.
	Fade float64
	// Choices and Order may come with Done, from an episode whose steps are not one for each node. They then take the
	// place of those that a [Solution] gathers from the steps.
	Choices, Order []int32
}

package ppo

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
)

// The two actors, as indices.
const (
	candidateActor = iota
	optionActor
	actors
)

// span is a range of indices.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// decision is one actor's choice at one step.
type decision struct {
	choices, action  int
	logProb          float32
	value, advantage float32
}

type step struct {
	decisions   [actors]decision
	changes     span  // within trajectory.changes
	firstOption int   // within trajectory.options
	node, row   int32 // of the chosen candidate
	reward      float32
	fade        float32 // as in [envs.Outcome]
	target      float32 // what the critics should have said
	imitated    bool    // it is an example's, so its decisions hold only their choices and action
}

// encoding is a graph and the steps that were taken on it.
type encoding struct {
	graph graphVersion
	steps span
	// twins is the same positive number for the encodings of an update that are known to have equal graphs, or else 0.
	twins int
	// quiet says that its steps' advantages are below [Config.QuietAdvantage].
	quiet bool
}

// trajectory is an episode as the learner needs it. It holds inputs and no activations.
type trajectory struct {
	graphs     graphHistory
	encodings  []encoding
	steps      []step
	candidates gnn.Rows  // a candidate has one row for as long as its features and the encoding stay the same
	changes    []change  // to the list of candidates, which each encoding begins anew
	options    []float32 // [options, Shape.Option]
	states     []float32 // [steps, Shape.State]
	// finalValue is the candidate critic's value of the state in which the episode was cut short, or 0 if it ended.
	finalValue float32
}

func (t *trajectory) reset() {
	t.graphs.reset()
	t.candidates.Reset()
	t.encodings, t.steps, t.changes = t.encodings[:0], t.steps[:0], t.changes[:0]
	t.options, t.states, t.finalValue = t.options[:0], t.states[:0], 0
}

// addCriticRows appends the critics' rows for some steps, on a graph that has the given position in a batch.
func (t *trajectory) addCriticRows(candidate, option *gnn.Rows, shape envs.Shape, steps span, graph, firstNode int32) {
	candidate.Add(graph, steps.len(), t.states[steps.start*shape.State:steps.end*shape.State])
	for i := steps.start; i < steps.end; i++ {
		row := int(t.steps[i].row)
		option.Add(firstNode+t.steps[i].node, 1, t.states[i*shape.State:][:shape.State])
		option.Features = append(option.Features, t.candidates.Features[row*shape.Candidate:][:shape.Candidate]...)
	}
}

// candidateRows returns the rows of a step's candidates, in scratch. first is the first step of its encoding.
func (t *trajectory) candidateRows(first, at int, scratch []int32) []int32 {
	rows := kernel.Resize(scratch, t.steps[at].decisions[candidateActor].choices)
	for _, c := range t.changes[t.steps[first].changes.start:t.steps[at].changes.end] {
		if int(c.position) < len(rows) {
			rows[c.position] = c.row
		}
	}
	return rows
}

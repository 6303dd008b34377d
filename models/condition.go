package models

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// goalInputs is how many inputs of a node tell the weights.
func (m *Model) goalInputs() int {
	if !m.Config.Conditioned || m.Shape.ShowsGoal {
		return 0
	}
	return max(m.Config.Objectives, 2) - 1
}

// AtGoal returns a graph as the model encodes it: with the weights in every node's row, if it has inputs for them. The
// features may then be in scratch.
func (m *Model) AtGoal(g envs.Graph, goal envs.Goal, scratch *[]float32) envs.Graph {
	count := m.goalInputs()
	if count == 0 {
		return g
	}
	w := goal.Weights
	inputs := [...]float32{float32(w.Time - (w.Cost + w.Third + w.Fourth)), float32(w.Third), float32(w.Fourth)}
	*scratch = (*scratch)[:0]
	for row := range slices.Chunk(g.Features, m.Shape.Node) {
		*scratch = append(append(*scratch, row...), inputs[:count]...)
	}
	g.Features = *scratch
	return g
}

// Conditioned returns a copy of the model that serves all weights of at least some objectives, counted as in
// [Config]. It starts out ignoring the inputs that this may add, so it scores as the model does.
func (m *Model) Conditioned(objectives int) *Model {
	told := &Model{Config: m.Config, Shape: m.Shape}
	told.Config.Conditioned = true
	told.Config.Objectives = max(objectives, m.Config.Objectives)
	zeros := make([]float32, (told.goalInputs()-m.goalInputs())*m.Config.Hidden)
	params := m.Params
	for _, p := range m.layout() {
		values := params[:p.Size()]
		params = params[p.Size():]
		if p.Name != "gin0.hidden.weight" {
			told.Params = append(told.Params, values...)
			continue
		}
		// Its rows come in blocks: for the node's own inputs, its predecessors' and its successors'.
		for block := range slices.Chunk(values, m.nodeInputs()*m.Config.Hidden) {
			told.Params = append(append(told.Params, block...), zeros...)
		}
	}
	if told.hasSlope() {
		told.Params = slices.Insert(told.Params, m.Config.Hidden*(1+m.goalInputs()), zeros...)
	}
	return told
}

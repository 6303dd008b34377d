package ppo

import (
	"context"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/models"
)

// maxPartialSums is how many sums a minibatch's gradient is gathered in, and so how many workers can share it. It
// fixes the order of the additions, and with that a run's exact bytes.
const maxPartialSums = 64

// worker is what one goroutine needs to learn.
type worker struct {
	tape      *models.Tape
	loss      lossBlock
	features  []float32
	firstRows []int32
	joint     bool // a step's candidates are scored together
}

func newWorker(model *models.Model, config *Config) *worker {
	w := &worker{loss: lossBlock{config: config}, joint: model.Config.Encoder == models.Attention}
	w.tape = model.NewTape(&w.loss)
	return w
}

// load makes a microbatch the input of the tape and of the loss.
func (w *worker) load(segments []segment, shape envs.Shape) {
	in, rows, l := &w.tape.Inputs, &w.tape.Inputs.Rows, &w.loss
	in.Reset()
	l.steps, l.changes = l.steps[:0], l.changes[:0]
	var graph, firstNode int32
	for at, s := range segments {
		t, steps := s.episode, s.episode.steps[s.steps.start:s.steps.end]
		if at == 0 || !s.sharesGraph(segments[at-1]) {
			g := t.graphs.rebuild(s.encoding.graph, w.features)
			w.features = g.Features
			graph, firstNode = in.AddGraph(g)
		}
		w.loadCandidates(s, shape.Candidate, firstNode)
		for i := range steps {
			features, count := t.options[steps[i].firstOption*shape.Option:], steps[i].decisions[optionActor].choices
			if count > 1 { // a lone option is certain, whatever its score
				rows[models.OptionActor].Add(firstNode+steps[i].node, count, features[:count*shape.Option])
			}
		}
		t.addCriticRows(&rows[models.CandidateCritic], &rows[models.OptionCritic], shape, s.steps, graph, firstNode)
	}
}

// loadCandidates gives the tape the rows of a segment's candidates, and the loss its steps. A segment may begin in
// the middle of an encoding, so its first step is loaded as a change at every position.
func (w *worker) loadCandidates(s segment, width int, firstNode int32) {
	t, l, candidates := s.episode, &w.loss, &w.tape.Inputs.Rows[models.CandidateActor]
	steps, first := t.steps[s.steps.start:s.steps.end], len(l.changes)
	w.firstRows = t.candidateRows(s.encoding.steps.start, s.steps.start, w.firstRows)
	for position, row := range w.firstRows {
		l.changes = append(l.changes, change{int32(position), row})
	}
	l.changes = append(l.changes, t.changes[steps[0].changes.end:steps[len(steps)-1].changes.end]...)
	l.steps = append(l.steps, loadedStep{&steps[0], len(w.firstRows)})
	for i := 1; i < len(steps); i++ {
		l.steps = append(l.steps, loadedStep{&steps[i], steps[i].changes.len()})
	}

	own, low, high := l.changes[first:], w.firstRows[0], w.firstRows[0]
	for _, c := range own {
		low, high = min(low, c.row), max(high, c.row)
	}
	for i := range own {
		own[i].row += int32(candidates.Len()) - low
	}
	features := t.candidates.Features[int(low)*width : int(high+1)*width]
	candidates.Append(gnn.Rows{Owners: t.candidates.Owners[low : high+1], Features: features}, firstNode)
	if w.joint {
		for i := range steps {
			candidates.Sets = append(candidates.Sets, int32(steps[i].decisions[candidateActor].choices))
		}
	}
}

// partialSum is the gradient and the terms of some consecutive microbatches, whichever worker takes them.
type partialSum struct {
	grad  []float32
	terms terms
}

// gradient returns the gradient of a minibatch's mean loss, which holds until the next call, and the loss's terms.
func (t *Trainer) gradient(ctx context.Context, minibatch []segment) ([]float32, terms, error) {
	steps := stepsOf(minibatch)
	shares := divide(microbatches(minibatch), maxPartialSums)
	err := parallel.Each(ctx, len(t.workers), len(shares), func(ctx context.Context, worker, share int) error {
		w, sum := t.workers[worker], &t.sums[share]
		*sum = partialSum{grad: append(sum.grad[:0], make([]float32, len(t.model.Params))...)}
		w.loss.imitation = float32(t.config.imitation(t.optimizer.Updates))
		for _, microbatch := range shares[share] {
			if err := ctx.Err(); err != nil {
				return err
			}
			w.loss.scale = float32(microbatch.weight) / float32(steps)
			w.load(microbatch.segments, t.model.Shape)
			if err := w.tape.Run(sum.grad); err != nil {
				return err
			}
			sum.terms.add(w.loss.terms.times(microbatch.weight))
		}
		return nil
	})
	if err != nil {
		return nil, terms{}, err
	}
	total := &t.sums[0]
	for _, sum := range t.sums[1:len(shares)] {
		kernel.Add(total.grad, sum.grad)
		total.terms.add(sum.terms)
	}
	return total.grad, total.terms, nil
}

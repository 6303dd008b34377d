package ppo

import (
	"context"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/models"
)

// How a minibatch is divided. These fix the order in which gradients are summed, and so a run's exact bytes.
const (
	// pieceRows bounds the changed candidates and the options of a piece, and with them a worker's memory.
	pieceRows = 1 << 19
	// chunkNodes is how many nodes of small graphs share one run of the tape.
	chunkNodes = 256
	// maxLanes is how many sums a minibatch's gradient is gathered in, and so how many workers can share it.
	maxLanes = 64
)

// piece is consecutive steps on one encoding. Minibatches are made of whole pieces, so that the encoder runs once
// for all of those steps.
type piece struct {
	episode  *trajectory
	encoding *encoding
	steps    span
}

func cutPieces(pieces []piece, episodes []trajectory) []piece {
	for i := range episodes {
		t := &episodes[i]
		for j := range t.encodings {
			e := &t.encodings[j]
			start, rows := e.steps.start, 0
			for at := start; at < e.steps.end; at++ {
				rows += t.steps[at].changes.len() + t.steps[at].decisions[optionActor].choices
				if rows >= pieceRows || at+1 == e.steps.end {
					pieces = append(pieces, piece{t, e, span{start, at + 1}})
					start, rows = at+1, 0
				}
			}
		}
	}
	return pieces
}

func cutChunks(minibatch []piece) (chunks [][]piece) {
	start, nodes := 0, 0
	for i, p := range minibatch {
		if nodes += max(p.encoding.graph.nodes, p.steps.len()); nodes >= chunkNodes || i+1 == len(minibatch) {
			chunks = append(chunks, minibatch[start:i+1])
			start, nodes = i+1, 0
		}
	}
	return chunks
}

// worker is what one goroutine needs to play and to learn.
type worker struct {
	player   *Player
	tape     *models.Tape
	loss     loss
	features []float32
	listed   []int32
}

func newWorker(model *models.Model, config *Config) *worker {
	w := &worker{player: NewPlayer(model, config.EncodeEvery), loss: loss{config: config}}
	w.tape = model.NewTape(&w.loss)
	return w
}

// load makes a chunk the input of the tape and of the loss.
func (w *worker) load(chunk []piece, shape envs.Shape) {
	in, l := &w.tape.Inputs, &w.loss
	in.Reset()
	l.steps, l.changes = l.steps[:0], l.changes[:0]
	for _, p := range chunk {
		t, steps := p.episode, p.episode.steps[p.steps.start:p.steps.end]
		g := t.graphs.rebuild(p.encoding.graph, w.features)
		w.features = g.Features
		graph, firstNode := in.AddGraph(g)

		w.loadCandidates(p, shape.Candidate, firstNode)
		for i := range steps {
			first, count := steps[i].firstOption, steps[i].decisions[optionActor].choices
			in.Rows[models.OptionActor].Add(firstNode+steps[i].node, count, t.options[first*shape.Option:(first+count)*shape.Option])
		}
		t.addCriticRows(&in.Rows[models.CandidateCritic], &in.Rows[models.OptionCritic], shape, p.steps, graph, firstNode)
	}
}

// loadCandidates gives the tape the rows that a piece lists, and the loss its steps. The first changes the whole list.
func (w *worker) loadCandidates(p piece, width int, firstNode int32) {
	t, l, candidates := p.episode, &w.loss, &w.tape.Inputs.Rows[models.CandidateActor]
	steps, first := t.steps[p.steps.start:p.steps.end], len(l.changes)
	w.listed = t.listed(p.encoding.steps.start, p.steps.start, w.listed)
	for place, row := range w.listed {
		l.changes = append(l.changes, change{int32(place), row})
	}
	l.changes = append(l.changes, t.changes[steps[0].changes.end:steps[len(steps)-1].changes.end]...)
	l.steps = append(l.steps, loadedStep{&steps[0], len(w.listed)})
	for i := 1; i < len(steps); i++ {
		l.steps = append(l.steps, loadedStep{&steps[i], steps[i].changes.len()})
	}

	own, low, high := l.changes[first:], w.listed[0], w.listed[0]
	for _, c := range own {
		low, high = min(low, c.row), max(high, c.row)
	}
	for i := range own {
		own[i].row += int32(candidates.Len()) - low
	}
	candidates.Append(gnn.Rows{Owners: t.candidates.Owners[low : high+1], Features: t.candidates.Features[int(low)*width : int(high+1)*width]}, firstNode)
}

// lane sums a fixed run of chunks, whichever worker takes it.
type lane struct {
	grad  []float32
	terms terms
}

// gradient returns the gradient of a minibatch's mean loss, which holds until the next call, and the loss's terms.
func (t *Trainer) gradient(ctx context.Context, minibatch []piece) ([]float32, terms, error) {
	steps := 0
	for _, p := range minibatch {
		steps += p.steps.len()
	}
	chunks := cutChunks(minibatch)
	lanes := t.lanes[:min(len(chunks), maxLanes)]
	err := parallel.Each(ctx, len(t.workers), len(lanes), func(ctx context.Context, worker, index int) error {
		w, lane := t.workers[worker], &lanes[index]
		lane.grad, lane.terms = kernel.Resize(lane.grad, len(t.model.Params)), terms{}
		clear(lane.grad)
		w.loss.share = 1 / float32(steps)
		for _, chunk := range nthPart(chunks, index, len(lanes)) {
			if err := ctx.Err(); err != nil {
				return err
			}
			w.load(chunk, t.model.Shape)
			if err := w.tape.Run(lane.grad); err != nil {
				return err
			}
			lane.terms.add(w.loss.terms)
		}
		return nil
	})
	if err != nil {
		return nil, terms{}, err
	}
	for _, lane := range lanes[1:] {
		kernel.Add(lanes[0].grad, lane.grad)
		lanes[0].terms.add(lane.terms)
	}
	return lanes[0].grad, lanes[0].terms, nil
}

// nthPart returns one of count nearly equal parts.
func nthPart[T piece | []piece](all []T, index, count int) []T {
	return all[index*len(all)/count : (index+1)*len(all)/count]
}

package ppo

import "github.com/ppotrain/ppotrain/internal/parallel"

// Episodes are cut into pieces, which are shuffled and dealt into minibatches. A minibatch goes through the tape in
// chunks of a few pieces. These sizes fix the order in which gradients are summed, and so a run's exact bytes.
const (
	// pieceRows bounds the changed candidates and the options of a piece, and with them a worker's memory.
	pieceRows = 1 << 19
	// chunkNodes is how many nodes of small graphs share one run of the tape.
	chunkNodes = 256
)

// piece is consecutive steps on one encoding. Minibatches are made of whole pieces, so that the encoder runs once
// for all of those steps.
type piece struct {
	episode  *trajectory
	encoding *encoding
	steps    span
}

func cutPieces(episodes []trajectory) (pieces []piece) {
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

// minibatches shuffles the pieces in place, and divides them into an epoch's minibatches.
func (t *Trainer) minibatches(pieces []piece, epoch int) [][]piece {
	rng := parallel.MinibatchStream.Rand(t.config.Seed, t.optimizer.Updates, epoch)
	rng.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	return divide(pieces, t.config.Minibatches)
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

// divide returns count nearly equal parts, or fewer if some would be empty.
func divide[T piece | []piece](all []T, count int) [][]T {
	parts := make([][]T, min(count, len(all)))
	for i := range parts {
		parts[i] = all[i*len(all)/len(parts) : (i+1)*len(all)/len(parts)]
	}
	return parts
}

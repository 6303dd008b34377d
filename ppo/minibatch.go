package ppo

import "github.com/ppotrain/ppotrain/internal/parallel"

// Episodes are cut into segments, which are shuffled and dealt into minibatches. A minibatch's gradient is summed
// over microbatches of a few segments. These sizes fix the order of the additions, and so a run's exact bytes.
const (
	// segmentRows bounds the changed candidates and the options of a segment, and with them a worker's memory.
	segmentRows = 1 << 19
	// microbatchNodes is how many nodes of small graphs share one run of the tape.
	microbatchNodes = 256
)

// segment is consecutive steps on one encoding. Minibatches are made of whole segments, so that the encoder runs
// once for all of those steps.
type segment struct {
	episode  *trajectory
	encoding *encoding
	steps    span
}

func cutSegments(episodes []trajectory) (segments []segment) {
	for i := range episodes {
		t := &episodes[i]
		for j := range t.encodings {
			e := &t.encodings[j]
			start, rows := e.steps.start, 0
			for at := start; at < e.steps.end; at++ {
				rows += t.steps[at].changes.len() + t.steps[at].decisions[optionActor].choices
				if rows >= segmentRows || at+1 == e.steps.end {
					segments = append(segments, segment{t, e, span{start, at + 1}})
					start, rows = at+1, 0
				}
			}
		}
	}
	return segments
}

// minibatches shuffles the segments in place, and divides them into an epoch's minibatches.
func (t *Trainer) minibatches(segments []segment, epoch int) [][]segment {
	rng := parallel.MinibatchStream.Rand(t.config.Seed, t.optimizer.Updates, epoch)
	rng.Shuffle(len(segments), func(i, j int) { segments[i], segments[j] = segments[j], segments[i] })
	return divide(segments, t.config.Minibatches)
}

// microbatches divides a minibatch into what the tape takes in one run.
func microbatches(minibatch []segment) (all [][]segment) {
	start, nodes := 0, 0
	for i, s := range minibatch {
		nodes += max(s.encoding.graph.nodes, s.steps.len())
		if nodes >= microbatchNodes || i+1 == len(minibatch) {
			all = append(all, minibatch[start:i+1])
			start, nodes = i+1, 0
		}
	}
	return all
}

// divide returns count nearly equal parts, or fewer if some would be empty.
func divide[T segment | []segment](all []T, count int) [][]T {
	parts := make([][]T, min(count, len(all)))
	for i := range parts {
		parts[i] = all[i*len(all)/len(parts) : (i+1)*len(all)/len(parts)]
	}
	return parts
}

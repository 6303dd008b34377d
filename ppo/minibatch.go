package ppo

import (
	"cmp"
	"slices"

	"github.com/ppotrain/ppotrain/internal/parallel"
)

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

// sharesGraph reports whether one run of the encoder serves two segments.
func (s segment) sharesGraph(other segment) bool {
	return s.encoding.twins > 0 && s.encoding.twins == other.encoding.twins
}

func stepsOf(segments []segment) (steps int) {
	for _, s := range segments {
		steps += s.steps.len()
	}
	return steps
}

// findTwins marks the episodes that begin with the same graph as the one before, as those of a group usually do.
func findTwins(episodes []trajectory) {
	for i := 1; i < len(episodes); i++ {
		if previous := &episodes[i-1]; episodes[i].graphs.beginsAs(&previous.graphs) {
			twins := cmp.Or(previous.encodings[0].twins, i)
			previous.encodings[0].twins, episodes[i].encodings[0].twins = twins, twins
		}
	}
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

// microbatch is what the tape takes in one run.
type microbatch struct {
	segments []segment
	weight   float64 // of each of its steps in the loss
}

// microbatches divides a minibatch. A weighted sample stands for its quiet segments.
func microbatches(minibatch []segment) []microbatch {
	var loud, quiet []segment
	for _, s := range minibatch {
		if s.encoding.quiet {
			quiet = append(quiet, s)
		} else {
			loud = append(loud, s)
		}
	}
	all := pack(loud, 1)
	if len(quiet) > 0 {
		sample := sampleOf(quiet)
		all = append(all, pack(sample, float64(stepsOf(quiet))/float64(stepsOf(sample)))...)
	}
	return all
}

// pack reorders some segments so that twins are neighbours, and cuts them into microbatches.
func pack(segments []segment, weight float64) (all []microbatch) {
	slices.SortStableFunc(segments, func(a, b segment) int { return a.encoding.twins - b.encoding.twins })
	start, nodes, steps := 0, 0, 0
	for i, s := range segments {
		nodes += max(s.encoding.graph.nodes, s.steps.len())
		steps += s.steps.len()
		last := i+1 == len(segments)
		if last || steps >= microbatchNodes || nodes >= microbatchNodes && !s.sharesGraph(segments[i+1]) {
			all = append(all, microbatch{segments[start : i+1], weight})
			start, nodes, steps = i+1, 0, 0
		}
	}
	return all
}

// divide returns count nearly equal parts, or fewer if some would be empty.
func divide[T segment | microbatch](all []T, count int) [][]T {
	parts := make([][]T, min(count, len(all)))
	for i := range parts {
		parts[i] = all[i*len(all)/len(parts) : (i+1)*len(all)/len(parts)]
	}
	return parts
}

package ppo

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/models"
)

// Most candidates are the same from one step to the next, so playing and learning both follow only what changes.

// change puts a row of the candidate actor at a place in the list of candidates.
type change struct{ place, row int32 }

// shortlist scores a player's candidates. A node's score holds until its features or the encoding change.
type shortlist struct {
	width int
	// By node:
	rows     []int32 // -1 if it has no score
	features []float32
	scores   []float32
	// By place, as of the latest step:
	last   envs.Candidates
	logits []float32
	// What the latest step changed, and those of its rows that are new.
	changes []change
	fresh   gnn.Rows

	freshScores []float32
}

// reset forgets every score, for a new encoding.
func (s *shortlist) reset(nodes int) {
	s.rows, s.scores, s.features = kernel.Resize(s.rows, nodes), kernel.Resize(s.scores, nodes), kernel.Resize(s.features, nodes*s.width)
	for node := range s.rows {
		s.rows[node] = -1
	}
	s.last.Nodes, s.last.Features = s.last.Nodes[:0], s.last.Features[:0]
}

// score returns the candidates' logits. New rows are numbered from firstRow.
func (s *shortlist) score(scorer *models.Scorer, c envs.Candidates, firstRow int) []float32 {
	s.fresh.Reset()
	s.findChanges(c)
	for i, changed := range s.changes {
		place, node := int(changed.place), c.Nodes[changed.place]
		features, known := c.Features[place*s.width:][:s.width], s.features[int(node)*s.width:][:s.width]
		if s.rows[node] < 0 || !slices.Equal(features, known) {
			copy(known, features)
			s.rows[node] = int32(firstRow + s.fresh.Len())
			s.fresh.Add(node, 1, features)
		}
		s.changes[i].row = s.rows[node]
	}

	s.freshScores = kernel.Resize(s.freshScores, s.fresh.Len())
	scorer.Score(models.CandidateActor, s.freshScores, s.fresh)
	for i, node := range s.fresh.Owners {
		s.scores[node] = s.freshScores[i]
	}
	s.logits = extend(s.logits, len(c.Nodes))
	for _, changed := range s.changes {
		s.logits[changed.place] = s.scores[c.Nodes[changed.place]]
	}
	return s.logits
}

// findChanges lists the places that are not as they were at the latest step, and brings those up to date.
func (s *shortlist) findChanges(c envs.Candidates) {
	count, width, last := len(c.Nodes), s.width, &s.last
	shared := min(count, len(last.Nodes))
	s.changes, last.Nodes, last.Features = s.changes[:0], extend(last.Nodes, count), extend(last.Features, count*width)
	otherNode, otherFeatures := -1, -1 // the next places at which each differs
	for place := 0; place < count; place++ {
		if otherNode < place && place < shared {
			otherNode = place + kernel.Mismatch(c.Nodes[place:shared], last.Nodes[place:])
		}
		if otherFeatures < place && place < shared {
			otherFeatures = place + kernel.Mismatch(c.Features[place*width:shared*width], last.Features[place*width:])/width
		}
		if place = max(place, min(otherNode, otherFeatures)); place < count {
			s.changes, last.Nodes[place] = append(s.changes, change{place: int32(place)}), c.Nodes[place]
			copy(last.Features[place*width:], c.Features[place*width:][:width])
		}
	}
}

// extend is [kernel.Resize] that keeps the contents.
func extend[T float32 | int32](buffer []T, n int) []T {
	return slices.Grow(buffer, max(n-len(buffer), 0))[:n]
}

// tally follows the list of candidates through the steps of a chunk. It keeps each place's logit and sums its
// gradient there, and so touches a row only when that comes or goes.
type tally struct {
	scores, dScores []float32 // by row
	rows            []int32   // by place, as are these:
	logits, sums    []float32
}

// advance moves on to a step with count candidates.
func (t *tally) advance(changes []change, count int) {
	for _, c := range changes {
		if int(c.place) < len(t.rows) {
			t.dScores[t.rows[c.place]] = t.sums[c.place]
		}
	}
	for place := count; place < len(t.rows); place++ {
		t.dScores[t.rows[place]] = t.sums[place]
	}
	t.rows, t.logits, t.sums = extend(t.rows, count), extend(t.logits, count), extend(t.sums, count)
	for _, c := range changes {
		t.rows[c.place], t.logits[c.place], t.sums[c.place] = c.row, t.scores[c.row], t.dScores[c.row]
	}
}

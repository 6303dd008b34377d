package ppo

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/models"
)

// Most candidates are the same from one step to the next, so playing and learning both follow only what changes.

// change puts a row of the candidate actor at a position in the list of candidates.
type change struct{ position, row int32 }

// scoreCache scores a player's candidates. A node's score holds until its features or the encoding change.
type scoreCache struct {
	width int
	joint bool // a score depends on the other candidates too, so none holds for another step
	// By node:
	rows     []int32 // -1 if it has no score
	features []float32
	scores   []float32
	// By position, as of the latest step:
	last   envs.Candidates
	logits []float32
	// What the latest step changed, and those of its rows that are new.
	changes []change
	fresh   gnn.Rows

	freshScores []float32
}

// reset forgets every score, for a new encoding.
func (s *scoreCache) reset(nodes int) {
	s.rows, s.scores = kernel.Resize(s.rows, nodes), kernel.Resize(s.scores, nodes)
	s.features = kernel.Resize(s.features, nodes*s.width)
	for node := range s.rows {
		s.rows[node] = -1
	}
	s.last.Nodes, s.last.Features = s.last.Nodes[:0], s.last.Features[:0]
}

// score returns the candidates' logits. New rows are numbered from firstRow.
func (s *scoreCache) score(scorer *models.Scorer, c envs.Candidates, firstRow int) []float32 {
	if s.joint {
		return s.scoreAll(scorer, c, firstRow)
	}
	s.fresh.Reset()
	s.findChanges(c)
	for i, changed := range s.changes {
		position, node := int(changed.position), c.Nodes[changed.position]
		features, known := c.Features[position*s.width:][:s.width], s.features[int(node)*s.width:][:s.width]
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
		s.logits[changed.position] = s.scores[c.Nodes[changed.position]]
	}
	return s.logits
}

func (s *scoreCache) scoreAll(scorer *models.Scorer, c envs.Candidates, firstRow int) []float32 {
	s.changes, s.logits = s.changes[:0], kernel.Resize(s.logits, len(c.Nodes))
	s.fresh = gnn.Rows{Owners: c.Nodes, Features: c.Features}
	for position, node := range c.Nodes {
		s.rows[node] = int32(firstRow + position)
		s.changes = append(s.changes, change{int32(position), s.rows[node]})
	}
	scorer.Score(models.CandidateActor, s.logits, s.fresh)
	return s.logits
}

// findChanges lists the positions that are not as they were at the latest step, and brings those up to date.
func (s *scoreCache) findChanges(c envs.Candidates) {
	count, width, last := len(c.Nodes), s.width, &s.last
	shared := min(count, len(last.Nodes))
	s.changes, last.Nodes, last.Features = s.changes[:0], extend(last.Nodes, count), extend(last.Features, count*width)
	newNode, newFeatures := -1, -1 // the next positions at which each differs
	for i := 0; i < count; i++ {
		if newNode < i && i < shared {
			newNode = i + kernel.Mismatch(c.Nodes[i:shared], last.Nodes[i:])
		}
		if newFeatures < i && i < shared {
			newFeatures = i + kernel.Mismatch(c.Features[i*width:shared*width], last.Features[i*width:])/width
		}
		i = max(i, min(newNode, newFeatures))
		if i < count {
			s.changes, last.Nodes[i] = append(s.changes, change{position: int32(i)}), c.Nodes[i]
			copy(last.Features[i*width:], c.Features[i*width:][:width])
		}
	}
}

// extend is [kernel.Resize] that keeps the contents.
func extend[T float32 | int32](buffer []T, n int) []T {
	return slices.Grow(buffer, max(n-len(buffer), 0))[:n]
}

// logitCache follows the list of candidates through the steps of a microbatch. It keeps each position's logit and
// sums its gradient there, and so touches a row only when that enters or leaves the list.
type logitCache struct {
	scores, dScores []float32 // by row
	rows            []int32   // by position, as are these:
	logits, dLogits []float32
}

// advance moves on to a step with count candidates.
func (l *logitCache) advance(changes []change, count int) {
	for _, c := range changes {
		if int(c.position) < len(l.rows) {
			l.dScores[l.rows[c.position]] = l.dLogits[c.position]
		}
	}
	for position := count; position < len(l.rows); position++ {
		l.dScores[l.rows[position]] = l.dLogits[position]
	}
	l.rows, l.logits, l.dLogits = extend(l.rows, count), extend(l.logits, count), extend(l.dLogits, count)
	for _, c := range changes {
		l.rows[c.position], l.logits[c.position], l.dLogits[c.position] = c.row, l.scores[c.row], l.dScores[c.row]
	}
}

package search

import (
	"context"

	"github.com/ppotrain/ppotrain/envs"
)

// spreadOnly decodes an online instance, where no episode may be planned by how another ended. All are greedy, and
// their weights are fixed in advance.
func (r *decoder) spreadOnly(ctx context.Context) ([]envs.Solution, error) {
	count := r.Greedy
	if count == 0 {
		count = leastWeights
	}
	var round []*trial
	switch {
	case r.objectives == 1:
		round = []*trial{{goal: r.players.Nearest(envs.Only(0))}}
	case r.trained != nil:
		round = r.trainedRound()
	case r.objectives == 2:
		round = evenRound(count)
	default:
		round = r.corners()
		for i := 1; len(round) < count; i++ {
			round = append(round, &trial{goal: evenWeights(r.objectives, i)})
		}
	}
	err := r.play(ctx, round)
	return r.solutions(), err
}

package validate

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
)

// Passing is a method that leaves the reference front of some instances far behind. Such a front is no yardstick: IGD
// then favours the methods that are as poor as it is.
type Passing struct {
	Method string `json:"method"`
	// Instances holds their indices, and Hypervolume is the method's largest on them, relative to the reference's.
	Instances   []int   `json:"instances"`
	Hypervolume float64 `json:"hypervolume"`
}

// Passings returns the entries that pass some of the known fronts by far: with a fifth more hypervolume, and with more
// than the front would have if it were 3% better in every objective. A narrow front needs that second test, since a slight
// gain there is a large share of its volume.
func (e Evaluation) Passings(known Fronts, entries []Entry) (all []Passing) {
	const moreVolume, better = 1.2, 0.97
	objectives := len(e.Objectives())
	for _, entry := range entries {
		passing := Passing{Method: entry.Method}
		for i, front := range known {
			corner := beyond(front, objectives)
			volume := pareto.Hypervolume(front, corner)
			improved := allOver(front, envs.ObjectivesOf(1, 1, 1, 1).Divided(better))
			most := 0.0
			for _, run := range entry.Runs {
				most = max(most, pareto.Hypervolume(run[i].front(), corner))
			}
			if most > max(moreVolume*volume, pareto.Hypervolume(improved, corner)) {
				passing.Instances = append(passing.Instances, i)
				passing.Hypervolume = max(passing.Hypervolume, most/volume)
			}
		}
		if passing.Instances != nil {
			all = append(all, passing)
		}
	}
	return all
}

// Mend joins the entries' solutions to each known front that has been passed.
func (e Evaluation) Mend(known Fronts, entries []Entry, passings []Passing) {
	joined := e.BestKnown(entries, nil)
	for _, passing := range passings {
		for _, i := range passing.Instances {
			known[i] = pareto.NonDominated(append(known[i], joined[i]...))
		}
	}
}

package placement

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
)

// reader is the [envs.About.Reader] of the task lists of [importer.LoadPlacement].
func (p *problem) reader(platform string) (func(string) (envs.Instance, error), error) {
	return func(path string) (envs.Instance, error) {
		if platform == "" {
			_, err := gen.ReadPlacements(path)
			return nil, errors.Join(err, errors.New("to read a task list for placement, give its devices with --platform"))
		}
		data, warnings, err := importer.LoadPlacement(path, platform)
		if err != nil {
			return nil, err
		}
		in := p.settings.newInstance(data)
		in.warnings = warnings
		return in, nil
	}, nil
}

func (in *Instance) identity() envs.Identity { return gen.PlacementIdentity(in.data) }

// jittered varies the work, and leaves the demands.
func (in *Instance) jittered(amount float64, rng *rand.Rand) (envs.Instance, error) {
	varied := *in
	varied.data.Work = slices.Clone(in.data.Work)
	for t := range varied.data.Work {
		varied.data.Work[t] *= envs.Jitter(amount, rng)
	}
	varied.sumLoads()
	return &varied, nil
}

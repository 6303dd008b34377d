package workflow

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
)

// reader is the [envs.About.Reader] of all that [importer.Load] reads.
func (p *problem) reader(platform string) (_ func(string) (envs.Instance, error), err error) {
	var options importer.Options
	var warnings []string
	if platform != "" {
		options.Platform, warnings, err = importer.LoadPlatform(platform)
		if err != nil {
			return nil, err
		}
	}
	return func(path string) (envs.Instance, error) {
		input, err := importer.Load(path, options)
		if err != nil {
			return nil, err
		}
		in, err := p.newInstance(input.Workflow)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		in.warnings = slices.Concat(warnings, input.Warnings)
		if platform == "" && !input.OwnPlatform {
			in.warnings = append(in.warnings, "using the built-in platform; describe your own with --platform")
		}
		return in, nil
	}, nil
}

func (in *Instance) identity() envs.Identity { return gen.WorkflowIdentity(in.data) }

// jittered gives each task one factor, which holds on every device.
func (in *Instance) jittered(amount float64, rng *rand.Rand) (envs.Instance, error) {
	w := *in.data
	w.Tasks = slices.Clone(w.Tasks)
	w.Dependencies = slices.Clone(w.Dependencies)
	w.Durations = slices.Clone(w.Durations)
	for t := range w.Tasks {
		factor := envs.Jitter(amount, rng)
		w.Tasks[t].Work *= factor
		for d := 0; w.Durations != nil && d < len(w.Devices); d++ {
			if seconds := &w.Durations[t*len(w.Devices)+d]; *seconds > 0 {
				*seconds *= factor
			}
		}
	}
	for i := range w.Dependencies {
		w.Dependencies[i].Bytes *= envs.Jitter(amount, rng)
	}
	varied, err := in.rules.newInstance(&w)
	if err != nil {
		return nil, err
	}
	return varied.showing(in.features)
}

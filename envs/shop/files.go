package shop

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
)

// reader is the [envs.About.Reader] of all that [importer.ReadShop] reads.
func (p *problem) reader(platform string) (func(string) (envs.Instance, error), error) {
	if platform != "" {
		return nil, errors.New("a shop's file holds its machines, so it takes no --platform")
	}
	return func(path string) (envs.Instance, error) {
		input, err := importer.ReadShop(path, importer.ShopOptions{})
		if err != nil {
			return nil, err
		}
		in, err := p.newInstance(input.Shop)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		in.warnings = input.Warnings
		return in, nil
	}, nil
}

// jittered gives each operation's durations one factor, which holds on every machine.
func (in *Instance) jittered(amount float64, rng *rand.Rand) (envs.Instance, error) {
	varied := in.rules.newInstance(withStretchedModes(in.data, func(int) float64 { return envs.Jitter(amount, rng) }))
	if in.online != nil {
		varied.online.terms = in.online.terms
		varied.online.work = in.online.work
	}
	varied.view = in.view
	return varied.judgedAs(in), nil
}

// withStretchedModes returns a copy in which each operation's durations are multiplied by the factor for its index.
func withStretchedModes(shop *gen.Shop, factor func(operation int) float64) *gen.Shop {
	data, index := *shop, 0
	data.Jobs = slices.Clone(data.Jobs)
	for j := range data.Jobs {
		job := &data.Jobs[j]
		job.Operations = slices.Clone(job.Operations)
		for o := range job.Operations {
			job.Operations[o].Modes = stretched(job.Operations[o].Modes, factor(index))
			index++
		}
	}
	return &data
}

func stretched(modes []gen.Mode, factor float64) []gen.Mode {
	modes = slices.Clone(modes)
	for i := range modes {
		modes[i].Duration *= factor
	}
	return modes
}

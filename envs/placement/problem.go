package placement

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/dataset"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Name is the environment's name in the registry.
const Name = "placement"

func init() { envs.Register(Name, func() envs.Settings { return DefaultSettings() }) }

// Settings configure the problem.
type Settings struct {
	Generator gen.PlacementGenerator
	// Capacity is the most tasks that a fog device can hold, or 0 for no limit. The cloud holds any number.
	Capacity int
}

// DefaultSettings returns the paper's settings, at 20 jobs and 10 devices.
func DefaultSettings() *Settings { return &Settings{Generator: gen.DefaultPlacementGenerator()} }

// Flags implements [envs.Settings].
func (s *Settings) Flags(flags *flag.FlagSet) {
	s.Generator.Flags(flags)
	flags.Var(setting.Value(&s.Capacity), "capacity", "a fog device holds at most `K` tasks; 0 is no limit")
}

// Problem implements [envs.Settings]. The problem also implements [envs.Datasets].
func (s *Settings) Problem() (envs.Problem, error) {
	if err := errors.Join(s.Generator.Validate(), checkCapacity(s.Capacity)); err != nil {
		return nil, err
	}
	return &problem{*s}, nil
}

func checkCapacity(capacity int) error { return setting.Within("capacity", capacity, 0, 1_000_000_000) }

type problem struct{ settings Settings }

func (*problem) Shape() envs.Shape {
	return envs.Shape{Node: nodeFeatures, Candidate: candidateFeatures, Option: optionFeatures, State: stateFeatures}
}

func (p *problem) Label() string {
	return fmt.Sprintf("%d_%d", p.settings.Generator.Jobs, p.settings.Generator.Devices)
}

func (p *problem) Generate(rng *rand.Rand) (envs.Instance, error) {
	return newInstance(p.settings.Generator.Generate(rng), p.settings.Capacity), nil
}

func (p *problem) ReadDataset(path string) ([]envs.Instance, error) {
	return dataset.Read(path, gen.ReadPlacements, func(data gen.Placement) (*Instance, error) { return newInstance(data, p.settings.Capacity), nil })
}

func (*problem) WriteDataset(w io.Writer, count int, instance func(int) (envs.Instance, error)) error {
	return gen.WritePlacements(w, count, dataset.Entries(instance, func(in *Instance) gen.Placement { return in.data }))
}

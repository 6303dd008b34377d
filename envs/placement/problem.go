package placement

import (
	"errors"
	"flag"
	"io"
	"math"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/dataset"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Name is the environment's name in the registry.
const Name = "placement"

func init() { envs.Register(Name, func() envs.Settings { return DefaultSettings() }, "capacity") }

// Settings configure the problem.
type Settings struct {
	Generator gen.PlacementGenerator
	// Capacity is that of each fog device that has none of its own, or 0 for no limit. It counts tasks, unless they
	// have demands. The cloud holds them all.
	Capacity int
	// TieShare is how much time counts where only cost has a weight, under a capacity: one hop at the highest latency
	// counts as this share of the least difference between two devices' costs.
	TieShare float64
}

// DefaultSettings returns the paper's settings, at 20 jobs and 10 devices.
func DefaultSettings() *Settings {
	return &Settings{Generator: gen.DefaultPlacementGenerator(), TieShare: 0.25}
}

// Flags implements [envs.Settings].
func (s *Settings) Flags(flags *flag.FlagSet) {
	s.Generator.Flags(flags)
	flags.Var(setting.Value(&s.Capacity), "capacity", "a fog device holds at most `K` tasks; 0 is no limit")
	flags.Var(setting.Value(&s.TieShare), "tie-share",
		"at weight 010 under a capacity, a hop counts as this `SHARE` of the least gap between two devices' costs")
}

// Training implements [envs.Tuned]. A trained policy leaves about one device in ten a chance, and its episodes
// have next to no advantages.
func (*Settings) Training() map[string]string {
	return map[string]string{"least-probability": "0.0001", "quiet-advantage": "0.02"}
}

// Problem implements [envs.Settings]. The problem also implements [envs.Datasets].
func (s *Settings) Problem() (envs.Problem, error) {
	if err := errors.Join(s.Generator.Validate(), s.checkRules()); err != nil {
		return nil, err
	}
	return &problem{*s}, nil
}

func (s *Settings) checkRules() error {
	return errors.Join(
		setting.Within("capacity", s.Capacity, 0, 1_000_000_000), setting.Within("tie-share", s.TieShare, 0, 1))
}

// Instance is [NewInstance] under the rules of these settings.
func (s *Settings) Instance(data gen.Placement) (*Instance, error) {
	if err := errors.Join(data.Validate(), s.checkRules()); err != nil {
		return nil, err
	}
	return s.newInstance(data), nil
}

type problem struct{ settings Settings }

func (*problem) Shape() envs.Shape {
	return envs.Shape{Node: nodeFeatures, Candidate: candidateFeatures, Option: optionFeatures, State: stateFeatures}
}

func (p *problem) Generate(rng *rand.Rand) (envs.Instance, error) {
	return p.settings.newInstance(p.settings.Generator.Generate(rng)), nil
}

func (p *problem) ReadDataset(path string) ([]envs.Instance, error) {
	build := func(data gen.Placement) (*Instance, error) { return p.settings.newInstance(data), nil }
	return dataset.Read(path, gen.ReadPlacements, build)
}

func (*problem) WriteDataset(w io.Writer, count int, instance func(int) (envs.Instance, error)) error {
	return gen.WritePlacements(w, count, dataset.Entries(instance, func(in *Instance) gen.Placement { return in.data }))
}

func summarize(path string) ([]envs.Fact, error) {
	all, err := gen.ReadPlacements(path)
	if err != nil {
		return nil, err
	}
	var edges, work, speed, cost, latency, demand, capacity dataset.Spread
	var more []envs.Fact
	for _, p := range all {
		for _, own := range p.Demands {
			demand.Add(own)
		}
		for _, own := range p.Capacities {
			if !math.IsInf(own, 1) {
				capacity.Add(own)
			}
		}
		edges.Add(float64(len(p.Edges)))
		for _, w := range p.Work {
			work.Add(w)
		}
		for _, d := range p.Devices {
			speed.Add(d.Speed)
			cost.Add(d.Cost)
			latency.Add(d.Latency)
		}
	}
	devices := dataset.Count("fog_devices", "devices", len(all[0].Devices)-1)
	devices.Text += " and the cloud"
	if demand != (dataset.Spread{}) {
		more = append(more, demand.Fact("demand"))
	}
	if capacity != (dataset.Spread{}) {
		more = append(more, capacity.Fact("capacity"))
	}
	return append([]envs.Fact{
		dataset.Count("instances", "instances", len(all)), dataset.Count("jobs", "jobs", all[0].Jobs),
		dataset.Count("tasks", "tasks", len(all[0].Work)), devices, edges.Fact("edges"), work.Fact("work"),
		speed.Fact("speed"), cost.Fact("cost"), latency.Fact("latency"),
	}, more...), nil
}

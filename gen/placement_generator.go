package gen

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// maxJobs bounds a generated instance.
const maxJobs = 128

// PlacementGenerator draws placement instances as Lera and Guerrero (2024) do.
type PlacementGenerator struct {
	Jobs       int       // jobs, and tasks in each job
	Devices    int       // fog devices
	Dependency float64   // the chance that a task has a predecessor besides the one before it
	Work       []int     // the lowest work, and one more than the highest
	Speeds     []float32 // the values that a fog device's speed is drawn from, each as likely
	Costs      []float32 // likewise for its cost
	Latencies  []float32 // likewise for its latency
	Cloud      []float32 // the one cloud device's speed, cost and latency
}

// DefaultPlacementGenerator returns the paper's distributions, at 20 jobs and 10 devices.
func DefaultPlacementGenerator() PlacementGenerator {
	return PlacementGenerator{
		Jobs: 20, Devices: 10, Dependency: 0.2, Work: []int{8, 9},
		Speeds: []float32{4}, Costs: []float32{1, 10, 20, 30, 40}, Latencies: []float32{1, 10, 20, 30, 40, 50},
		Cloud: []float32{4, 20, 50},
	}
}

// Flags declares a flag for each field.
func (g *PlacementGenerator) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&g.Jobs), "jobs", "`J` jobs of J tasks each")
	flags.Var(setting.Value(&g.Devices), "devices", "`D` fog devices, besides the cloud")
	flags.Var(setting.Value(&g.Dependency), "dependency-probability", "chance `P` that a task also depends on a random earlier one")
	flags.Var(setting.List(&g.Work), "work", "a task's work is a whole number in [`LOW,HIGH`)")
	flags.Var(setting.List(&g.Speeds), "speeds", "`LIST` that a fog device's speed is drawn from")
	flags.Var(setting.List(&g.Costs), "costs", "`LIST` that a fog device's cost is drawn from")
	flags.Var(setting.List(&g.Latencies), "latencies", "`LIST` that a fog device's latency is drawn from")
	flags.Var(setting.List(&g.Cloud), "cloud", "the cloud's `SPEED,COST,LATENCY`")
}

// Validate names each field that is out of range by its flag.
func (g *PlacementGenerator) Validate() error {
	var work, cloud error
	if len(g.Work) != 2 || g.Work[0] >= g.Work[1] {
		work = fmt.Errorf("--work is %q; it must be LOW,HIGH with LOW below HIGH, as in 3,200", setting.List(&g.Work))
	}
	if len(g.Cloud) != 3 || g.Cloud[0] < MinSpeed {
		cloud = fmt.Errorf("--cloud is %q; it must be SPEED,COST,LATENCY with a positive speed, as in 4,20,50", setting.List(&g.Cloud))
	}
	return errors.Join(
		setting.Within("jobs", g.Jobs, 1, maxJobs),
		setting.Within("devices", g.Devices, 1, MaxFogDevices),
		setting.Within("dependency-probability", g.Dependency, 0, 1),
		work, setting.EachWithin("work", g.Work, 0, 1_000_000_000),
		setting.EachWithin("speeds", g.Speeds, 2*MinSpeed, MaxQuantity),
		setting.EachWithin("costs", g.Costs, 0, MaxQuantity),
		setting.EachWithin("latencies", g.Latencies, 0, MaxQuantity),
		cloud, setting.EachWithin("cloud", g.Cloud, 0, MaxQuantity))
}

// Generate draws an instance. The generator must be valid.
func (g *PlacementGenerator) Generate(rng *rand.Rand) Placement {
	tasks := g.Jobs * g.Jobs
	p := Placement{Jobs: g.Jobs, Work: make([]float64, tasks), Edges: make([]envs.Edge, 0, tasks+tasks/4)}
	for t := range tasks {
		p.Work[t] = float64(g.Work[0] + rng.IntN(g.Work[1]-g.Work[0]))
		if t >= 2 && rng.Float64() < g.Dependency {
			p.Edges = append(p.Edges, envs.Edge{From: int32(rng.IntN(t - 1)), To: int32(t)})
		}
		if t%g.Jobs > 0 {
			p.Edges = append(p.Edges, envs.Edge{From: int32(t - 1), To: int32(t)})
		}
	}
	draw := func(from []float32) float64 { return float64(from[rng.IntN(len(from))]) }
	p.Devices = make([]envs.Device, g.Devices+1)
	for d := range g.Devices {
		p.Devices[d] = envs.Device{Speed: draw(g.Speeds), Cost: draw(g.Costs), Latency: draw(g.Latencies)}
	}
	p.Devices[g.Devices] = envs.Device{Speed: float64(g.Cloud[0]), Cost: float64(g.Cloud[1]), Latency: float64(g.Cloud[2])}
	return p
}

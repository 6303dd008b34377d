package gen

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/internal/setting"
)

// WorkflowGenerator draws workflows and their platforms, or job shops. Each range holds its lowest and its highest
// value, or one value.
type WorkflowGenerator struct {
	Graphs  []string // the kinds to draw from; one that is listed twice is twice as likely
	Tasks   []int    // the range of a workflow's tasks, or a job shop's operations
	Devices []int    // the range of its devices or machines
	// Transfer is the range of the ratio of an edge's mean transfer time to a task's mean duration.
	Transfer []float64
	// Tables is the chance that a workflow has a table of durations.
	Tables float64
	// Machines is the chance that a workflow's tasks have requests, and that its platform has cores, memory, boot times,
	// billing steps, power and, now and then, links.
	Machines float64
}

// DefaultWorkflowGenerator returns four kinds of graph, on devices that run one task at a time.
func DefaultWorkflowGenerator() WorkflowGenerator {
	return WorkflowGenerator{
		Graphs: []string{"layered", "fork-join", "pipelines", "map-reduce"},
		Tasks:  []int{10, 100}, Devices: []int{4, 16}, Transfer: []float64{0.002, 3}, Tables: 0.1,
	}
}

type drawFunc func(g *WorkflowGenerator, rng *rand.Rand, tasks, devices int) *Workflow

var graphKinds = map[string]drawFunc{
	"layered": staged((*graphBuilder).layered), "fork-join": staged((*graphBuilder).forkJoin),
	"pipelines": staged((*graphBuilder).pipelines), "map-reduce": staged((*graphBuilder).mapReduce),
	"samples": staged((*graphBuilder).samples), "mosaic": staged((*graphBuilder).mosaic),
	"jobshop": asWorkflow(drawJobShop), "flexible-jobshop": asWorkflow(drawFlexibleShop),
	"staged-shop": asWorkflow(drawStagedShop), "bottleneck-shop": asWorkflow(drawBottleneckShop),
	"parallel-shop": asWorkflow(drawParallelShop),
}

// asWorkflow draws a shop, which takes nothing from the generator but its size.
func asWorkflow(draw routesFunc) drawFunc {
	return func(_ *WorkflowGenerator, rng *rand.Rand, tasks, devices int) *Workflow {
		return draw(rng, tasks, devices)
	}
}

func graphNames() []string { return slices.Sorted(maps.Keys(graphKinds)) }

// Flags declares a flag for each field.
func (g *WorkflowGenerator) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Words(&g.Graphs), "graphs", "`KINDS` of workflow to draw: "+strings.Join(graphNames(), ", "))
	flags.Var(setting.List(&g.Tasks), "tasks", "a workflow has `LOW,HIGH` tasks")
	flags.Var(setting.List(&g.Devices), "devices", "a platform has `LOW,HIGH` devices")
	flags.Var(setting.List(&g.Transfer), "transfer-ratio", "a mean transfer takes `LOW,HIGH` times as long as a mean task")
	flags.Var(setting.Value(&g.Tables), "table-probability", "chance `P` that a workflow has a table of durations")
	flags.Var(setting.Value(&g.Machines), "machine-probability",
		"chance `P` that a platform has cores, memory, boot times, billing steps and power")
}

// Validate names each field that is out of range by its flag.
func (g *WorkflowGenerator) Validate() error {
	errs := []error{
		setting.Range("tasks", g.Tasks, 1, MaxTasks), setting.Range("devices", g.Devices, 1, MaxDevices),
		setting.Range("transfer-ratio", g.Transfer, 0, 1000), setting.Within("table-probability", g.Tables, 0, 1),
		setting.Within("machine-probability", g.Machines, 0, 1),
	}
	if errs[0] == nil && errs[1] == nil && slices.Max(g.Tasks)*slices.Max(g.Devices) > MaxPairs {
		errs = append(errs, fmt.Errorf("--tasks times --devices passes the limit of %d", MaxPairs))
	}
	return errors.Join(append(errs, setting.Among("graphs", g.Graphs, graphNames()))...)
}

// Generate draws an instance. The generator must be valid.
func (g *WorkflowGenerator) Generate(rng *rand.Rand) *Workflow {
	draw := graphKinds[g.Graphs[rng.IntN(len(g.Graphs))]]
	tasks := between(rng, slices.Min(g.Tasks), slices.Max(g.Tasks))
	return draw(g, rng, tasks, between(rng, slices.Min(g.Devices), slices.Max(g.Devices)))
}

// drawCounts divides some devices among two to five kinds. The first kinds get more.
func drawCounts(rng *rand.Rand, devices int) []int {
	counts := slices.Repeat([]int{1}, min(between(rng, 2, 5), devices))
	for range devices - len(counts) {
		counts[min(rng.IntN(len(counts)), rng.IntN(len(counts)+1))]++
	}
	return counts
}

// drawPlatform returns a few kinds of device. A faster kind mostly costs more for a unit of work.
func drawPlatform(rng *rand.Rand, count int) (devices []Device, kinds []int) {
	counts := drawCounts(rng, count)
	premium := 0.05 + 0.6*rng.Float64()
	speed := 1.0
	for kind, n := range counts {
		d := Device{
			Speed: speed, Price: 0.05 * math.Pow(speed, 1+premium) * logNormal(rng, 0.1),
			Bandwidth: logUniform(rng, 10, 150) * math.Sqrt(speed), Latency: logUniform(rng, 0.002, 0.1),
		}
		d.Name = "kind" + strconv.Itoa(kind)
		devices = AppendDevices(devices, d, n)
		kinds = append(kinds, slices.Repeat([]int{kind}, n)...)
		speed *= logUniform(rng, 1.3, 2.8)
	}
	return devices, kinds
}

// drawTable lets each kind of device suit some tasks better than others, and refuse a few.
func drawTable(rng *rand.Rand, w *Workflow, kinds []int) {
	deviation, refusal := 0.7*rng.Float64(), 0.3*rng.Float64()
	factors := make([]float64, kinds[len(kinds)-1]+1)
	for _, task := range w.Tasks {
		certain := rng.IntN(len(factors))
		for !w.Devices[slices.Index(kinds, certain)].Fits(task) {
			certain = (certain + 1) % len(factors)
		}
		for kind := range factors {
			factors[kind] = logNormal(rng, deviation)
			if kind != certain && rng.Float64() < refusal {
				factors[kind] = 0
			}
		}
		for d, kind := range kinds {
			seconds := task.Work / w.Devices[d].Speed * factors[kind]
			if factors[kind] == 0 {
				seconds = Forbidden
			}
			w.Durations = append(w.Durations, seconds)
		}
	}
}

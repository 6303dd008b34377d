package workflow

import (
	"context"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/heuristics"
)

// MOHEFT is a default up to these sizes, at either of which it takes some seconds. Its time grows with the square of the
// tasks, and with the tasks times the devices.
const maxMOHEFTTasks, maxMOHEFTPairs = 20_000, 1_000_000

// About implements [envs.DescribedProblem].
func (p *problem) About() envs.About {
	return envs.About{
		Objectives: p.settings.Rules().Objectives(), Features: p.featureNames, MostOffered: p.mostOffered, Reader: p.reader,
		Summarize: summarize,
	}
}

// Describe implements [envs.Described].
func (in *Instance) Describe() envs.Description {
	d := envs.Description{
		Env: Name, Shape: in.features.shape(), Builtin: "workflow", Heuristics: []string{"heft", "single"},
		Objectives: in.rules.Objectives(), Size: in.size(), Timeline: in.timeline, OmitSteps: true, Warnings: in.warnings,
		Walker: func() envs.Walker { return in.newAnnealer() }, Effort: in.effort(), Hardware: in.Devices, Rules: in.namedRules(),
		InView: in.inView, Identity: in.identity, Jittered: in.jittered, MostOffered: in.mostOffered,
		Genome: &envs.Genome{
			Decoder: in.Decoder, Options: func() [][]int32 { return heuristics.Hosts(in) },
			Parents: in.Parents, Children: in.Children,
		},
	}
	if in.shop {
		d.Heuristics = []string{"heft", "spt", "mwkr", "mopnr"}
		d.Objectives = envs.ObjectiveList{{Name: timeObjective.Name}}
	} else if in.suitsMOHEFT() {
		d.Heuristics = append(d.Heuristics, "moheft")
	}
	if in.asShop != nil {
		in.describeShop(&d)
	}
	if in.machines {
		d.Builtin = "machines"
	}
	if len(d.Objectives) > 1 && slices.Contains(d.Objectives, timeObjective) {
		d.Aiming = in.aiming
	}
	for _, device := range in.data.Devices {
		d.Devices = append(d.Devices, device.Name)
	}
	return d
}

func (in *Instance) suitsMOHEFT() bool {
	return !in.shop && in.Tasks() <= maxMOHEFTTasks && in.Tasks()*len(in.devices) <= maxMOHEFTPairs
}

// maxDispatchedSize bounds the workflows on which the dispatching rules are quick. Where every device can run every
// task, their time grows with the square of the tasks that are ready at once.
const maxDispatchedSize = 500

func (in *Instance) namedRules() []envs.NamedRule {
	moheft := heuristics.MOHEFT(in)
	moheft.Slow = !in.suitsMOHEFT()
	rules := append(heuristics.OnDevices(in, in.ranked), heuristics.HEFT(in), moheft)
	for _, rule := range heuristics.Dispatchers(in) {
		rule.Slow = !in.shop && in.size() > maxDispatchedSize
		rules = append(rules, rule)
	}
	return rules
}

func (in *Instance) size() float64 {
	const usualDevices = 12
	return float64(in.Tasks()) * max(float64(len(in.devices))/usualDevices, 1)
}

// aiming says that episodes heed a deadline.
func (in *Instance) aiming() envs.Aiming {
	return envs.Aiming{
		Least: in.meters.listed(envs.Objectives{Time: in.quickest}), Most: in.meters.listed(envs.Objectives{Time: in.slowest}),
	}
}

func (in *Instance) timeline(_ context.Context, solution envs.Solution) ([]envs.Assignment, error) {
	table := in.newTimetable()
	tasks := make([]envs.Assignment, in.Tasks())
	for _, task := range solution.Order {
		device := solution.Choices[task]
		slot := table.Place(task, device)
		tasks[task] = envs.Assignment{
			ID: in.data.Tasks[task].ID, Device: in.data.Devices[device].Name, Start: slot.Start, Finish: slot.Finish,
		}
	}
	return tasks, nil
}

func (p *problem) mostOffered() (candidates, options int) {
	g := &p.settings.Generator
	shops := slices.ContainsFunc(g.Graphs, func(kind string) bool { return strings.HasSuffix(kind, "shop") })
	return mostCandidates(shops), slices.Max(g.Devices)
}

func (in *Instance) mostOffered() (candidates, options int) {
	return mostCandidates(in.shop), len(in.devices)
}

func mostCandidates(shop bool) int {
	if shop {
		return shopWindow
	}
	return workflowWindow
}

// effort is a second or two on two cores, and less for a few tasks. An episode and an annealer's move take time in
// proportion to the graph's size, so a large one gets fewer.
func (in *Instance) effort() envs.Effort {
	const movesForAPair, work = 1500, 180e6
	const episodesForATask, steps, fewestEpisodes = 25, 70_000, 3
	tasks := float64(in.Tasks())
	size := tasks + float64(len(in.data.Dependencies))/3 + 2*float64(len(in.devices))
	return envs.Effort{
		Episodes: max(int(min(episodesForATask*tasks, steps/in.size())), fewestEpisodes),
		Moves:    int(min(movesForAPair*tasks*tasks, work/size)),
	}
}

package heuristics

import (
	"cmp"
	"context"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
)

// Platform is an instance whose nodes are tasks and whose options are devices, with a device's index as its ID.
type Platform interface {
	envs.Instance
	Tasks() int
	Devices() []envs.Device
	// OnDevice gives the result of running every task on one device, if that is allowed.
	OnDevice(device int) (result envs.Objectives, allowed bool)
}

// OnDevices returns the rules nearest, cheapest and single. order is that in which one device would take the tasks, or
// nil if that does not matter.
func OnDevices(p Platform, order []int32) []envs.NamedRule {
	single := func(context.Context) ([]envs.Solution, error) {
		every := make([]int, len(p.Devices()))
		for device := range every {
			every[device] = device
		}
		return onOneDevice(p, every, order)
	}
	return []envs.NamedRule{
		byAttributes("nearest", p, nearer), byAttributes("cheapest", p, cheaper), {Name: "single", Front: single},
	}
}

// Cloud returns the rule cloud, which runs every task on the device with an index.
func Cloud(p Platform, cloud int) envs.NamedRule {
	front := func(context.Context) ([]envs.Solution, error) { return onOneDevice(p, []int{cloud}, nil) }
	return envs.NamedRule{Name: "cloud", Front: front}
}

// onOneDevice returns every non-dominated way to run all the tasks on one of some devices.
func onOneDevice(p Platform, devices []int, order []int32) (front []envs.Solution, _ error) {
	var results []envs.Objectives
	var able []int32
	for _, device := range devices {
		if result, allowed := p.OnDevice(device); allowed {
			results = append(results, result)
			able = append(able, int32(device))
		}
	}
	if len(results) == 0 {
		return nil, envs.ErrNotApplicable
	}
	for _, result := range pareto.NonDominated(results) {
		choices := slices.Repeat([]int32{able[slices.Index(results, result)]}, p.Tasks())
		front = append(front, envs.Solution{Objectives: result, Choices: choices, Order: order})
	}
	return front, nil
}

func nearer(a, b envs.Device) int {
	return cmp.Or(cmp.Compare(a.Latency, b.Latency), cmp.Compare(a.Cost, b.Cost), cmp.Compare(b.Speed, a.Speed))
}

func cheaper(a, b envs.Device) int {
	return cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Latency, b.Latency), cmp.Compare(b.Speed, a.Speed))
}

// byAttributes returns the rule that gives each task, in order, the first device by compare of those on offer.
func byAttributes(name string, p Platform, compare func(a, b envs.Device) int) envs.NamedRule {
	front := func(ctx context.Context) ([]envs.Solution, error) {
		devices := p.Devices()
		first := envs.Rule(func(t envs.Turn) (int, error) {
			best := slices.MinFunc(t.Options.IDs, func(a, b int32) int {
				return cmp.Or(compare(devices[a], devices[b]), cmp.Compare(a, b))
			})
			return slices.Index(t.Options.IDs, best), nil
		})
		solution, err := first.Play(ctx, envs.Game{Instance: p, Goal: envs.Even(len(envs.Describe(p).Objectives))})
		if err != nil {
			return nil, err
		}
		return []envs.Solution{solution}, nil
	}
	return envs.NamedRule{Name: name, Front: front}
}

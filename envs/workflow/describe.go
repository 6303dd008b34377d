package workflow

import (
	"context"

	"github.com/ppotrain/ppotrain/envs"
)

// MOHEFT is a default up to these sizes, at either of which it takes some seconds. Its time grows with the square of the
// tasks, and with the tasks times the devices.
const maxMOHEFTTasks, maxMOHEFTPairs = 20_000, 1_000_000

// Describe implements [envs.Described].
func (in *Instance) Describe() envs.Description {
	d := envs.Description{
		Env: Name, Shape: in.features.shape(), Builtin: "workflow", Heuristics: []string{"heft", "single"},
		Size: in.size(), Timeline: in.timeline, Warnings: in.warnings,
		Walker: in.newWalker, Effort: in.effort(),
	}
	if in.shop {
		d.Builtin, d.Heuristics = "jobshop", []string{"heft", "spt", "mwkr", "mopnr"}
		d.Objectives = envs.TimeAndCost()[:1]
	} else if in.Tasks() <= maxMOHEFTTasks && in.Tasks()*len(in.devices) <= maxMOHEFTPairs {
		d.Heuristics = append(d.Heuristics, "moheft")
	}
	if in.machines {
		d.Builtin = "machines"
	}
	if !in.shop {
		d.Aiming = in.aiming
	}
	for _, device := range in.data.Devices {
		d.Devices = append(d.Devices, device.Name)
	}
	return d
}

func (in *Instance) size() float64 {
	const usualDevices = 12
	return float64(in.Tasks()) * max(float64(len(in.devices))/usualDevices, 1)
}

// aiming says that episodes heed a deadline.
func (in *Instance) aiming() envs.Aiming {
	return envs.Aiming{Least: envs.Objectives{Time: in.quickest}, Most: envs.Objectives{Time: in.slowest}}
}

func (in *Instance) timeline(_ context.Context, solution envs.Solution) ([]envs.Assignment, error) {
	table, tasks := in.newTimetable(), make([]envs.Assignment, in.Tasks())
	for _, task := range solution.Order {
		device := solution.Choices[task]
		slot := table.Place(task, device)
		tasks[task] = envs.Assignment{
			ID: in.data.Tasks[task].ID, Device: in.data.Devices[device].Name, Start: slot.Start, Finish: slot.Finish,
		}
	}
	return tasks, nil
}

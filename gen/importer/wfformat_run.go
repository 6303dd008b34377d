package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
)

// optional is a value that is left at zero if it has another type, since a workflow can be read without it.
type optional[T any] struct{ value T }

func (o *optional[T]) UnmarshalJSON(text []byte) error {
	_ = json.Unmarshal(text, &o.value)
	return nil
}

// wfUsage is what a task asked for and ran. Version 1.4 has Cores and Category.
type wfUsage struct {
	CoreCount, Cores, MemoryInBytes optional[float64]
	Category                        optional[string]
	Command                         optional[struct{ Program string }]
}

type wfMachine struct {
	NodeName      string
	MemoryInBytes float64
	CPU           struct{ CoreCount, Count float64 }
}

// describe fills in a task's request and group. Nextflow's instances give the process as the name, and a whole
// script as the program. The others give a name of the task's own, and the program.
func (u wfUsage) describe(task *gen.Task, name string) {
	task.Cores = min(max(cmp.Or(u.CoreCount.value, u.Cores.value), 0), gen.MaxQuantity)
	task.Memory = min(max(u.MemoryInBytes.value/1e9, 0), gen.MaxQuantity)
	task.Group = u.Command.value.Program
	if strings.ContainsAny(task.Group, " \n") {
		task.Group = ""
	}
	if name != task.ID && strings.HasPrefix(task.ID, name) {
		task.Group = cmp.Or(name, task.Group)
	}
	task.Group = cmp.Or(u.Category.value, task.Group)
}

// recordMachines takes a run's machines, on which its runtimes are the work. One that gives no cores has one.
func (d *draft) recordMachines(machines []wfMachine) {
	seen := map[string]bool{}
	for i, m := range machines {
		name := cmp.Or(m.NodeName, fmt.Sprint("machine-", i))
		if seen[name] {
			continue
		}
		seen[name] = true
		d.machines = append(d.machines, gen.Device{
			Name: name, Speed: 1, Bandwidth: defaultBandwidth,
			Cores: cmp.Or(m.CPU.CoreCount, m.CPU.Count, 1), Memory: m.MemoryInBytes / 1e9,
		})
	}
}

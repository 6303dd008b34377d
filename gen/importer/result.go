package importer

import (
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
)

func newDraftOn(platform *gen.Platform) *draft {
	d := newDraft()
	d.Devices = gen.DefaultPlatform()
	if platform != nil {
		d.Devices, d.Links = slices.Clone(platform.Devices), slices.Clone(platform.Links)
	}
	return d
}

// result settles the draft's devices and checks it, unless its reader failed with err.
func (d *draft) result(path string, options Options, err error) (*Input, error) {
	input := &Input{Engine: d.engine, Recorded: d.recorded, Starts: d.starts}
	if err == nil && !d.onlyShop {
		d.checkRecord()
		if options.Mebibytes && d.engine == Snakemake {
			d.countMebibytes()
		}
		if options.Resize != nil {
			options.Resize(d.Tasks)
		}
		d.settleDevices(options)
		d.pointToUse()
		input.Workflow, err = d.checked()
	}
	if err == nil {
		err = d.settleShop(input, options)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d.warnOfDurations()
	input.OwnPlatform = d.ownPlatform || d.onlyShop || d.IsShop()
	input.Warnings = fault.InFile(path, d.warnings)
	input.Notes = fault.InFile(path, d.notes)
	return input, nil
}

func (d *draft) countMebibytes() {
	const megabytes = (1 << 20) / 1e6 // in a MiB
	for t := range d.Tasks {
		task := &d.Tasks[t]
		task.Declared.Memory *= megabytes
		task.Memory = max(task.Memory, task.Declared.Memory)
	}
}

func (d *draft) settleDevices(options Options) {
	switch {
	case options.Platform == nil && options.RecordedMachines && d.machines != nil:
		d.Devices, d.ownPlatform = d.machines, true
		d.trustTasks()
	case options.Platform != nil && options.Platform.Offers != nil && d.Durations == nil && len(d.Tasks) > 0:
		d.rent(options.Platform)
	}
	if d.guessedCores {
		d.limitCores()
	}
}

// pointToUse adds to the error for a task that fits no machine, if what it used would fit.
func (d *draft) pointToUse() {
	fits := func(t gen.Task) bool { return cheapestFor(d.Devices, t) >= 0 }
	i := slices.IndexFunc(d.Tasks, func(t gen.Task) bool { return t.Used != gen.Resources{} && !fits(t) })
	if i >= 0 && fits(gen.Task{Cores: d.Tasks[i].Used.Cores, Memory: d.Tasks[i].Used.Memory}) {
		d.warnf("what it used would fit, so try --requests observed")
	}
}

// trustTasks mends a recorded machine on which tasks ran that it seems too small for, as when its memory is in kB.
func (d *draft) trustTasks() {
	misfits := countFunc(d.Tasks, func(t gen.Task) bool {
		return !slices.ContainsFunc(d.Devices, func(device gen.Device) bool { return device.Fits(t) })
	})
	if misfits == 0 {
		return
	}
	d.warnf("the recorded machines seem too small for %s, so their memory is not counted, and no task holds more "+
		"cores than they have", counted(misfits, "task"))
	for i := range d.Devices {
		d.Devices[i].Memory = 0
	}
	d.limitCores()
}

// limitCores lowers each request to the most cores that a device has.
func (d *draft) limitCores() {
	takesAny := func(device gen.Device) bool { return device.Cores == 0 }
	if len(d.Devices) == 0 || slices.ContainsFunc(d.Devices, takesAny) {
		return
	}
	most := slices.MaxFunc(d.Devices, compareSize).Cores
	for t := range d.Tasks {
		d.Tasks[t].Cores = min(d.Tasks[t].Cores, most)
	}
}

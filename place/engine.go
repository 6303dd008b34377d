package place

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/replay"
)

// EngineRun is what an engine would make of a plan's machines and routes.
type EngineRun struct {
	// Objectives count each machine's lease from its first task to its last, as a plan's do.
	envs.Objectives
	// Throughout is the cost if all the machines are leased from the beginning to the end.
	Throughout float64 `json:"cost_throughout"`
}

// OnEngine predicts a run by an engine that is given the plan's machines and routes, and follows no timetable. The
// plan's overhead takes the place of the engine's.
func (p *Plan) OnEngine(engine replay.Engine) (EngineRun, error) {
	f := p.fleet()
	devices, slots, err := f.play(p.Workflow, p.Rules, engine)
	if err != nil {
		return EngineRun{}, err
	}
	run, w := EngineRun{Objectives: p.Rules.Totals(p.Workflow, devices, slots)}, *p.Workflow
	// An empty task at each end of the run stretches a lease over all of it.
	w.Tasks = slices.Concat(w.Tasks, make([]gen.Task, 2*len(f.devices)))
	for _, d := range f.devices {
		up := min(w.Devices[d].Boot, run.Time)
		devices = append(devices, d, d)
		slots = append(slots, envs.Slot{Start: up, Finish: up}, envs.Slot{Start: run.Time, Finish: run.Time})
	}
	run.Throughout = p.Rules.Totals(&w, devices, slots).Cost
	return run, nil
}

// fleet is all that an engine is told of a plan. It never changes.
type fleet struct {
	devices []int32 // in the platform's order
	routing replay.Routing
}

func (p *Plan) fleet() fleet {
	f := fleet{slices.Compact(slices.Sorted(slices.Values(p.timetable.Devices))), replay.Routing{}}
	for _, route := range p.Routes() {
		f.routing[route.Group] = route.kinds()
	}
	return f
}

// play returns each task's device in the whole platform, and its slot.
func (f fleet) play(w *gen.Workflow, rules workflow.Rules, engine replay.Engine) (devices []int32, slots []envs.Slot, err error) {
	engine.Overhead = rules.Overhead
	run, err := engine.Predict(f.restrict(w), f.routing)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range run.Tasks {
		devices = append(devices, f.devices[s.Device])
		slots = append(slots, envs.Slot{Start: s.Start, Finish: s.Finish})
	}
	return devices, slots, nil
}

func (f fleet) totals(w *gen.Workflow, rules workflow.Rules, engine replay.Engine) (envs.Objectives, error) {
	devices, slots, err := f.play(w, rules, engine)
	if err != nil {
		return envs.Objectives{}, err
	}
	return rules.Totals(w, devices, slots), nil
}

// restrict returns a workflow with only the fleet's devices.
func (f fleet) restrict(w *gen.Workflow) *gen.Workflow {
	rented := &gen.Workflow{Tasks: w.Tasks, Dependencies: w.Dependencies}
	for _, d := range f.devices {
		rented.Devices = append(rented.Devices, w.Devices[d])
	}
	for row := range slices.Chunk(w.Durations, len(w.Devices)) {
		for _, d := range f.devices {
			rented.Durations = append(rented.Durations, row[d])
		}
	}
	for _, link := range w.Links {
		from, sends := slices.BinarySearch(f.devices, link.From)
		if to, receives := slices.BinarySearch(f.devices, link.To); sends && receives {
			link.From, link.To = int32(from), int32(to)
			rented.Links = append(rented.Links, link)
		}
	}
	return rented
}

package workflow_test

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
)

// run is a task on its device.
type run struct {
	envs.Slot
	gen.Task
}

// naive follows the rules to the letter, with no care for speed.
func naive(w *gen.Workflow, rules workflow.Rules, s envs.Solution) (slots []envs.Slot, totals envs.Objectives) {
	slots, runs := make([]envs.Slot, len(w.Tasks)), make([][]run, len(w.Devices))
	for _, task := range s.Order {
		device := s.Choices[task]
		ready, length := w.Devices[device].Boot, w.Duration(int(task), int(device))+rules.Overhead
		for _, d := range w.Dependencies {
			if d.Child == task {
				ready = max(ready, slots[d.Parent].Finish+naiveTransfer(w, s.Choices[d.Parent], device, d.Bytes))
			}
		}
		starts := []float64{ready}
		for _, other := range runs[device] {
			starts = append(starts, max(other.Finish, ready))
		}
		for _, start := range slices.Sorted(slices.Values(starts)) {
			slots[task] = envs.Slot{Start: start, Finish: start + length}
			if naiveFits(w.Devices[device], runs[device], run{slots[task], w.Tasks[task]}) {
				break
			}
		}
		runs[device] = append(runs[device], run{slots[task], w.Tasks[task]})
		totals.Time = max(totals.Time, slots[task].Finish)
	}
	for device, own := range runs {
		if len(own) > 0 {
			totals.Cost += naiveCost(w.Devices[device], rules, own, totals.Time)
		}
	}
	return slots, totals
}

func naiveTransfer(w *gen.Workflow, from, to int32, bytes float64) float64 {
	if from == to {
		return 0
	}
	for _, l := range w.Links {
		if l.From == from && l.To == to {
			return l.Latency + bytes/(1e6*l.Bandwidth)
		}
	}
	return w.Devices[to].Latency + bytes/(1e6*min(w.Devices[from].Bandwidth, w.Devices[to].Bandwidth))
}

func naiveFits(d gen.Device, others []run, own run) bool {
	if d.Cores == 0 {
		return !slices.ContainsFunc(others, func(r run) bool { return r.Start < own.Finish && own.Start < r.Finish })
	}
	all := append(slices.Clone(others), own)
	for _, beginning := range all {
		var cores, memory float64
		for _, r := range all {
			if r.Start <= beginning.Start && beginning.Start < r.Finish {
				cores, memory = cores+r.CoresHeld(), memory+r.Memory
			}
		}
		if cores > d.Cores || memory > cmp.Or(d.Memory, math.Inf(1))*(1+1e-13) {
			return false
		}
	}
	return true
}

func naiveCost(d gen.Device, rules workflow.Rules, runs []run, makespan float64) float64 {
	first, last, busy := math.Inf(1), 0.0, 0.0
	for _, r := range runs {
		first, last = min(first, r.Start), max(last, r.Finish)
		busy += (r.Finish - r.Start) * r.CoresHeld() / cmp.Or(d.Cores, r.CoresHeld())
	}
	lease := max(last-first+d.Boot, d.Minimum)
	if d.Increment > 0 {
		lease = d.Increment * math.Ceil((lease-1e-7*makespan)/d.Increment)
	}
	if rules.Billing == workflow.Busy {
		lease = busy
	}
	if rules.Cost == workflow.Energy {
		return (lease*d.Idle + busy*(d.Power-d.Idle)) / 3600
	}
	return lease * d.Price / 3600
}

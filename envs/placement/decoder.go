package placement

import "github.com/ppotrain/ppotrain/envs"

// Decoder is as in [envs.Genome]. The last tasks of a device that is too full move to the roomiest fog device
// that the choices use, or else to the cloud.
func (in *Instance) Decoder() func(*envs.Solution) {
	held := make([]float64, len(in.data.Devices))
	return func(s *envs.Solution) {
		if in.tight {
			in.repair(s.Choices, held)
		}
		s.Objectives = in.totals(s.Choices)
	}
}

// totals returns the time and cost, given a device for every task.
func (in *Instance) totals(choices []int32) envs.Objectives {
	var time, cost float64
	devices := in.data.Devices
	for t, device := range choices {
		own := in.own(int32(t)).on(devices[device])
		time += own.Time
		cost += own.Cost
	}
	for _, e := range in.data.Edges {
		if choices[e.From] != choices[e.To] {
			time += devices[choices[e.To]].Latency
		}
	}
	return envs.Objectives{Time: time, Cost: cost}
}

// TaskTime returns one task's part of the time, given a device for every task.
func (in *Instance) TaskTime(choices []int32, task int32) float64 {
	device := in.data.Devices[choices[task]]
	time := in.own(task).on(device).Time
	for _, p := range in.predecessors.Of(task) {
		if choices[p] != choices[task] {
			time += device.Latency
		}
	}
	return time
}

func (in *Instance) repair(choices []int32, held []float64) {
	clear(held)
	for t, device := range choices {
		held[device] += in.demand(int32(t))
	}
	target := int32(-1)
	for t := len(choices) - 1; t >= 0; t-- {
		from := choices[t]
		demand := in.demand(int32(t))
		if held[from] <= in.limits[from] {
			continue
		}
		if target < 0 || held[target]+demand > in.limits[target] {
			target = int32(in.Cloud())
			for device, most := 0, 0.0; device < in.Cloud(); device++ {
				if room := in.limits[device] - held[device]; held[device] > 0 && room > most && room >= demand {
					target, most = int32(device), room
				}
			}
		}
		choices[t] = target
		held[from] -= demand
		held[target] += demand
	}
}

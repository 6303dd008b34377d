package placement

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

// room holds the demands and the capacities in units of the mean demand, so that a relaxation may count either in tasks.
type room struct {
	demands []float64 // of each task; nil if they are all 1
	least   float64   // of the demands
	limits  []float64 // of each device
	ample   float64   // the limit of a device that can hold all the tasks
	tight   bool      // some device cannot
}

// grain is what demands are multiples of. Their sums are then exact, whatever order tasks come and go in.
const grain = 1.0 / (1 << 36)

// newRoom gives a capacity, unless that is 0, to the fog devices that have none of their own.
func newRoom(data *gen.Placement, capacity int) room {
	tasks := float64(len(data.Work))
	r := room{least: 1, ample: tasks, limits: make([]float64, len(data.Devices))}
	mean := data.Demand() / tasks
	if data.Demands != nil && slices.Min(data.Demands) < slices.Max(data.Demands) {
		for _, demand := range data.Demands {
			r.demands = append(r.demands, math.Round(demand/data.Demand()*tasks/grain)*grain)
		}
		r.least = slices.Min(r.demands)
		r.ample = tasks + tasks*grain
	}
	for d := range r.limits {
		own := math.Inf(1)
		if data.Capacities != nil {
			own = data.Capacities[d]
		}
		if math.IsInf(own, 1) && capacity > 0 && d+1 < len(r.limits) {
			own = float64(capacity)
		}
		switch {
		case data.FitsIn(own):
			r.limits[d] = r.ample
		case r.demands == nil:
			r.limits[d] = math.Floor(own / mean * (1 + 1e-9))
			r.tight = true
		default: // with what the demands' rounding may add
			r.limits[d] = (math.Floor(own/data.Demand()*tasks/grain) + tasks) * grain
			r.tight = true
		}
	}
	return r
}

func (r *room) demand(task int32) float64 {
	if r.demands == nil {
		return 1
	}
	return r.demands[task]
}

// usable reports whether a device can hold any task.
func (r *room) usable(device int) bool { return r.limits[device] >= r.least }

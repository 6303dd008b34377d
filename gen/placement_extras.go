package gen

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/gen/internal/npz"
)

// The arrays that a placement dataset may have besides the published ones.
const demandKey, capacityKey, jobKey, countsKey = "demand", "capacity", "job", "counts"

// readExtras completes instances that all have the size of the published arrays.
func readExtras(archive *npz.Archive, all []Placement) (err error) {
	tasks, devices := len(all[0].Work), len(all[0].Devices)
	extras := map[string]extra{}
	for _, e := range []extra{
		{key: demandKey, width: tasks}, {key: capacityKey, width: devices}, {key: jobKey, width: tasks}, {key: countsKey, width: 2},
	} {
		if err := e.read(archive, len(all)); err != nil {
			return err
		}
		extras[e.key] = e
	}
	for i := range all {
		p := &all[i]
		if counts := extras[countsKey].row(i, 2); counts != nil {
			ownTasks, ownDevices := wholeOrNegative(counts[0]), wholeOrNegative(counts[1])
			if ownTasks < 1 || int(ownTasks) > tasks || ownDevices < 1 || int(ownDevices) > devices {
				return batch{name: countsKey}.errorf("instance %d has %v; it must be 1 to %d tasks and 1 to %d devices",
					i, counts, tasks, devices)
			}
			p.Jobs = 1
			p.Work = p.Work[:ownTasks]
			p.Devices = p.Devices[:ownDevices]
		}
		p.Demands = extras[demandKey].row(i, len(p.Work))
		p.Capacities = extras[capacityKey].row(i, len(p.Devices))
		for d, capacity := range p.Capacities {
			if capacity == Forbidden {
				p.Capacities[d] = math.Inf(1)
			}
		}
		if jobs := extras[jobKey].row(i, len(p.Work)); jobs != nil {
			for t, job := range jobs {
				if t == 0 || job != jobs[t-1] {
					p.Starts = append(p.Starts, int32(t))
				}
			}
			p.Jobs = len(p.Starts)
		}
	}
	return nil
}

// extra is an optional array, with a row for each instance.
type extra struct {
	key    string
	width  int
	values []float64 // nil if the array is absent
}

// read takes any shape that has the rows' values in order, so that one may be shaped like times.
func (e *extra) read(archive *npz.Archive, count int) error {
	b := batch{name: e.key}
	index := indexOfKey(archive.Keys(), e.key)
	if index < 0 {
		return nil
	}
	array, err := archive.Array(index)
	if err != nil {
		return b.errorf("%w", err)
	}
	size := 1.0
	for _, n := range array.Shape {
		size *= float64(n)
	}
	if size != float64(count*e.width) || (count > 1 && array.Shape[0] != count) {
		return b.errorf("shape %v should be (%d, %d)", array.Shape, count, e.width)
	}
	e.values = make([]float64, count*e.width)
	err = array.NonZero(func(at int64, value float64) error {
		e.values[at] = value
		return nil
	})
	if err != nil {
		return b.errorf("%w", err)
	}
	return nil
}

func (e extra) row(instance, length int) []float64 {
	if e.values == nil {
		return nil
	}
	return slices.Clip(e.values[instance*e.width:][:length])
}

// demandsOf, capacitiesOf and jobsOf give an instance's row in full, even where it leaves the field out.
func demandsOf(p Placement) []float64 {
	if p.Demands == nil {
		return slices.Repeat([]float64{1}, len(p.Work))
	}
	return p.Demands
}

func capacitiesOf(p Placement) []float64 {
	if p.Capacities == nil {
		return slices.Repeat([]float64{math.Inf(1)}, len(p.Devices))
	}
	return p.Capacities
}

func jobsOf(p Placement) (jobs []float64) {
	starts := p.JobStarts()
	for job := range p.Jobs {
		jobs = append(jobs, slices.Repeat([]float64{float64(job)}, int(starts[job+1]-starts[job]))...)
	}
	return jobs
}

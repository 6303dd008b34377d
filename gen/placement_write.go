package gen

import (
	"fmt"
	"io"
	"slices"

	"github.com/ppotrain/ppotrain/gen/internal/npz"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// WritePlacements writes count instances as a compressed dataset, without their names. If the published layout and
// its types can hold them, it uses those: int32 work and float32 for the rest. Otherwise it adds the optional arrays,
// writes float64, and pads each instance to the largest. It holds one instance at a time, and so asks for each
// several times.
func WritePlacements(w io.Writer, count int, instance func(index int) (Placement, error)) error {
	if count < 1 || count > MaxInstances {
		return fmt.Errorf("a dataset holds 1 to %d instances, not %d", MaxInstances, count)
	}
	var l placementLayout
	for i := range count {
		p, err := instance(i)
		if err != nil {
			return err
		}
		if err := p.Validate(); err != nil {
			return fault.Inputf("instance %d: %w", i, err)
		}
		l.include(p)
		if err := checkPlacementSize(count, l.tasks, l.devices); err != nil {
			return fault.Input(err)
		}
	}
	if !l.extended {
		archive := newDataset(w)
		writeEach(archive, "times", []int{count, l.jobs, l.tasks / l.jobs}, count, instance, padded[int32](l.tasks, workOf))
		writeEach(archive, "adj", []int{count, l.tasks, l.tasks}, count, instance, l.putAdjacency)
		writeEach(archive, "feat", []int{count, l.devices, 4}, count, instance, padded[float32](4*l.devices, featuresOf))
		return archive.Close()
	}
	archive := newDatasetOf(extendedVersion, w)
	write := func(key string, row func(Placement) []float64, shape ...int) {
		width := 1
		for _, n := range shape {
			width *= n
		}
		writeEach(archive, key, append([]int{count}, shape...), count, instance, padded[float64](width, row))
	}
	write("times", workOf, 1, l.tasks)
	writeEach(archive, "adj", []int{count, l.tasks, l.tasks}, count, instance, l.putAdjacency)
	write("feat", featuresOf, l.devices, 4)
	write(demandKey, demandsOf, l.tasks)
	write(capacityKey, capacitiesOf, l.devices)
	write(jobKey, jobsOf, l.tasks)
	write(countsKey, func(p Placement) []float64 { return []float64{float64(len(p.Work)), float64(len(p.Devices))} }, 2)
	return archive.Close()
}

// placementLayout is what some instances need of a dataset.
type placementLayout struct {
	jobs, tasks, devices int
	extended             bool // the published layout cannot hold them
}

func (l *placementLayout) include(p Placement) {
	differs := l.jobs > 0 && (p.Jobs != l.jobs || len(p.Work) != l.tasks || len(p.Devices) != l.devices)
	l.extended = l.extended || differs || p.Starts != nil || p.Demands != nil || p.Capacities != nil ||
		!allAre[int32](p.Work) || !allAre[float32](featuresOf(p))
	l.jobs = p.Jobs
	l.tasks = max(l.tasks, len(p.Work))
	l.devices = max(l.devices, len(p.Devices))
}

func allAre[T npz.Element](values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return float64(T(v)) != v })
}

// padded writes an instance's row, followed by zeros up to a width.
func padded[T npz.Element](width int, row func(Placement) []float64) func(Placement, func([]T) error) error {
	return func(p Placement, put func([]T) error) error {
		values := make([]T, width)
		for i, v := range row(p) {
			values[i] = T(v)
		}
		return put(values)
	}
}

func (l *placementLayout) putAdjacency(p Placement, put func([]float32) error) error {
	row := make([]float32, l.tasks)
	edges := p.Edges
	for task := range row {
		clear(row)
		row[task] = 1
		for ; len(edges) > 0 && int(edges[0].To) == task; edges = edges[1:] {
			row[edges[0].From] = 1
		}
		if err := put(row); err != nil {
			return err
		}
	}
	return nil
}

func workOf(p Placement) []float64 { return p.Work }

func featuresOf(p Placement) (rows []float64) {
	const fogLoad = 4
	for _, d := range p.Devices {
		rows = append(rows, d.Speed, d.Cost, d.Latency, fogLoad)
	}
	rows[len(rows)-1] = 0
	return rows
}
